//! Every mailbox, and the ready queue, as lists through one vector of letters.
//!
//! The shape of this file is there for speed. A letter never moves, so a message is written once and
//! read once, and only the fields of its own variant are. Nothing branches on whether a mailbox is
//! empty, which cannot be predicted when traffic is random.

use alloc::vec::Vec;
use core::hint::select_unpredictable as select;
use core::mem::{self, ManuallyDrop};

use super::directory::{Directory, Record};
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
    Pending {
        entry: EntryId,
        /// The letter before it, unless it is the first.
        previous: LetterId,
    },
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
    links: [LetterId; 2],
    pub to: Slot,
    pub mail: Mail<M>,
}

/// The link to the next letter of the same mailbox, or to the next vacant one.
const NEXT: usize = 0;
/// From a mailbox's first letter, the link to that of the next actor in the ready queue.
const BEHIND: usize = 1;

impl<M> Letter<M> {
    #[inline(always)]
    const fn void(next: LetterId) -> Self {
        Self { mail: Mail::Void, from: 0, sequence: 0, execution: 0, links: [next, NONE], to: NONE }
    }

    #[inline(always)]
    fn take(&mut self) -> Self {
        Self { mail: mem::replace(&mut self.mail, Mail::Void), ..*self }
    }
}

pub struct Mailboxes<M> {
    /// Vacant ones are void.
    letters: Vec<Letter<M>>,
    vacant: LetterId,
    /// The ends of the ready queue, which has the first letter of each mailbox.
    head: LetterId,
    tail: LetterId,
    /// A first letter that is taken out of turn stays in the queue, void, and keeps the place for
    /// the next of its mailbox.
    holes: usize,
    delivered: u64,
    /// How many letters were taken out of turn.
    withdrawn: u64,
    last_sequence: u64,
}

impl<M> Mailboxes<M> {
    pub const fn new() -> Self {
        Self {
            letters: Vec::new(),
            vacant: NONE,
            head: NONE,
            tail: NONE,
            holes: 0,
            delivered: 0,
            withdrawn: 0,
            last_sequence: 0,
        }
    }

    /// Worked out from counts that are kept anyway, so that a turn does no more work.
    #[inline]
    pub fn waiting(&self) -> usize {
        (self.last_sequence - self.delivered - self.withdrawn) as usize
    }

    #[inline(always)]
    pub fn last_sequence(&self) -> u64 {
        self.last_sequence
    }

    /// How many turns have begun.
    #[inline(always)]
    pub fn turn_number(&self) -> u64 {
        self.delivered
    }

    #[inline(always)]
    fn letter(&mut self, id: LetterId) -> &mut Letter<M> {
        &mut self.letters[id as usize]
    }

    /// An actor's letters, oldest first.
    pub fn letters(&self, record: &Record) -> impl Iterator<Item = &Letter<M>> {
        let next = |letter: &&Letter<M>| self.letters.get(letter.links[NEXT] as usize);
        core::iter::successors(self.first(record), next)
    }

    pub fn first(&self, record: &Record) -> Option<&Letter<M>> {
        record.has_mail().then(|| &self.letters[record.place as usize])
    }

    /// The last letter of an actor that has mail.
    #[inline(always)]
    pub fn newest(&self, record: &Record) -> &Letter<M> {
        &self.letters[record.newest as usize]
    }

    /// The head of the queue, which may be void.
    #[inline(always)]
    pub fn head(&self) -> Option<&Letter<M>> {
        self.letters.get(self.head as usize)
    }

    /// The next letter to deliver.
    #[inline]
    pub fn front(&mut self) -> Option<&mut Letter<M>> {
        while let Mail::Void = self.head()?.mail {
            self.close_hole(NONE, self.head);
        }
        Some(self.letter(self.head))
    }

    /// Moves on from the head, whose actor goes to the back if it has more. The caller must take the
    /// letter's mail before anything is posted.
    #[inline(always)]
    pub fn pop(&mut self, records: &mut Directory) -> (&mut Letter<M>, u64) {
        let (id, vacant, tail) = (self.head, self.vacant, self.tail);
        let letters = self.letters.as_mut_slice();
        let letter = &mut letters[id as usize];
        let record = &mut records[letter.to];
        let [next, behind] = letter.links;
        (letter.links[NEXT], record.place) = (vacant, next);
        (self.head, self.tail) = if behind == NONE {
            (next, next)
        } else {
            letters[tail as usize].links[BEHIND] = next;
            (behind, select(next == NONE, tail, next))
        };
        (self.vacant, self.delivered) = (id, self.delivered + 1);
        (&mut letters[id as usize], record.address)
    }

    /// Gives the letter that came after it.
    fn free(&mut self, id: LetterId) -> LetterId {
        let vacant = mem::replace(&mut self.vacant, id);
        mem::replace(&mut self.letter(id).links[NEXT], vacant)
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
        let (id, letters) = (self.vacant, self.letters.as_mut_slice());
        let letter = &mut letters[id as usize];
        (self.vacant, self.last_sequence) = (letter.links[NEXT], self.last_sequence + 1);
        (letter.sequence, letter.from, letter.execution) = (self.last_sequence, from, execution);
        (letter.links, letter.to) = ([NONE; 2], to);
        // A vacant letter has nothing to drop.
        mem::forget(mem::replace(&mut letter.mail, Kept::into_inner(mail)));

        let is_first = record.place == NONE;
        let previous = select(is_first, self.tail, record.newest);
        self.tail = select(is_first, id, self.tail);
        (record.place, record.newest) = (select(is_first, id, record.place), id);
        match letters.get_mut(previous as usize) {
            Some(previous) => previous.links[if is_first { BEHIND } else { NEXT }] = id,
            None => self.head = id,
        }
    }

    /// Counts the letters that an [`Mail::Inherited`] stands for, beyond itself.
    pub fn count_inherited(&mut self, more: usize) {
        self.last_sequence += more as u64;
    }

    pub fn withdraw_inherited(&mut self, more: usize) {
        self.withdrawn += more as u64;
    }

    /// Puts a [`Mail::Inherited`] right behind an actor's first letter.
    pub fn keep_inherited_next(&mut self, to: Slot, record: &mut Record, sequence: u64) {
        if !self.has_room() {
            self.make_room();
        }
        let id = self.vacant;
        let next = mem::replace(&mut self.letter(record.place).links[NEXT], id);
        let letter = Letter { mail: Mail::Inherited, sequence, to, ..Letter::void(NONE) };
        self.vacant = mem::replace(self.letter(id), letter).links[NEXT];
        self.link(record, id, next);
    }

    /// Makes `next`, or nothing, follow `id` in an actor's mailbox.
    fn link(&mut self, record: &mut Record, id: LetterId, next: LetterId) {
        self.letter(id).links[NEXT] = next;
        match self.letters.get_mut(next as usize) {
            None => record.newest = id,
            Some(Letter { mail: Mail::Pending { previous, .. }, .. }) => *previous = id,
            Some(_) => {}
        }
    }

    /// Takes an actor's first letter out of turn. It keeps its place if it has more.
    pub fn withdraw_first(&mut self, record: &mut Record) -> Letter<M> {
        let first = self.letter(record.place).take();
        record.place = first.links[NEXT];
        (self.holes, self.withdrawn) = (self.holes + 1, self.withdrawn + 1);
        first
    }

    /// Takes the letter of a pending entry out of its owner's mailbox, and gives its execution.
    pub fn withdraw_pending(&mut self, record: &mut Record, id: LetterId) -> ExecutionId {
        let Mail::Pending { previous, .. } = self.letter(id).mail else {
            unreachable!("a posted entry has a letter")
        };
        self.withdraw(record, id, previous).execution
    }

    /// Takes a letter out of turn. It comes after `previous`, unless it is the first.
    #[inline]
    pub fn withdraw(&mut self, record: &mut Record, id: LetterId, previous: LetterId) -> Letter<M> {
        if record.place == id {
            return self.withdraw_first(record);
        }
        let (letter, next) = (self.letter(id).take(), self.free(id));
        self.withdrawn += 1;
        self.link(record, previous, next);
        letter
    }

    /// Each pending entry that has a letter, and that letter.
    pub fn posted(&self) -> impl Iterator<Item = (EntryId, LetterId)> {
        self.letters.iter().zip(0..).filter_map(|(letter, id)| match letter.mail {
            Mail::Pending { entry, .. } => Some((entry, id)),
            _ => None,
        })
    }

    /// Makes an actor's letter at `position` in its mailbox the next of all. Its other letters keep
    /// their order.
    pub fn bring_forward(&mut self, record: &mut Record, position: usize) {
        let first = record.place;
        let before = self.close_holes_until(first);
        self.replace_in_queue(before, first, NONE);
        if position > 0 {
            let previous = (1..position).fold(first, |id, _| self.letter(id).links[NEXT]);
            record.place = self.letter(previous).links[NEXT];
            let next = self.letter(record.place).links[NEXT];
            self.link(record, previous, next);
            self.link(record, record.place, first);
        }
        let head = mem::replace(&mut self.head, record.place);
        self.letter(record.place).links[BEHIND] = head;
        if head == NONE {
            self.tail = record.place;
        }
    }

    /// Puts `new`, or nothing, where `old` is in the queue: behind `before`, or at the head.
    fn replace_in_queue(&mut self, before: LetterId, old: LetterId, new: LetterId) {
        let behind = mem::replace(&mut self.letter(old).links[BEHIND], NONE);
        let (follower, last) = if new == NONE { (behind, before) } else { (new, new) };
        if new != NONE {
            self.letter(new).links[BEHIND] = behind;
        }
        match self.letters.get_mut(before as usize) {
            Some(before) => before.links[BEHIND] = follower,
            None => self.head = follower,
        }
        if behind == NONE {
            self.tail = last;
        }
    }

    #[cold]
    fn close_hole(&mut self, before: LetterId, hole: LetterId) {
        let next = self.free(hole);
        self.replace_in_queue(before, hole, next);
        self.holes -= 1;
    }

    /// Goes along the queue to a letter or the end, and gives the letter before that.
    fn close_holes_until(&mut self, end: LetterId) -> LetterId {
        let mut before = NONE;
        loop {
            match self.letters.get(before as usize).map_or(self.head, |it| it.links[BEHIND]) {
                id if id == end => return before,
                id if matches!(self.letter(id).mail, Mail::Void) => self.close_hole(before, id),
                id => before = id,
            }
        }
    }

    #[cold]
    #[inline(never)]
    pub fn make_room(&mut self) {
        if self.holes > self.letters.len() / 2 {
            self.close_holes_until(NONE);
            return;
        }
        let first = append(&mut self.letters, Letter::void(NONE));
        let more = (self.letters.capacity() - self.letters.len()).min(GROWTH) as LetterId;
        self.letter(first).links[NEXT] = first + 1;
        self.letters.extend((first + 1..=first + more).map(|id| Letter::void(id + 1)));
        (self.letter(first + more).links[NEXT], self.vacant) = (NONE, first);
    }

    #[inline]
    pub fn usage(&self) -> Usage {
        Usage { used: self.waiting(), capacity: self.letters.capacity() }
    }

    /// Moves every letter into memory that is just large enough. The records have moved.
    pub fn shrink(&mut self, records: &mut Directory, moves: &Moves) {
        self.close_holes_until(NONE);
        let (mut old, mut first) = (mem::take(&mut self.letters), self.head);
        (self.head, self.tail, self.vacant) = (NONE, NONE, NONE);
        while let Some(&Letter { links: [_, behind], to, .. }) = old.get(first as usize) {
            let (to, mut id) = (moves.slots.of(to), mem::replace(&mut first, behind));
            records[to].place = NONE;
            while let Some(mut letter) = old.get_mut(id as usize).map(Letter::take) {
                if let Mail::Pending { entry, previous } = &mut letter.mail {
                    (*entry, *previous) = (moves.entries.of(*entry), records[to].newest);
                }
                self.vacant = append(&mut self.letters, Letter::void(NONE));
                let (receiver, mail) = ((to, &mut records[to]), Kept::new(letter.mail));
                self.last_sequence -= 1;
                self.post(receiver, letter.from, letter.execution, mail);
                self.letter(records[to].newest).sequence = letter.sequence;
                id = letter.links[NEXT];
            }
        }
    }
}
