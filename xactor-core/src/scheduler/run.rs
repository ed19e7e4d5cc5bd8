//! Running turns.

use core::mem;

use super::Scheduler;
use super::cleanup::OpenTurn;
use crate::arena::Pause;
use crate::store::Slot;
use crate::store::pending::EntryId;
use crate::turn::Next;
use crate::{Observer, Signal};

/// Room for more notices than this is given back, since one turn can make any number.
const KEPT_NOTICES: usize = 1024;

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
        self.clean_up_if_needed();
        let count = if observer.wants_deliveries() || observer.wants_notices() {
            self.run_observed(limit, observer)
        } else {
            self.run_unobserved(limit)
        };
        if count < limit {
            self.review_memory();
        }
        count
    }

    fn run_observed(&mut self, limit: usize, observer: &mut (impl Observer<M> + ?Sized)) -> usize {
        self.hand_notices_to(observer);
        for count in 0..limit {
            loop {
                match self.turn.prepare() {
                    None => return count,
                    Some(Next::Outcome(id)) => self.convert_outcome(id),
                    Some(_) => break,
                }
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
            notices.shrink_to(KEPT_NOTICES);
        }
    }

    fn run_unobserved(&mut self, limit: usize) -> usize {
        let before = self.turn.mail.turn_number();
        self.turn.pace.allow_until(before.saturating_add(limit as u64));
        while self.turn.can_go_on()
            && let Some(next) = self.turn.prepare()
        {
            match next {
                Next::Message(slot) => self.run_messages(slot),
                Next::Signal(slot, signal) => self.run_signal(slot, signal),
                Next::Outcome(id) => self.convert_outcome(id),
            }
        }
        (self.turn.mail.turn_number() - before) as usize
    }

    /// Runs turns for as long as they are plain messages and need no cleanup.
    #[inline(always)]
    fn run_messages(&mut self, first: Slot) {
        let mut pause = Pause::For(self.turn.records[first].kind);
        let open = OpenTurn(self);
        while let Pause::For(kind) = pause {
            pause = open.0.arenas[usize::from(kind)].run(&mut open.0.turn, kind);
        }
        mem::forget(open);
        if let Pause::InTurn = pause {
            self.close_turn();
        }
    }

    #[inline(never)]
    fn run_signal(&mut self, slot: Slot, signal: Signal) {
        self.turn.begin_signal(signal);
        let open = OpenTurn(self);
        let Self { arenas, turn } = &mut *open.0;
        let record = &turn.records[slot];
        if let Err(error) = arenas[usize::from(record.kind)].signal(turn, record.logic, signal) {
            turn.fail(slot, error);
        }
        turn.note_dropped_leases();
        mem::forget(open);
        self.close_turn();
    }

    #[inline(never)]
    fn convert_outcome(&mut self, id: EntryId) {
        let open = OpenTurn(self);
        open.0.turn.convert_outcome(id);
        mem::forget(open);
        self.close_turn();
    }
}
