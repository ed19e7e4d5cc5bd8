use alloc::vec::Vec;
use core::mem;

use super::directory::{Directory, Life, Record};
use super::executions::ExecutionId;
use super::slab::Slab;
use super::{NONE, Slot};

pub enum Mail<M> {
    Message(M),
    /// A keyed timer or a signal. It stays with the timers until its turn, so it can be revoked.
    Keyed(u32),
    Void,
}

pub struct Letter<M> {
    pub mail: Mail<M>,
    /// The sender's address; 0 for the host.
    pub from: u64,
    pub sequence: u64,
    pub execution: ExecutionId,
    /// In the ready queue, the receiver's slot. In a backlog, the next letter.
    pub link: u32,
}

impl<M> Letter<M> {
    const VOID: Self = Self { mail: Mail::Void, from: 0, sequence: 0, execution: 0, link: 0 };

    #[inline]
    fn take(&mut self) -> Self {
        Self { mail: mem::replace(&mut self.mail, Mail::Void), ..*self }
    }

    /// Overwrites a void letter, which has nothing to drop.
    #[inline]
    fn fill(&mut self, letter: Self) {
        mem::forget(mem::replace(self, letter));
    }
}

/// The ready queue: the *first* letter of every actor that has mail, so that an actor with one
/// message touches nothing else.
///
/// It is a ring whose length is a power of two. Places outside `head..tail` are void, as are
/// those of actors that lost their mail while they waited.
pub struct Ready<M> {
    ring: Vec<Letter<M>>,
    head: u32,
    tail: u32,
    holes: u32,
}

impl<M> Ready<M> {
    pub fn new() -> Self {
        Self { ring: Vec::from([Letter::VOID; 4]), head: 0, tail: 0, holes: 0 }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.tail.wrapping_sub(self.head) == self.holes
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.tail.wrapping_sub(self.head) as usize == self.ring.len()
    }

    #[inline]
    pub fn at(&mut self, position: u32) -> &mut Letter<M> {
        let mask = self.ring.len().wrapping_sub(1);
        &mut self.ring[position as usize & mask]
    }

    /// The letter at the head, which may be void.
    #[inline]
    pub fn head(&self) -> Option<&Letter<M>> {
        self.ring.get(self.head as usize & self.ring.len().wrapping_sub(1))
    }

    /// The next letter to deliver.
    #[inline]
    pub fn front(&mut self) -> Option<&mut Letter<M>> {
        if self.is_empty() {
            return None;
        }
        while matches!(self.at(self.head).mail, Mail::Void) {
            self.head = self.head.wrapping_add(1);
            self.holes -= 1;
        }
        Some(self.at(self.head))
    }

    #[inline]
    pub fn pop(&mut self) -> Letter<M> {
        let head = self.head;
        let letter = self.at(head).take();
        self.head = head.wrapping_add(1);
        letter
    }

    /// Queues the actor of `record` with its first letter. Make room if that fills the ring.
    #[inline]
    pub fn push(&mut self, record: &mut Record, letter: Letter<M>) {
        let tail = self.tail;
        self.at(tail).fill(letter);
        self.tail = tail.wrapping_add(1);
        (record.life, record.place) = (Life::Queued, tail);
    }

    /// Takes a queued actor's first letter. `next`, if any, keeps its place in the queue.
    pub fn replace(&mut self, record: &mut Record, next: Option<Letter<M>>) -> Letter<M> {
        let place = self.at(record.place);
        let first = place.take();
        match next {
            Some(next) => place.fill(Letter { link: first.link, ..next }),
            None => {
                self.holes += 1;
                record.life = Life::Idle;
            }
        }
        first
    }

    /// Makes room in a full ring: closes its holes, and doubles it unless that freed half.
    #[cold]
    pub fn make_room(&mut self, records: &mut Directory) {
        let length = self.ring.len();
        if self.holes as usize * 2 <= length {
            self.ring.resize_with(length * 2, || Letter::VOID);
        }
        let mut kept = self.head;
        for offset in 0..length as u32 {
            let position = self.head.wrapping_add(offset);
            let letter = self.ring[position as usize & (length - 1)].take();
            if !matches!(letter.mail, Mail::Void) {
                if kept != position {
                    records[letter.link].place = kept;
                }
                self.at(kept).fill(letter);
                kept = kept.wrapping_add(1);
            }
        }
        (self.tail, self.holes) = (kept, 0);
    }
}

/// The mail behind each actor's first letter: a ring of letters for each, known by its newest.
pub struct Backlogs<M> {
    letters: Slab<Letter<M>>,
}

impl<M> Backlogs<M> {
    pub const fn new() -> Self {
        Self { letters: Slab::new() }
    }

    #[inline]
    pub fn push(&mut self, record: &mut Record, letter: Letter<M>) {
        let index = self.letters.insert(letter);
        let oldest = match mem::replace(&mut record.backlog, index) {
            NONE => index,
            newest => mem::replace(&mut self.letters[newest].link, index),
        };
        self.letters[index].link = oldest;
    }

    /// Takes the oldest letter behind the first one of the actor in `slot`.
    #[inline]
    pub fn pop(&mut self, record: &mut Record, slot: Slot) -> Option<Letter<M>> {
        let newest = record.backlog;
        if newest == NONE {
            return None;
        }
        let oldest = self.letters[newest].link;
        let letter = self.letters.remove(oldest);
        if oldest == newest {
            record.backlog = NONE;
        } else {
            self.letters[newest].link = letter.link;
        }
        Some(Letter { link: slot, ..letter })
    }
}
