//! What the simulator asks a node, beyond what a carrier needs.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Node;
use super::addresses::Remote;
use crate::remote::payload::Codec;
use crate::remote::watch::Calls;
use crate::{ActorRef, CorrelationId, Message, Scheduler};

impl<M: 'static> Node<M> {
    /// A type's size differs between platforms, and when a buffer overflows must not.
    pub(crate) fn portable(self) -> Self {
        Self { letter_bytes: 64, ..self }
    }

    /// Has other nodes see a build whose message enum is `B`. It must not have met any.
    pub(crate) fn speak<B: Message + Serialize + DeserializeOwned + 'static>(
        &mut self,
        outward: fn(&M) -> Option<B>,
        inward: fn(B) -> M,
    ) {
        let Codec { variants, encode, decode } = Codec::<B>::new();
        self.terms.fingerprint = super::fingerprint(variants);
        self.codec = Codec {
            variants,
            encode: Box::new(move |message, to, translate| {
                encode(&outward(message).ok_or("this build has no such message")?, to, translate)
            }),
            decode: Box::new(move |sent, bytes, translate| {
                decode(sent, bytes, translate).map(inward)
            }),
        };
    }

    /// Whether the last turn may have left something for `poll` to do.
    pub(crate) fn has_news(&mut self, scheduler: &mut Scheduler<M>) -> bool {
        self.endings.failed.append(&mut scheduler.take_failed_proxies());
        !scheduler.extension::<Calls<M>>().0.is_empty()
            || !self.addresses.events.borrow().is_empty()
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

    pub(crate) fn is_proxy(&self, actor: ActorRef) -> bool {
        self.addresses.target(actor).is_some()
    }

    /// Has [`stands_for`](Self::stands_for) know a proxy that has ended, as one may at once.
    pub(crate) fn remember_proxies(&mut self) {
        self.addresses.forgotten.get_or_insert_default();
    }

    /// The node, incarnation and actor behind a proxy, once they are known.
    pub(crate) fn stands_for(&self, proxy: ActorRef) -> Option<(&str, u64, ActorRef)> {
        let forgotten = || self.addresses.forgotten.as_ref()?.get(&proxy);
        let target = self.addresses.target(proxy).or_else(forgotten)?;
        let Remote::Number(number) = target.actor else { return None };
        let incarnation = self.peers.get(&target.node)?.link.other?.incarnation;
        Some((&target.node, incarnation, ActorRef::from_address(number)))
    }

    /// What all nodes call an execution, if it has just crossed a link.
    pub(crate) fn execution_name(&self, local: CorrelationId) -> Option<(u32, u64, u64)> {
        self.ledger.name_of(local).map(|name| (name.node, name.incarnation, name.number))
    }
}
