//! From the scheduler to the links.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Node;
use super::addresses::{Addresses, Remote, Target, is_active};
use super::endings::take_mail;
use super::peer::Peer;
use super::reports::Reports;
use crate::remote::NodeIncident;
use crate::remote::agents::{AgentEvent, Letter};
use crate::remote::ledger::Ledger;
use crate::remote::payload::Codec;
use crate::remote::wire::{Address, Mail, OVERHEAD, Record};
use crate::{ActorRef, Error, Message, NoAnswer, Scheduler, Status, Undelivered};

/// The proxies that have just failed, each with its node and the messages dropped so far.
type Overflows = BTreeMap<ActorRef, (Arc<str>, usize)>;

/// The parts of a node that it takes to send one proxy's mail.
struct Route<'a, M> {
    actor: Remote,
    peer: &'a mut Peer<M>,
    addresses: &'a mut Addresses<M>,
    codec: &'a Codec<M>,
    scratch: &'a mut Vec<u8>,
    ledger: &'a mut Ledger,
    reports: &'a mut Reports,
    letter_bytes: usize,
    now: u64,
}

impl<M: Message + 'static> Node<M> {
    /// Acts on what the proxies and sentinels have seen.
    pub(super) fn collect(&mut self, scheduler: &mut Scheduler<M>) {
        if !self.addresses.events.borrow().is_empty() {
            // Before a successor's first mail, so that other nodes make one proxy for it.
            if self.passes_mail_on() {
                self.export_successors(scheduler);
            }
            self.take_events(scheduler);
        }
        self.announce_endings(scheduler);
    }

    fn take_events(&mut self, scheduler: &mut Scheduler<M>) {
        let mut overflows = Overflows::new();
        let mut events = self.addresses.events.replace(std::mem::take(&mut self.spare_events));
        let mut rest = events.drain(..);
        while let Some(event) = rest.next() {
            match event {
                AgentEvent::Mail(letter) => self.post(scheduler, letter, &mut rest, &mut overflows),
                AgentEvent::Gone(proxy) => {
                    if let Some((node, dropped @ 1..)) = self.release(scheduler, proxy) {
                        self.reports.add(NodeIncident::ImportEnded {
                            node: node.to_string(),
                            proxy,
                            dropped,
                        });
                    }
                }
                AgentEvent::Ended(ending) if is_active(scheduler, ending.actor) => {
                    self.addresses.post_sentinel(scheduler, ending.actor);
                }
                AgentEvent::Ended(mut ending) => {
                    ending.status = ending.status.or(scheduler.status_of(ending.actor).ok());
                    self.endings.waiting.push_back((scheduler.last_sequence(), ending));
                }
            }
        }
        drop(rest);
        // The room that a burst took is given back.
        events.shrink_to(KEPT_EVENTS);
        self.spare_events = events;
        while let Some((proxy, (node, dropped))) = overflows.pop_first() {
            self.reports.add(NodeIncident::Overflow { node: node.to_string(), proxy, dropped });
        }
    }

    /// Forgets a proxy that ends here, while its actor may live on. Gives its node, and the number
    /// of messages that were parked for it.
    pub(super) fn release(
        &mut self,
        scheduler: &mut Scheduler<M>,
        proxy: ActorRef,
    ) -> Option<(Arc<str>, usize)> {
        let Target { node, actor, .. } = self.addresses.forget(proxy)?;
        let peer = self.peers.get_mut(&node)?;
        let parked = match actor {
            Remote::Number(number) => {
                peer.borrowed.remove(&(number, proxy));
                peer.requests.remove(&proxy);
                Vec::new()
            }
            Remote::Awaited(name) => {
                peer.take_import(&name).map(|it| it.parked).unwrap_or_default()
            }
        };
        Some((node, drop_all(scheduler, parked)))
    }

    /// Accepts a letter, and those right after it for the same proxy, while the buffer has room.
    /// Otherwise the proxy fails, so that what did get through has no hole in it.
    fn post(
        &mut self,
        scheduler: &mut Scheduler<M>,
        mut letter: Letter<M>,
        rest: &mut std::vec::Drain<AgentEvent<M>>,
        overflows: &mut Overflows,
    ) {
        let (proxy, settings, has_back_pressure) =
            (letter.proxy, self.settings, self.has_back_pressure);
        if scheduler.first_waiting(proxy).is_some() {
            self.endings.busy.insert(proxy);
        }
        let Some(mut route) = self.route(proxy) else {
            overflows.entry(proxy).and_modify(|(_, dropped)| *dropped += 1);
            drop_all(scheduler, [letter]);
            return;
        };
        // If it stands for a request, this is the answer.
        route.peer.requests.remove(&proxy);
        let is_parked = matches!(route.actor, Remote::Awaited(_));
        let limits = route.peer.limits(route.now, &settings);
        while route.peer.admits(&letter, is_parked, limits, has_back_pressure) {
            route.send(scheduler, letter);
            let is_next =
                matches!(rest.as_slice(), [AgentEvent::Mail(next), ..] if next.proxy == proxy);
            let Some(AgentEvent::Mail(next)) = is_next.then(|| rest.next()).flatten() else {
                return;
            };
            letter = next;
        }
        if let Some((node, parked)) = self.release(scheduler, proxy) {
            let waiting = take_mail(scheduler, proxy);
            let dropped = drop_all(scheduler, [letter].into_iter().chain(waiting));
            scheduler.end_as(proxy, Some(Status::Error), None);
            overflows.insert(proxy, (node, parked + dropped));
        }
    }

    /// Sends a letter whatever the buffer holds.
    pub(super) fn forward(&mut self, scheduler: &mut Scheduler<M>, letter: Letter<M>) {
        match self.route(letter.proxy) {
            Some(mut route) => route.send(scheduler, letter),
            None => _ = drop_all(scheduler, [letter]),
        }
    }

    #[inline]
    fn route(&mut self, proxy: ActorRef) -> Option<Route<'_, M>> {
        let Self { peers, addresses, codec, scratch, ledger, reports, .. } = self;
        let Target { node, actor, .. } = addresses.target(proxy)?;
        let (peer, actor) = (peers.get_mut(node)?, actor.clone());
        let (letter_bytes, now) = (self.letter_bytes, self.now);
        Some(Route { actor, peer, addresses, codec, scratch, ledger, reports, letter_bytes, now })
    }
}

/// A host's step makes no more than this, by default.
const KEPT_EVENTS: usize = 4096;

/// Makes dead letters of them, and says how many.
fn drop_all<M>(
    scheduler: &mut Scheduler<M>,
    letters: impl IntoIterator<Item = Letter<M>>,
) -> usize {
    letters.into_iter().fold(0, |count, Letter { proxy, from, message, .. }| {
        scheduler.add_dead_letter(Some(proxy), from, Some(message), Undelivered::Ended);
        count + 1
    })
}

impl<M: Message + 'static> Route<'_, M> {
    #[inline]
    fn send(&mut self, scheduler: &mut Scheduler<M>, letter: Letter<M>) {
        let mut handed = Vec::new();
        self.scratch.clear();
        let encoded = (self.codec.encode)(&letter.message, self.scratch, &mut |actor| {
            if let Err(error @ Error::UnknownActor(_)) = scheduler.status_of(actor) {
                return Err(error.to_string());
            }
            let address = self.addresses.outward(&self.peer.name, actor);
            handed.extend((!matches!(address, Address::Yours(_))).then_some(actor));
            Ok(address)
        });
        match (encoded, &self.actor) {
            (Err(why), _) => self.refuse(scheduler, letter, Some(why)),
            _ if self.scratch.len() > self.peer.link.frame_bytes - OVERHEAD => {
                self.refuse(scheduler, letter, None);
            }
            (Ok(()), &Remote::Number(to)) => self.write(scheduler, to, letter, handed),
            (Ok(()), Remote::Awaited(_)) => self.park(letter),
        }
    }

    #[inline]
    fn write(
        &mut self,
        scheduler: &mut Scheduler<M>,
        to: u64,
        letter: Letter<M>,
        handed: Vec<ActorRef>,
    ) {
        let (peer, mut is_request) = (&mut *self.peer, false);
        let from = letter.from.map(|sender| {
            let address = self.addresses.outward(&peer.name, sender);
            // A request sends one message, and is lent with it.
            if !matches!(address, Address::Yours(_)) && self.addresses.lend(scheduler, peer, sender)
            {
                is_request = scheduler.is_request(sender);
            }
            address
        });
        for actor in handed {
            self.addresses.lend(scheduler, peer, actor);
        }
        let charge = letter.payer.map(|payer| self.ledger.charge(scheduler, *payer));
        let mail = Mail { to, from, is_request, charge, bytes: self.scratch.len() };
        peer.link.outbound.write(&Record::Mail(mail), self.scratch, peer.link.frame_bytes);
    }

    /// Parked mail is encoded again when it goes, as what its addresses mean may have changed.
    fn park(&mut self, letter: Letter<M>) {
        let (peer, Remote::Awaited(name)) = (&mut *self.peer, &self.actor) else { return };
        let Some(import) = peer.awaited.get_mut(&**name) else { return };
        let bytes = self.scratch.len() + self.letter_bytes;
        import.parked.push(letter);
        import.bytes += bytes;
        peer.parked_bytes += bytes;
    }

    /// With no reason, it is too large. An answer that cannot go fails its request too.
    #[cold]
    fn refuse(&mut self, scheduler: &mut Scheduler<M>, letter: Letter<M>, why: Option<String>) {
        let Letter { proxy, from, message, .. } = letter;
        let [bytes, limit] =
            [std::mem::take(self.scratch).len(), self.peer.link.frame_bytes - OVERHEAD];
        let (error, why) = match why {
            Some(why) => (Error::Unsendable, why),
            None => (
                Error::TooLarge {
                    bytes: bytes.try_into().unwrap_or(u32::MAX),
                    limit: limit as u32,
                },
                format!("it has {bytes} bytes, and a frame has room for {limit}"),
            ),
        };
        self.reports.unsendable(self.now, &self.peer.name, M::NAMES[message.index()], error, why);
        scheduler.add_dead_letter(Some(proxy), from, Some(message), Undelivered::Refused(error));
        for request in from.into_iter().chain([proxy]) {
            scheduler.fail_request(request, NoAnswer::Refused(error));
        }
    }
}
