//! A turn, as the host of a step.

use xactor_core::{
    ActorRef, Deferred, Error, Handled, Lease, Message, Metadata, Notice, Result, Signal, Timeout,
    Transition, Turn, Undelivered, payload_name,
};

use crate::chart::Chart;
use crate::input::Input;
use crate::run::host::{Host, check_steps};
use crate::store::clock::Time;

/// Keeps a machine's signals apart from the small numbers that a logic around it would use.
pub(super) const SIGNAL_MARK: u32 = 1 << 31;

pub(super) const NO_TAKER: &str = "a machine that this actor keeps has a timeout, and nothing passes it on; \
    give an `#[actor]` a `#[signal]` method that calls the machine's `signal`, or make the machine \
    a sub-chart";

/// Each wait has a scope of its own, and a signal that is named after that. So several machines can
/// share an actor.
#[inline]
pub(super) fn scope_of(time: &Time, id: u32) -> u64 {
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

    fn in_wait<R>(
        &mut self,
        time: Time,
        id: u32,
        serial: &mut u64,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        self.as_work(scope_of(&time, id), serial, work)
    }

    fn has_ended(&self, serial: u64) -> bool {
        self.transaction().is_some_and(|it| it.invocations.iter().all(|it| it.serial != serial))
    }

    fn continues_work(&mut self, time: &Time, id: u32, serial: u64) -> bool {
        self.continue_work(serial, scope_of(time, id))
    }

    fn pauses_work(&self) -> bool {
        self.transaction().is_some_and(|transaction| transaction.pauses_work)
    }

    #[inline]
    fn skips_timeouts(&self) -> bool {
        self.transaction().is_some_and(|transaction| transaction.skips_timeouts)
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
    fn defer(&mut self, lease: &Lease, message: Option<M>) -> Option<Deferred> {
        Some(self.defer_under(lease, message))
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
        let deferred = deferred.unwrap_or_else(|| self.defer_stored(&Lease::NONE, None));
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

/// What an `#[actor]` with no `#[signal]` method does with a signal that no handler takes.
pub fn unhandled_signal<M: Message>(
    turn: &mut Turn<M>,
    index: usize,
    signal: Signal,
    fail: bool,
) -> Handled {
    match signal {
        Signal::Timeout(Timeout(name)) if name & SIGNAL_MARK != 0 => Err(NO_TAKER.into()),
        _ => unhandled(turn, index, None, fail),
    }
}
