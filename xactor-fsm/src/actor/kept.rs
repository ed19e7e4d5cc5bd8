//! A machine that an actor keeps. It may be one of several, and may be dropped or moved.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::mem;

use xactor_core::{BoxError, Handled, Lease, Message, Result, Turn};

use super::Place;
use super::host::scope_of;
use crate::chart::{Chart, Part};
use crate::machine::Machine;
use crate::machine_core::Core;
use crate::run::host::Host;
use crate::run::step::Step;
use crate::store::clock::Timing;
use crate::store::held::{Held, Ticket};
use crate::store::holding::Holding;
use crate::store::phase::{Phase, Tracking};

/// The bits that a kept machine's scopes have set. Any fresh scope has the first.
pub const SCOPE_MARK: u64 = 0b11 << 62;

impl<T: Chart> Machine<T> {
    /// Starts a machine with the turn of the actor that keeps it. One that is cloned, restored or
    /// moved goes on there. Until this or [`dispatch_in`](Self::dispatch_in), its timeouts wake nobody.
    ///
    /// # Errors
    /// As [`dispatch`](Self::dispatch).
    pub fn start_in<M: Message>(&mut self, turn: &mut Turn<M>) -> Handled
    where
        T: Step<M, Turn<M>, (), Error: Into<BoxError>>,
    {
        self.start_as(turn, Place::Kept)
    }

    /// Handles one event with the turn of the actor that keeps this machine, starting the machine
    /// first if need be. The actor has to pass its signals on to
    /// [`ActorLogic::signal`](xactor_core::ActorLogic::signal).
    ///
    /// # Errors
    /// As [`dispatch`](Self::dispatch).
    #[inline]
    pub fn dispatch_in<M: Message>(&mut self, turn: &mut Turn<M>, event: impl Into<M>) -> Handled
    where
        T: Step<M, Turn<M>, (), Error: Into<BoxError>>,
    {
        self.take_message(turn, Place::Kept, event.into())
    }

    /// Ends a machine that an actor keeps. Its timeouts and invoked work are cancelled, and the
    /// messages that it holds are unhandled. No action runs. Dropping it does the same, at the
    /// end of the turn.
    ///
    /// # Errors
    /// This actor is an entity, which can keep no machine that defers.
    pub fn stop_in<M>(&mut self, turn: &mut Turn<M>) -> Result<()>
    where
        T: Step<M, Turn<M>, ()>,
    {
        self.move_in(turn, Place::Kept)?;
        self.core.phase.set(Phase::Finished);
        self.wind_up(turn)
    }

    /// Says whether an input is for this machine, and if so makes the machine ready for it.
    #[inline(always)]
    pub(super) fn admit<M>(&mut self, turn: &mut Turn<M>, index: usize) -> Result<bool>
    where
        T: Step<M, Turn<M>, ()>,
    {
        if self.is_for_another(turn, index) {
            return Ok(false);
        }
        self.move_in(turn, Place::Kept)?;
        self.wake_for_missed(turn)?;
        Ok(true)
    }

    /// Whether an input is this turn's, and the outcome of work that another kept machine invoked.
    #[inline(always)]
    fn is_for_another<M>(&self, turn: &Turn<M>, index: usize) -> bool {
        let is_anothers = |scope: u64| {
            let time = self.core.clock.get().map(|clock| &clock.time);
            let id = time.map(|time| scope.wrapping_sub(time.first_scope));
            scope & SCOPE_MARK == SCOPE_MARK && id >= Some(const { T::INFO.id_count() }.into())
        };
        (const { T::INFO.invokes() })
            && index == turn.payload_index()
            && turn.outcome_scope().is_some_and(is_anothers)
    }

    /// Has the scheduler wake it again for a timeout whose signal was not passed on to it.
    #[inline(always)]
    pub(super) fn wake_for_missed<M>(&mut self, turn: &mut Turn<M>) -> Result<()> {
        let clock = self.core.clock.get().filter(|_| self.is_running_in(turn));
        let Some(mut time) = clock.map(|clock| clock.time) else { return Ok(()) };
        let mut missed = Vec::new();
        self.core.each_timer(0, &mut |id, timer| {
            let scope = scope_of(&time, id);
            let is_due = timer.deadline <= turn.now() && turn.outcome_scope() != Some(scope);
            if is_due && !turn.waits_in(scope) {
                missed.push((timer.deadline, timer.order, id));
            }
        });
        missed.sort_unstable();
        missed.into_iter().try_for_each(|(_, _, id)| turn.wake(&mut time, id, 0))
    }

    /// Leases a scope for a kept machine's held messages. Takes the machine over if another actor
    /// has kept it, which may have this one's number in another scheduler.
    #[inline(always)]
    pub(super) fn move_in<M>(&mut self, turn: &mut Turn<M>, place: Place) -> Result<()>
    where
        T: Step<M, Turn<M>, ()>,
    {
        if let Some(clock) = self.core.clock.get_mut().filter(|it| turn.is_foreign(&it.lease)) {
            (clock.time.owner, clock.lease) = (0, Lease::NONE);
        }
        let Some(held) = self.core.held.get_mut() else { return Ok(()) };
        let (is_kept, has_moved) = (matches!(place, Place::Kept), turn.is_foreign(&held.lease));
        if has_moved || is_kept && held.lease.scope().is_none() {
            core::hint::cold_path();
            let scope = is_kept.then(|| turn.fresh_scopes(1));
            let new = scope.map_or(Ok(Lease::NONE), |scope| turn.lease(scope..scope + 1))?;
            let old = mem::replace(&mut held.lease, new);
            if has_moved {
                for place in take_over(held, turn, &old).iter().filter_map(|left| left.parked) {
                    T::unpark(&mut self.core.memory, place);
                }
            }
        }
        Ok(())
    }
}

/// Gives the tickets of the messages that cannot follow the machine.
fn take_over<M>(held: &mut Held, turn: &mut Turn<M>, old: &Lease) -> Vec<Ticket> {
    let ((tickets, new), mut left) = (held.tickets_mut(), BTreeSet::new());
    for ticket in tickets {
        if let Some(deferred) = ticket.deferred.take() {
            ticket.deferred = turn.take_over(&deferred, old, new);
            left.extend(ticket.deferred.is_none().then_some(ticket.arrival));
        }
    }
    held.take_if(|_, ticket| left.contains(&ticket.arrival))
}

/// So that a kept machine's timeouts and work end when it is dropped.
#[inline(always)]
pub fn lease_waits<T: Chart, M>(core: &mut Core<T>, turn: &mut Turn<M>) -> Result<()> {
    let clock = core.clock.get_mut();
    if let Some(clock) = clock.filter(|it| it.time.is_shared && it.lease.scope().is_none()) {
        let scope = |id| scope_of(&clock.time, id);
        clock.lease = turn.lease(scope(0)..scope(const { T::INFO.id_count() }))?;
    }
    Ok(())
}
