//! From the scheduler to the links.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::addresses::{Remote, Target, is_active};
use super::{Node, end_stand_in};
use crate::remote::NodeIncident;
use crate::remote::agents::{AgentEvent, Ending, Letter};
use crate::remote::wire::{Address, Mail, OVERHEAD, Record};
use crate::{ActorRef, Error, Message, Scheduler, Status};

/// An actor's end is told after all that it sent, some of which may still wait in the mailboxes of
/// stand-ins. Each of those has had a turn before the sentinel has, so the node knows them.
#[derive(Default)]
pub struct Endings {
    /// Each with a sequence number that is past the actor's last message.
    waiting: VecDeque<(u64, Ending)>,
    /// The stand-ins that have had a turn since their mailbox was last seen empty.
    busy: BTreeSet<ActorRef>,
}

impl Endings {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }
}

/// How many messages one input may put into a full buffer.
const OVERDRAFT: u8 = 4;

/// The stand-ins that have just failed, each with its node and the messages dropped so far.
type Overflows = BTreeMap<ActorRef, (String, usize)>;

impl<M: Message + 'static> Node<M> {
    /// Acts on what the stand-ins and sentinels have seen.
    pub(super) fn collect(&mut self, scheduler: &mut Scheduler<M>) {
        if self.addresses.events.borrow().is_empty()
            && self.endings.busy.is_empty()
            && self.endings.is_empty()
        {
            return;
        }
        let (mut overflows, mut last) = (Overflows::new(), None);
        let mut events = self.addresses.events.replace(std::mem::take(&mut self.spare_events));
        for event in events.drain(..) {
            match event {
                AgentEvent::Mail(letter) => {
                    let stand_in = letter.stand_in;
                    if last.replace(stand_in) != Some(stand_in)
                        && scheduler.first_waiting(stand_in).is_some()
                    {
                        self.endings.busy.insert(stand_in);
                    }
                    self.post(scheduler, letter, &mut overflows);
                }
                AgentEvent::Gone(stand_in) => {
                    if let Some((node, dropped @ 1..)) = self.release(stand_in) {
                        self.incidents.push_back(NodeIncident::ImportEnded {
                            node,
                            stand_in,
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
        self.spare_events = events;
        while let Some((stand_in, (node, dropped))) = overflows.pop_first() {
            self.incidents.push_back(NodeIncident::Overflow { node, stand_in, dropped });
        }
        let mut oldest = u64::MAX;
        self.endings.busy.retain(|&stand_in| {
            scheduler.first_waiting(stand_in).inspect(|&first| oldest = oldest.min(first)).is_some()
        });
        while self.endings.waiting.front().is_some_and(|(sequence, _)| *sequence < oldest)
            && let Some((_, ending)) = self.endings.waiting.pop_front()
        {
            self.announce(scheduler, ending);
        }
    }

    fn announce(&mut self, scheduler: &mut Scheduler<M>, Ending { actor, status, payer }: Ending) {
        self.addresses.unwatch(actor);
        let charge = payer.map(|payer| self.ledger.charge(scheduler, payer));
        let record = Record::Ended { actor: actor.address(), status, charge };
        for peer in self.peers.values_mut() {
            if peer.lent.remove(&actor) {
                peer.link.write(&record, &[], &self.settings);
            }
        }
    }

    /// Forgets a stand-in that ends here, while its actor may live on. Gives its node, and the
    /// number of messages that were parked for it.
    fn release(&mut self, stand_in: ActorRef) -> Option<(String, usize)> {
        let Target { node, actor } = self.addresses.forget(stand_in)?;
        let peer = self.peers.get_mut(&node)?;
        let parked = match actor {
            Remote::Number(number) => {
                peer.borrowed.remove(&(number, stand_in));
                0
            }
            Remote::Awaited(name) => peer.take_import(&name).map_or(0, |it| it.parked.len()),
        };
        Some((node.to_string(), parked))
    }

    /// Accepts new mail if the buffer has room. Otherwise the stand-in fails, so that what did get
    /// through has no hole in it.
    fn post(&mut self, scheduler: &mut Scheduler<M>, letter: Letter<M>, overflows: &mut Overflows) {
        let stand_in = letter.stand_in;
        let Some(Target { node, .. }) = self.addresses.target(stand_in) else {
            overflows.entry(stand_in).and_modify(|(_, dropped)| *dropped += 1);
            return;
        };
        let peer = self.peers.get_mut(node).expect("a stand-in ends with its peer");
        if peer.is_congested(&self.settings) {
            peer.feeders.extend(letter.origin);
        } else if !peer.feeders.is_empty() {
            peer.feeders.clear();
            peer.overdrafts.clear();
        }
        // A feeder's senders wait from now on, but what they have been promised must still go.
        let is_held_back = self.has_back_pressure
            && letter.origin.is_some()
            && peer.is_congested(&self.settings)
            && self.now < peer.link.patient_until(&self.settings);
        let is_full = peer.buffered_bytes() > self.settings.buffer_bytes;
        let mut overdraws = || {
            let count = peer.overdrafts.entry(letter.payer.correlation).or_default();
            *count = count.saturating_add(1);
            *count <= OVERDRAFT
        };
        if !is_full || is_held_back && overdraws() {
            self.forward(scheduler, letter);
        } else if let Some((node, parked)) = self.release(stand_in) {
            let waiting = end_stand_in(scheduler, stand_in, Status::Error);
            overflows.insert(stand_in, (node, parked + 1 + waiting));
        }
    }

    pub(super) fn forward(&mut self, scheduler: &mut Scheduler<M>, letter: Letter<M>) {
        let Some(target) = self.addresses.target(letter.stand_in).cloned() else { return };
        let variant = M::NAMES[letter.message.index()];
        match (self.encode(scheduler, &target, &letter.message), &target.actor) {
            (Ok(handed), &Remote::Number(to)) => self.write(scheduler, &target, to, letter, handed),
            (Ok(_), Remote::Awaited(name)) => self.park(&target.node, name, letter),
            (Err(why), _) => {
                let node = target.node.to_string();
                self.incidents.push_back(NodeIncident::Unsendable { node, variant, why });
            }
        }
    }

    /// Leaves the message in `scratch`, and gives the local actors that it names.
    fn encode(
        &mut self,
        scheduler: &Scheduler<M>,
        target: &Target,
        message: &M,
    ) -> Result<Vec<ActorRef>, String> {
        let mut handed = Vec::new();
        self.scratch.clear();
        (self.codec.encode)(message, &mut self.scratch, &mut |actor| {
            if let Err(error @ Error::UnknownActor(_)) = scheduler.status_of(actor) {
                return Err(error.to_string());
            }
            let address = self.addresses.outward(&target.node, actor);
            handed.extend(matches!(address, Address::Mine(_)).then_some(actor));
            Ok(address)
        })?;
        let (bytes, limit) = (self.scratch.len(), self.settings.frame_bytes - OVERHEAD);
        if bytes > limit {
            self.scratch = Vec::new();
            return Err(format!("it has {bytes} bytes, and a frame has room for {limit}"));
        }
        Ok(handed)
    }

    fn write(
        &mut self,
        scheduler: &mut Scheduler<M>,
        Target { node, .. }: &Target,
        to: u64,
        letter: Letter<M>,
        handed: Vec<ActorRef>,
    ) {
        let Some(peer) = self.peers.get_mut(node) else { return };
        let from = letter.from.map(|from| self.addresses.outward(node, from));
        let sender = letter.from.filter(|_| matches!(from, Some(Address::Mine(_))));
        for actor in handed.into_iter().chain(sender) {
            self.addresses.lend(scheduler, peer, actor);
        }
        let charge = self.ledger.charge(scheduler, letter.payer);
        let mail = Mail { to, from, charge, bytes: self.scratch.len() };
        peer.link.write(&Record::Mail(mail), &self.scratch, &self.settings);
    }

    /// Parked mail is encoded again when it goes, as what its addresses mean may have changed.
    fn park(&mut self, node: &str, name: &str, letter: Letter<M>) {
        let Some(peer) = self.peers.get_mut(node) else { return };
        let Some(import) = peer.awaited.get_mut(name) else { return };
        if peer.exports.are_listed && import.parked.is_empty() {
            let (node, name) = (node.into(), name.into());
            self.incidents.push_back(NodeIncident::NotExported { node, name });
        }
        let bytes = self.scratch.len() + self.letter_bytes;
        import.parked.push(letter);
        import.bytes += bytes;
        peer.parked_bytes += bytes;
    }
}
