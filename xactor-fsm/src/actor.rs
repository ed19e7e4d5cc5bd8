//! Running a chart as an actor.

use xactor_core::{
    ActorLogic, ActorRef, BoxError, Deferred, Envelope, Error, Handled, Message, Metadata, Notice,
    Result, Signal, Timeout, Transition, Turn, Unopened, payload_name,
};

use crate::alone::Timeouts;
use crate::chart::{Phase, Step, Tracking};
use crate::run::failure::{Failure, Stepped};
use crate::run::frame::{Frame, Host, check_steps};
use crate::run::input::Input;
use crate::{Chart, Machine};

impl<M> Host<M> for Turn<M> {
    #[inline]
    fn pay_step(&mut self, steps: u32) -> Result<()> {
        if self.is_metered() { self.spend(1) } else { check_steps(steps) }
    }

    #[inline]
    fn is_active(&self) -> bool {
        Turn::is_active(self)
    }

    fn arm(&mut self, _: &mut impl Timeouts, state: u32, id: u32, delay: u64) -> Result<()> {
        // An action may have ended the actor, and the rest of its step still runs.
        if !self.is_active() {
            return Ok(());
        }
        self.in_scope(scope_of(state), |turn| turn.signal_after(delay, Timeout(id)))
    }

    fn close(&mut self, _: &mut impl Timeouts, state: u32, _: &[u32]) {
        self.close_scope(scope_of(state));
    }

    #[inline(always)]
    fn mark_row(&mut self, row: &'static (&'static str, u32)) {
        Turn::mark_row(self, row);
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
            table: Metadata::new(T::INFO),
        });
    }

    #[inline]
    fn report_unhandled(&mut self, index: usize, input: &mut Input<M>) {
        report_unhandled(self, index, input.take_message());
    }

    #[inline]
    fn defer(&mut self, input: &mut Input<M>, raised: bool) -> Option<Deferred> {
        // A raised event is the chart's own, and no mail.
        Some(Turn::defer(self, if raised { None } else { input.take_message() }))
    }

    #[inline]
    fn recall<R, E: From<Error>>(
        &mut self,
        deferred: Option<Deferred>,
        step: impl FnOnce(&mut Self, Option<M>) -> Result<R, E>,
    ) -> Result<R, E> {
        match deferred {
            Some(deferred) => Turn::recall(self, deferred, step),
            None => step(self, None),
        }
    }
}

/// A signal has no `message`.
#[inline]
fn report_unhandled<M>(turn: &mut Turn<M>, payload_index: usize, message: Option<M>) {
    match message {
        Some(message) => turn.unhandled(message),
        None => turn.notify(move |turn| Notice::Unhandled { actor: turn.me(), payload_index }),
    }
}

/// What an `#[actor]` does with a message or a signal that it has no method for.
#[inline]
pub fn unhandled<M: Message>(
    turn: &mut Turn<M>,
    index: usize,
    message: Option<M>,
    fail: bool,
) -> Handled {
    report_unhandled(turn, index, message);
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
    #[inline(always)]
    fn handle_unopened(&mut self, turn: &mut Turn<M>, message: impl Unopened<M>) -> Handled {
        let index = message.index(turn, M::index);
        let cause = message.open(turn, index);
        self.handle(turn, cause)
    }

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
            self.core.clock.cancel(id);
            let (state, delay) =
                (self.core.clock.state_of(id), deadline.saturating_sub(turn.now()));
            turn.in_scope(scope_of(state), |turn| turn.signal_after(delay, Timeout(id)))?;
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

    fn inner_value(&self) -> Option<&dyn core::any::Any> {
        Some(&self.data)
    }

    fn describe_states(&self) -> (Metadata, alloc::vec::Vec<&'static str>) {
        let names = self.states().map(|state| T::INFO.states[T::index(state)].name);
        (Metadata::new(T::INFO), names.collect())
    }

    fn on_stop(&mut self, turn: &mut Turn<M>) -> Handled {
        Step::on_stop(&mut self.data, turn)
    }
}

/// From the top down, away from the small numbers that users' own scopes have.
const fn scope_of(state: u32) -> u32 {
    u32::MAX - state
}
