//! What is left to do after a turn that has spawned or ended an actor.

use alloc::boxed::Box;
use core::mem;

use super::Scheduler;
use crate::store::directory::Flag;
use crate::store::{NONE, Slot};
use crate::turn::Acting;
use crate::{Panicked, Turn};

impl<M> Scheduler<M> {
    /// Lets the host act as a turn would, so that what it ends or spawns is seen to.
    #[inline]
    pub(super) fn in_fresh_execution<T>(&mut self, act: impl FnOnce(&mut Turn<M>) -> T) -> T {
        self.clean_up_if_needed();
        self.turn.acting = Acting::outside_turn(NONE, 0, self.turn.executions.hold_fresh());
        let open = OpenTurn(self);
        let result = act(&mut open.0.turn);
        mem::forget(open);
        self.close_turn();
        result
    }

    #[inline]
    pub(super) fn close_turn(&mut self) {
        if self.turn.pace.needs_cleanup() {
            self.turn.closing = Some(self.turn.acting.execution);
            self.clean_up();
        } else {
            self.turn.executions.release(self.turn.acting.execution);
        }
    }

    /// It is needed outside a turn after a `Drop` has panicked, and for what the host's own calls
    /// leave.
    #[inline]
    pub(super) fn clean_up_if_needed(&mut self) {
        if self.turn.pace.needs_cleanup() {
            self.clean_up();
        }
    }

    /// Each step is taken off its list before it runs users' code. So if that panics, the next call
    /// goes on from there.
    fn clean_up(&mut self) {
        self.turn.staging.flush(&mut self.arenas, &mut self.turn.records);
        if self.turn.has_dropped_leases() {
            self.turn.end_dropped_leases();
        }
        if self.turn.endings.next_to_announce().is_some() {
            self.announce_endings();
        }
        if let Some(execution) = self.turn.closing.take() {
            self.turn.executions.release(execution);
        }
        let Turn { answered_asks, dead_letters, discarded, .. } = &self.turn;
        if !(answered_asks.is_empty() && dead_letters.letters.is_empty() && discarded.is_empty()) {
            self.hand_out_and_drop();
        }
        while let Some(slot) = self.turn.endings.next_to_drop() {
            let record = &self.turn.records[slot];
            let (kind, logic) = (usize::from(record.kind), record.logic);
            // A request's address has no logic, and some logics are never stored.
            if logic != NONE {
                let arena = &mut self.arenas[kind];
                self.turn.complete_context(slot, || arena.describe(logic));
                arena.remove(&mut self.turn.records, slot);
            }
        }
        if self.turn.is_shrink_due() {
            self.shrink();
        }
        self.turn.pace.finish_cleanup();
    }

    #[inline(never)]
    fn hand_out_and_drop(&mut self) {
        while let Some((receive, result)) = self.turn.answered_asks.pop_front() {
            receive(result);
        }
        // One by one, since a second panic inside `clear` would abort.
        let dead = &mut self.turn.dead_letters;
        while !dead.are_kept && dead.take().is_some() {}
        while self.turn.discarded.pop_front().is_some() {}
    }

    fn announce_endings(&mut self) {
        let turn = &mut self.turn;
        let execution = *turn.closing.get_or_insert_with(|| turn.executions.hold_fresh());
        while let Some(slot) = self.turn.endings.next_to_announce() {
            let was_stopped = self.turn.records[slot].set(Flag::OwedStop, false);
            if was_stopped {
                let address = self.turn.records[slot].address;
                self.turn.acting = Acting::outside_turn(slot, address, execution);
                self.run_on_stop(slot);
            }
            self.turn.acting = Acting::outside_turn(NONE, 0, execution);
            self.turn.announce(slot, was_stopped);
        }
    }

    fn run_on_stop(&mut self, slot: Slot) {
        let (record, shield) = (&self.turn.records[slot], self.turn.shield.unwrap_or(|run| run()));
        let (arena, logic) = (&mut self.arenas[usize::from(record.kind)], record.logic);
        self.turn.allow_stop(&mut |turn| {
            let mut stop = Stop { turn, slot, result: None };
            shield(&mut || stop.result = Some(arena.on_stop(stop.turn, logic)));
        });
    }

    /// Gives memory back, if the system has stayed small for long enough.
    #[inline]
    pub(super) fn review_memory(&mut self) {
        if self.turn.review_memory() {
            self.shrink();
        }
    }

    /// Gives back all spare memory now. A scheduler does so by itself once it has stayed small for
    /// a while.
    pub fn shrink_to_fit(&mut self) {
        self.clean_up_if_needed();
        self.shrink();
    }

    #[cold]
    fn shrink(&mut self) {
        let slots = self.turn.shrink();
        self.arenas.iter_mut().for_each(|arena| arena.shrink(&slots));
    }
}

/// A running `on_stop`. Dropping it records its error, or its panic.
struct Stop<'a, M> {
    turn: &'a mut Turn<M>,
    slot: Slot,
    result: Option<crate::Handled>,
}

impl<M> Drop for Stop<'_, M> {
    fn drop(&mut self) {
        if let Err(error) = self.result.take().unwrap_or_else(|| Err(Box::new(Panicked))) {
            self.turn.fail_stop(self.slot, error);
        }
    }
}

/// Forgotten when its turn returns, so it is dropped only by a panic.
pub(super) struct OpenTurn<'a, M>(pub &'a mut Scheduler<M>);

impl<M> Drop for OpenTurn<'_, M> {
    #[cold]
    fn drop(&mut self) {
        let Scheduler { arenas, turn } = &mut *self.0;
        if turn.acting.slot != NONE {
            turn.fail(turn.acting.slot, Box::new(Panicked));
        }
        turn.staging.flush(arenas, &mut turn.records);
        turn.closing = Some(turn.acting.execution);
        turn.pace.request_cleanup();
        // A second panic must not leave this function. With no way to catch one, the cleanup waits
        // for the next call.
        #[cfg(feature = "std")]
        while !crate::unwind::completes(|| self.0.clean_up()) {}
    }
}
