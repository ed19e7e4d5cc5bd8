//! One bounded step of a host: inputs in, turns, and outputs out.

use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use super::inbox::{Control, Request};
use super::{Host, pace};
use crate::runtime::{Input, shielded};
use crate::target::Target;
use crate::{ActorRef, LogEntry, Next, Observer};

/// A step that an event loop calls ends when it has taken this long, to be given the time anew.
const LONGEST_STEP: Duration = Duration::from_millis(1);

/// In steps. A host that is never idle delays each commit by this, which is about one quick sync.
const LONGEST_COMMIT_DELAY: u8 = 4;

impl<M: 'static> Host<M> {
    /// Moves time to `now`, takes in what has arrived, and runs a bounded number of turns. It begins
    /// no turn once it has taken a millisecond.
    ///
    /// `now` counts milliseconds from the host's creation, as its [`clock`](Self::clock) does. The
    /// waker may be woken from any thread.
    pub fn step(&mut self, now: u64, waker: &Waker) -> Next {
        self.step_within(now, Instant::now(), LONGEST_STEP, waker)
    }

    /// `now` was read at `instant`.
    pub(super) fn step_within(
        &mut self,
        now: u64,
        instant: Instant,
        longest: Duration,
        waker: &Waker,
    ) -> Next {
        self.is_untouched = false;
        #[cfg(feature = "entities")]
        {
            self.storage.opening = None;
        }
        self.follow_observers();
        self.pace.advance(&mut self.runtime, now, instant);
        let has_committed = self.obey_controls();
        if !self.runtime.is_overdue() {
            self.runtime.maintain_entities(false);
            if let Some(carrier) = &mut self.carrier {
                carrier.receive(&mut self.runtime, self.turns_per_step);
            }
            let elapsed = self.take_in();
            self.runtime.flush_journal();
            self.run_turns(elapsed, longest);
            self.stop_withdrawn();
            self.commit_unless_delayed(has_committed);
            if self.carrier.is_some() {
                self.runtime.give(Input::Poll);
            }
            self.runtime.give_inline(|| Input::Reap);
            self.carry_out();
            self.outlets.report_unread(&mut self.runtime);
            self.runtime.review_load();
            self.runtime.flush_journal();
            self.carry_out();
            self.monitors.tell(|monitor| monitor.stepped(self.runtime.scheduler()));
        }
        match self.plan(waker) {
            Next::At(time) => Next::At(time.saturating_sub(self.pace.offset)),
            Next::Never => {
                self.finish();
                Next::Never
            }
            next => next,
        }
    }

    /// Those whom a commit answers get a step to ask again, and a few more for their turns, so that
    /// they all share the next sync.
    #[inline]
    fn commit_unless_delayed(&mut self, has_committed: bool) {
        self.commit_delay = match (has_committed, self.scheduler().is_idle()) {
            (true, _) => LONGEST_COMMIT_DELAY,
            (false, true) => 0,
            (false, false) => self.commit_delay.saturating_sub(1),
        };
        self.runtime.maintain_entities(self.commit_delay == 0);
    }

    /// Says whether a commit has ended.
    fn obey_controls(&mut self) -> bool {
        let mut has_committed = false;
        for _ in 0..self.turns_per_step {
            let control = self.inbox.controls.take();
            has_committed |= control.as_ref().is_some_and(Control::ends_commit);
            match control {
                Some(Control::Returned(job, result)) => {
                    self.jobs.forget(job);
                    self.runtime.give(Input::returned(job, result));
                }
                Some(Control::Stop(actor)) => self.runtime.give(Input::Stop(actor)),
                Some(Control::Withdraw(ask)) => self.asks.withdraw(ask),
                Some(Control::ShutDown(grace)) => self.runtime.give(Input::ShutDown(grace)),
                #[cfg(feature = "entities")]
                Some(Control::Entities(input)) => self.runtime.give(Input::Entities(*input)),
                None => break,
            }
        }
        has_committed
    }

    /// Says how long the step has taken, if that may be long.
    fn take_in(&mut self) -> Duration {
        let mut has_called = false;
        for _ in 0..self.turns_per_step {
            match self.inbox.requests.take() {
                // What is refused is reported as a dead letter.
                Some(Request::Send(to, message)) => _ = self.send(to, message),
                Some(Request::SendByName(to, message)) => _ = self.send(to, message),
                Some(Request::SendToEntity(to, message)) => {
                    _ = self.send(Target::Entity(to), message)
                }
                Some(Request::Ask(ask)) => self.ask(*ask),
                Some(Request::Call(call)) => {
                    shielded(|| (call.run)(self));
                    has_called = true;
                }
                Some(Request::Nothing) | None => break,
            }
            // Going back for each new message would fight its sender for the lock.
            if !self.inbox.requests.has_batch() {
                break;
            }
        }
        if has_called { self.pace.elapsed() } else { Duration::ZERO }
    }

    fn run_turns(&mut self, mut elapsed: Duration, longest: Duration) {
        let (mut left, mut batch) = (self.turns_per_step, 1);
        let is_followed = self.monitors.follow_turns();
        let is_timed = is_followed || self.runtime.times_turns();
        if is_timed {
            elapsed = self.pace.elapsed();
        }
        loop {
            let (began, mut receiver) = (elapsed, Receiver(is_timed, None));
            let has_begun = is_followed && self.begin_for_monitors();
            let turns = self.run_observed(batch.min(left), &mut receiver).unwrap_or(batch);
            left = left.saturating_sub(turns);
            let is_last = left == 0 || self.scheduler().is_idle();
            if !is_last || is_timed || turns > 1 {
                elapsed = self.pace.elapsed();
            }
            if has_begun {
                self.monitors.tell(|monitor| monitor.end(elapsed - began));
            }
            self.pace.mark(&self.runtime, || if turns > 1 { elapsed } else { began });
            if let Receiver(_, Some(actor)) = receiver {
                self.runtime.turn_took(actor, elapsed - began);
            }
            if is_last || elapsed >= longest {
                return;
            }
            batch = if is_timed { 1 } else { pace::next_batch(batch, elapsed - began) };
        }
    }

    /// Says whether there is a turn to begin.
    fn begin_for_monitors(&mut self) -> bool {
        let scheduler = self.runtime.scheduler_mut();
        let next = scheduler.next_receiver().and_then(|actor| scheduler.describe(actor));
        next.map(|next| self.monitors.tell(|monitor| monitor.begin(next.logic))).is_some()
    }

    pub(crate) fn run_observed(
        &mut self,
        limit: usize,
        extra: &mut impl Observer<M>,
    ) -> Option<usize> {
        self.runtime.run_turns(limit, &mut (extra, (&mut *self.observer, &mut self.monitors)))
    }

    /// Has the scheduler record notices while somebody wants them.
    pub(super) fn follow_observers(&mut self) {
        let wanted = self.observer.wants_notices() || self.monitors.wants_notices();
        if std::mem::replace(&mut self.records_notices, wanted) != wanted {
            self.runtime.scheduler_mut().record_notices(wanted);
        }
    }

    fn plan(&mut self, waker: &Waker) -> Next {
        if self.runtime.is_overdue() {
            return Next::Never;
        }
        if !self.scheduler().is_idle() {
            return Next::Now;
        }
        let requests = self.inbox.requests.poll_waiting(waker);
        if requests == Poll::Ready(true)
            || self.inbox.controls.poll_waiting(waker).is_ready()
            || self.carrier.as_mut().is_some_and(|carrier| carrier.poll_waiting(waker).is_ready())
        {
            return Next::Now;
        }
        // A reader wakes nobody, so one that is behind is looked at each millisecond.
        let look = self.scheduler().now().saturating_add(1);
        match self.runtime.plan(requests.is_pending()) {
            Next::Never => Next::Never,
            _ if self.pace.owes_postponement() => Next::Now,
            Next::At(_) if self.outlets.is_any_behind() => Next::At(look),
            next => next,
        }
    }

    /// Stops every actor, and tells the handles.
    pub(super) fn finish(&mut self) {
        let (requests, controls) = (self.inbox.requests.close(), self.inbox.controls.close());
        if !self.runtime.finish() {
            return;
        }
        self.runtime.give(Input::Reap);
        self.run_observed(0, &mut ());
        let mut calls = Vec::new();
        for request in requests {
            // Every actor has ended, so each of these becomes a dead letter.
            match request {
                Request::Send(to, message) => _ = self.send(to, message),
                Request::SendByName(to, message) => _ = self.send(to, message),
                Request::SendToEntity(to, message) => _ = self.send(Target::Entity(to), message),
                Request::Ask(ask) => _ = self.send(ask.to, ask.message),
                Request::Call(call) => calls.push(call),
                Request::Nothing => {}
            }
        }
        self.carry_out();
        self.monitors.tell(|monitor| monitor.stepped(self.runtime.scheduler()));
        (self.asks, self.carrier) = Default::default();
        #[cfg(feature = "entities")]
        drop(std::mem::take(&mut self.storage));
        let mut report = self.runtime.report().clone();
        report.dropped_calls = calls.len();
        // One at a time, because a second panic during the first would abort.
        calls.into_iter().for_each(|call| _ = shielded(|| drop(call)));
        controls.into_iter().for_each(|control| _ = shielded(|| drop(control)));
        self.end.announce(report);
    }
}

impl<M: 'static> Drop for Host<M> {
    /// Shuts down at once, so that no handle waits for ever.
    fn drop(&mut self) {
        self.finish();
    }
}

/// Notes whose turn it is, if it is switched on.
struct Receiver(bool, Option<ActorRef>);

impl<M> Observer<M> for Receiver {
    fn delivered(&mut self, entry: &LogEntry, _: Option<&M>) {
        self.1 = self.0.then_some(entry.to);
    }

    fn wants_deliveries(&self) -> bool {
        self.0
    }

    fn wants_notices(&self) -> bool {
        false
    }
}
