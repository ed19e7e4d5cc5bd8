use alloc::vec::Vec;
use core::mem;

use super::directory::{Directory, Life, Record};
use super::executions::ExecutionId;
use super::pending::EntryId;
use super::{Moves, NONE, Slot, Usage, append};

/// The least length of the ready queue. A shorter one would reach its checkpoint too often.
const SHORTEST: usize = 128;

/// Counts the queue's letters. A busy actor moves `tail` without looking at the checkpoint, so 32
/// bits could lap it.
type Position = u64;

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

pub struct Letter<M> {
    pub mail: Mail<M>,
    /// The sender's address, or 0 for the host, perhaps with [`OWN`].
    pub from: u64,
    pub sequence: u64,
    pub execution: ExecutionId,
    /// In the ready queue, the receiver's slot. In a backlog, the next letter.
    pub link: u32,
}

impl<M> Letter<M> {
    const VOID: Self = Self { mail: Mail::Void, from: 0, sequence: 0, execution: 0, link: 0 };

    #[inline(always)]
    fn take(&mut self) -> Self {
        Self { mail: mem::replace(&mut self.mail, Mail::Void), ..*self }
    }

    /// Overwrites a void letter, which has nothing to drop.
    #[inline(always)]
    fn fill(&mut self, letter: Self) {
        mem::forget(mem::replace(self, letter));
    }
}

/// Every mailbox, and the ready queue.
///
/// The queue holds the *first* letter of each actor that has mail, so an actor with one message
/// touches nothing else. The letters behind it are its backlog.
pub struct Mailboxes<M> {
    /// A ring whose length is a power of two, with room for one more. Places outside `head..tail`
    /// are void, as are the holes left by actors that lost their mail while they waited.
    queue: Vec<Letter<M>>,
    head: Position,
    tail: Position,
    holes: usize,
    /// The letters that were taken out of turn, less the holes that `head` has passed.
    withdrawn: usize,
    /// The first `tail` at which the queue could be full.
    checkpoint: Position,
    /// Each backlog is a ring of links, known by its newest letter. Vacant letters are void.
    backlogs: Vec<Letter<M>>,
    vacant: u32,
    last_sequence: u64,
}

impl<M> Mailboxes<M> {
    pub fn new() -> Self {
        let queue = Vec::from_iter((0..SHORTEST).map(|_| Letter::VOID));
        Self {
            queue,
            head: 0,
            tail: 0,
            holes: 0,
            withdrawn: 0,
            checkpoint: SHORTEST as Position,
            backlogs: Vec::new(),
            vacant: NONE,
            last_sequence: 0,
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.used() == self.holes
    }

    /// The queue's letters and holes.
    #[inline]
    fn used(&self) -> usize {
        self.tail.wrapping_sub(self.head) as usize
    }

    /// Worked out from counts that are kept anyway, so that a turn does no more work.
    #[inline]
    pub fn waiting(&self) -> usize {
        (self.last_sequence.wrapping_sub(self.head) as usize).wrapping_sub(self.withdrawn)
    }

    #[inline]
    pub fn last_sequence(&self) -> u64 {
        self.last_sequence
    }

    /// A number that differs from turn to turn.
    pub fn turn_number(&self) -> u64 {
        self.head
    }

    /// An actor's letters, oldest first.
    pub fn letters(&self, record: &Record) -> impl Iterator<Item = &Letter<M>> {
        let first = (record.life == Life::Queued)
            .then(|| &self.queue[record.place as usize & (self.queue.len() - 1)]);
        let newest = record.backlog;
        let oldest = self.backlogs.get(newest as usize).map(|letter| letter.link);
        let backlog = core::iter::successors(oldest, move |&index| {
            (index != newest).then(|| self.backlogs[index as usize].link)
        });
        first.into_iter().chain(backlog.map(|index| &self.backlogs[index as usize]))
    }

    /// Makes a queued actor's letter at `position` in its mailbox the next of all. Its other letters
    /// keep their order.
    pub fn bring_forward(&mut self, records: &mut Directory, slot: Slot, position: usize) {
        let (place, mut index) = (records[slot].place, records[slot].backlog);
        for _ in 0..position {
            index = self.backlogs[index as usize].link;
            let (first, later) =
                (at(&mut self.queue, place.into()), &mut self.backlogs[index as usize]);
            mem::swap(first, later);
            mem::swap(&mut first.link, &mut later.link);
        }
        let Some(other) = self.front().map(|front| front.link) else { return };
        let mask = self.queue.len() - 1;
        self.queue.swap(place as usize & mask, self.head as usize & mask);
        records[other].place = place;
        records[slot].place = self.head as u32;
    }

    #[inline]
    pub fn usage(&self) -> Usage {
        Usage { used: self.waiting(), capacity: self.queue.capacity() + self.backlogs.capacity() }
    }

    /// Moves every letter into memory that is just large enough. The records have moved.
    pub fn shrink(&mut self, records: &mut Directory, moves: &Moves) {
        self.queue.iter_mut().for_each(|letter| letter.link = moves.slots.of(letter.link));
        for letter in self.queue.iter_mut().chain(&mut self.backlogs) {
            if let Mail::Pending(id) = &mut letter.mail {
                *id = moves.entries.of(*id);
            }
        }
        self.rebuild(records, (self.used() * 2).next_power_of_two().max(SHORTEST));
        self.queue.shrink_to_fit();
        self.checkpoint = self.head.wrapping_add(self.queue.len() as Position);
        let mut old = mem::take(&mut self.backlogs);
        self.vacant = NONE;
        for record in records.iter_mut().filter(|record| record.backlog != NONE) {
            let newest = mem::replace(&mut record.backlog, NONE);
            let mut index = old[newest as usize].link;
            loop {
                let letter = old[index as usize].take();
                let (next, (place, link)) = (letter.link, self.extend_backlog(record));
                place.fill(Letter { link, ..letter });
                if mem::replace(&mut index, next) == newest {
                    break;
                }
            }
        }
    }

    /// The letter at the head of the queue, which may be void.
    #[inline(always)]
    pub fn head(&self) -> Option<&Letter<M>> {
        self.queue.get(self.head as usize & self.queue.len().checked_sub(1)?)
    }

    /// The next letter to deliver.
    #[inline]
    pub fn front(&mut self) -> Option<&mut Letter<M>> {
        if self.is_empty() {
            return None;
        }
        while matches!(at(&mut self.queue, self.head).mail, Mail::Void) {
            self.head = self.head.wrapping_add(1);
            self.holes -= 1;
            self.withdrawn = self.withdrawn.wrapping_sub(1);
        }
        Some(at(&mut self.queue, self.head))
    }

    /// A queued actor's first letter.
    pub fn first(&mut self, record: &Record) -> &Letter<M> {
        at(&mut self.queue, record.place.into())
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Letter<M> {
        let letter = at(&mut self.queue, self.head).take();
        self.head = self.head.wrapping_add(1);
        letter
    }

    /// Gives an active actor its next letter. Call [`fit_queue`](Self::fit_queue) afterwards, if this
    /// says so.
    #[inline(always)]
    #[must_use]
    pub fn post(
        &mut self,
        record: &mut Record,
        to: Slot,
        from: u64,
        execution: ExecutionId,
        mail: Mail<M>,
    ) -> bool {
        self.last_sequence += 1;
        let letter = Letter { mail, from, sequence: self.last_sequence, execution, link: to };
        if record.life != Life::Idle {
            let (place, link) = self.extend_backlog(record);
            place.fill(Letter { link, ..letter });
            return false;
        }
        let tail = self.tail;
        at(&mut self.queue, tail).fill(letter);
        self.tail = tail.wrapping_add(1);
        (record.life, record.place) = (Life::Queued, tail as u32);
        self.tail.wrapping_sub(self.checkpoint).cast_signed() >= 0
    }

    /// Counts the letters that an [`Mail::Inherited`] stands for, beyond itself.
    pub fn count_inherited(&mut self, more: usize) {
        self.last_sequence += more as u64;
    }

    pub fn withdraw_inherited(&mut self, more: usize) {
        self.withdrawn = self.withdrawn.wrapping_add(more);
    }

    /// Puts a [`Mail::Inherited`] right behind a queued actor's first letter.
    pub fn keep_inherited_next(&mut self, record: &mut Record, sequence: u64) {
        let newest = record.backlog;
        let (place, link) = self.extend_backlog(record);
        place.fill(Letter { mail: Mail::Inherited, from: 0, sequence, execution: 0, link });
        // In a ring, what comes after the newest is the oldest.
        if newest != NONE {
            record.backlog = newest;
        }
    }

    /// The place for an actor's newest letter, and the link that it must have.
    #[inline(always)]
    fn extend_backlog(&mut self, record: &mut Record) -> (&mut Letter<M>, u32) {
        if self.vacant == NONE {
            self.add_vacancies();
        }
        let (index, letters) = (self.vacant, self.backlogs.as_mut_slice());
        self.vacant = letters[index as usize].link;
        let oldest = match letters.get_mut(mem::replace(&mut record.backlog, index) as usize) {
            Some(newest) => mem::replace(&mut newest.link, index),
            None => index,
        };
        (&mut letters[index as usize], oldest)
    }

    #[cold]
    fn add_vacancies(&mut self) {
        self.vacant = append(&mut self.backlogs, Letter::VOID);
        let room = (self.backlogs.capacity() - self.backlogs.len()).min(64) as u32;
        let last = self.vacant + room;
        self.backlogs[self.vacant as usize].link = self.vacant + 1;
        self.backlogs.extend(
            (self.vacant + 1..=last).map(|index| Letter { link: index + 1, ..Letter::VOID }),
        );
        self.backlogs[last as usize].link = NONE;
    }

    /// Takes the oldest letter of a backlog.
    #[inline(always)]
    fn shorten_backlog(&mut self, record: &mut Record) -> Option<Letter<M>> {
        let (newest, letters) = (record.backlog, self.backlogs.as_mut_slice());
        let oldest = letters.get(newest as usize)?.link;
        let place = &mut letters[oldest as usize];
        let letter = place.take();
        place.link = mem::replace(&mut self.vacant, oldest);
        if oldest == newest {
            record.backlog = NONE;
        } else {
            letters[newest as usize].link = letter.link;
        }
        Some(letter)
    }

    /// Queues the actor at the head once more, with the oldest letter of its backlog, if it has
    /// one. [`pop`](Self::pop) must follow.
    #[inline(always)]
    pub fn requeue(&mut self, record: &mut Record, slot: Slot) -> Option<&Letter<M>> {
        let letter = self.shorten_backlog(record)?;
        let tail = self.tail;
        self.tail = tail.wrapping_add(1);
        (record.life, record.place) = (Life::Queued, tail as u32);
        let place = at(&mut self.queue, tail);
        place.fill(Letter { link: slot, ..letter });
        Some(place)
    }

    /// Takes a queued actor's first letter out of turn. It keeps its place if it has more.
    pub fn withdraw_first(&mut self, record: &mut Record) -> Letter<M> {
        let next = self.shorten_backlog(record);
        let place = at(&mut self.queue, record.place.into());
        let first = place.take();
        self.withdrawn = self.withdrawn.wrapping_add(1);
        match next {
            Some(next) => place.fill(Letter { link: first.link, ..next }),
            None => {
                self.holes += 1;
                record.life = Life::Idle;
            }
        }
        first
    }

    /// Lengthens a queue that is nearly full, and shortens one that is nearly empty, so that it
    /// stays in the cache after a burst.
    #[cold]
    #[inline(never)]
    pub fn fit_queue(&mut self, records: &mut Directory) {
        let (length, used) = (self.queue.len(), self.used());
        let waiting = used - self.holes;
        if used > length - length / 32 {
            self.rebuild(records, if waiting > length / 2 { length * 2 } else { length });
        } else if used < length / 16 && length > SHORTEST {
            self.rebuild(records, (length / 8).max(SHORTEST));
        }
        self.checkpoint = self.head.wrapping_add(self.queue.len() as Position);
    }

    /// Gives the queue a new length, and closes its holes.
    fn rebuild(&mut self, records: &mut Directory, length: usize) {
        let old_length = self.queue.len();
        self.queue.resize_with(length.max(old_length), || Letter::VOID);
        let mut kept = self.head;
        for offset in 0..self.tail.wrapping_sub(self.head) {
            let position = self.head.wrapping_add(offset);
            let letter = at(&mut self.queue[..old_length], position).take();
            if !matches!(letter.mail, Mail::Void) {
                if kept != position {
                    records[letter.link].place = kept as u32;
                }
                at(&mut self.queue[..length], kept).fill(letter);
                kept = kept.wrapping_add(1);
            }
        }
        self.queue.truncate(length);
        (self.tail, self.holes) = (kept, 0);
    }
}

#[inline(always)]
fn at<M>(ring: &mut [Letter<M>], position: Position) -> &mut Letter<M> {
    assert!(!ring.is_empty());
    &mut ring[position as usize & (ring.len() - 1)]
}
