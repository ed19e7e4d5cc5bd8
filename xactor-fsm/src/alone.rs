//! Running a chart with no scheduler.

use xactor_core::{ActorRef, Error, Message, Result, Transition};

use crate::chart::{Offer, Phase, Step, Tracking};
use crate::run::failure::{Failure, Stepped};
use crate::run::frame::{Frame, Host, check_steps};
use crate::run::input::Input;
use crate::{Chart, Machine};

/// How many `always` rows, raised events and `done`s one event may cause in a chart. Under
/// `Budgets::fuel`, fuel is the limit instead.
pub const STEP_LIMIT: u32 = 1_000_000;

/// The host of a chart that runs alone.
pub struct Alone;

impl<M> Host<M> for Alone {
    #[inline]
    fn pay_step(&mut self, steps: u32) -> Result<()> {
        check_steps(steps)
    }

    #[inline(always)]
    fn is_active(&self) -> bool {
        true
    }

    #[inline]
    fn arm(&mut self, clock: &mut impl Timeouts, state: u32, id: u32, delay: u64) -> Result<()> {
        clock.arm(state, id, delay);
        Ok(())
    }

    #[inline]
    fn close(&mut self, clock: &mut impl Timeouts, _: u32, timeouts: &[u32]) {
        timeouts.iter().for_each(|&id| clock.cancel(id));
    }

    #[inline(always)]
    fn is_observed(&self) -> bool {
        false
    }

    #[inline(always)]
    fn report_transition(&mut self, _: impl FnOnce(ActorRef) -> Transition) {}

    #[inline(always)]
    fn report_auxiliary<T: Chart>(&mut self, _: usize) {}

    #[inline(always)]
    fn report_unhandled(&mut self, _: usize, _: &mut Input<M>) {}

    #[inline(always)]
    fn mark_row(&mut self, _: &'static (&'static str, u32)) {}

    #[cfg(feature = "alloc")]
    #[inline]
    fn defer(&mut self, _: &mut Input<M>, _: bool) -> Option<xactor_core::Deferred> {
        None
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn recall<R, E: From<Error>>(
        &mut self,
        deferred: Option<xactor_core::Deferred>,
        step: impl FnOnce(&mut Self, Option<M>) -> Result<R, E>,
    ) -> Result<R, E> {
        if deferred.is_some() { Err(Error::ForeignCause.into()) } else { step(self, None) }
    }
}

/// When a timeout is due, and its place in the order of arming.
type Armed = (u64, u64);

/// The `N` timeouts of a chart that runs alone.
#[derive(Clone, Copy)]
pub struct Clock<const N: usize> {
    now: u64,
    last_order: u64,
    armed: [Option<Armed>; N],
    states: [u16; N],
}

/// A [`Clock`], or `()` for a chart with no `after`.
pub trait Timeouts: Copy {
    const NEW: Self;

    fn arm(&mut self, _state: u32, _id: u32, _delay: u64) {}

    fn cancel(&mut self, _id: u32) {}

    /// The state that last armed a timeout.
    fn state_of(&self, _id: u32) -> u32 {
        0
    }

    /// Moves time, and gives the place in the order of the last timeout armed.
    fn advance(&mut self, _now: u64) -> u64 {
        0
    }

    /// The deadline and id of the first timeout among those armed up to `order`.
    fn first(&self, _order: u64) -> Option<(u64, u32)> {
        None
    }
}

impl Timeouts for () {
    const NEW: Self = ();
}

impl<const N: usize> Timeouts for Clock<N> {
    const NEW: Self = Self { now: 0, last_order: 0, armed: [None; N], states: [0; N] };

    #[inline]
    fn arm(&mut self, state: u32, id: u32, delay: u64) {
        self.last_order += 1;
        self.armed[id as usize] = Some((self.now.saturating_add(delay), self.last_order));
        self.states[id as usize] = state as u16;
    }

    #[inline]
    fn cancel(&mut self, id: u32) {
        self.armed[id as usize] = None;
    }

    fn state_of(&self, id: u32) -> u32 {
        self.states[id as usize].into()
    }

    fn advance(&mut self, now: u64) -> u64 {
        self.now = now;
        self.last_order
    }

    fn first(&self, order: u64) -> Option<(u64, u32)> {
        let armed = self.armed.iter().zip(0..).filter_map(|(armed, id)| Some(((*armed)?, id)));
        armed.filter(|(armed, _)| armed.1 <= order).min().map(|(armed, id)| (armed.0, id))
    }
}

// `E` is a parameter because `T::Error` in a signature would make a wrong call "no such method".
impl<T: Chart> Machine<T> {
    /// Enters the initial states, unless that has been done.
    ///
    /// # Errors
    /// As [`dispatch`](Self::dispatch).
    #[inline]
    pub fn start<M: Message, E>(&mut self) -> Result<(), E>
    where
        T: Step<M, Alone, (), Error = E>,
    {
        self.start_with(&mut ())
    }

    /// Handles one event with no scheduler, starting the machine first if need be.
    ///
    /// It says whether a row took the event, to fire or to defer it. None does once the machine
    /// has finished.
    ///
    /// # Errors
    /// An action failed, or the chart passed a limit. From then on every call fails with
    /// [`Error::MachineFailed`], or does nothing if `E` has no `From<Error>`.
    #[inline]
    pub fn dispatch<M: Message, E>(&mut self, event: impl Into<M>) -> Result<bool, E>
    where
        T: Step<M, Alone, (), Error = E>,
    {
        self.dispatch_with(&mut (), event)
    }

    /// Moves time to `now`, starts the machine if need be, and fires the timeouts that are due.
    /// One that they arm waits for the next call.
    ///
    /// # Errors
    /// As [`dispatch`](Self::dispatch).
    pub fn advance<M: Message, E>(&mut self, now: u64) -> Result<(), E>
    where
        T: Step<M, Alone, (), Error = E>,
    {
        self.advance_with(&mut (), now)
    }

    /// [`start`](Self::start), for a chart with a context.
    ///
    /// # Errors
    /// As [`dispatch`](Self::dispatch).
    #[inline]
    pub fn start_with<M: Message, C: ?Sized, E>(&mut self, context: &mut C) -> Result<(), E>
    where
        T: Step<M, Alone, C, Error = E>,
    {
        match self.core.phase.get() {
            Phase::Running | Phase::Finished => Ok(()),
            Phase::Failed => T::convert(Error::MachineFailed).map_or(Ok(()), Err),
            Phase::New => self.run_alone(context, |data, frame| frame.start(data)),
        }
    }

    /// [`dispatch`](Self::dispatch), lending a context to the chart's methods.
    ///
    /// # Errors
    /// As [`dispatch`](Self::dispatch).
    #[inline]
    pub fn dispatch_with<M: Message, C: ?Sized, E>(
        &mut self,
        context: &mut C,
        event: impl Into<M>,
    ) -> Result<bool, E>
    where
        T: Step<M, Alone, C, Error = E>,
    {
        if !matches!(self.core.phase.get(), Phase::Running) {
            self.start_with(context)?;
            if self.core.phase.get() != Phase::Running {
                return Ok(false);
            }
        }
        let input = Input::Message(event.into());
        let offered = Frame::with(
            &mut self.core,
            &mut Alone,
            context,
            #[inline(always)]
            |frame| frame.receive(&mut self.data, input),
        );
        match offered {
            Ok(offer) => Ok(!matches!(offer, Offer::Unhandled)),
            Err(failure) => Err(self.fail::<M, C>(failure)),
        }
    }

    /// [`advance`](Self::advance), for a chart with a context.
    ///
    /// # Errors
    /// As [`dispatch`](Self::dispatch).
    pub fn advance_with<M: Message, C: ?Sized, E>(
        &mut self,
        context: &mut C,
        now: u64,
    ) -> Result<(), E>
    where
        T: Step<M, Alone, C, Error = E>,
    {
        self.core.clock.advance(now);
        self.start_with(context)?;
        let armed_before = self.core.clock.advance(now);
        while let Some((deadline, id)) = self.core.clock.first(armed_before)
            && deadline <= now
            && self.core.phase.get() == Phase::Running
        {
            self.core.clock.cancel(id);
            self.run_alone(context, |data, frame| frame.time_out(data, id))?;
        }
        Ok(())
    }

    /// When to call [`advance`](Self::advance) next. `None` if no timeout is armed, as before the
    /// machine has started.
    pub fn next_deadline(&self) -> Option<u64> {
        let first =
            self.core.clock.first(u64::MAX).filter(|_| self.core.phase.get() == Phase::Running);
        first.map(|(deadline, _)| deadline)
    }

    #[inline(always)]
    fn run_alone<M, C: ?Sized, R>(
        &mut self,
        context: &mut C,
        run: impl FnOnce(&mut T, &mut Frame<'_, T, M, Alone, C>) -> Stepped<R, T::Error>,
    ) -> Result<R, T::Error>
    where
        T: Step<M, Alone, C>,
    {
        let result = Frame::with(
            &mut self.core,
            &mut Alone,
            context,
            #[inline(always)]
            |frame| run(&mut self.data, frame),
        );
        result.map_err(|failure| self.fail::<M, C>(failure))
    }

    #[inline]
    fn fail<M, C: ?Sized>(&mut self, failure: Failure<T::Error>) -> T::Error
    where
        T: Step<M, Alone, C>,
    {
        self.core.phase.set(Phase::Failed);
        match failure {
            Failure::Action(error) => error,
            Failure::Runtime(error) => {
                T::convert(error).expect("a chart with limits can report them")
            }
        }
    }
}
