//! `start`, `dispatch` and `advance`, for a machine that runs alone.
//!
//! They are written once, and expanded for plain charts and for async ones.

use crate::chart::Chart;
use crate::machine::Machine;
use crate::store::phase::{Phase, Tracking};

/// A call that is under way. An error, a panic or a dropped future leaves its step half done, so
/// dropping this fails the machine.
struct Unfinished<'a, T: Chart>(&'a mut Machine<T>);

impl<T: Chart> Unfinished<'_, T> {
    #[inline(always)]
    fn finish<R>(self, result: R) -> R {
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

        use super::Unfinished;
        use crate::input::Input;
        use crate::machine::Machine;
        use crate::run::failure::Failure;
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
            let (call, mut host) = (Unfinished(machine), Alone);
            let machine = &mut *call.0;
            open_frame!(frame = &mut machine.core, &mut host, context, T::RAISES);
            let started = match frame.core.phase.get() {
                Phase::Running | Phase::Finished => Ok(()),
                Phase::Failed => Err(Error::MachineFailed.into()),
                Phase::New => settle::start(&mut machine.data, frame)$(.$await)?,
                Phase::Restored | Phase::Unsettled => {
                    settle::resume(&mut machine.data, frame)$(.$await)?
                }
            };
            started.map_err(error_of::<T, M, C>)?;
            call.finish(Ok(()))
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
            let call = Unfinished(machine);
            let machine = &mut *call.0;
            open_frame!(frame = &mut machine.core, &mut host, context, T::RAISES);
            match settle::receive(&mut machine.data, frame, input)$(.$await)? {
                Ok(offer) => call.finish(Ok(!matches!(offer, Offer::Unhandled))),
                Err(failure) => Err(error_of::<T, M, C>(failure)),
            }
        }

        pub $($async)? fn advance<T: Step<M, Alone, C>, M: Message, C: ?Sized>(
            machine: &mut Machine<T>,
            context: &mut C,
            now: u64,
        ) -> Result<(), T::Error> {
            let (call, mut host) = (Unfinished(machine), Alone);
            let machine = &mut *call.0;
            {
                open_frame!(frame = &mut machine.core, &mut host, &mut *context, false);
                settle::set_now(&mut machine.data, frame, now).map_err(error_of::<T, M, C>)?;
            }
            start(machine, context)$(.$await)??;
            let armed_before = machine.core.clock.get().map_or(0, |clock| clock.time.last_order);
            while let Some((id, timer)) = machine.core.first_timer(armed_before)
                && timer.deadline <= now
                && machine.core.phase.get() == Phase::Running
            {
                open_frame!(frame = &mut machine.core, &mut host, &mut *context, T::RAISES);
                let fired = settle::time_out(&mut machine.data, frame, id)$(.$await)?;
                fired.map_err(error_of::<T, M, C>)?;
            }
            call.finish(Ok(()))
        }

        #[inline]
        fn error_of<T: Step<M, Alone, C>, M, C: ?Sized>(failure: Failure<T::Error>) -> T::Error {
            match failure {
                Failure::Action(error) => error,
                Failure::Runtime(error) => T::convert(error).expect(super::CANNOT_SAY),
            }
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
