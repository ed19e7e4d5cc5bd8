//! The output gate. All that changes between two commits is a *round*, and its outputs wait for its
//! commit. One round is open while the one before is being committed.

use std::collections::BTreeMap;
use std::mem;

use xactor_core::Effect;

use super::table::{Pin, StoredMail};
use crate::ActorRef;
use crate::store::{Batch, EntityId, KeyRecord, Mail, Opening, Record};

/// Entities take no turns while this many changes and outputs wait, or this many bytes.
const MOST_ITEMS: usize = 65_536;
const MOST_BYTES: usize = 64 << 20;

pub enum Gated<M> {
    /// With the pin of its receiver, if that is an entity.
    Effect(Effect<M>, #[expect(dead_code, reason = "it is only held")] Option<Pin>),
    Mail {
        to: ActorRef,
        from: Option<ActorRef>,
        message: M,
        stored: StoredMail,
    },
    Deleted(EntityId),
}

pub struct Round<M> {
    /// Their records are taken when it is sealed.
    pub changed: Vec<ActorRef>,
    pub keys: BTreeMap<ActorRef, (Pin, Option<KeyRecord>)>,
    pub mail_sent: Vec<Mail>,
    pub mail_handled: Vec<u64>,
    pub gated: Vec<Gated<M>>,
    /// The keys that may leave memory after it.
    pub used_keys: Vec<ActorRef>,
    pub bytes: usize,
}

impl<M> Default for Round<M> {
    fn default() -> Self {
        Self {
            changed: Vec::new(),
            keys: BTreeMap::new(),
            mail_sent: Vec::new(),
            mail_handled: Vec::new(),
            gated: Vec::new(),
            used_keys: Vec::new(),
            bytes: 0,
        }
    }
}

impl<M> Round<M> {
    fn items(&self) -> usize {
        self.changed.len() + self.mail_handled.len() + self.gated.len() + self.used_keys.len()
    }
}

pub struct Rounds<M> {
    pub open: Round<M>,
    sealed: Option<Round<M>>,
    /// That of the open round, from 1.
    pub number: u64,
    last_batch: u64,
    last_mail: u64,
}

impl<M> Default for Rounds<M> {
    fn default() -> Self {
        Self { open: Round::default(), sealed: None, number: 1, last_batch: 0, last_mail: 0 }
    }
}

impl<M> Rounds<M> {
    pub fn after(opening: &Opening) -> Self {
        let last_mail = opening.mail.last().map_or(0, |mail| mail.number);
        Self { last_batch: opening.number, last_mail, ..Self::default() }
    }

    pub fn is_committed(&self, round: u64) -> bool {
        round + u64::from(self.sealed.is_some()) < self.number
    }

    pub fn is_full(&self) -> bool {
        let both = || self.sealed.iter().chain([&self.open]);
        both().map(Round::items).sum::<usize>() >= MOST_ITEMS
            || both().map(|round| round.bytes).sum::<usize>() >= MOST_BYTES
    }

    pub fn can_seal(&self) -> bool {
        self.sealed.is_none() && self.open.items() > 0
    }

    pub fn is_settled(&self) -> bool {
        self.sealed.is_none() && self.open.items() == 0
    }

    /// No two entities that were created with one key have the same.
    pub fn birth_mark(&self, now: u64) -> String {
        format!("{now}.{}", self.last_batch)
    }

    pub fn gate(&mut self, effect: Effect<M>) {
        self.open.gated.push(Gated::Effect(effect, None));
    }

    /// Stores mail, and gives its number.
    pub fn add_mail(&mut self, to: EntityId, body: String) -> u64 {
        self.last_mail += 1;
        self.open.bytes += body.len();
        self.open.mail_sent.push(Mail { number: self.last_mail, to, body });
        self.last_mail
    }

    pub fn seal(
        &mut self,
        time: u64,
        record: impl FnMut(&ActorRef) -> (EntityId, Option<Record>),
    ) -> Batch {
        let mut round = mem::take(&mut self.open);
        let keys = mem::take(&mut round.keys).into_values();
        let keys =
            keys.filter_map(|(id, record)| Some((id.entity.clone(), id.key.clone()?, record)));
        let batch = Batch {
            number: self.last_batch + 1,
            time,
            records: round.changed.iter().map(record).collect(),
            keys: keys.collect(),
            mail_sent: mem::take(&mut round.mail_sent),
            mail_handled: mem::take(&mut round.mail_handled),
        };
        self.last_batch += u64::from(!batch.is_empty());
        (self.sealed, self.number) = (Some(round), self.number + 1);
        batch
    }

    pub fn take_committed(&mut self) -> Round<M> {
        self.sealed.take().unwrap_or_default()
    }
}

/// A store's numbers are signed.
pub fn storable(time: u64) -> u64 {
    time.min(i64::MAX as u64)
}
