use alloc::vec::Vec;
use core::cell::RefCell;
use core::ops::Range;

use super::deadlines::{Deadline, Deadlines, Due};
use super::directory::{Directory, Record};
use super::mail::Kept;
use super::pending::{EntryId, Pending, Stage};
use super::plain_timers::PlainTimers;
use super::{Moves, Slot, Usage};

/// Marks a deadline as that of a pending entry, and not of a plain timer.
const ENTRY: u32 = 1 << 31;

/// What a deadline that has passed belonged to.
pub enum Fired<M> {
    Plain(Slot, M),
    /// With its deadline.
    Entry(EntryId, u64),
}

/// Every deadline: those of pending entries, and those of timers that nothing can cancel.
///
/// The queue is lazy: cancelling leaves a stale deadline, and postponing leaves an early one. Both
/// are put right when they reach the front.
pub struct Timers<M> {
    pub plain: PlainTimers<M>,
    /// In a cell because reading the next deadline tidies it.
    queue: RefCell<Deadlines>,
    armed: usize,
    last_order: u64,
    /// While later timers are held: since when, and the present.
    pub held: Option<(u64, u64)>,
    /// The timer that was armed last.
    newest: Deadline,
    /// If the host asks for them: those armed with a delay since time last moved.
    pub delays: Option<Vec<Deadline>>,
}

impl<M> Timers<M> {
    pub const fn new() -> Self {
        let queue = RefCell::new(Deadlines::new());
        Self {
            plain: PlainTimers::new(),
            queue,
            armed: 0,
            last_order: 0,
            newest: Deadline { due: Due { deadline: 0, order: 0 }, timer: 0 },
            delays: None,
            held: None,
        }
    }

    pub fn armed(&self) -> usize {
        self.armed
    }

    pub fn last_order(&self) -> u64 {
        self.last_order
    }

    pub fn next_deadline(&self, pending: &Pending<M>) -> Option<u64> {
        self.first_by(pending, u64::MAX).map(|first| first.due.deadline)
    }

    #[inline(always)]
    pub fn arm_plain(
        &mut self,
        (records, pending): (&mut Directory, &Pending<M>),
        owner: Slot,
        deadline: u64,
        message: Kept<M>,
    ) {
        let due = self.due(deadline);
        let timer = self.plain.insert(records, owner, due.order, message);
        self.newest = Deadline { due, timer };
        self.armed += 1;
        self.file(pending, Deadline { due, timer });
    }

    /// Gives an entry a deadline, or moves the one that it has.
    #[inline(always)]
    pub fn arm(&mut self, pending: &mut Pending<M>, id: EntryId, deadline: u64) {
        let new = self.due(deadline);
        self.newest = Deadline { due: new, timer: id | ENTRY };
        let entry = &mut pending[id];
        self.armed += usize::from(!matches!(entry.stage, Stage::Armed(_)));
        entry.stage = Stage::Armed(new);
        if entry.filed.get().is_none_or(|filed| filed.deadline > new.deadline) {
            self.file_entry(pending, id, new);
        }
    }

    #[inline(never)]
    fn file_entry(&mut self, pending: &Pending<M>, id: EntryId, due: Due) {
        pending[id].filed.set(Some(due));
        self.file(pending, Deadline { due, timer: id | ENTRY });
    }

    /// Says that the timer that was armed last counts from the present.
    #[inline(always)]
    pub fn note_delay(&mut self, delay: u64) {
        if let Some(delays) = self.delays.as_mut().filter(|_| delay > 0) {
            delays.push(self.newest);
        }
    }

    /// Moves those of these [`delays`](Self::delays) that are still armed.
    pub fn postpone(
        &mut self,
        (records, pending): (&mut Directory, &mut Pending<M>),
        delays: Range<usize>,
        by: u64,
    ) {
        for index in delays {
            let Some(&Deadline { due, timer }) = self.delays.as_ref().and_then(|it| it.get(index))
            else {
                return;
            };
            let (id, deadline) = (timer & !ENTRY, due.deadline.saturating_add(by));
            if timer & ENTRY != 0 {
                let stage = pending.get(id).map(|entry| &entry.stage);
                if matches!(stage, Some(&Stage::Armed(armed)) if armed == due) {
                    self.arm(pending, id, deadline);
                }
            } else if self.plain.is_armed(id, due.order)
                && let Some((owner, message)) = self.plain.fire(id)
            {
                self.armed -= 1;
                self.arm_plain((records, pending), owner, deadline, Kept::new(message));
            }
        }
    }

    /// Takes away an entry's deadline, if it has one.
    #[inline(always)]
    pub fn disarm(&mut self, stage: &mut Stage) {
        if let Stage::Armed(_) = stage {
            self.armed -= 1;
            *stage = Stage::Waiting;
        }
    }

    /// Takes the first deadline that has passed by `now` off the queue.
    #[inline]
    pub fn fire(&mut self, pending: &mut Pending<M>, now: u64) -> Option<Fired<M>> {
        let until = self.held.as_mut().map_or(now, |(since, present)| {
            *present = now;
            *since
        });
        let Deadline { timer, due } = self.first_by(pending, until)?;
        self.queue.get_mut().pop(|soon| self.plain.warm(soon.iter().map(|next| next.0.timer)));
        self.armed -= 1;
        if timer & ENTRY == 0 {
            return self.plain.fire(timer).map(|(owner, message)| Fired::Plain(owner, message));
        }
        let entry = &mut pending[timer & !ENTRY];
        entry.stage = Stage::Waiting;
        entry.filed.set(None);
        Some(Fired::Entry(timer & !ENTRY, due.deadline))
    }

    /// Removes one of an ended actor's plain timers.
    pub fn take_plain(&mut self, record: &mut Record) -> Option<M> {
        self.plain.take_any(record).inspect(|_| self.armed -= 1)
    }

    #[inline]
    pub fn usage(&self) -> Usage {
        Usage { used: self.armed, capacity: self.queue.borrow().capacity() }
    }

    /// The records have moved, and the entries have not.
    pub fn shrink(&mut self, records: &mut Directory, pending: &Pending<M>, moves: &Moves) {
        self.delays.iter_mut().for_each(Vec::shrink_to_fit);
        self.sweep(pending);
        let mut old = self.plain.start_anew(records);
        self.queue.get_mut().shrink(|timer| match timer & ENTRY {
            0 => self.plain.move_from(&mut old, timer, records, &moves.slots),
            _ => moves.entries.of(timer & !ENTRY) | ENTRY,
        });
    }

    #[inline]
    fn due(&mut self, deadline: u64) -> Due {
        self.last_order += 1;
        let deadline = match self.held {
            Some((since, present)) if deadline <= present => deadline.min(since),
            _ => deadline,
        };
        Due { deadline, order: self.last_order }
    }

    #[inline(always)]
    fn file(&mut self, pending: &Pending<M>, deadline: Deadline) {
        let queue = self.queue.get_mut();
        queue.push(deadline);
        // Stale deadlines never outnumber live ones by much, so memory follows the live timers.
        if queue.len() > self.armed * 2 + 32 {
            self.sweep(pending);
        }
    }

    #[cold]
    fn sweep(&self, pending: &Pending<M>) {
        self.queue.borrow_mut().retain(|deadline| self.resolve(pending, deadline).is_some());
    }

    /// When a deadline's timer is really due; `None` for a stale one, which must then go.
    #[inline]
    fn resolve(&self, pending: &Pending<M>, deadline: &Deadline) -> Option<Due> {
        if deadline.timer & ENTRY == 0 {
            return self.plain.is_armed(deadline.timer, deadline.due.order).then_some(deadline.due);
        }
        let entry = &pending[deadline.timer & !ENTRY];
        match entry.stage {
            _ if entry.filed.get() != Some(deadline.due) => None,
            Stage::Armed(due) => Some(due),
            _ => {
                entry.filed.set(None);
                None
            }
        }
    }

    /// The first deadline, if it has passed by `now`.
    #[inline]
    fn first_by(&self, pending: &Pending<M>, now: u64) -> Option<Deadline> {
        let mut queue = self.queue.borrow_mut();
        loop {
            let first = queue.peek().filter(|first| first.due.deadline <= now)?;
            match self.resolve(pending, &first) {
                Some(due) if due == first.due => return Some(first),
                Some(due) => {
                    queue.pop(|_| ());
                    queue.push(Deadline { due, ..first });
                    pending[first.timer & !ENTRY].filed.set(Some(due));
                }
                None => queue.pop(|_| ()),
            }
        }
    }
}
