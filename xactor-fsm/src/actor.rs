//! Running a chart as an actor.

use alloc::vec::Vec;

use xactor_core::{
    ActorLogic, ActorRef, BoxError, Deferred, Envelope, Error, Handled, Message, Metadata, Notice,
    Result, Signal, Timeout, Transition, Turn, Undelivered, Unopened, payload_name,
};

use crate::chart::{Chart, Part};
use crate::input::Input;
use crate::machine::Machine;
use crate::run::failure::{Failure, Stepped};
use crate::run::frame::{Frame, open_frame};
use crate::run::host::{Host, check_steps};
use crate::run::pass::Offer;
use crate::run::settle::plain as settle;
use crate::run::step::Step;
use crate::store::clock::{Time, Timing};
use crate::store::holding::Holding;
use crate::store::phase::{Phase, Tracking};

/// Keeps a machine's signals apart from the small numbers that a logic around it would use.
const SIGNAL_MARK: u32 = 1 << 31;

/// Each wait has a scope of its own, and a signal that is named after that. So several machines can
/// share an actor.
#[inline]
fn scope_of(time: &Time, id: u32) -> u64 {
    time.first_scope + u64::from(id)
}

impl<M> Host<M> for Turn<M> {
    #[inline]
    fn pay_step(&mut self, steps: u32) -> Result<()> {
        if self.is_metered() { self.spend(1) } else { check_steps(steps) }
    }

    #[inline]
    fn is_active(&self) -> bool {
        Turn::is_active(self)
    }

    #[inline]
    fn wake(&mut self, time: &mut Time, id: u32, delay: u64) -> Result<()> {
        // An action may have ended the actor, and the rest of its step still runs.
        if !self.is_active() {
            return Ok(());
        }
        let scope = scope_of(time, id);
        self.signal_in_scope(scope, delay, Timeout(scope as u32 | SIGNAL_MARK))
    }

    fn in_wait<R>(&mut self, time: Time, id: u32, work: impl FnOnce(&mut Self) -> R) -> R {
        self.in_scope(scope_of(&time, id), work)
    }

    #[inline]
    fn cancel(&mut self, time: &mut Time, id: u32) {
        self.close_scope(scope_of(time, id));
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

    const KEEPS_MAIL: bool = true;

    #[inline]
    fn defer(&mut self, message: Option<M>) -> Option<Deferred> {
        Some(Turn::defer(self, message))
    }

    fn void(&mut self, deferred: Deferred) {
        self.abandon(deferred, Undelivered::Cancelled);
    }

    #[inline]
    fn recall<R, E: From<Error>>(
        &mut self,
        deferred: Option<Deferred>,
        step: impl FnOnce(&mut Self, Option<M>) -> Result<R, E>,
    ) -> Result<R, E> {
        // What was held before the machine came here must not answer this turn's sender.
        let deferred = deferred.unwrap_or_else(|| self.defer_stored(None));
        Turn::recall(self, deferred, step)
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
    fn is_running_in<M>(&self, turn: &Turn<M>) -> bool {
        let is_here = |time: &Time| time.is_shared && time.owner == turn.me().address();
        matches!(self.core.phase.get(), Phase::Running)
            && self.core.clock.get().is_none_or(|clock| is_here(&clock.time))
    }

    #[inline(always)]
    fn run_turn<M: Message, R, E: Into<BoxError>>(
        &mut self,
        turn: &mut Turn<M>,
        run: impl FnOnce(&mut T, &mut Frame<'_, T, M, Turn<M>, ()>) -> Stepped<R, E>,
    ) -> Handled
    where
        T: Step<M, Turn<M>, (), Error = E>,
    {
        let (mut context, now) = ((), turn.now());
        open_frame!(frame = &mut self.core, turn, &mut context, T::RAISES);
        let data = &mut self.data;
        if let Err(failure) = settle::set_now(data, frame, now).and_then(
            #[inline(always)]
            |()| run(data, frame),
        ) {
            frame.core.phase.set(Phase::Failed);
            return Err(boxed(failure));
        }
        if matches!(frame.core.phase.get(), Phase::Finished) && frame.host.is_active() {
            frame.host.stop()?;
        }
        Ok(())
    }

    /// Starts the machine in this actor, or goes on there with one that has run elsewhere. Says
    /// whether it is running.
    #[cold]
    fn arrive<M: Message>(&mut self, turn: &mut Turn<M>) -> Result<bool, BoxError>
    where
        T: Step<M, Turn<M>, (), Error: Into<BoxError>>,
    {
        self.run_turn(turn, |data, frame| match frame.core.phase.get() {
            Phase::Failed => Err(Error::MachineFailed.into()),
            Phase::Finished => Ok(()),
            Phase::New => share_timers(frame).and_then(|()| settle::start(data, frame)),
            Phase::Restored | Phase::Unsettled | Phase::Running => {
                share_timers(frame).and_then(|()| settle::resume(data, frame))
            }
        })?;
        Ok(!self.is_finished())
    }

    /// Gives the scheduler the messages that the machine has brought, so that none is lost if the
    /// actor ends.
    fn share_held<M: Message>(&mut self, turn: &mut Turn<M>)
    where
        T: Step<M, Turn<M>, ()>,
    {
        let (Some(held), memory) = (self.core.held.get_mut(), &mut self.core.memory) else {
            return;
        };
        if turn.is_restart() {
            // The first actor in this line had them, and has handled them or passed them on.
            for copy in held.take_if(|index, ticket| index < M::COUNT && !ticket.raised) {
                copy.parked.map(|place| T::unpark(memory, place));
            }
        }
        let mail = held.in_order_mut().into_iter().filter(|it| it.deferred.is_none() && !it.raised);
        for ticket in mail {
            let Some(mut input) = ticket.parked.map(|place| T::unpark(memory, place)) else {
                continue;
            };
            ticket.parked = match input {
                Input::Message(_) => T::park_copy(memory, &mut input),
                _ => Some(T::park(memory, core::mem::replace(&mut input, Input::Taken))),
            };
            ticket.deferred = Some(turn.defer_stored(input.take_message()));
        }
    }
}

/// Runs the turn's input, which may be an outcome of work that a state has invoked.
#[inline(always)]
fn receive<T: Step<M, Turn<M>, ()>, M: Message>(
    data: &mut T,
    frame: &mut Frame<'_, T, M, Turn<M>, ()>,
    input: Input<M>,
) -> Stepped<Offer, T::Error> {
    if const { T::INFO.invokes() }
        && let Some((scope, clock)) = frame.host.outcome_scope().zip(frame.core.clock.get())
    {
        frame.set_outcome_of(scope.wrapping_sub(clock.time.first_scope).try_into().ok());
    }
    settle::receive(data, frame, input)
}

/// Takes scopes for the machine's waits, and has the scheduler wake it for those that are armed.
fn share_timers<T: Chart, M, E>(frame: &mut Frame<'_, T, M, Turn<M>, ()>) -> Stepped<(), E> {
    let mut timers = Vec::new();
    frame.core.each_timer(0, &mut |id, timer| timers.push((timer.order, timer.deadline, id)));
    timers.sort_unstable();
    let (Some(clock), turn) = (frame.core.clock.get_mut(), &mut *frame.host) else { return Ok(()) };
    let (time, count) = (&mut clock.time, const { T::INFO.id_count() });
    if time.owner == turn.me().address() {
        (0..count).for_each(|id| Host::cancel(turn, time, id));
    }
    (time.owner, time.first_scope) = (turn.me().address(), turn.fresh_scopes(count));
    time.is_shared = true;
    for (_, deadline, id) in timers {
        let delay = deadline.saturating_sub(time.now);
        turn.wake(time, id, delay)?;
    }
    Ok(())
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
        if !self.is_running_in(turn) && !self.arrive(turn)? {
            turn.unhandled(cause.payload);
            return Ok(());
        }
        self.run_turn(
            turn,
            #[inline(always)]
            |data, frame| receive(data, frame, Input::Message(cause.payload)),
        )
    }

    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        self.share_held(turn);
        if self.is_running_in(turn) { Ok(()) } else { self.arrive(turn).map(drop) }
    }

    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        if !self.is_running_in(turn) && !self.arrive(turn)? {
            return Ok(());
        }
        self.run_turn(turn, |data, frame| match (signal, frame.core.clock.get()) {
            (Signal::Timeout(Timeout(name)), Some(clock)) if name & SIGNAL_MARK != 0 => {
                let id = name.wrapping_sub(clock.time.first_scope as u32) & !SIGNAL_MARK;
                settle::time_out(data, frame, id)
            }
            (Signal::Ended(ended), _) => receive(data, frame, Input::Ended(ended)).map(drop),
            _ => Ok(()),
        })
    }

    fn inner_value(&self) -> Option<&dyn core::any::Any> {
        Some(&self.data)
    }

    fn note_time(&self, now: u64) {
        self.core.clock.get().into_iter().for_each(|clock| clock.note_time(now));
    }

    fn describe_states(&self) -> (Metadata, Vec<&'static str>) {
        let mut names = Vec::new();
        self.core.each_leaf(&mut |name| names.push(name));
        (Metadata::new(T::INFO), names)
    }

    fn on_stop(&mut self, turn: &mut Turn<M>) -> Handled {
        let inner = T::stop_sub_charts(&mut self.core.memory, turn);
        inner.and(Step::on_stop(&mut self.data, turn))
    }
}
