//! When entities have to be woken. Of those that are not in memory, only the first few are known.

use std::collections::BTreeSet;

use super::store_calls::StoreCall;
use crate::ActorRef;
use crate::store::{Due, EntityId};

/// How many deadlines are read at once. At most twice as many are kept.
const WINDOW: usize = 2048;

#[derive(Default)]
pub struct Wakes {
    residents: BTreeSet<(u64, ActorRef)>,
    /// It has every stored deadline up to `known`, unless its entity has been loaded since.
    window: BTreeSet<Due>,
    known: Known,
    is_reading: bool,
}

#[derive(Default)]
enum Known {
    #[default]
    None,
    UpTo(Due),
    All,
}

impl Wakes {
    pub fn move_resident(&mut self, entity: ActorRef, old: Option<u64>, new: Option<u64>) {
        if old != new {
            old.inspect(|&old| _ = self.residents.remove(&(old, entity)));
            self.residents.extend(new.map(|new| (new, entity)));
        }
    }

    pub fn first_resident(&self) -> Option<u64> {
        self.residents.first().map(|first| first.0)
    }

    pub fn first_stored(&self) -> Option<u64> {
        self.window.first().map(|first| first.deadline)
    }

    /// Its slot keeps its deadline.
    pub fn take_resident(&mut self, now: u64) -> Option<ActorRef> {
        self.first_resident().filter(|&deadline| deadline <= now)?;
        self.residents.pop_first().map(|first| first.1)
    }

    pub fn take_stored(&mut self, now: u64) -> Option<EntityId> {
        self.first_stored().filter(|&deadline| deadline <= now)?;
        self.window.pop_first().map(|first| first.entity)
    }

    pub fn note_loaded(&mut self, due: &Due) {
        self.window.remove(due);
    }

    /// The deadline has been committed, and any read from before that has come back.
    pub fn note_evicted(&mut self, due: Due) {
        match &self.known {
            Known::None => return,
            Known::UpTo(last) if *last < due => return,
            _ => self.window.insert(due),
        };
        if self.window.len() > 2 * WINDOW && !self.is_reading {
            (WINDOW..self.window.len()).for_each(|_| _ = self.window.pop_last());
            self.known = self.window.last().cloned().map_or(Known::None, Known::UpTo);
        }
    }

    pub fn wants_more(&self) -> bool {
        !self.is_reading && self.window.len() <= WINDOW / 2 && !matches!(self.known, Known::All)
    }

    pub fn read_more(&mut self) -> StoreCall {
        self.is_reading = true;
        let after = if let Known::UpTo(last) = &self.known { Some(last.clone()) } else { None };
        StoreCall::Due { after, limit: WINDOW }
    }

    pub fn add_read(&mut self, read: Vec<Due>) {
        let last = read.last().filter(|_| read.len() == WINDOW).cloned();
        (self.known, self.is_reading) = (last.map_or(Known::All, Known::UpTo), false);
        self.window.extend(read);
    }
}
