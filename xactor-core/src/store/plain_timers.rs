use alloc::vec::Vec;
use core::mem;

use super::directory::{Directory, Record};
use super::mail::Kept;
use super::{NONE, Renumbering, Slot, append};

/// The timers that have no key, in a list for each actor.
///
/// Timers fire in no order that a list follows, so unlinking one would miss the cache twice more.
/// A spent timer stays in its list instead, until its place is needed.
pub struct PlainTimers<M> {
    timers: Vec<Timer<M>>,
    vacant: u32,
    spent: usize,
    armed: usize,
}

struct Timer<M> {
    /// `None` once it is spent or vacant.
    message: Option<M>,
    order: u64,
    owner: Slot,
    next: u32,
}

impl<M> PlainTimers<M> {
    pub const fn new() -> Self {
        Self { timers: Vec::new(), vacant: NONE, spent: 0, armed: 0 }
    }

    pub fn armed(&self) -> usize {
        self.armed
    }

    #[inline(always)]
    pub fn insert(
        &mut self,
        records: &mut Directory,
        owner: Slot,
        order: u64,
        message: Kept<M>,
    ) -> u32 {
        if self.vacant == NONE {
            self.make_room(records);
        }
        self.armed += 1;
        let (id, timer) = (self.vacant, &mut self.timers[self.vacant as usize]);
        self.vacant = mem::replace(&mut timer.next, mem::replace(&mut records[owner].timers, id));
        (timer.order, timer.owner) = (order, owner);
        // A vacant timer has nothing to drop.
        mem::forget(timer.message.replace(Kept::into_inner(message)));
        id
    }

    #[inline(never)]
    fn make_room(&mut self, records: &mut Directory) {
        if self.spent > self.timers.len() / 2 {
            self.free_spent(records);
        }
        if self.vacant == NONE {
            self.vacant = append(
                &mut self.timers,
                Timer { message: None, order: 0, owner: NONE, next: NONE },
            );
        }
    }

    /// Whether this is still the timer that was armed as `order`.
    #[inline]
    pub fn is_armed(&self, id: u32, order: u64) -> bool {
        self.timers
            .get(id as usize)
            .is_some_and(|timer| timer.order == order && timer.message.is_some())
    }

    /// Reads these timers. In a tight loop the cache misses overlap.
    pub fn warm(&self, ids: impl Iterator<Item = u32>) {
        let timers = ids.filter_map(|id| self.timers.get(id as usize));
        core::hint::black_box(timers.fold(0, |all, timer| all ^ timer.order));
    }

    /// Spends an armed timer.
    #[inline]
    pub fn fire(&mut self, id: u32) -> Option<(Slot, M)> {
        (self.spent, self.armed) = (self.spent + 1, self.armed - 1);
        let timer = &mut self.timers[id as usize];
        Some((timer.owner, timer.message.take()?))
    }

    /// Removes one of the actor's armed timers, if it has any.
    pub fn take_any(&mut self, record: &mut Record) -> Option<M> {
        loop {
            let (id, timer) = (record.timers, self.timers.get_mut(record.timers as usize)?);
            record.timers = mem::replace(&mut timer.next, mem::replace(&mut self.vacant, id));
            match timer.message.take() {
                Some(message) => {
                    self.armed -= 1;
                    return Some(message);
                }
                None => self.spent -= 1,
            }
        }
    }

    /// The owner of each armed timer.
    pub fn owners(&self) -> impl Iterator<Item = Slot> {
        self.timers.iter().filter(|timer| timer.message.is_some()).map(|timer| timer.owner)
    }

    /// Empties this store, and gives what it was, for [`move_from`](Self::move_from).
    pub fn start_anew(&mut self, records: &mut Directory) -> Self {
        records.iter_mut().for_each(|record| record.timers = NONE);
        mem::replace(self, Self::new())
    }

    /// Moves an armed timer here, and gives its new number.
    pub fn move_from(
        &mut self,
        old: &mut Self,
        id: u32,
        records: &mut Directory,
        slots: &Renumbering,
    ) -> u32 {
        let Timer { message, order, owner, .. } = &mut old.timers[id as usize];
        message.take().map_or(NONE, |message| {
            self.insert(records, slots.of(*owner), *order, Kept::new(message))
        })
    }

    /// Links every list anew, without its spent timers. No timer is vacant.
    #[cold]
    fn free_spent(&mut self, records: &mut Directory) {
        self.timers.iter().for_each(|timer| records[timer.owner].timers = NONE);
        for (timer, id) in self.timers.iter_mut().zip(0..) {
            let first = match timer.message {
                Some(_) => &mut records[timer.owner].timers,
                None => &mut self.vacant,
            };
            timer.next = mem::replace(first, id);
        }
        self.spent = 0;
    }
}
