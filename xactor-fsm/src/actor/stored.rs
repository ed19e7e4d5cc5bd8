//! What is needed of a machine by an owner that stores it after each turn, and wakes it itself.

use alloc::vec::Vec;

use xactor_core::{BoxError, Deferred, Error, Handled, Message, Signal, Timeout, Turn};

use super::host::{SIGNAL_MARK, scope_of};
use super::{Place, boxed};
use crate::chart::Chart;
use crate::machine::Machine;
use crate::run::frame::open_frame;
use crate::run::settle::plain as settle;
use crate::run::step::Step;
use crate::store::clock::Timing;
use crate::store::holding::Holding;

#[doc(hidden)]
pub trait Storable<M> {
    fn start_as_entity(&mut self, turn: &mut Turn<M>) -> Handled;

    fn handle_as_entity(&mut self, turn: &mut Turn<M>, message: M) -> Handled;

    fn signal_as_entity(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled;

    /// Takes the deadlines of a restored machine as they are, and not as the time that is left.
    fn anchor(&mut self, turn: &mut Turn<M>) -> Handled;

    /// Has it hold one message no longer, which `is_it` picks by its arrival.
    fn take_back(&mut self, turn: &mut Turn<M>, is_it: &dyn Fn(u64) -> bool) -> Option<M>;
}

#[diagnostic::do_not_recommend]
impl<M: Message, T: Step<M, Turn<M>, (), Error: Into<BoxError>>> Storable<M> for Machine<T> {
    fn start_as_entity(&mut self, turn: &mut Turn<M>) -> Handled {
        self.start_as(turn, Place::Entity)
    }

    fn handle_as_entity(&mut self, turn: &mut Turn<M>, message: M) -> Handled {
        self.take_message(turn, Place::Entity, message)
    }

    fn signal_as_entity(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        self.take_signal(turn, Place::Entity, signal)
    }

    fn anchor(&mut self, turn: &mut Turn<M>) -> Handled {
        let mut context = ();
        open_frame!(frame = &mut self.core, turn, &mut context, T::RAISES);
        settle::postpone(&mut self.data, frame, 0).map_err(boxed)
    }

    fn take_back(&mut self, turn: &mut Turn<M>, is_it: &dyn Fn(u64) -> bool) -> Option<M> {
        let held = self.core.held.get_mut()?;
        let newest = *held.in_order().last()?;
        turn.peek(newest.deferred.as_ref()?).filter(|mail| is_it(mail.arrival))?;
        let arrival = newest.arrival;
        let ticket = held.take_if(|_, ticket| ticket.arrival == arrival).pop()?;
        ticket.parked.map(|place| T::unpark(&mut self.core.memory, place));
        turn.recall(ticket.deferred?, |_, message| Ok::<_, Error>(message)).ok()?
    }
}

#[doc(hidden)]
impl<T: Chart> Machine<T> {
    /// Its first deadline, and the signal that fires it.
    pub fn first_timeout(&self) -> Option<(u64, Signal)> {
        let (id, timer) = self.core.first_timer(u64::MAX).filter(|_| !self.is_finished())?;
        let scope = scope_of(&self.core.clock.get()?.time, id);
        Some((timer.deadline, Signal::Timeout(Timeout(scope as u32 | SIGNAL_MARK))))
    }

    /// What the scheduler has of each input that a snapshot lists as held.
    pub fn deferred(&self) -> impl Iterator<Item = Option<&Deferred>> {
        let tickets = self.core.held.get().map_or_else(Vec::new, |held| held.in_order());
        tickets.into_iter().map(|ticket| ticket.deferred.as_ref())
    }

    pub fn holds_outcome_in(&self, scope: u64) -> bool {
        self.core.held.get().zip(self.core.clock.get()).is_some_and(|(held, clock)| {
            held.works().any(|work| scope_of(&clock.time, work.id) == scope)
        })
    }
}
