//! `start`, `dispatch` and `advance`, for a machine that runs alone.
//!
//! They are written once, and expanded for plain charts and for async ones.

use crate::chart::Chart;
use crate::machine::Machine;
use crate::store::phase::{Phase, Tracking};

/// A call that is under way. A panic or a dropped future leaves its step half done, so dropping
/// this fails the machine.
pub struct Unfinished<'a, T: Chart>(pub &'a mut Machine<T>);

impl<T: Chart> Unfinished<'_, T> {
    #[inline(always)]
    pub fn finish<R>(self, result: R) -> R {
        core::mem::forget(self);
        result
    }
}

impl<T: Chart> Drop for Unfinished<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.0.core.phase.set(Phase::Failed);
    }
}

macro_rules! calls {
    ($step:ident $(, $async:ident, $await:ident)?) => {
        use xactor_core::{Error, Message};

        use crate::input::Input;
        use crate::machine::Machine;
        use crate::run::failure::{Failure, Stepped};
        use crate::run::frame::open_frame;
        use crate::run::host::Alone;
        use crate::run::pass::Offer;
        use crate::run::step::$step as Step;
        use crate::store::clock::Timing;
        use crate::store::phase::{Phase, Tracking};

        #[inline]
        pub $($async)? fn start<T: Step<M, Alone, C>, M: Message, C: ?Sized>(
            machine: &mut Machine<T>,
            context: &mut C,
        ) -> Result<(), T::Error> {
            let mut host = Alone;
            open_frame!(frame = &mut machine.core, &mut host, context, T::RAISES);
            let started = match frame.core.phase.get() {
                Phase::Running | Phase::Finished => Ok(()),
                Phase::Failed => Err(Error::MachineFailed.into()),
                Phase::New => settle::start(&mut machine.data, frame)$(.$await)?,
                Phase::Restored | Phase::Unsettled => {
                    settle::resume(&mut machine.data, frame)$(.$await)?
                }
            };
            conclude::<T, M, C, _>(&mut frame.core.phase, started)
        }

        #[inline(always)]
        pub $($async)? fn dispatch<T: Step<M, Alone, C>, M: Message, C: ?Sized>(
            machine: &mut Machine<T>,
            context: &mut C,
            event: impl Into<M>,
        ) -> Result<bool, T::Error> {
            if !matches!(machine.core.phase.get(), Phase::Running) {
                start(machine, context)$(.$await)??;
                if machine.is_finished() {
                    return Ok(false);
                }
            }
            let (mut host, input) = (Alone, Input::Message(event.into()));
            open_frame!(frame = &mut machine.core, &mut host, context, T::RAISES);
            match settle::receive(&mut machine.data, frame, input)$(.$await)? {
                Ok(offer) => Ok(!matches!(offer, Offer::Unhandled)),
                Err(failure) => conclude::<T, M, C, _>(&mut frame.core.phase, Err(failure)),
            }
        }

        pub $($async)? fn advance<T: Step<M, Alone, C>, M: Message, C: ?Sized>(
            machine: &mut Machine<T>,
            context: &mut C,
            now: u64,
        ) -> Result<(), T::Error> {
            let mut host = Alone;
            {
                open_frame!(frame = &mut machine.core, &mut host, &mut *context, false);
                let moved = settle::set_now(&mut machine.data, frame, now);
                conclude::<T, M, C, _>(&mut frame.core.phase, moved)?;
            }
            start(machine, context)$(.$await)??;
            let armed_before = machine.core.clock.get().map_or(0, |clock| clock.time.last_order);
            while let Some((id, timer)) = machine.core.first_timer(armed_before)
                && timer.deadline <= now
                && machine.core.phase.get() == Phase::Running
            {
                open_frame!(frame = &mut machine.core, &mut host, &mut *context, T::RAISES);
                let fired = settle::time_out(&mut machine.data, frame, id)$(.$await)?;
                conclude::<T, M, C, _>(&mut frame.core.phase, fired)?;
            }
            Ok(())
        }

        /// After a failure the machine takes no more events.
        #[inline]
        fn conclude<T: Step<M, Alone, C>, M, C: ?Sized, R>(
            phase: &mut T::Phase,
            result: Stepped<R, T::Error>,
        ) -> Result<R, T::Error> {
            result.map_err(|failure| {
                phase.set(Phase::Failed);
                match failure {
                    Failure::Action(error) => error,
                    Failure::Runtime(error) => T::convert(error).expect(super::CANNOT_SAY),
                }
            })
        }
    };
}

/// The macro requires the conversion of every chart that could fail by itself in another way.
const CANNOT_SAY: &str = "the machine has failed and takes no more events, and its error type has \
    no `From<xactor::Error>` to say so; test `has_failed()` first, or implement that";

pub mod plain {
    use crate::run::settle::plain as settle;

    calls!(Step);
}

pub mod asynchronous {
    use crate::run::settle::asynchronous as settle;

    calls!(AsyncStep, async, await);
}
