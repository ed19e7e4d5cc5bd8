//! Running a chart as an actor.

pub mod host;
mod kept;
#[cfg(feature = "serde")]
pub mod stored;

use alloc::vec::Vec;

use xactor_core::{
    ActorLogic, BoxError, Envelope, Error, Handled, Lease, Message, Metadata, Result, Signal,
    Timeout, Turn, Unopened,
};

use self::host::{NO_TAKER, SIGNAL_MARK};
use self::kept::{SCOPE_MARK, lease_waits};
use crate::chart::{Chart, Part};
use crate::input::Input;
use crate::machine::Machine;
use crate::run::failure::{Failure, Stepped};
use crate::run::frame::{Frame, open_frame};
use crate::run::host::Host;
use crate::run::pass::Offer;
use crate::run::settle::plain as settle;
use crate::run::step::Step;
use crate::store::clock::{Time, Timing};
use crate::store::holding::Holding;
use crate::store::phase::{Phase, Tracking};

/// What a machine is to the actor whose turn it is given.
#[derive(Clone, Copy)]
enum Place {
    /// The whole of it, so that they end together.
    Actor,
    /// The whole of an entity, which outlasts its final state.
    #[cfg(feature = "serde")]
    Entity,
    /// A value that its logic keeps.
    Kept,
}

#[cold]
fn boxed<E: Into<BoxError>>(failure: Failure<E>) -> BoxError {
    match failure {
        Failure::Action(error) => error.into(),
        Failure::Runtime(error) => error.into(),
    }
}

impl<T: Chart> Machine<T> {
    /// Tells it the time and fires nothing, so that a snapshot or a clone has what its timeouts
    /// have left by `now`. A scheduler does this for a machine that is an actor.
    pub fn note_time(&self, now: u64) {
        if let Some(clock) = self.core.clock.get().filter(|clock| !clock.time.is_relative) {
            clock.note_time(now);
        }
    }

    fn start_as<M: Message>(&mut self, turn: &mut Turn<M>, place: Place) -> Handled
    where
        T: Step<M, Turn<M>, (), Error: Into<BoxError>>,
    {
        self.move_in(turn, place)?;
        if !self.is_running_in(turn) {
            return self.arrive(turn, place).map(drop);
        }
        self.share_held(turn);
        if let Place::Kept = place {
            self.wake_for_missed(turn)?;
        }
        Ok(())
    }

    /// Inlined, so that a message's path has no test of the place.
    #[inline(always)]
    fn take_message<M: Message>(&mut self, turn: &mut Turn<M>, place: Place, message: M) -> Handled
    where
        T: Step<M, Turn<M>, (), Error: Into<BoxError>>,
    {
        if matches!(place, Place::Kept) && !self.admit(turn, message.index())? {
            return Ok(());
        }
        if !self.is_running_in(turn) && !self.arrive(turn, place)? {
            turn.unhandled(message);
            return Ok(());
        }
        self.run_turn(
            turn,
            place,
            #[inline(always)]
            |data, frame| receive(data, frame, Input::Message(message)),
        )
    }

    #[inline]
    fn take_signal<M: Message>(
        &mut self,
        turn: &mut Turn<M>,
        place: Place,
        signal: Signal,
    ) -> Handled
    where
        T: Step<M, Turn<M>, (), Error: Into<BoxError>>,
    {
        if matches!(place, Place::Kept) && !self.admit(turn, signal.index::<M>())? {
            return Ok(());
        }
        if !self.is_running_in(turn) && !self.arrive(turn, place)? {
            return Ok(());
        }
        match signal {
            Signal::Timeout(Timeout(name)) if name & SIGNAL_MARK != 0 => {
                let first = self.core.clock.get().map(|clock| clock.time.first_scope as u32);
                let id = first.map(|first| name.wrapping_sub(first) & !SIGNAL_MARK);
                match (id.filter(|&id| id < const { T::INFO.id_count() }), place) {
                    (Some(id), _) => {
                        self.run_turn(turn, place, |data, frame| settle::time_out(data, frame, id))
                    }
                    (None, Place::Actor) => Err(NO_TAKER.into()),
                    (None, _) => Ok(()),
                }
            }
            Signal::Ended(ended) => {
                self.run_turn(turn, place, |data, frame| receive(data, frame, Input::Ended(ended)))
            }
            _ => Ok(()),
        }
    }

    /// Cancels what a machine that has finished still waits for, and gives up what it holds, in an
    /// actor that goes on.
    #[cold]
    fn wind_up<M>(&mut self, turn: &mut Turn<M>) -> Result<()>
    where
        T: Step<M, Turn<M>, ()>,
    {
        if let Some(clock) = self.core.clock.get_mut() {
            close_scopes::<T, M>(turn, &mut clock.time);
        }
        let Some(held) = self.core.held.get_mut() else { return Ok(()) };
        for ticket in held.take_if(|_, _| true) {
            let copy = ticket.parked.map(|place| T::unpark(&mut self.core.memory, place));
            let copy = copy.and_then(|mut it| it.take_message()).filter(|_| !ticket.raised);
            Host::recall(turn, ticket.deferred, |turn, message| {
                message.or(copy).into_iter().for_each(|message| turn.unhandled(message));
                Ok::<(), Error>(())
            })?;
        }
        Ok(())
    }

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
        place: Place,
        run: impl FnOnce(&mut T, &mut Frame<'_, T, M, Turn<M>, ()>) -> Stepped<R, E>,
    ) -> Handled
    where
        T: Step<M, Turn<M>, (), Error = E>,
    {
        let (mut context, now) = ((), turn.now());
        open_frame!(frame = &mut self.core, &mut *turn, &mut context, T::RAISES);
        let data = &mut self.data;
        let ran = settle::set_now(data, frame, now).and_then(
            #[inline(always)]
            |()| run(data, frame),
        );
        if let Place::Kept = place {
            lease_waits(frame.core, frame.host)?;
        }
        if let Err(failure) = ran {
            frame.core.phase.set(Phase::Failed);
            return Err(boxed(failure));
        }
        if matches!(frame.core.phase.get(), Phase::Finished) && frame.host.is_active() {
            match place {
                Place::Actor => frame.host.stop()?,
                _ => self.wind_up(turn)?,
            }
        }
        Ok(())
    }

    /// Starts the machine in this actor, or goes on there with one that has run elsewhere. Says
    /// whether it is running.
    #[cold]
    fn arrive<M: Message>(&mut self, turn: &mut Turn<M>, place: Place) -> Result<bool, BoxError>
    where
        T: Step<M, Turn<M>, (), Error: Into<BoxError>>,
    {
        self.share_held(turn);
        self.run_turn(turn, place, |data, frame| match frame.core.phase.get() {
            Phase::Failed => Err(Error::MachineFailed.into()),
            Phase::Finished => Ok(()),
            Phase::New => share_timers(frame, place).and_then(|()| settle::start(data, frame)),
            Phase::Restored | Phase::Unsettled | Phase::Running => {
                share_timers(frame, place).and_then(|()| settle::resume(data, frame))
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
            // The child's first actor had them, and has handled them or passed them on.
            for copy in
                held.take_if(|index, it| index < M::COUNT && !it.raised && it.deferred.is_none())
            {
                copy.parked.map(|place| T::unpark(memory, place));
            }
        }
        let (mail, lease) = held.in_order_mut();
        let mail = mail.into_iter().filter(|it| it.deferred.is_none() && !it.raised);
        for ticket in mail {
            let Some(mut input) = ticket.parked.map(|place| T::unpark(memory, place)) else {
                continue;
            };
            ticket.parked = match input {
                Input::Message(_) => T::park_copy(memory, &mut input),
                _ => Some(T::park(memory, core::mem::replace(&mut input, Input::Taken))),
            };
            ticket.deferred = Some(turn.defer_stored(lease, input.take_message()));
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

/// Cancels all that a machine has in this actor.
fn close_scopes<T: Chart, M>(turn: &mut Turn<M>, time: &mut Time) {
    if time.owner == turn.me().address() {
        (0..const { T::INFO.id_count() }).for_each(|id| Host::cancel(turn, time, id));
    }
}

/// Takes scopes for the machine's waits, and has the scheduler wake it for those that are armed.
fn share_timers<T: Chart, M, E>(
    frame: &mut Frame<'_, T, M, Turn<M>, ()>,
    place: Place,
) -> Stepped<(), E> {
    let mut timers = Vec::new();
    frame.core.each_timer(0, &mut |id, timer| timers.push((timer.order, timer.deadline, id)));
    timers.sort_unstable();
    let (Some(clock), turn) = (frame.core.clock.get_mut(), &mut *frame.host) else { return Ok(()) };
    clock.lease = Lease::NONE;
    let (time, count) = (&mut clock.time, const { T::INFO.id_count() });
    close_scopes::<T, M>(turn, time);
    let mark = if let Place::Kept = place { SCOPE_MARK } else { 0 };
    (time.owner, time.first_scope) = (turn.me().address(), turn.fresh_scopes(count) | mark);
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
        self.take_message(turn, Place::Actor, cause.payload)
    }

    #[inline]
    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        self.take_message(turn, Place::Kept, cause.payload)
    }

    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        self.start_as(turn, Place::Kept)
    }

    fn start_as_actor(&mut self, turn: &mut Turn<M>) -> Handled {
        self.start_as(turn, Place::Actor)
    }

    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        self.take_signal(turn, Place::Kept, signal)
    }

    fn signal_as_actor(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        self.take_signal(turn, Place::Actor, signal)
    }

    fn inner_value(&self) -> Option<&dyn core::any::Any> {
        Some(&self.data)
    }

    fn note_time(&self, now: u64) {
        Machine::note_time(self, now);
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
