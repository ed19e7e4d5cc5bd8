//! All that a node knows of another. It lasts as long as one link.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::ActorRef;
use crate::remote::Settings;
use crate::remote::agents::Letter;
use crate::remote::link::Link;

pub struct Peer<M> {
    pub name: Arc<str>,
    pub link: Link,
    /// The local actors that it may reach, and whose end it will be told.
    pub lent: BTreeSet<ActorRef>,
    /// Its actors' numbers, with their stand-ins. An actor imported under two names may have two.
    pub borrowed: BTreeSet<(u64, ActorRef)>,
    pub exports: Exports,
    /// Imports of names that it has not exported yet.
    pub awaited: BTreeMap<String, Import<M>>,
    /// The size of all the mail in `awaited`.
    pub parked_bytes: usize,
    pub last_delivery: Delivery,
    /// The origins of the mail that it was sent since it became congested.
    pub feeders: BTreeSet<ActorRef>,
    /// How many messages each execution has put into its buffer since then, when that was full.
    pub overdrafts: BTreeMap<crate::CorrelationId, u8>,
}

#[derive(Default)]
pub struct Exports {
    /// Every name that it had exported at the meeting is known.
    pub are_listed: bool,
    actors: BTreeMap<Arc<str>, u64>,
    names: BTreeSet<(u64, Arc<str>)>,
}

pub struct Import<M> {
    pub stand_in: ActorRef,
    pub parked: Vec<Letter<M>>,
    pub bytes: usize,
}

/// Who got mail from a batch, and the sequence number of its last message.
#[derive(Default)]
pub struct Delivery {
    pub receivers: Vec<ActorRef>,
    pub sequence: u64,
}

impl<M> Peer<M> {
    pub fn new(name: Arc<str>, link: Link) -> Self {
        Self {
            name,
            link,
            lent: BTreeSet::new(),
            borrowed: BTreeSet::new(),
            exports: Exports::default(),
            awaited: BTreeMap::new(),
            parked_bytes: 0,
            last_delivery: Delivery::default(),
            feeders: BTreeSet::new(),
            overdrafts: BTreeMap::new(),
        }
    }

    pub fn stand_in_for(&self, actor: u64) -> Option<ActorRef> {
        let next = self.borrowed.range((actor, ActorRef::from_address(0))..).next();
        next.filter(|(number, _)| *number == actor).map(|&(_, stand_in)| stand_in)
    }

    pub fn stand_ins(&self) -> impl Iterator<Item = ActorRef> {
        let awaited = self.awaited.values().map(|import| import.stand_in);
        self.borrowed.iter().map(|&(_, stand_in)| stand_in).chain(awaited)
    }

    pub fn take_import(&mut self, name: &str) -> Option<Import<M>> {
        self.awaited.remove(name).inspect(|import| self.parked_bytes -= import.bytes)
    }

    pub fn buffered_bytes(&self) -> usize {
        self.link.outbound.bytes() + self.parked_bytes
    }

    /// Leaves out mail for names that are known to be missing, which waiting will not move.
    pub fn bytes_under_way(&self) -> usize {
        if self.exports.are_listed { self.link.outbound.bytes() } else { self.buffered_bytes() }
    }

    pub fn is_congested(&self, settings: &Settings) -> bool {
        self.bytes_under_way() > settings.buffer_bytes / 16
    }

    pub fn has_mail_under_way(&self) -> bool {
        self.link.outbound.messages() > 0 || (!self.exports.are_listed && self.parked_bytes > 0)
    }

    pub fn unconfirmed(&self) -> usize {
        let parked = self.awaited.values().map(|import| import.parked.len());
        self.link.outbound.messages() + parked.sum::<usize>()
    }

    pub fn is_settled(&self) -> bool {
        (self.exports.are_listed || self.awaited.is_empty())
            && self.link.outbound.bytes() == 0
            && !self.link.inbound.has_next()
    }

    /// Whether a poll has a batch to deliver, or a link to end.
    pub fn needs_care(&self, now: u64, settings: &Settings) -> bool {
        self.link.inbound.has_next() || self.link.is_closing || self.is_given_up(now, settings)
    }

    /// A node that is wanted and has not started yet is waited for without end.
    pub fn is_given_up(&self, now: u64, settings: &Settings) -> bool {
        self.link.silence(now) >= settings.give_up_after
            && (self.link.has_met || self.awaited.is_empty())
    }
}

impl Exports {
    pub fn get(&self, name: &str) -> Option<u64> {
        self.actors.get(name).copied()
    }

    pub fn insert(&mut self, name: &str, actor: u64) {
        let name = Arc::<str>::from(name);
        if let Some(before) = self.actors.insert(name.clone(), actor) {
            self.names.remove(&(before, name.clone()));
        }
        self.names.insert((actor, name));
    }

    pub fn remove_actor(&mut self, actor: u64) {
        let first = (actor, Arc::default());
        while let Some(entry) =
            self.names.range(&first..).next().filter(|it| it.0 == actor).cloned()
        {
            self.actors.remove(&entry.1);
            self.names.remove(&entry);
        }
    }
}
