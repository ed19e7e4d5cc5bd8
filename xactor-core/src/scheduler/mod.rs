//! The host's side of the system.

mod bridging;
mod cleanup;
mod clock;
mod hosting;
mod inspect;
mod remote_requests;
mod run;
mod transactions;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

pub use self::inspect::Description;
use crate::arena::Arena;
use crate::store::directory::Flag;
use crate::store::executions::{ExecutionId, Executions};
use crate::{
    ActorLogic, ActorRef, Budgets, CorrelationId, Error, FailureContext, Handles, Message, Notice,
    Outcome, Recipient, Result, Status, Turn,
};

/// Holds actors that exchange the messages `M`, and gives each one message at a time.
///
/// It reads no clock and starts no thread: the same calls give the same run. It is not `Send`, so
/// actors may hold an `Rc`.
pub struct Scheduler<M> {
    arenas: Vec<Box<dyn Arena<M>>>,
    turn: Turn<M>,
}

impl<M: Message> Scheduler<M> {
    /// An empty system with these limits.
    pub fn new(budgets: Budgets) -> Self {
        Self { arenas: Vec::new(), turn: Turn::new(budgets) }
    }
}

impl<M: Message> Default for Scheduler<M> {
    fn default() -> Self {
        Self::new(Budgets::default())
    }
}

impl<M> Scheduler<M> {
    /// Runs a logic as a new actor. Its `start` runs now, in a fresh execution.
    pub fn spawn<L: ActorLogic<M, P>, P: 'static>(&mut self, logic: L) -> ActorRef<P> {
        self.in_fresh_execution(|turn| turn.spawn(logic, None, None))
    }

    /// Queues a message in a fresh execution. One for an actor that has ended waits for its
    /// successor, or is a dead letter.
    ///
    /// # Errors
    /// There is no such actor, or the host has filled the limit on waiting mail. The message is a
    /// dead letter.
    #[inline(always)]
    pub fn send<P: Handles<E>, E: Into<M>>(
        &mut self,
        to: impl Recipient<P>,
        event: E,
    ) -> Result<()> {
        self.accept(&to, 0, event.into(), Executions::hold_fresh)
    }

    #[inline(always)]
    fn accept<P>(
        &mut self,
        to: &impl Recipient<P>,
        from: u64,
        message: M,
        open: impl FnOnce(&mut Executions) -> ExecutionId,
    ) -> Result<()> {
        let accepted = match self.turn.resolve(to) {
            Ok(to) => self.turn.accept(to, from, message, open),
            Err(error) => Err(self.turn.refuse(None, from, message, error)),
        };
        self.clean_up_if_needed();
        accepted
    }

    /// [`send`](Self::send), in the execution of this name. The first use of a name opens its
    /// execution with the whole budget; later ones share what is left.
    ///
    /// # Errors
    /// As `send`.
    pub fn deliver<P: Handles<E>, E: Into<M>>(
        &mut self,
        to: impl Recipient<P>,
        event: E,
        correlation: CorrelationId,
    ) -> Result<()> {
        self.accept(&to, 0, event.into(), |executions| executions.hold_named(correlation))
    }

    /// Moves time to `now`, and releases every timer that is due, each in a fresh execution.
    ///
    /// A keyed timer can still be cancelled or replaced until its turn.
    pub fn advance(&mut self, now: u64) {
        self.turn.timers.delays.iter_mut().for_each(Vec::clear);
        while self.turn.release_timer(now, None) {}
        self.clean_up_if_needed();
        self.review_memory();
    }

    /// Moves time to `now`, and releases every timer that is due into the named execution.
    pub fn clock_tick(&mut self, now: u64, correlation: CorrelationId) {
        while self.release_next(now, correlation) {}
    }

    /// Moves time to `now`, and releases the first timer that is due, if any, into the named
    /// execution.
    pub fn release_next(&mut self, now: u64, correlation: CorrelationId) -> bool {
        let was_due = self.turn.release_timer(now, Some(correlation));
        self.clean_up_if_needed();
        was_due
    }

    /// Stops an actor and its descendants, as [`Turn::stop_child`] does.
    ///
    /// Given the address of an [`ask`](Self::ask), it withdraws that. A reaped actor still leads
    /// to its living descendants, unless its parent was reaped too.
    ///
    /// # Errors
    /// The address names no actor.
    pub fn stop<P>(&mut self, actor: ActorRef<P>) -> Result<Vec<ActorRef>> {
        self.clean_up_if_needed();
        let slot = self.turn.locate(actor.untyped())?;
        let slot = slot.filter(|&slot| !self.turn.records[slot].is(Flag::Durable));
        Ok(self.in_fresh_execution(|turn| slot.map_or(Vec::new(), |slot| turn.stop_family(slot))))
    }

    /// Forgets the actors that have ended, and the named executions that have nothing waiting.
    ///
    /// A system that runs for ever calls this now and then, and stays in flat memory.
    pub fn reap(&mut self) {
        self.reap_with(|_, _| ());
    }

    /// [`reap`](Self::reap), handing over each actor's outcome, in the order that they ended.
    pub fn reap_with(&mut self, receive: impl FnMut(ActorRef, Outcome<M>)) {
        self.clean_up_if_needed();
        self.turn.forget_ended(receive);
        self.turn.release_abandoned_causes();
        self.turn.executions.reap();
        self.review_memory();
    }

    /// Starts or stops recording [`Notice`]s. Stopping discards those that nobody took.
    ///
    /// They go to the observer of the next turn, or to [`take_notices`](Self::take_notices).
    pub fn record_notices(&mut self, record: bool) {
        self.turn.notices = record.then(|| self.turn.notices.take().unwrap_or_default());
    }

    /// The notices that no observer has been given, oldest first.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.turn.notices.as_mut().map(core::mem::take).unwrap_or_default()
    }

    /// Where an actor is in its life.
    ///
    /// # Errors
    /// The address names no actor, or the actor has been reaped.
    pub fn status_of<P>(&self, actor: ActorRef<P>) -> Result<Status> {
        let slot = self.turn.locate(actor.untyped())?;
        let status = slot.and_then(|slot| self.turn.records[slot].life.status());
        status.ok_or(Error::Forgotten(actor.untyped()))
    }

    /// What an actor finished with, if it is [`Status::Done`].
    pub fn output_of<P>(&self, actor: ActorRef<P>) -> Option<&M> {
        match self.turn.outcome_of(actor.untyped())? {
            Outcome::Done(output) => Some(output),
            _ => None,
        }
    }

    /// What an actor failed with, if it is [`Status::Error`].
    pub fn error_of<P>(
        &self,
        actor: ActorRef<P>,
    ) -> Option<&(dyn core::error::Error + Send + Sync + 'static)> {
        match self.turn.outcome_of(actor.untyped())? {
            Outcome::Error { error, .. } => Some(&**error),
            _ => None,
        }
    }

    /// What an actor was, and what it was doing, if it is [`Status::Error`].
    pub fn failure_of<P>(&self, actor: ActorRef<P>) -> Option<&FailureContext> {
        match self.turn.outcome_of(actor.untyped())? {
            Outcome::Error { context, .. } => Some(context),
            _ => None,
        }
    }

    /// An actor's logic, if it is active and of type `L`. For a chart, `L` is its `Machine<T>`, or
    /// `T` for its data alone.
    pub fn logic<L: 'static>(&self, actor: ActorRef<impl Sized>) -> Option<&L> {
        let (arena, logic) = self.active_logic(actor.untyped())?;
        let (logic, data) = arena.logic(logic, self.now());
        logic.downcast_ref().or_else(|| data?.downcast_ref())
    }

    /// The arena of an active actor's logic, and its index there.
    fn active_logic(&self, actor: ActorRef) -> Option<(&dyn Arena<M>, u32)> {
        let record = &self.turn.records[self.turn.records.find(actor)?];
        record.life.is_active().then(|| (&*self.arenas[usize::from(record.kind)], record.logic))
    }

    /// Whether no message is waiting, nor any cleanup that a panic cut short. Timers may still be armed.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.turn.mail.waiting() == 0 && !self.turn.pace.needs_cleanup()
    }

    /// The time that the host brought last; 0 before any.
    pub fn now(&self) -> u64 {
        self.turn.now()
    }

    /// How many timers are armed.
    pub fn pending_timers(&self) -> usize {
        self.turn.timers.armed()
    }

    /// The earliest deadline of an armed timer.
    pub fn next_deadline(&self) -> Option<u64> {
        self.turn.timers.next_deadline(&self.turn.pending)
    }

    /// The fuel that an execution has left; the whole budget if it is not open.
    pub fn fuel_of(&self, correlation: CorrelationId) -> u32 {
        self.turn.executions.fuel_of(correlation)
    }

    /// The limits that this scheduler was built with.
    pub fn limits(&self) -> Budgets {
        self.turn.limits.budgets
    }
}

impl<M> fmt::Debug for Scheduler<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scheduler")
            .field("limits", &self.limits())
            .field("now", &self.now())
            .field("is_idle", &self.is_idle())
            .field("pending_timers", &self.pending_timers())
            .finish_non_exhaustive()
    }
}
