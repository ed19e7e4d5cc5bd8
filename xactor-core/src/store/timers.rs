use core::cell::{Cell, RefCell};

use super::deadlines::{Deadlines, Due, Entry};
use super::directory::{Directory, Record};
use super::executions::ExecutionId;
use super::forest::{Compare, Forest};
use super::plain_timers::PlainTimers;
use super::slab::{Linked, Slab};
use super::{NONE, Slot};
use crate::Signal;
use crate::timer_key::Key;

/// Marks a queue entry's timer as keyed.
const KEYED: u32 = 1 << 31;

/// How many of an actor's keyed timers are found by a scan. They are first in its list, and the
/// rest are indexed.
const AT_HAND: usize = 4;

/// What a keyed timer delivers.
pub enum Content<M> {
    Message(M),
    Signal(Signal),
}

/// A timer that has left the queue.
pub enum Fired<M> {
    Plain(M),
    /// It keeps its key until it is taken.
    Keyed(u32),
}

struct Keyed<M> {
    content: Content<M>,
    key: Key,
    /// Once it is in a mailbox: its letter's execution and sequence number.
    due: Due,
    /// Its entry in the queue, which is never later than `due`. `None` once it is in a mailbox.
    filed: Cell<Option<Due>>,
    owner: Slot,
    at_hand: bool,
}

impl<M> Keyed<M> {
    /// What tells it from every other timer.
    fn name(&self) -> (Slot, &Key) {
        (self.owner, &self.key)
    }
}

/// Every timer.
///
/// The queue is lazy: cancelling leaves a stale entry, and postponing leaves an early one. Both
/// are put right when they reach the front.
pub struct Timers<M> {
    plain: PlainTimers<M>,
    keyed: Slab<Linked<Keyed<M>>>,
    index: Forest,
    /// In a cell because reading the next deadline tidies it.
    queue: RefCell<Deadlines>,
    pending: usize,
    last_order: u64,
}

impl<M> Timers<M> {
    pub const fn new() -> Self {
        Self {
            plain: PlainTimers::new(),
            keyed: Slab::new(),
            index: Forest::new(),
            queue: RefCell::new(Deadlines::new()),
            pending: 0,
            last_order: 0,
        }
    }

    pub fn pending(&self) -> usize {
        self.pending
    }

    pub fn next_deadline(&self) -> Option<u64> {
        self.first_by(u64::MAX).map(|entry| entry.due.deadline)
    }

    #[inline(always)]
    pub fn arm(&mut self, records: &mut Directory, owner: Slot, deadline: u64, message: M) {
        let due = self.due(deadline);
        let timer = self.plain.insert(records, owner, due.order, message);
        self.pending += 1;
        self.file(Entry { due, timer });
    }

    /// The actor's timer under `key`, armed or in its mailbox.
    #[inline(always)]
    pub fn find(&self, record: &Record, owner: Slot, key: &Key) -> Option<u32> {
        let mut id = record.keyed;
        while let Some(timer) = self.keyed.get(id) {
            if timer.value.key.matches(key) {
                return Some(id);
            }
            if !timer.value.at_hand {
                return self.find_indexed(owner, key);
            }
            id = timer.next;
        }
        None
    }

    #[inline(never)]
    fn find_indexed(&self, owner: Slot, key: &Key) -> Option<u32> {
        self.index
            .find(key.digest(owner), |other| (owner, key).cmp(&self.keyed[other].value.name()))
    }

    /// Adds a keyed timer that is not armed: arm it, or put it in its owner's mailbox.
    pub fn insert(
        &mut self,
        record: &mut Record,
        owner: Slot,
        key: Key,
        content: Content<M>,
    ) -> u32 {
        let (mut count, mut last, mut next) = (0, NONE, record.keyed);
        while let Some(other) = self.keyed.get(next).filter(|other| other.value.at_hand) {
            (count, last, next) = (count + 1, next, other.next);
        }
        let at_hand = count < AT_HAND;
        let timer = Keyed {
            content,
            key,
            due: Due { deadline: 0, order: 0 },
            filed: Cell::new(None),
            owner,
            at_hand,
        };
        let id = self.keyed.link(&mut record.keyed, if at_hand { NONE } else { last }, timer);
        if !at_hand {
            let hash = self.keyed[id].value.key.digest(owner);
            self.index.insert(id, hash, &by_name(&self.keyed));
        }
        id
    }

    /// Arms a keyed timer, or moves it if it is armed.
    #[inline]
    pub fn arm_keyed(&mut self, id: u32, deadline: u64) {
        let due = self.due(deadline);
        let timer = &mut self.keyed[id].value;
        timer.due = due;
        if timer.filed.get().is_none_or(|filed| deadline < filed.deadline) {
            self.pending += usize::from(timer.filed.replace(Some(due)).is_none());
            self.file(Entry { due, timer: id | KEYED });
        }
    }

    #[inline]
    pub fn is_armed(&self, id: u32) -> bool {
        self.keyed[id].value.filed.get().is_some()
    }

    /// Notes which letter carries a keyed timer, so that a revoked letter can be told from it.
    #[inline]
    pub fn mark_posted(&mut self, id: u32, sequence: u64, execution: ExecutionId) {
        self.keyed[id].value.due = Due { deadline: execution.into(), order: sequence };
    }

    /// The execution that a posted timer's letter holds.
    pub fn posted_in(&self, id: u32) -> ExecutionId {
        self.keyed[id].value.due.deadline as ExecutionId
    }

    pub fn is_posted(&self, id: u32, sequence: u64) -> bool {
        let timer = self.keyed.get(id).map(|timer| &timer.value);
        timer.is_some_and(|timer| timer.filed.get().is_none() && timer.due.order == sequence)
    }

    #[inline]
    pub fn content(&self, id: u32) -> &Content<M> {
        &self.keyed[id].value.content
    }

    #[inline]
    pub fn content_mut(&mut self, id: u32) -> &mut Content<M> {
        &mut self.keyed[id].value.content
    }

    /// Removes a keyed timer, armed or not.
    pub fn take(&mut self, record: &mut Record, id: u32) -> Content<M> {
        if !self.keyed[id].value.at_hand {
            self.index.remove(id, &by_name(&self.keyed));
        }
        let timer = self.keyed.unlink(&mut record.keyed, id);
        if let Some(due) = timer.filed.get() {
            self.pending -= 1;
            self.queue.get_mut().take_back(due);
        }
        timer.content
    }

    /// Takes the first timer that is due by `now` off the queue, and says whose it is.
    #[inline]
    pub fn fire(&mut self, now: u64) -> Option<(Slot, Fired<M>)> {
        let Entry { timer, .. } = self.first_by(now)?;
        self.queue.get_mut().pop(|soon| self.plain.warm(soon.iter().map(|entry| entry.0.timer)));
        self.pending -= 1;
        if timer & KEYED == 0 {
            return self.plain.fire(timer).map(|(owner, message)| (owner, Fired::Plain(message)));
        }
        let keyed = &mut self.keyed[timer & !KEYED].value;
        keyed.filed.set(None);
        Some((keyed.owner, Fired::Keyed(timer & !KEYED)))
    }

    /// Removes one of an ended actor's timers.
    pub fn take_any(&mut self, record: &mut Record) -> Option<Content<M>> {
        if let Some(message) = self.plain.take_any(record) {
            self.pending -= 1;
            return Some(Content::Message(message));
        }
        (record.keyed != NONE).then(|| self.take(record, record.keyed))
    }

    #[inline]
    fn due(&mut self, deadline: u64) -> Due {
        self.last_order += 1;
        Due { deadline, order: self.last_order }
    }

    #[inline(always)]
    fn file(&mut self, entry: Entry) {
        let queue = self.queue.get_mut();
        queue.push(entry);
        // Stale entries never outnumber live ones by much, so memory follows the live timers.
        if queue.len() > self.pending * 2 + 32 {
            self.sweep();
        }
    }

    #[cold]
    fn sweep(&self) {
        self.queue.borrow_mut().retain(|entry| self.resolve(entry).is_some());
    }

    /// When an entry's timer is really due; `None` for a stale entry.
    #[inline]
    fn resolve(&self, entry: &Entry) -> Option<Due> {
        if entry.timer & KEYED == 0 {
            return self.plain.is_armed(entry.timer, entry.due.order).then_some(entry.due);
        }
        let timer = &self.keyed.get(entry.timer & !KEYED)?.value;
        (timer.filed.get() == Some(entry.due)).then_some(timer.due)
    }

    /// The first timer, if it is due by `now`.
    #[inline]
    fn first_by(&self, now: u64) -> Option<Entry> {
        let mut queue = self.queue.borrow_mut();
        loop {
            let entry = queue.peek().filter(|entry| entry.due.deadline <= now)?;
            match self.resolve(&entry) {
                Some(due) if due == entry.due => return Some(entry),
                Some(due) => {
                    queue.pop(|_| ());
                    queue.push(Entry { due, ..entry });
                    self.keyed[entry.timer & !KEYED].value.filed.set(Some(due));
                }
                None => queue.pop(|_| ()),
            }
        }
    }
}

fn by_name<M>(keyed: &Slab<Linked<Keyed<M>>>) -> impl Compare {
    |a, b| keyed[a].value.name().cmp(&keyed[b].value.name())
}
