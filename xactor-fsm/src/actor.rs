//! Running a chart as an actor.

use xactor_core::{
    ActorLogic, ActorRef, BoxError, ChartTable, Envelope, Error, Handled, Message, Notice,
    RawCause, Result, Signal, Timeout, Transition, Turn, payload_name,
};

use crate::alone::Timeouts;
use crate::chart::{Phase, Step, Tracking};
use crate::run::Holding;
use crate::run::failure::{Failure, Stepped};
use crate::run::frame::{Frame, Host};
use crate::run::input::Input;
use crate::{Chart, Machine};

impl<M> Host<M> for Turn<M> {
    #[inline]
    fn pay_step(&mut self) -> Result<()> {
        self.spend(1)
    }

    #[inline]
    fn is_active(&self) -> bool {
        Turn::is_active(self)
    }

    fn arm(&mut self, _: &mut impl Timeouts, id: u32, delay: u64) -> Result<()> {
        // An action may have ended the actor, and the rest of its step still runs.
        if self.is_active() { self.arm_timeout(Timeout(id), delay) } else { Ok(()) }
    }

    fn cancel(&mut self, _: &mut impl Timeouts, id: u32) {
        self.cancel_timeout(Timeout(id));
    }

    #[inline]
    fn is_observed(&self) -> bool {
        self.records_notices()
    }

    #[inline]
    fn report_transition(&mut self, make: impl FnOnce(ActorRef) -> Transition) {
        self.notify(|turn| Notice::Transition(make(turn.me())));
    }

    #[inline]
    fn report_auxiliary<T: Chart>(&mut self, row: usize) {
        self.notify(move |turn| Notice::AuxiliaryRow {
            actor: turn.me(),
            row,
            table: ChartTable(T::INFO),
        });
    }

    #[inline]
    fn report_unhandled(&mut self, payload_index: usize) {
        self.notify(move |turn| Notice::Unhandled { actor: turn.me(), payload_index });
    }

    fn keep(&mut self) -> Option<RawCause> {
        Some(self.keep_raw())
    }

    fn replay<R>(
        &mut self,
        cause: Option<RawCause>,
        _: bool,
        step: impl FnOnce(&mut Self) -> R,
    ) -> R {
        match cause {
            Some(cause) => self.resume_raw(cause, step),
            None => step(self),
        }
    }
}

/// What an `#[actor]` does with a message that it has no method for.
#[inline]
pub fn unhandled<M: Message>(turn: &mut Turn<M>, index: usize, fail: bool) -> Handled {
    turn.report_unhandled(index);
    if fail { Err(Error::Unhandled(payload_name(M::NAMES, index)).into()) } else { Ok(()) }
}

#[cold]
fn boxed<E: Into<BoxError>>(failure: Failure<E>) -> BoxError {
    match failure {
        Failure::Action(error) => error.into(),
        Failure::Runtime(error) => error.into(),
    }
}

impl<T: Chart> Machine<T> {
    #[inline(always)]
    fn run_turn<M, R, E: Into<BoxError>>(
        &mut self,
        turn: &mut Turn<M>,
        run: impl FnOnce(&mut T, &mut Frame<'_, T, M, Turn<M>, ()>) -> Stepped<R, E>,
    ) -> Handled
    where
        T: Step<M, Turn<M>, ()>,
    {
        Frame::with(
            &mut self.core,
            turn,
            &mut (),
            #[inline(always)]
            |frame| run(&mut self.data, frame),
        )
        .map_err(boxed)?;
        if self.is_finished() && turn.is_active() {
            turn.stop()?;
        }
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<M, T> ActorLogic<M, T> for Machine<T>
where
    M: Message,
    T: Step<M, Turn<M>, (), Error: Into<BoxError>> + 'static,
{
    #[inline]
    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        self.run_turn(
            turn,
            #[inline(always)]
            |data, frame| frame.receive(data, Input::Message(cause.payload)),
        )
    }

    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        // A machine that has run alone brings its timeouts along.
        while let Some((deadline, id)) = self.core.clock.first(u64::MAX) {
            self.core.clock.set(id, None);
            turn.arm_timeout(Timeout(id), deadline.saturating_sub(turn.now()))?;
        }
        self.run_turn(turn, |data, frame| match frame.core.phase.get() {
            Phase::New => frame.start(data),
            Phase::Failed => Err(Error::MachineFailed.into()),
            Phase::Running | Phase::Finished => Ok(()),
        })
    }

    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        self.run_turn(turn, |data, frame| match signal {
            Signal::Timeout(Timeout(id)) => frame.time_out(data, id),
            Signal::Ended(ended) => frame.receive(data, Input::Ended(ended)).map(drop),
            _ => Ok(()),
        })
    }

    fn chart_data(&self) -> Option<&dyn core::any::Any> {
        Some(&self.data)
    }

    fn chart(&self) -> (ChartTable, alloc::vec::Vec<&'static str>) {
        let names = self.states().map(|state| T::INFO.states[T::index(state)].name);
        (ChartTable(T::INFO), names.collect())
    }

    fn abandon(&mut self, turn: &mut Turn<M>, me: ActorRef) {
        if let Some(held) = self.core.held.get_mut() {
            held.abandon(|cause, index| turn.drop_raw(cause, me, index));
        }
    }
}
