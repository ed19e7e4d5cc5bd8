//! One input's run to completion: its step, then whatever that sets off.

use xactor_core::{Ended, Error, Message, payload_name};

use super::Holding;
use super::failure::Stepped;
use super::frame::{Frame, Host};
use super::input::Input;
use crate::agenda::Pending;
use crate::chart::{Offer, Phase, Step, Tracking};

impl<T: Step<M, H, C>, M: Message, H: Host<M>, C: ?Sized> Frame<'_, T, M, H, C> {
    pub(crate) fn start(&mut self, data: &mut T) -> Stepped<(), T::Error> {
        self.core.phase.set(Phase::Running);
        data.start(self)?;
        self.settle(data, true)
    }

    #[inline(always)]
    pub(crate) fn receive(&mut self, data: &mut T, input: Input<M>) -> Stepped<Offer, T::Error> {
        // The optimiser would find this out, but a debug build would not.
        if const { !(T::RAISES || T::HAS_ALWAYS || T::Held::CAN_HOLD) } {
            return self.offer(data, input, false);
        }
        let offer = self.step(data, input, false)?;
        self.settle(data, matches!(offer, Offer::Fired))?;
        Ok(offer)
    }

    pub(crate) fn time_out(&mut self, data: &mut T, id: u32) -> Stepped<(), T::Error> {
        match data.timeout(self, id)? {
            Offer::Fired => self.settle(data, true),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn step(&mut self, data: &mut T, input: Input<M>, raised: bool) -> Stepped<Offer, T::Error> {
        let offer = self.offer(data, input, raised)?;
        #[cfg(feature = "alloc")]
        if matches!(offer, Offer::Deferred) {
            self.hold(raised)?;
        }
        Ok(offer)
    }

    /// A deferred input stays in the frame.
    #[inline(always)]
    pub(super) fn offer(
        &mut self,
        data: &mut T,
        input: Input<M>,
        raised: bool,
    ) -> Stepped<Offer, T::Error> {
        self.index = match &input {
            Input::Message(message) => message.index(),
            _ => Ended::index::<M>(),
        };
        *self.input = input;
        let offered = data.offer(self);
        // A raised event needs no row.
        if matches!(offered, Ok(Offer::Unhandled)) && !raised {
            self.host.report_unhandled(self.index, self.input);
            if T::FAILS_UNHANDLED {
                return Err(Error::Unhandled(payload_name(M::NAMES, self.index)).into());
            }
        }
        offered
    }

    #[inline(always)]
    fn settle(&mut self, data: &mut T, fired: bool) -> Stepped<(), T::Error> {
        let _fired = self.run_agenda(data)? || fired;
        #[cfg(feature = "alloc")]
        if self.core.held.count() > 0 {
            self.replay_held(data, _fired)?;
        }
        Ok(())
    }

    /// Takes `always` rows, raised events and `done`s until none is left. Says if any row fired.
    #[inline(always)]
    pub(super) fn run_agenda(&mut self, data: &mut T) -> Stepped<bool, T::Error> {
        let mut fired = false;
        while (T::RAISES || T::HAS_ALWAYS) && self.is_running() {
            let offer = match data.always(self)? {
                Offer::Unhandled if !T::RAISES => break,
                Offer::Unhandled => match self.agenda.pop()? {
                    None => break,
                    Some(Pending::Done(None)) => continue,
                    Some(Pending::Done(Some(state))) => {
                        self.pay_step()?;
                        data.done(self, state)?
                    }
                    Some(Pending::Event(message)) => {
                        self.pay_step()?;
                        self.step(data, Input::Message(message), true)?
                    }
                },
                offer => offer,
            };
            fired |= matches!(offer, Offer::Fired);
        }
        Ok(fired)
    }

    #[inline]
    pub(super) fn is_running(&self) -> bool {
        self.core.phase.get() == Phase::Running && self.host.is_active()
    }
}
