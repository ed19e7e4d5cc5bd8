//! What a step needs from whatever runs the chart.

#[cfg(feature = "alloc")]
use xactor_core::Deferred;
use xactor_core::{ActorRef, Error, Result, Transition};

use crate::chart::Chart;
use crate::input::Input;
use crate::store::clock::Time;

/// How many `always` rows, raised events and `done`s one event may cause in a chart. Under
/// `Budgets::fuel`, fuel is the limit instead.
pub const STEP_LIMIT: u32 = 1_000_000;

/// A `Turn`, or [`Alone`], which has the defaults.
pub trait Host<M>: Sized {
    /// Pays for the step that is this many into one input's run.
    #[inline]
    fn pay_step(&mut self, steps: u32) -> Result<()> {
        check_steps(steps)
    }

    #[inline(always)]
    fn is_active(&self) -> bool {
        true
    }

    /// Has the machine woken for a wait, after a delay.
    #[inline]
    fn wake(&mut self, time: &mut Time, _id: u32, _delay: u64) -> Result<()> {
        time.is_shared = false;
        Ok(())
    }

    /// Runs `work`, so that what it starts belongs to a wait. An entity gives new work a serial.
    #[inline]
    fn in_wait<R>(
        &mut self,
        _: Time,
        _id: u32,
        _serial: &mut u64,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        work(self)
    }

    /// Whether an entity's work is known to have ended, so that a restore need not begin it.
    #[inline]
    fn has_ended(&self, _serial: u64) -> bool {
        false
    }

    /// Has an entity's work belong to this wait, if it is still going on. Says whether it is.
    #[inline]
    fn continues_work(&mut self, _: &Time, _id: u32, _serial: u64) -> bool {
        false
    }

    /// Whether an entity's other work is to wait, and not begin.
    #[inline]
    fn pauses_work(&self) -> bool {
        false
    }

    /// Whether a timeout that is due is to be used up with no step.
    #[inline(always)]
    fn skips_timeouts(&self) -> bool {
        false
    }

    /// Cancels all that belongs to a wait.
    #[inline]
    fn cancel(&mut self, time: &mut Time, _id: u32) {
        time.is_shared = false;
    }

    #[inline(always)]
    fn is_observed(&self) -> bool {
        false
    }

    #[inline(always)]
    fn mark_row(&mut self, _: &'static (&'static str, u32)) {}

    #[inline(always)]
    fn report_transition(&mut self, _: impl FnOnce(ActorRef) -> Transition) {}

    #[inline(always)]
    fn report_auxiliary<T: Chart>(&mut self, _row: usize) {}

    #[inline(always)]
    fn report_unhandled(&mut self, _index: usize, _: &mut Input<M>) {}

    /// Whether [`defer`](Self::defer) takes messages.
    const KEEPS_MAIL: bool = false;

    /// Keeps the cause of a deferred input, and its message if it is mail.
    #[cfg(feature = "alloc")]
    #[inline]
    fn defer(&mut self, _: &xactor_core::Lease, _: Option<M>) -> Option<Deferred> {
        None
    }

    /// Gives up a held outcome of work that has been cancelled.
    #[cfg(feature = "alloc")]
    fn void(&mut self, _: Deferred) {}

    /// Runs the step of a held input, under its own cause.
    #[cfg(feature = "alloc")]
    #[inline]
    fn recall<R, E: From<Error>>(
        &mut self,
        deferred: Option<Deferred>,
        step: impl FnOnce(&mut Self, Option<M>) -> Result<R, E>,
    ) -> Result<R, E> {
        if deferred.is_some() { Err(Error::ForeignCause.into()) } else { step(self, None) }
    }
}

/// The host of a chart that runs alone.
pub struct Alone;

impl<M> Host<M> for Alone {}

/// The limit on one input's steps, where fuel sets none.
#[inline]
pub(crate) fn check_steps(steps: u32) -> Result<()> {
    if steps > STEP_LIMIT { Err(Error::StepLimit(STEP_LIMIT)) } else { Ok(()) }
}
