//! The one table of what actors wait for.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::Cell;
use core::mem;
use core::ops::{Index, IndexMut};

use hashbrown::HashTable;
use slab::Slab;

use super::deadlines::Due;
use super::directory::{Directory, Record};
use super::executions::ExecutionId;
use super::{Moves, NONE, Slot, Usage, append};
use crate::timer_key::Key;
use crate::{NoAnswer, Signal};

/// An entry's place in [`Pending`]. It is reused.
pub type EntryId = u32;

/// Turns a request's answer, or the lack of one, into a message for its asker.
pub type Conversion<M> = Box<dyn FnOnce(Result<M, NoAnswer>) -> M>;

/// Takes the outcome of an ask.
pub type Callback<M> = Box<dyn FnOnce(Result<M, NoAnswer>)>;

/// What an entry waits for, or what has come of it.
pub enum Awaited<M> {
    /// A timer's message.
    Message(M),
    Signal(Signal),
    /// The target's end, to signal the owner.
    Watch,
    /// The target's end, to stop the owner.
    Couple,
    /// The closing of the scope, to stop the target.
    Child,
    /// An answer to the address in the slot.
    Request(Slot, Asker<M>),
    /// Work that goes on elsewhere for as long as this guard lives.
    Job(#[expect(dead_code, reason = "it is only dropped")] Box<dyn Any>),
    /// What a job came to.
    Result(M),
    /// How a request went.
    Outcome(Conversion<M>, Result<M, NoAnswer>),
    /// A message that its owner has put off, with its place in the order of arrival.
    Deferred {
        message: Option<M>,
        execution: ExecutionId,
        arrival: u64,
    },
    /// What it held has been taken.
    Nothing,
}

pub enum Asker<M> {
    /// An actor. With `converts_answer` false, an answer is delivered as it is.
    Actor {
        convert: Conversion<M>,
        converts_answer: bool,
    },
    Host(Callback<M>),
}

pub enum Stage {
    Waiting,
    /// `filed` is its place in the queue of deadlines, which is never later than `due`.
    Armed {
        due: Due,
        filed: Cell<Due>,
    },
    /// The letter with this sequence number stands for it in its owner's mailbox.
    Posted {
        sequence: u64,
        execution: ExecutionId,
    },
}

pub struct Entry<M> {
    pub awaited: Awaited<M>,
    pub stage: Stage,
    /// The `from` of its letter.
    pub sender: u64,
    pub scope: Option<u32>,
    /// Counts entries from 1, and is never reused.
    pub serial: u64,
    key: Option<Key>,
    rings: [Ring; 2],
    at_hand: bool,
}

/// An entry's neighbours among the entries of one actor.
#[derive(Clone, Copy)]
struct Ring {
    actor: Slot,
    previous: EntryId,
    next: EntryId,
}

const OWNER: usize = 0;
const TARGET: usize = 1;
const UNLINKED: Ring = Ring { actor: NONE, previous: NONE, next: NONE };

/// How many of an actor's entries with a key or a scope are found by a scan. They are first in its
/// ring, and the rest are indexed.
const AT_HAND: usize = 4;

impl<M> Entry<M> {
    #[inline]
    pub fn owner(&self) -> Slot {
        self.rings[OWNER].actor
    }

    /// The actor whose end it waits for.
    #[inline]
    pub fn target(&self) -> Option<Slot> {
        Some(self.rings[TARGET].actor).filter(|&slot| slot != NONE)
    }

    fn digest(&self) -> u64 {
        self.key.as_ref().map_or(0, |key| key.digest(self.owner()))
    }
}

/// Every entry is in a ring of its owner's, and perhaps in one of its target's, so that the end of
/// either costs only its own entries.
pub struct Pending<M> {
    entries: Slab<Entry<M>>,
    /// Each target's oldest entry. It reaches only as far as the last slot that has had one.
    by_target: Vec<EntryId>,
    by_key: HashTable<EntryId>,
    by_scope: BTreeMap<(Slot, u32, u64), EntryId>,
    last_serial: u64,
}

impl<M> Pending<M> {
    pub const fn new() -> Self {
        Self {
            entries: Slab::new(),
            by_target: Vec::new(),
            by_key: HashTable::new(),
            by_scope: BTreeMap::new(),
            last_serial: 0,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn last_serial(&self) -> u64 {
        self.last_serial
    }

    #[inline]
    pub fn get(&self, id: EntryId) -> Option<&Entry<M>> {
        self.entries.get(id as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry<M>> {
        self.entries.iter().map(|(_, entry)| entry)
    }

    #[inline(always)]
    pub fn insert(
        &mut self,
        records: &mut Directory,
        owner: Slot,
        (key, scope): (Option<Key>, Option<u32>),
        sender: u64,
        awaited: Awaited<M>,
    ) -> EntryId {
        let record = &mut records[owner];
        let is_sought = key.is_some() || scope.is_some();
        let at_hand = is_sought && self.at_hand(record).count() < AT_HAND;
        self.last_serial += 1;
        let (serial, stage, rings) = (self.last_serial, Stage::Waiting, [UNLINKED; 2]);
        let entry = Entry { awaited, stage, sender, scope, serial, key, rings, at_hand };
        let id = self.entries.insert(entry) as EntryId;
        record.pending = self.link(OWNER, owner, record.pending, id);
        if at_hand {
            record.pending = id;
        } else if is_sought {
            self.add_to_indexes(id);
        }
        id
    }

    #[inline(always)]
    pub fn remove(&mut self, records: &mut Directory, id: EntryId) -> Awaited<M> {
        self.clear_target(id);
        let entry = &self[id];
        let first = &mut records[entry.owner()].pending;
        if !entry.at_hand && (entry.key.is_some() || entry.scope.is_some()) {
            self.remove_from_indexes(id);
        }
        *first = self.unlink(OWNER, *first, id);
        self.entries.remove(id as usize).awaited
    }

    #[inline]
    pub fn set_target(&mut self, id: EntryId, target: Slot) {
        while self.by_target.len() <= target as usize {
            append(&mut self.by_target, NONE);
        }
        let first = self.by_target[target as usize];
        self.by_target[target as usize] = self.link(TARGET, target, first, id);
    }

    #[inline]
    pub fn clear_target(&mut self, id: EntryId) {
        if let Some(target) = self[id].target() {
            let first = self.by_target[target as usize];
            self.by_target[target as usize] = self.unlink(TARGET, first, id);
        }
    }

    /// The oldest entry that waits for this actor's end.
    #[inline]
    pub fn first_for_target(&self, target: Slot) -> Option<EntryId> {
        self.by_target.get(target as usize).copied().filter(|&id| id != NONE)
    }

    #[inline]
    pub fn owned_by(&self, record: &Record) -> impl Iterator<Item = (EntryId, &Entry<M>)> {
        let (first, mut next) = (record.pending, record.pending);
        core::iter::from_fn(move || {
            let entry = self.get(next)?;
            let after = entry.rings[OWNER].next;
            Some((mem::replace(&mut next, if after == first { NONE } else { after }), entry))
        })
    }

    #[inline]
    fn at_hand(&self, record: &Record) -> impl Iterator<Item = (EntryId, &Entry<M>)> {
        self.owned_by(record).take_while(|(_, entry)| entry.at_hand)
    }

    /// The actor's entry under `key`.
    #[inline(always)]
    pub fn find(&self, record: &Record, owner: Slot, key: &Key) -> Option<EntryId> {
        for (id, entry) in self.owned_by(record) {
            if entry.key.as_ref().is_some_and(|own| own.matches(key)) {
                return Some(id);
            }
            if !entry.at_hand {
                return self.find_indexed(owner, key);
            }
        }
        None
    }

    #[inline(never)]
    fn find_indexed(&self, owner: Slot, key: &Key) -> Option<EntryId> {
        let is_it = |&id: &EntryId| self[id].owner() == owner && self[id].key.as_ref() == Some(key);
        self.by_key.find(key.digest(owner), is_it).copied()
    }

    /// The newest of the actor's entries in `scope`.
    #[inline]
    pub fn find_in_scope(&self, record: &Record, owner: Slot, scope: u32) -> Option<EntryId> {
        let at_hand = self.at_hand(record).find(|(_, entry)| entry.scope == Some(scope));
        let at_hand = at_hand.map(|(id, _)| id);
        if self.by_scope.is_empty() {
            return at_hand;
        }
        let indexed = self.by_scope.range((owner, scope, 0)..=(owner, scope, u64::MAX)).next_back();
        at_hand.into_iter().chain(indexed.map(|(_, &id)| id)).max_by_key(|&id| self[id].serial)
    }

    /// Whether the entry still is what the letter with this sequence number stands for.
    pub fn is_posted(&self, id: EntryId, letter: u64) -> bool {
        let stage = self.get(id).map(|entry| &entry.stage);
        matches!(stage, Some(&Stage::Posted { sequence, .. }) if sequence == letter)
    }

    pub fn usage(&self) -> Usage {
        Usage { used: self.entries.len(), capacity: self.entries.capacity() }
    }

    pub fn ids(&self) -> impl Iterator<Item = EntryId> {
        self.entries.iter().map(|(id, _)| id as EntryId)
    }

    pub fn shrink(&mut self, Moves { slots, entries }: &Moves) {
        slots.close_up(&mut self.by_target);
        self.by_target.iter_mut().for_each(|first| *first = entries.of(*first));
        (self.by_key, self.by_scope) = Default::default();
        let room = Slab::with_capacity(self.len());
        for (_, mut entry) in mem::replace(&mut self.entries, room) {
            for Ring { actor, previous, next } in &mut entry.rings {
                (*actor, *previous, *next) =
                    (slots.of(*actor), entries.of(*previous), entries.of(*next));
            }
            if let Awaited::Request(slot, _) = &mut entry.awaited {
                *slot = slots.of(*slot);
            }
            let id = self.entries.insert(entry) as EntryId;
            if !self[id].at_hand {
                self.add_to_indexes(id);
            }
        }
    }

    #[inline(never)]
    fn add_to_indexes(&mut self, id: EntryId) {
        let Self { entries, by_key, by_scope, .. } = self;
        let entry = &entries[id as usize];
        if entry.key.is_some() {
            by_key.insert_unique(entry.digest(), id, |&other| entries[other as usize].digest());
        }
        by_scope.extend(entry.scope.map(|scope| ((entry.owner(), scope, entry.serial), id)));
    }

    #[inline(never)]
    fn remove_from_indexes(&mut self, id: EntryId) {
        let entry = &self.entries[id as usize];
        if let Ok(found) = self.by_key.find_entry(entry.digest(), |&other| other == id) {
            found.remove();
        }
        if let Some(scope) = entry.scope {
            self.by_scope.remove(&(entry.owner(), scope, entry.serial));
        }
    }

    /// Puts an entry last in the ring that starts at `first`, and gives the ring's start.
    #[inline(always)]
    fn link(&mut self, side: usize, actor: Slot, first: EntryId, id: EntryId) -> EntryId {
        if first == NONE {
            self[id].rings[side] = Ring { actor, previous: id, next: id };
            return id;
        }
        let previous = mem::replace(&mut self[first].rings[side].previous, id);
        self[previous].rings[side].next = id;
        self[id].rings[side] = Ring { actor, previous, next: first };
        first
    }

    /// Takes an entry out of the ring that starts at `first`, and gives the ring's start.
    #[inline(always)]
    fn unlink(&mut self, side: usize, first: EntryId, id: EntryId) -> EntryId {
        let Ring { previous, next, .. } = mem::replace(&mut self[id].rings[side], UNLINKED);
        if next == id {
            return NONE;
        }
        self[previous].rings[side].next = next;
        self[next].rings[side].previous = previous;
        if first == id { next } else { first }
    }
}

impl<M> Index<EntryId> for Pending<M> {
    type Output = Entry<M>;

    #[inline(always)]
    fn index(&self, id: EntryId) -> &Entry<M> {
        &self.entries[id as usize]
    }
}

impl<M> IndexMut<EntryId> for Pending<M> {
    #[inline(always)]
    fn index_mut(&mut self, id: EntryId) -> &mut Entry<M> {
        &mut self.entries[id as usize]
    }
}
