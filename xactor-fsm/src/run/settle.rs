//! One input's run to completion: its step, then whatever that sets off.
//!
//! It is written once, and expanded for plain charts and for async ones.

macro_rules! settle {
    ($step:ident $(, $async:ident, $await:ident)?) => {
        use xactor_core::{Ended, Error, Message, payload_name};

        use crate::agenda::Pending;
        use crate::input::Input;
        use crate::run::failure::Stepped;
        use crate::run::frame::Frame;
        use crate::run::host::Host;
        use crate::run::pass::{Offer, Once};
        use crate::run::step::{Call, $step as Step};
        use crate::store::clock::Timing;
        #[cfg(feature = "alloc")]
        use crate::{chart::Part, store::held::Held, store::holding::Holding};
        use crate::store::phase::{Phase, Tracking};

        pub $($async)? fn start<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
            data: &mut T,
            frame: &mut Frame<'_, T, M, H, C>,
        ) -> Stepped<(), T::Error> {
            frame.core.phase.set(Phase::Running);
            data.start(frame)$(.$await)??;
            settle(data, frame, Offer::Fired)$(.$await)?
        }

        /// Goes on with a machine that was restored, or has come to another host.
        pub $($async)? fn resume<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
            data: &mut T,
            frame: &mut Frame<'_, T, M, H, C>,
        ) -> Stepped<(), T::Error> {
            let is_unsettled = frame.core.phase.get() == Phase::Unsettled;
            begin_again(data, frame)$(.$await)??;
            #[cfg(feature = "alloc")]
            void_outcomes(frame);
            if is_unsettled { settle(data, frame, Offer::Fired)$(.$await)? } else { Ok(()) }
        }

        /// What each chart of a machine does as that resumes.
        pub $($async)? fn begin_again<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
            data: &mut T,
            frame: &mut Frame<'_, T, M, H, C>,
        ) -> Stepped<(), T::Error> {
            frame.core.phase.set(Phase::Running);
            for id in 0..T::INFO.waits.len() as u32 {
                if let Some(is_new) = frame.take_unbegun(id) {
                    data.begin(frame, id, is_new)$(.$await)??;
                }
            }
            data.call_sub_charts(frame, Call::Resume)?;
            for (place, &state) in T::INFO.dones.iter().enumerate() {
                if core::mem::take(&mut frame.core.phase.owed_dones()[place]) {
                    frame.raise_done(state as u32);
                }
            }
            Ok(())
        }

        /// Moves time. The first time after a restore, timeouts move with it.
        #[inline(always)]
        pub fn set_now<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
            data: &mut T,
            frame: &mut Frame<'_, T, M, H, C>,
            now: u64,
        ) -> Stepped<(), T::Error> {
            let Some(clock) = frame.core.clock.get_mut() else { return Ok(()) };
            clock.set_now(now);
            if clock.time.is_relative { postpone(data, frame, now) } else { Ok(()) }
        }

        #[cold]
        pub fn postpone<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
            data: &mut T,
            frame: &mut Frame<'_, T, M, H, C>,
            by: u64,
        ) -> Stepped<(), T::Error> {
            if let Some(clock) = frame.core.clock.get_mut() {
                clock.time.is_relative = false;
                clock.postpone(by);
            }
            data.call_sub_charts(frame, Call::Postpone(by)).map(drop)
        }

        #[inline(always)]
        pub $($async)? fn receive<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
            data: &mut T,
            frame: &mut Frame<'_, T, M, H, C>,
            input: Input<M>,
        ) -> Stepped<Offer, T::Error> {
            // The optimiser would find this out, but a debug build would not.
            if const { !(T::RAISES || T::HAS_ALWAYS || T::DEFERS) } {
                let offered = offer(data, frame, input, false)$(.$await)?;
                frame.set_outcome_of(None);
                return offered;
            }
            let offer = step(data, frame, input, false)$(.$await)??;
            settle(data, frame, offer)$(.$await)??;
            Ok(offer)
        }

        pub $($async)? fn time_out<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
            data: &mut T,
            frame: &mut Frame<'_, T, M, H, C>,
            id: u32,
        ) -> Stepped<(), T::Error> {
            match timeout(data, frame, id)$(.$await)?? {
                Offer::Fired => settle(data, frame, Offer::Fired)$(.$await)?,
                _ => Ok(()),
            }
        }

        /// The step of a timeout, in whichever chart has it.
        #[inline]
        pub $($async)? fn timeout<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
            data: &mut T,
            frame: &mut Frame<'_, T, M, H, C>,
            id: u32,
        ) -> Stepped<Offer, T::Error> {
            if id as usize >= T::INFO.waits.len() {
                data.call_sub_charts(frame, Call::Timeout(id))
            } else if frame.take_due(id)? {
                data.timeout(frame, id)$(.$await)?
            } else {
                Ok(Offer::Unhandled)
            }
        }

        /// The step of a `done`, in whichever chart has its state.
        #[inline]
        pub $($async)? fn done<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
            data: &mut T,
            frame: &mut Frame<'_, T, M, H, C>,
            id: u32,
        ) -> Stepped<Offer, T::Error> {
            if id as usize >= T::STATES.len() {
                data.call_sub_charts(frame, Call::Done(id))
            } else {
                data.done(frame, id)$(.$await)?
            }
        }

        #[inline(always)]
        $($async)? fn step<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
            data: &mut T,
            frame: &mut Frame<'_, T, M, H, C>,
            input: Input<M>,
            raised: bool,
        ) -> Stepped<Offer, T::Error> {
            let offer = offer(data, frame, input, raised)$(.$await)??;
            #[cfg(feature = "alloc")]
            if T::DEFERS && matches!(offer, Offer::Deferred) {
                hold(frame, raised)?;
            }
            frame.set_outcome_of(None);
            Ok(offer)
        }

        /// A deferred input stays in the frame.
        #[inline(always)]
        $($async)? fn offer<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
            data: &mut T,
            frame: &mut Frame<'_, T, M, H, C>,
            input: Input<M>,
            raised: bool,
        ) -> Stepped<Offer, T::Error> {
            frame.index = match &input {
                Input::Message(message) => message.index(),
                _ => Ended::index::<M>(),
            };
            *frame.input = input;
            let offered = data.offer(frame, Once)$(.$await)?;
            // A raised event needs no row.
            if matches!(offered, Ok(Offer::Unhandled)) && !raised {
                frame.host.report_unhandled(frame.index, frame.input);
                if T::FAILS_UNHANDLED {
                    return Err(Error::Unhandled(payload_name(M::NAMES, frame.index)).into());
                }
            }
            offered
        }

        #[inline(always)]
        $($async)? fn settle<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
            data: &mut T,
            frame: &mut Frame<'_, T, M, H, C>,
            offer: Offer,
        ) -> Stepped<(), T::Error> {
            let _offer = if run_agenda(data, frame)$(.$await)?? { Offer::Fired } else { offer };
            #[cfg(feature = "alloc")]
            if T::DEFERS && frame.core.held.count() > 0 {
                replay_held(data, frame, _offer)$(.$await)??;
            }
            Ok(())
        }

        /// Takes `always` rows, raised events and `done`s until none is left. Says if any row fired.
        #[inline(always)]
        $($async)? fn run_agenda<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized>(
            data: &mut T,
            frame: &mut Frame<'_, T, M, H, C>,
        ) -> Stepped<bool, T::Error> {
            let mut fired = false;
            loop {
                #[cfg(feature = "alloc")]
                void_outcomes(frame);
                if !((T::RAISES || T::HAS_ALWAYS) && frame.is_running()) {
                    break;
                }
                let offer = match data.always(frame, Once)$(.$await)?? {
                    Offer::Unhandled if !T::RAISES => break,
                    Offer::Unhandled => match frame.agenda.pop()? {
                        None => break,
                        Some(Pending::Done(None)) => continue,
                        Some(Pending::Done(Some(state))) => {
                            frame.pay_step()?;
                            done(data, frame, state)$(.$await)??
                        }
                        Some(Pending::Event(message)) => {
                            frame.pay_step()?;
                            step(data, frame, Input::Message(message), true)$(.$await)??
                        }
                    },
                    offer => offer,
                };
                fired |= matches!(offer, Offer::Fired);
            }
            Ok(fired)
        }

        #[cfg(feature = "alloc")]
        crate::run::replay::replay!($($async, $await)?);
    };
}

pub mod plain {
    #[cfg(feature = "alloc")]
    use crate::run::replay::under_its_cause as recall;

    settle!(Step);
}

pub mod asynchronous {
    #[cfg(feature = "alloc")]
    use crate::run::replay::in_this_frame as recall;

    settle!(AsyncStep, async, await);
}
