//! One bounded step of a host.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::{Poll, Waker};
use std::time::Instant;

use super::Host;
use super::inbox::{Ask, Control, Input};
use super::shutdown::Stage;
use super::slow::Receiver;
use crate::{FifoDriver, Message, Observer};

/// While this many messages wait for restarts, the host takes in no more.
const MOST_WAITING_FOR_RESTART: usize = 65_536;

/// When to call [`Host::step`] again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "a host does nothing until it is stepped again"]
pub enum Next {
    /// As soon as the event loop has had its turn.
    Now,
    /// At this time, or when the waker is woken.
    At(u64),
    /// When the waker is woken.
    WhenWoken,
    /// Never: it has shut down, or it has no handle left and nothing to wait for.
    Never,
}

impl<M: Message + 'static> Host<M> {
    /// Moves time to `now`, takes in what has arrived, and runs a bounded number of turns.
    ///
    /// `now` counts milliseconds from the host's creation, as its [`clock`](Self::clock) does. The
    /// waker may be woken from any thread.
    pub fn step(&mut self, now: u64, waker: &Waker) -> Next {
        if self.stage == Stage::Over {
            return Next::Never;
        }
        self.follow_observers();
        #[cfg(feature = "record")]
        self.tape.stepped(now);
        self.shielded(|host| host.scheduler.advance(now));
        for _ in 0..self.turns_per_step {
            let Some(control) = self.inbox.controls.take() else { break };
            self.shielded(|host| host.obey(control));
        }
        if !self.stage.is_overdue(now) {
            #[cfg(feature = "remote")]
            self.shielded(Self::receive_frames);
            self.shielded(Self::take_in);
            #[cfg(feature = "record")]
            self.flush_tape();
            self.shielded(|host| {
                host.run_turns();
                host.stop_withdrawn();
            });
            #[cfg(feature = "remote")]
            self.shielded(Self::send_frames);
            self.reap();
            self.collect_dead_letters(|_, _| ());
            self.report_dead_letters(now);
        }
        let next = if self.stage.is_overdue(now) { Next::Never } else { self.plan(now, waker) };
        #[cfg(feature = "remote")]
        let next = self.plan_as_node(next, waker);
        if next == Next::Never {
            self.finish();
        }
        #[cfg(feature = "record")]
        self.flush_tape();
        next
    }

    /// A panic has been printed, has ended its actor and has left the scheduler whole.
    #[inline]
    pub(super) fn shielded(&mut self, act: impl FnOnce(&mut Self)) -> bool {
        catch_unwind(AssertUnwindSafe(|| act(self))).is_ok()
    }

    fn obey(&mut self, control: Control<M>) {
        match control {
            Control::Finished(job, result) => self.finish_job(job, result),
            Control::Stop(actor) => drop(self.stop(actor)),
            Control::Withdraw(ask) => self.asks.withdraw(ask),
            Control::ShutDown(grace) => {
                self.stage.close_by(self.scheduler.now().saturating_add(grace))
            }
        }
    }

    /// Takes no more than the next turns can handle, so that a full inbox pushes back instead of
    /// spilling into mailboxes. A busy system still takes one input for each round of its mail.
    fn take_in(&mut self) {
        if self.is_backed_up() {
            return;
        }
        let waiting = self.scheduler.waiting();
        let room = self.turns_per_step.saturating_sub(waiting);
        for _ in 0..room.max(usize::from(self.turns_until_intake == 0)) {
            let Some(input) = self.inbox.inputs.take() else { break };
            // The round is fixed now, or mail that keeps growing would never let it end.
            self.turns_until_intake = waiting;
            match input {
                // What is refused is reported as a dead letter.
                Input::Send(to, message) => _ = self.send(to, message),
                Input::SendByName(to, message) => _ = self.send(to, message),
                Input::Ask(ask) => {
                    let Ask { to, message, timeout, answer } = *ask;
                    self.ask_for(answer, to, |_| message, timeout);
                }
                Input::Call(call) => call(self),
            }
        }
    }

    /// Whether intake has to wait, so that the inbox pushes back.
    fn is_backed_up(&self) -> bool {
        #[cfg(feature = "remote")]
        if self.is_congested() {
            return true;
        }
        self.scheduler.waiting_for_restart() >= MOST_WAITING_FOR_RESTART
    }

    fn run_turns(&mut self) {
        self.turns_until_intake = self.turns_until_intake.saturating_sub(self.turns_per_step);
        if self.slow.is_off() {
            self.run_observed(self.turns_per_step, &mut ());
            return;
        }
        for _ in 0..self.turns_per_step {
            let (mut receiver, start) = (Receiver(None), Instant::now());
            self.run_observed(1, &mut receiver);
            let Receiver(Some(actor)) = receiver else { break };
            self.judge(actor, start.elapsed());
        }
    }

    pub(super) fn run_observed(&mut self, limit: usize, extra: &mut impl Observer<M>) {
        #[cfg(feature = "record")]
        let extra = (extra, &mut self.tape);
        FifoDriver::new(&mut self.scheduler)
            .run_turn(limit, &mut (extra, (&mut *self.observer, TRACING)));
    }

    /// Has the scheduler record notices while somebody wants them.
    pub(super) fn follow_observers(&mut self) {
        let wanted = (&mut *self.observer, TRACING).wants_notices();
        if std::mem::replace(&mut self.records_notices, wanted) != wanted {
            self.scheduler.record_notices(wanted);
        }
    }

    fn plan(&mut self, now: u64, waker: &Waker) -> Next {
        if !self.scheduler.is_idle() || self.asks.any_is_withdrawn() {
            return Next::Now;
        }
        let deadline = self.scheduler.next_deadline();
        if deadline.is_some_and(|deadline| deadline <= now)
            || self.inbox.controls.poll_waiting(waker).is_ready()
        {
            return Next::Now;
        }
        let is_open = match self.inbox.inputs.poll_waiting(waker) {
            Poll::Ready(true) if self.is_backed_up() => true,
            Poll::Ready(true) => return Next::Now,
            waiting => waiting.is_pending(),
        };
        let scheduler = &self.scheduler;
        let is_owed = || {
            scheduler.pending_jobs() + scheduler.pending_asks() + scheduler.waiting_for_restart()
                > 0
        };
        // These are worth waking for, and not worth staying for.
        let upkeep = self.dead_letters.due().into_iter().chain(scheduler.next_shrink()).min();
        match (self.stage, deadline) {
            (Stage::Closing { .. }, _) if !is_owed() => Next::Never,
            (Stage::Closing { by: u64::MAX }, None) => Next::WhenWoken,
            (Stage::Closing { by }, _) => {
                Next::At(deadline.map_or(by, |deadline| deadline.min(by)))
            }
            (_, Some(deadline)) => Next::At(upkeep.map_or(deadline, |time| time.min(deadline))),
            (_, None) if is_open || is_owed() => upkeep.map_or(Next::WhenWoken, Next::At),
            (_, None) => Next::Never,
        }
    }
}

#[cfg(feature = "tracing")]
const TRACING: crate::Tracing = crate::Tracing;
#[cfg(not(feature = "tracing"))]
const TRACING: () = ();
