//! Running a chart with no scheduler.

use xactor_core::{Message, Result};

use crate::chart::Chart;
use crate::flags::No;
use crate::machine::Machine;
use crate::run::calls::plain as calls;
use crate::run::host::Alone;
use crate::run::step::Step;
use crate::store::clock::Timing;
use crate::store::phase::{Phase, Tracking};

// `E` is a parameter because `T::Error` in a signature would make a wrong call "no such method".
/// An async chart has these as [`RunAsync`](crate::RunAsync).
impl<T: Chart<IsAsync = No>> Machine<T> {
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
    /// [`Error::MachineFailed`](xactor_core::Error::MachineFailed).
    ///
    /// # Panics
    /// It is called after an error, and `E` has no `From<xactor::Error>` to say so.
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
        calls::start(self, context)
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
        calls::dispatch(self, context, event)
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
        calls::advance(self, context, now)
    }
}

impl<T: Chart> Machine<T> {
    /// When to call [`advance`](Self::advance) next; `None` if no timeout is armed.
    ///
    /// A machine with timeouts that has not started, or has been restored, needs to be told the
    /// time first, and gives 0.
    pub fn next_deadline(&self) -> Option<u64> {
        let time = self.core.clock.get()?.time;
        match self.core.phase.get() {
            Phase::Finished | Phase::Failed => None,
            Phase::Running if !time.is_relative => {
                self.core.first_timer(u64::MAX).map(|(_, timer)| timer.deadline)
            }
            _ => Some(0),
        }
    }
}
