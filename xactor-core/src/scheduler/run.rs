//! Running turns, and clearing up after them.

use alloc::boxed::Box;
use core::mem;

use super::Scheduler;
use crate::arena::Pause;
use crate::store::{NONE, Slot};
use crate::{Observer, Panicked, Signal, Turn};

impl<M> Scheduler<M> {
    /// Delivers one message, and says whether there was one.
    ///
    /// # Panics
    /// A handler's panic passes through. Its actor is then [`Error`](crate::Status::Error) and the
    /// scheduler is whole, so the caller may catch it and go on.
    pub fn run_one(&mut self, observer: &mut (impl Observer<M> + ?Sized)) -> bool {
        self.run(1, observer) == 1
    }

    /// Delivers until nothing waits, and says how many messages that was.
    ///
    /// # Panics
    /// As [`run_one`](Self::run_one).
    pub fn run_until_idle(&mut self) -> usize {
        self.run(usize::MAX, &mut ())
    }

    pub(crate) fn run(
        &mut self,
        limit: usize,
        observer: &mut (impl Observer<M> + ?Sized),
    ) -> usize {
        if self.turn.pace.has_chores() {
            // A `Drop` panicked during the last ones.
            self.bury();
        }
        if !observer.wants_deliveries() && !observer.wants_notices() {
            return self.run_unobserved(limit);
        }
        self.hand_notices_to(observer);
        for count in 0..limit {
            if self.turn.prepare().is_none() {
                return count;
            }
            if let Some((entry, payload)) = self.turn.preview() {
                observer.delivered(&entry, payload);
            }
            self.run_unobserved(1);
            self.hand_notices_to(observer);
        }
        limit
    }

    fn hand_notices_to(&mut self, observer: &mut (impl Observer<M> + ?Sized)) {
        if let Some(notices) = self.turn.notices.as_mut().filter(|_| observer.wants_notices()) {
            notices.drain(..).for_each(|notice| observer.noticed(&notice));
        }
    }

    fn run_unobserved(&mut self, limit: usize) -> usize {
        self.turn.pace.allow(limit);
        let allowed = self.turn.pace.turns_left();
        while self.turn.pace.turns_left() > 0
            && let Some((slot, signal)) = self.turn.prepare()
        {
            if let Some(signal) = signal {
                self.turn.pace.count_turn();
                self.run_signal(slot, signal);
                continue;
            }
            let mut pause = Pause::For(self.turn.records[slot].kind);
            let open = OpenTurn(self);
            while let Pause::For(kind) = pause {
                pause = open.0.arenas[usize::from(kind)].run(&mut open.0.turn, kind);
            }
            mem::forget(open);
            match pause {
                Pause::InTurn if self.turn.pace.has_chores() => self.close_turn(),
                Pause::InTurn => self.turn.executions.release(self.turn.acting.execution),
                _ => {}
            }
        }
        (allowed - self.turn.pace.turns_left()) as usize
    }

    #[inline(never)]
    fn run_signal(&mut self, slot: Slot, signal: Signal) {
        self.turn.begin_signal(slot);
        let open = OpenTurn(self);
        let Self { arenas, turn } = &mut *open.0;
        let record = &turn.records[slot];
        if let Err(error) = arenas[usize::from(record.kind)].signal(turn, record.logic, signal) {
            turn.fail(slot, error);
        }
        mem::forget(open);
        self.close_turn();
    }

    /// Lets the host act as a turn would, so that what it ends or spawns is seen to.
    #[inline]
    pub(super) fn in_fresh_execution<T>(&mut self, act: impl FnOnce(&mut Turn<M>) -> T) -> T {
        self.turn.acting.slot = NONE;
        self.turn.acting.execution = self.turn.executions.hold_fresh();
        let open = OpenTurn(self);
        let result = act(&mut open.0.turn);
        mem::forget(open);
        self.close_turn();
        result
    }

    fn close_turn(&mut self) {
        let turn = &mut self.turn;
        turn.nurseries.graduate(&mut self.arenas, &mut turn.records);
        turn.announce_endings(turn.acting.execution);
        turn.executions.release(turn.acting.execution);
        self.bury();
    }

    /// Drops what ended actors leave. If a `Drop` panics, the next call goes on from there.
    #[inline]
    pub(super) fn bury(&mut self) {
        // One by one, since a second panic inside `clear` would abort.
        while self.turn.discarded.pop_front().is_some() {}
        while let Some(slot) = self.turn.endings.next_to_bury() {
            let record = &self.turn.records[slot];
            // A logic that ended in its `start` may never have reached an arena.
            if record.logic != NONE {
                self.arenas[usize::from(record.kind)].bury(&mut self.turn, slot);
            }
        }
        self.turn.pace.finish_chores();
    }
}

/// Forgotten when its turn returns, so it is dropped only by a panic.
struct OpenTurn<'a, M>(&'a mut Scheduler<M>);

impl<M> Drop for OpenTurn<'_, M> {
    #[cold]
    fn drop(&mut self) {
        let slot = self.0.turn.acting.slot;
        if slot != NONE {
            self.0.turn.fail(slot, Box::new(Panicked));
        }
        self.0.close_turn();
    }
}
