//! Telling other nodes that an actor or a request is over, and hearing it from them.

use std::collections::{BTreeSet, VecDeque};

use super::Node;
use super::addresses::{Remote, Target};
use crate::remote::agents::{Ending, Letter};
use crate::remote::wire::{Charge, Record};
use crate::{ActorRef, Error, Message, NoAnswer, Scheduler, Status};

/// An actor's end is told after all that it sent, some of which may still wait in the mailboxes of
/// proxies. Each of those has had a turn before the sentinel has, so the node knows them.
#[derive(Default)]
pub struct Endings {
    /// Each with a sequence number that is past the actor's last message.
    pub waiting: VecDeque<(u64, Ending)>,
    /// The proxies that have had a turn since their mailbox was last seen empty.
    pub busy: BTreeSet<ActorRef>,
    /// The proxies of requests that have failed. An answer that came first goes first.
    pub failed: Vec<(ActorRef, NoAnswer)>,
}

impl Endings {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.failed.is_empty()
    }
}

impl<M: Message + 'static> Node<M> {
    pub(super) fn announce_endings(&mut self, scheduler: &mut Scheduler<M>) {
        let Endings { failed, busy, .. } = &mut self.endings;
        failed.append(&mut scheduler.take_failed_proxies());
        for (proxy, why) in failed.extract_if(.., |it| scheduler.first_waiting(it.0).is_none()) {
            if let Some(&Target { ref node, actor: Remote::Number(request), .. }) =
                self.addresses.target(proxy)
                && let Some(peer) = self.peers.get_mut(node)
            {
                let why = &rmp_serde::to_vec_named(&why).unwrap_or_default();
                peer.link.write(&Record::Failed { request, why });
                peer.requests.remove(&proxy);
            }
        }
        let mut oldest = u64::MAX;
        busy.retain(|&proxy| {
            scheduler.first_waiting(proxy).inspect(|&first| oldest = oldest.min(first)).is_some()
        });
        while let Some((_, ending)) = self.endings.waiting.pop_front_if(|it| it.0 < oldest) {
            self.announce(scheduler, ending);
        }
    }

    fn announce(&mut self, scheduler: &mut Scheduler<M>, Ending { actor, status, payer }: Ending) {
        self.addresses.unwatch(actor);
        let charge = payer.map(|payer| self.ledger.charge(scheduler, *payer));
        for peer in self.peers.values_mut() {
            if peer.lent.remove(&actor) {
                peer.detached.remove(&actor);
                let is_named = peer.named.contains_key(&actor);
                peer.link.write(&Record::Ended {
                    actor: actor.address(),
                    status,
                    charge,
                    is_named,
                });
            }
        }
    }

    pub(super) fn learn_failure(
        &self,
        scheduler: &mut Scheduler<M>,
        node: &str,
        request: u64,
        why: &[u8],
    ) {
        let request = ActorRef::from_address(request);
        if self.peers.get(node).is_some_and(|peer| peer.lent.contains(&request)) {
            let why = rmp_serde::from_slice(why);
            scheduler
                .fail_request(request, why.unwrap_or(NoAnswer::Refused(Error::RefusedElsewhere)));
        }
    }

    pub(super) fn learn_end(
        &mut self,
        scheduler: &mut Scheduler<M>,
        node: &str,
        (actor, is_named): (u64, bool),
        status: Option<Status>,
        charge: Option<Charge>,
    ) {
        while let Some(proxy) = self.peers.get(node).and_then(|peer| peer.proxy_for(actor)) {
            if self.passes_mail_on() {
                self.leave_to_successor(scheduler, node, (actor, proxy));
            }
            self.release(scheduler, proxy);
            let correlation = charge.and_then(|charge| self.ledger.account(scheduler, charge));
            scheduler.end_as(proxy, status, correlation);
        }
        let Some(peer) = self.peers.get_mut(node) else { return };
        peer.exports.remove_actor(actor);
        if is_named {
            peer.link.write(&Record::Released { actor });
        }
    }

    /// Only its node knows whether an actor that has ended has a successor. So what waits for it here
    /// still goes there, and that node says which requests have failed.
    fn leave_to_successor(
        &mut self,
        scheduler: &mut Scheduler<M>,
        node: &str,
        (actor, proxy): (u64, ActorRef),
    ) {
        for letter in take_mail(scheduler, proxy) {
            self.forward(scheduler, letter);
        }
        let Some(peer) = self.peers.get_mut(node) else { return };
        let (delivered, written) = peer.link.outbound.progress();
        while peer.predecessors.pop_front_if(|&mut (batch, ..)| batch <= delivered).is_some() {}
        peer.predecessors.extend(self.names.following(proxy).map(|name| (written, actor, name)));
        for request in scheduler.detach_requests(proxy) {
            if peer.lent.contains(&request) {
                peer.detached.insert(request);
            } else {
                scheduler.aim_request(request, proxy);
            }
        }
    }
}

pub fn take_mail<M>(scheduler: &mut Scheduler<M>, proxy: ActorRef) -> Vec<Letter<M>> {
    let mut letters = Vec::new();
    scheduler.take_mail(proxy, |turn, message| letters.push(Letter::of(turn, message)));
    letters
}
