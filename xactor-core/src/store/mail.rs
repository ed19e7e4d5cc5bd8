//! Every mailbox, and the ready queue.
//!
//! The shape of this file is there for speed. A letter never moves, so a message is written once and
//! read once, and only the fields of its own variant are. Nothing branches on whether a mailbox is
//! empty, which cannot be predicted when traffic is random.

use alloc::vec;
use alloc::vec::Vec;
use core::hint::select_unpredictable as select;
use core::mem::{self, ManuallyDrop};

use super::directory::{Directory, Life, Record};
use super::executions::ExecutionId;
use super::pending::EntryId;
use super::{Moves, NONE, Slot, Usage, append};

/// How many letters are made ready at once.
const GROWTH: usize = 32;

/// A message on its way to a letter. If a panic might have to drop it, as any index could, it would
/// be built in memory and then copied whole. Like this, only its variant's fields are ever written.
pub type Kept<T> = ManuallyDrop<T>;

/// A letter's place. It is reused.
pub type LetterId = u32;

/// In a letter's `from`, marks one of the receiver's own timers, signals and outcomes.
pub const OWN: u64 = 1 << 63;

pub enum Mail<M> {
    Message(M),
    /// What a pending entry has for its owner. It stays there until its turn, so that it can be
    /// cancelled.
    Pending(EntryId),
    /// Stands for all the mail that its receiver has from a predecessor, which is not moved: that
    /// would take quadratic time for a backlog with many bad messages.
    Inherited,
    Void,
}

/// The header is first, so that it shares a cache line with a small variant of a large enum.
#[repr(C)]
pub struct Letter<M> {
    /// The sender's address, or 0 for the host, perhaps with [`OWN`].
    pub from: u64,
    pub sequence: u64,
    pub execution: ExecutionId,
    /// The next in its mailbox, or the next vacant one.
    next: LetterId,
    pub mail: Mail<M>,
}

impl<M> Letter<M> {
    #[inline(always)]
    const fn void(next: LetterId) -> Self {
        Self { mail: Mail::Void, from: 0, sequence: 0, execution: 0, next }
    }

    #[inline(always)]
    fn take(&mut self) -> Self {
        Self { mail: mem::replace(&mut self.mail, Mail::Void), ..*self }
    }
}

/// An actor that has mail, and its first letter.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub struct Ready {
    pub slot: Slot,
    pub letter: LetterId,
}

pub struct Mailboxes<M> {
    /// Each mailbox is a list of these. Vacant ones are void.
    letters: Vec<Letter<M>>,
    vacant: LetterId,
    /// A ring whose length is a power of two. It is longer than `letters`, so it is never full.
    queue: Vec<Ready>,
    head: u64,
    tail: u64,
    /// An actor that loses its mail while it waits leaves a void letter in the queue.
    holes: usize,
    /// The letters that were taken out of turn, less the holes that `head` has passed.
    withdrawn: usize,
    last_sequence: u64,
}

impl<M> Mailboxes<M> {
    pub fn new() -> Self {
        Self {
            letters: Vec::new(),
            vacant: NONE,
            queue: vec![Ready::default()],
            head: 0,
            tail: 0,
            holes: 0,
            withdrawn: 0,
            last_sequence: 0,
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        (self.tail - self.head) as usize == self.holes
    }

    /// Worked out from counts that are kept anyway, so that a turn does no more work.
    #[inline]
    pub fn waiting(&self) -> usize {
        (self.last_sequence.wrapping_sub(self.head) as usize).wrapping_sub(self.withdrawn)
    }

    #[inline(always)]
    pub fn last_sequence(&self) -> u64 {
        self.last_sequence
    }

    /// A number that differs from turn to turn.
    pub fn turn_number(&self) -> u64 {
        self.head
    }

    #[inline(always)]
    pub fn letter(&mut self, id: LetterId) -> &mut Letter<M> {
        &mut self.letters[id as usize]
    }

    #[inline(always)]
    fn ready(&mut self, position: u64) -> &mut Ready {
        let mask = self.queue.len().wrapping_sub(1);
        &mut self.queue[position as usize & mask]
    }

    /// An actor's letters, oldest first.
    pub fn letters(&self, record: &Record) -> impl Iterator<Item = &Letter<M>> {
        let first = (record.life == Life::Queued).then(|| self.first(record));
        core::iter::successors(first, |letter| self.letters.get(letter.next as usize))
    }

    /// A queued actor's first letter.
    pub fn first(&self, record: &Record) -> &Letter<M> {
        &self.letters[self.queue[record.place as usize & (self.queue.len() - 1)].letter as usize]
    }

    /// The head of the queue, whose letter may be void.
    #[inline(always)]
    pub fn head(&self) -> Option<(Ready, &Letter<M>)> {
        if self.head == self.tail {
            return None;
        }
        let ready = self.queue[self.head as usize & self.queue.len().wrapping_sub(1)];
        Some((ready, &self.letters[ready.letter as usize]))
    }

    /// The next letter to deliver, and its receiver.
    #[inline]
    pub fn front(&mut self) -> Option<(Slot, &mut Letter<M>)> {
        loop {
            let (ready, letter) = self.head()?;
            if !matches!(letter.mail, Mail::Void) {
                return Some((ready.slot, self.letter(ready.letter)));
            }
            self.free(ready.letter);
            (self.head, self.holes) = (self.head + 1, self.holes - 1);
            self.withdrawn = self.withdrawn.wrapping_sub(1);
        }
    }

    /// Moves on from the head, whose actor goes to the back if it has more. The caller must take the
    /// letter's mail before anything is posted.
    #[inline(always)]
    pub fn pop(&mut self, head: Ready, record: &mut Record) -> &Letter<M> {
        let (next, tail) = (self.free(head.letter), self.tail);
        let has_more = next != NONE;
        *self.ready(tail) = Ready { slot: head.slot, letter: next };
        (record.life, record.place) = (select(has_more, Life::Queued, Life::Idle), tail as u32);
        (self.head, self.tail) = (self.head + 1, tail + u64::from(has_more));
        &self.letters[head.letter as usize]
    }

    /// Gives the letter that came after it.
    #[inline(always)]
    fn free(&mut self, id: LetterId) -> LetterId {
        let vacant = mem::replace(&mut self.vacant, id);
        mem::replace(&mut self.letters[id as usize].next, vacant)
    }

    #[inline(always)]
    pub fn has_room(&self) -> bool {
        (self.vacant as usize) < self.letters.len()
    }

    /// Gives an active actor its next letter, for which there must be [room](Self::has_room).
    #[inline(always)]
    pub fn post(
        &mut self,
        (to, record): (Slot, &mut Record),
        from: u64,
        execution: ExecutionId,
        mail: Kept<Mail<M>>,
    ) {
        let (id, tail, is_idle) = (self.vacant, self.tail, record.life == Life::Idle);
        let letters = self.letters.as_mut_slice();
        let vacant = letters[id as usize].next;
        letters[select(is_idle, id, record.newest) as usize].next = id;
        let mask = self.queue.len().wrapping_sub(1);
        self.queue[tail as usize & mask] = Ready { slot: to, letter: id };
        (record.place, record.newest) = (select(is_idle, tail as u32, record.place), id);
        (record.life, self.tail) = (Life::Queued, tail + u64::from(is_idle));
        (self.vacant, self.last_sequence) = (vacant, self.last_sequence + 1);

        let letter = &mut letters[id as usize];
        (letter.from, letter.sequence) = (from, self.last_sequence);
        (letter.execution, letter.next) = (execution, NONE);
        // A vacant letter has nothing to drop.
        mem::forget(mem::replace(&mut letter.mail, Kept::into_inner(mail)));
    }

    /// Counts the letters that an [`Mail::Inherited`] stands for, beyond itself.
    pub fn count_inherited(&mut self, more: usize) {
        self.last_sequence += more as u64;
    }

    pub fn withdraw_inherited(&mut self, more: usize) {
        self.withdrawn = self.withdrawn.wrapping_add(more);
    }

    /// Puts a [`Mail::Inherited`] right behind a queued actor's first letter.
    pub fn keep_inherited_next(&mut self, records: &mut Directory, slot: Slot, sequence: u64) {
        if !self.has_room() {
            self.make_room(records);
        }
        let (id, first) = (self.vacant, self.ready(records[slot].place.into()).letter);
        let next = mem::replace(&mut self.letter(first).next, id);
        let letter = Letter { mail: Mail::Inherited, from: 0, sequence, execution: 0, next };
        self.vacant = mem::replace(self.letter(id), letter).next;
        if next == NONE {
            records[slot].newest = id;
        }
    }

    /// Takes a queued actor's first letter out of turn. It keeps its place if it has more.
    pub fn withdraw_first(&mut self, record: &mut Record) -> Letter<M> {
        let id = self.ready(record.place.into()).letter;
        let first = self.letter(id).take();
        self.withdrawn = self.withdrawn.wrapping_add(1);
        if first.next == NONE {
            (self.holes, record.life) = (self.holes + 1, Life::Idle);
        } else {
            self.ready(record.place.into()).letter = self.free(id);
        }
        first
    }

    /// Makes a queued actor's letter at `position` in its mailbox the next of all. Its other letters
    /// keep their order.
    pub fn bring_forward(&mut self, records: &mut Directory, slot: Slot, position: usize) {
        let place = records[slot].place;
        let first = self.ready(place.into()).letter;
        if position > 0 {
            let before = (1..position).fold(first, |id, _| self.letter(id).next);
            let wanted = self.letter(before).next;
            let after = mem::replace(&mut self.letter(wanted).next, first);
            (self.letter(before).next, self.ready(place.into()).letter) = (after, wanted);
            if after == NONE {
                records[slot].newest = before;
            }
        }
        let Some((other, _)) = self.front() else { return };
        let mask = self.queue.len() - 1;
        self.queue.swap(place as usize & mask, self.head as usize & mask);
        records[other].place = place;
        records[slot].place = self.head as u32;
    }

    #[cold]
    #[inline(never)]
    pub fn make_room(&mut self, records: &mut Directory) {
        if self.holes > self.letters.len() / 2 {
            return self.rebuild_queue(records, self.queue.len());
        }
        let first = append(&mut self.letters, Letter::void(NONE));
        let more = (self.letters.capacity() - self.letters.len()).min(GROWTH) as LetterId;
        self.letters[first as usize].next = first + 1;
        self.letters.extend((first + 1..=first + more).map(|id| Letter::void(id + 1)));
        (self.letter(first + more).next, self.vacant) = (NONE, first);
        if self.queue.len() <= self.letters.len() {
            self.rebuild_queue(records, (self.letters.len() + 1).next_power_of_two());
        }
    }

    /// Gives the queue a new length, and closes its holes.
    fn rebuild_queue(&mut self, records: &mut Directory, length: usize) {
        let old = mem::replace(&mut self.queue, vec![Ready::default(); length]);
        let positions = self.head..mem::replace(&mut self.tail, self.head);
        for ready in positions.map(|position| old[position as usize & (old.len() - 1)]) {
            if let Mail::Void = self.letter(ready.letter).mail {
                self.free(ready.letter);
            } else {
                (*self.ready(self.tail), records[ready.slot].place) = (ready, self.tail as u32);
                self.tail += 1;
            }
        }
        self.holes = 0;
    }

    #[inline]
    pub fn usage(&self) -> Usage {
        Usage { used: self.waiting(), capacity: self.letters.capacity() }
    }

    /// Moves every letter into memory that is just large enough. The records have moved.
    pub fn shrink(&mut self, records: &mut Directory, moves: &Moves) {
        let mut old = mem::take(&mut self.letters);
        for position in self.head..self.tail {
            let Ready { slot, letter: mut id } = *self.ready(position);
            let (slot, first) = (moves.slots.of(slot), self.letters.len() as LetterId);
            *self.ready(position) = Ready { slot, letter: first };
            while let Some(mut letter) = old.get_mut(id as usize).map(Letter::take) {
                let own = self.letters.len() as LetterId;
                id = letter.next;
                letter.next = if id == NONE { NONE } else { own + 1 };
                if let Mail::Pending(entry) = &mut letter.mail {
                    *entry = moves.entries.of(*entry);
                }
                if !matches!(letter.mail, Mail::Void) {
                    records[slot].newest = own;
                }
                append(&mut self.letters, letter);
            }
        }
        self.vacant = NONE;
        self.rebuild_queue(records, (self.letters.len() + 1).next_power_of_two());
    }
}
