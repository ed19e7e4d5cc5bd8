//! The one table of what actors wait for.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::Cell;
use core::mem;
use core::ops::{Index, IndexMut};

use hashbrown::HashTable;

use super::deadlines::Due;
use super::directory::{Directory, Record};
use super::executions::ExecutionId;
use super::mail::LetterId;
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
    /// A timer that is armed again as each of its messages is handled.
    Tick {
        make: Box<dyn Fn() -> M>,
        period: u64,
        /// When it was last due.
        due: u64,
    },
    Signal(Signal),
    /// The target's end, to signal the owner.
    Watch,
    /// The target's end, to stop the owner.
    Couple,
    /// The closing of the scope, to stop the target.
    Child,
    /// The end of the target, which works for the owner.
    Delegate,
    /// An answer to the address in the slot.
    Request(Slot, Asker<M>),
    /// The failure of a request from elsewhere, for which the owner stands.
    RemoteRequest,
    /// Work that goes on elsewhere, once the host has taken it.
    Job {
        number: u64,
        origin: u64,
        work: Option<Box<dyn Any>>,
    },
    /// What a job came to.
    Result(M),
    /// How a request went.
    Outcome(Conversion<M>, Result<M, NoAnswer>),
    /// A message that its owner has put off, with its place in the order of arrival.
    Deferred {
        message: Option<M>,
        execution: ExecutionId,
        arrival: u64,
        is_queued: bool,
    },
    /// What it held has been taken.
    Nothing,
}

pub enum Asker<M> {
    Actor { convert: Conversion<M>, takes: Takes },
    Host(Callback<M>),
}

/// Which replies an actor takes as they are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Any,
    /// The variant with this index. Another is a wrong answer.
    Only(u32),
    /// None.
    Converted,
}

pub enum Stage {
    Waiting,
    Armed(Due),
    /// This letter stands for it in its owner's mailbox.
    Posted(LetterId),
}

pub struct Entry<M> {
    pub awaited: Awaited<M>,
    pub stage: Stage,
    /// The deadline that stands for this place in the queue, which is never later than `stage`'s.
    /// It outlives the entry, so that the next one here seldom has to file another.
    pub filed: Cell<Option<Due>>,
    /// The `from` of its letter.
    pub sender: u64,
    pub scope: Option<u64>,
    /// Counts entries from 1, and is never reused. It is 0 in a vacant place.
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
    const fn vacant() -> Self {
        Self {
            awaited: Awaited::Nothing,
            stage: Stage::Waiting,
            filed: Cell::new(None),
            sender: 0,
            scope: None,
            serial: 0,
            key: None,
            rings: [UNLINKED; 2],
            at_hand: false,
        }
    }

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
    /// Entries are large, so they are filled and emptied in place, which `Slab` cannot do.
    entries: Vec<Entry<M>>,
    /// Vacant places are linked by their owner's ring.
    vacant: EntryId,
    used: usize,
    /// Each target's oldest entry. It reaches only as far as the last slot that has had one.
    by_target: Vec<EntryId>,
    by_key: HashTable<EntryId>,
    by_scope: BTreeMap<(Slot, u64, u64), EntryId>,
    /// The serials of the deferred messages at the last shrink, in order, and their new places.
    moved: Vec<(u64, EntryId)>,
    last_serial: u64,
}

impl<M> Pending<M> {
    pub const fn new() -> Self {
        Self {
            entries: Vec::new(),
            vacant: NONE,
            used: 0,
            by_target: Vec::new(),
            by_key: HashTable::new(),
            by_scope: BTreeMap::new(),
            moved: Vec::new(),
            last_serial: 0,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.used
    }

    pub fn last_serial(&self) -> u64 {
        self.last_serial
    }

    #[inline]
    pub fn get(&self, id: EntryId) -> Option<&Entry<M>> {
        self.entries.get(id as usize).filter(|entry| entry.serial != 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry<M>> {
        self.entries.iter().filter(|entry| entry.serial != 0)
    }

    /// `awaited` is made in its place: a value that is written in parts and then copied whole stalls
    /// the processor.
    #[inline(always)]
    pub fn insert(
        &mut self,
        records: &mut Directory,
        owner: Slot,
        (key, scope): (Option<Key>, Option<u64>),
        sender: u64,
        awaited: impl FnOnce() -> Awaited<M>,
    ) -> EntryId {
        let record = &mut records[owner];
        let is_sought = key.is_some() || scope.is_some();
        let at_hand = is_sought && self.at_hand(record).count() < AT_HAND;
        if self.vacant == NONE {
            self.add_vacancy();
        }
        (self.last_serial, self.used) = (self.last_serial + 1, self.used + 1);
        let (id, entry) = (self.vacant, &mut self.entries[self.vacant as usize]);
        self.vacant = entry.rings[OWNER].next;
        (entry.sender, entry.scope, entry.serial) = (sender, scope, self.last_serial);
        entry.at_hand = at_hand;
        // A vacant place has nothing to drop.
        mem::forget(mem::replace(&mut entry.awaited, awaited()));
        if key.is_some() {
            mem::forget(mem::replace(&mut entry.key, key));
        }
        record.pending = self.link(OWNER, owner, record.pending, id);
        if at_hand {
            record.pending = id;
        } else if is_sought {
            self.add_to_indexes(id);
        }
        id
    }

    #[cold]
    fn add_vacancy(&mut self) {
        self.vacant = append(&mut self.entries, Entry::vacant());
    }

    /// It must not be armed.
    #[inline(always)]
    pub fn remove(&mut self, records: &mut Directory, id: EntryId) -> Awaited<M> {
        self.vacate(records, id);
        mem::replace(&mut self[id].awaited, Awaited::Nothing)
    }

    /// [`remove`](Self::remove), for a caller who then takes what the entry awaited.
    #[inline(always)]
    pub fn vacate(&mut self, records: &mut Directory, id: EntryId) {
        self.clear_target(id);
        if self[id].key.is_some() || self[id].scope.is_some() {
            self.forget_key_and_scope(id);
        }
        let first = &mut records[self[id].owner()].pending;
        *first = self.unlink(OWNER, *first, id);
        self.used -= 1;
        let entry = &mut self.entries[id as usize];
        (entry.serial, entry.stage) = (0, Stage::Waiting);
        entry.rings[OWNER].next = mem::replace(&mut self.vacant, id);
    }

    #[inline]
    fn forget_key_and_scope(&mut self, id: EntryId) {
        if !self[id].at_hand {
            self.remove_from_indexes(id);
        }
        self[id].key = None;
    }

    /// Lets `change` set the key and the scope of an entry that was added with either.
    pub fn relabel<T>(
        &mut self,
        id: EntryId,
        change: impl FnOnce(&mut Option<Key>, &mut Option<u64>) -> T,
    ) -> T {
        let is_indexed = !self[id].at_hand;
        is_indexed.then(|| self.remove_from_indexes(id));
        let Entry { key, scope, .. } = &mut self[id];
        let result = change(key, scope);
        is_indexed.then(|| self.add_to_indexes(id));
        result
    }

    #[inline(always)]
    pub fn set_target(&mut self, id: EntryId, target: Slot) {
        if self.by_target.len() <= target as usize {
            self.reach(target);
        }
        let first = self.by_target[target as usize];
        self.by_target[target as usize] = self.link(TARGET, target, first, id);
    }

    #[cold]
    fn reach(&mut self, target: Slot) {
        while self.by_target.len() <= target as usize {
            append(&mut self.by_target, NONE);
        }
    }

    #[inline(always)]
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

    /// All entries that wait for this actor's end, oldest first.
    pub fn all_for_target(&self, target: Slot) -> impl Iterator<Item = EntryId> {
        let first = self.first_for_target(target);
        let next =
            move |&id: &EntryId| Some(self[id].rings[TARGET].next).filter(|&it| Some(it) != first);
        core::iter::successors(first, next)
    }

    #[inline]
    pub fn owned_by(&self, record: &Record) -> impl Iterator<Item = (EntryId, &Entry<M>)> {
        let (first, mut next) = (record.pending, record.pending);
        core::iter::from_fn(move || {
            let entry = self.entries.get(next as usize)?;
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
    pub fn find_in_scope(&self, record: &Record, owner: Slot, scope: u64) -> Option<EntryId> {
        let at_hand = self.at_hand(record).find(|(_, entry)| entry.scope == Some(scope));
        let at_hand = at_hand.map(|(id, _)| id);
        if self.by_scope.is_empty() {
            return at_hand;
        }
        let indexed = self.by_scope.range((owner, scope, 0)..=(owner, scope, u64::MAX)).next_back();
        at_hand.into_iter().chain(indexed.map(|(_, &id)| id)).max_by_key(|&id| self[id].serial)
    }

    #[inline]
    pub fn usage(&self) -> Usage {
        Usage { used: self.used, capacity: self.entries.capacity() }
    }

    pub fn ids(&self) -> impl Iterator<Item = EntryId> {
        (0..self.entries.len() as EntryId).filter(|&id| self[id].serial != 0)
    }

    pub fn shrink(&mut self, Moves { slots, entries }: &Moves) {
        slots.close_up(&mut self.by_target);
        self.by_target.iter_mut().for_each(|first| *first = entries.of(*first));
        (self.by_key, self.by_scope) = Default::default();
        entries.close_up(&mut self.entries);
        self.vacant = NONE;
        for id in 0..self.used as EntryId {
            for Ring { actor, previous, next } in &mut self[id].rings {
                (*actor, *previous, *next) =
                    (slots.of(*actor), entries.of(*previous), entries.of(*next));
            }
            if let Awaited::Request(slot, _) = &mut self[id].awaited {
                *slot = slots.of(*slot);
            }
            if !self[id].at_hand {
                self.add_to_indexes(id);
            }
        }
        let deferred =
            self.ids().filter(|&id| matches!(self[id].awaited, Awaited::Deferred { .. }));
        self.moved = deferred.map(|id| (self[id].serial, id)).collect();
        self.moved.sort_unstable();
    }

    /// Where a deferred message was put by the last shrink. Another entry may be there by now.
    pub fn find_moved(&self, serial: u64) -> Option<EntryId> {
        Some(self.moved[self.moved.binary_search_by_key(&serial, |it| it.0).ok()?].1)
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
        let entries = self.entries.as_mut_slice();
        let Some(head) = entries.get_mut(first as usize) else {
            entries[id as usize].rings[side] = Ring { actor, previous: id, next: id };
            return id;
        };
        let previous = mem::replace(&mut head.rings[side].previous, id);
        entries[previous as usize].rings[side].next = id;
        entries[id as usize].rings[side] = Ring { actor, previous, next: first };
        first
    }

    /// Takes an entry out of the ring that starts at `first`, and gives the ring's start.
    #[inline(always)]
    fn unlink(&mut self, side: usize, first: EntryId, id: EntryId) -> EntryId {
        let entries = self.entries.as_mut_slice();
        let ring = &mut entries[id as usize].rings[side];
        let Ring { previous, next, .. } = *ring;
        ring.actor = NONE;
        if next == id {
            return NONE;
        }
        entries[previous as usize].rings[side].next = next;
        entries[next as usize].rings[side].previous = previous;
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
