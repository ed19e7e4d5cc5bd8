//! What the simulator asks a node, beyond what a carrier needs.

use super::Node;
use super::addresses::Remote;
use crate::{ActorRef, CorrelationId};

impl<M: 'static> Node<M> {
    /// A type's size differs between platforms, and when a buffer overflows must not.
    pub(crate) fn portable(self) -> Self {
        Self { letter_bytes: 64, ..self }
    }

    /// Whether the last turn may have left something for `poll` to do.
    pub(crate) fn has_news(&self) -> bool {
        !self.addresses.events.borrow().is_empty()
            || !self.endings.is_empty()
            || self.names.follows_a_source()
            || self.peers.values().any(|peer| peer.link.inbound.has_next())
    }

    /// Whether it counts on a link that the other node no longer has, and will find that out.
    pub(crate) fn misjudges(&self, other: &Self) -> bool {
        let theirs = other.peers.get(&self.name).map(|peer| peer.link.own);
        self.peers
            .get(&other.name)
            .is_some_and(|peer| peer.link.has_met && peer.link.other != theirs)
    }

    pub(crate) fn is_stand_in(&self, actor: ActorRef) -> bool {
        self.addresses.target(actor).is_some()
    }

    /// The node, incarnation and actor behind a stand-in, once they are known.
    pub(crate) fn stands_for(&self, stand_in: ActorRef) -> Option<(&str, u64, ActorRef)> {
        let target = self.addresses.target(stand_in)?;
        let Remote::Number(number) = target.actor else { return None };
        let incarnation = self.peers.get(&target.node)?.link.other?.incarnation;
        Some((&target.node, incarnation, ActorRef::from_address(number)))
    }

    /// What all nodes call an execution, if it has just crossed a link.
    pub(crate) fn execution_name(&self, local: CorrelationId) -> Option<(u32, u64, u64)> {
        self.ledger.name_of(local).map(|name| (name.node, name.incarnation, name.number))
    }
}
