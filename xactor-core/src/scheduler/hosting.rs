//! What a host that runs for ever needs, beyond a test's calls.

use alloc::boxed::Box;

use super::Scheduler;
use crate::store::pending::Asker;
use crate::turn::{Purpose, origin_at};
use crate::{ActorRef, BoxError, DeadLetter, Handles, Job, JobChange, NoAnswer, Recipient, Result};

impl<M> Scheduler<M> {
    /// How many messages wait in all mailboxes.
    #[inline]
    pub fn waiting(&self) -> usize {
        self.turn.mail.waiting()
    }

    /// How many messages wait for the successors of supervised actors.
    pub fn waiting_for_restart(&self) -> usize {
        self.turn.parked.len()
    }

    /// How many messages actors have [queued](crate::Turn::queue).
    pub fn waiting_in_queues(&self) -> usize {
        self.turn.queued
    }

    /// How many messages wait in mailboxes, for successors and in queues together.
    #[inline]
    pub fn waiting_anywhere(&self) -> usize {
        self.waiting() + self.waiting_for_restart() + self.waiting_in_queues()
    }

    /// How many requests and asks have no outcome yet.
    pub fn pending_requests(&self) -> usize {
        self.turn.open_requests
    }

    /// How many supervised actors have ever been given a successor.
    pub fn restart_count(&self) -> u64 {
        self.turn.restarts
    }

    /// Whose turn is next.
    pub fn next_receiver(&mut self) -> Option<ActorRef> {
        let slot = self.turn.mail.front()?.to;
        Some(self.turn.records.actor(slot))
    }

    /// Whether an execution is still open.
    pub fn is_open(&self, correlation: crate::CorrelationId) -> bool {
        self.turn.executions.find(correlation).is_some()
    }

    /// Sends a request from outside, in a fresh execution. `event` is given the request's address,
    /// which is also returned, and `receive` gets its one outcome, between two turns.
    ///
    /// [`stop`](Self::stop) with that address withdraws it: `receive` is dropped, and the message
    /// is still delivered.
    pub fn ask<P: Handles<E>, E: Into<M>>(
        &mut self,
        to: impl Recipient<P>,
        event: impl FnOnce(ActorRef) -> E,
        timeout: u64,
        receive: impl FnOnce(Result<M, NoAnswer>) + 'static,
    ) -> ActorRef {
        self.ask_for(to, event, None, timeout, receive)
    }

    /// [`ask`](Self::ask), for a question's [`ANSWER_INDEX`](crate::Question::ANSWER_INDEX). A reply
    /// of another variant is a dead letter, and the outcome is [`NoAnswer::WrongAnswer`].
    pub fn ask_for<P: Handles<E>, E: Into<M>>(
        &mut self,
        to: impl Recipient<P>,
        event: impl FnOnce(ActorRef) -> E,
        answer: Option<usize>,
        timeout: u64,
        receive: impl FnOnce(Result<M, NoAnswer>) + 'static,
    ) -> ActorRef {
        self.in_fresh_execution(|turn| {
            let to =
                turn.check_room(2, Purpose::Outside(None)).and_then(|()| turn.resolve_asked(&to));
            let message = event(turn.next_address()).into();
            turn.executions.get_mut(turn.acting.execution).origin = to.map_or(0, ActorRef::address);
            turn.open_asks += 1;
            turn.open_request(to, message, answer, timeout, || Asker::Host(Box::new(receive)))
        })
    }

    /// The address that the next actor or ask gets.
    pub fn next_address(&self) -> ActorRef {
        self.turn.next_address()
    }

    /// For each open execution, its [origin](crate::Turn::origin) and how many of its messages
    /// wait. A long chain that has little waiting counts as none. This shows who feeds a backlog.
    pub fn backlogs(&self) -> impl Iterator<Item = (Option<ActorRef>, usize)> {
        self.turn.executions.backlogs().map(|(origin, mail)| (origin_at(origin), mail as usize))
    }

    /// How much mail each supervised actor leaves to its successor, or has from its predecessors.
    pub fn inheritances(&self) -> impl Iterator<Item = (ActorRef, usize)> {
        self.turn.parked.lengths()
    }

    /// Makes dead letters of all mail that waits for successors.
    #[doc(hidden)]
    pub fn release_all_mail(&mut self) {
        while let Some(actor) = self.turn.parked.first() {
            self.in_fresh_execution(|turn| turn.release(actor));
        }
    }

    /// The next job that an actor has started, or no longer waits for.
    #[inline]
    pub fn next_job_change(&mut self) -> Option<JobChange> {
        self.turn.next_job_change()
    }

    /// How many [`ask`](Self::ask)s have no outcome yet.
    pub fn pending_asks(&self) -> usize {
        self.turn.open_asks
    }

    /// Queues the result of a job for its actor, in a fresh execution. It has the sender of the
    /// turn that started the job. If the job has been cancelled, the result is a dead letter.
    pub fn finish_job(&mut self, job: Job, result: M) {
        let execution = self.turn.executions.hold_fresh();
        self.turn.finish_job(job, result, execution);
        self.clean_up_if_needed();
    }

    /// Whether a job has been neither finished nor cancelled.
    pub fn is_pending(&self, job: Job) -> bool {
        self.turn.find_job(job).is_some()
    }

    /// How many jobs have been neither finished nor cancelled.
    pub fn pending_jobs(&self) -> usize {
        self.turn.open_jobs
    }

    /// Starts or stops keeping dead letters for [`next_dead_letter`](Self::next_dead_letter).
    /// Those that are not kept are counted, and dropped.
    pub fn keep_dead_letters(&mut self, keep: bool) {
        self.turn.dead_letters.are_kept = keep;
        self.turn.pace.request_cleanup();
        self.clean_up_if_needed();
    }

    /// Takes the oldest dead letter that was kept.
    pub fn next_dead_letter(&mut self) -> Option<DeadLetter<M>> {
        self.turn.dead_letters.take()
    }

    /// How many dead letters there have ever been.
    pub fn dead_letter_count(&self) -> u64 {
        self.turn.dead_letters.count
    }

    /// When an [`advance`](Self::advance) would give back the memory that a burst took. A host that
    /// sleeps wakes for this too.
    pub fn next_shrink(&self) -> Option<u64> {
        self.turn.next_shrink()
    }

    /// Chooses the next turn, for a replay: the first message in this actor's mailbox that `is_it`
    /// accepts, given its sender and payload index. Says whether there is one.
    ///
    /// A request's outcome has no index until its closure has run.
    pub fn choose_next(
        &mut self,
        actor: ActorRef,
        is_it: impl Fn(Option<ActorRef>, Option<usize>) -> bool,
    ) -> bool {
        self.turn.records.find(actor).is_some_and(|slot| self.turn.bring_forward(slot, is_it))
    }

    /// Uses up the next address, for a replay of a call that took one and did nothing else.
    #[doc(hidden)]
    pub fn skip_address(&mut self) {
        self.turn.records.issue();
    }

    /// Ends an actor alone with this error, as if its logic had returned it.
    ///
    /// # Errors
    /// The address names no actor.
    pub fn fail<P>(&mut self, actor: ActorRef<P>, error: impl Into<BoxError>) -> Result<()> {
        self.clean_up_if_needed();
        let slot = self.turn.locate(actor.untyped())?;
        self.in_fresh_execution(|turn| slot.map(|slot| turn.fail(slot, error.into())));
        Ok(())
    }

    /// Stops every actor: each family as [`stop`](Self::stop) does, the youngest family first.
    pub fn stop_all(&mut self) {
        self.stop_all_but(|_| false);
    }

    /// [`stop_all`](Self::stop_all), sparing the families whose first actor `is_spared`.
    pub fn stop_all_but(&mut self, is_spared: impl Fn(ActorRef) -> bool) {
        self.in_fresh_execution(|turn| turn.stop_every_family(&is_spared));
    }

    /// Has every `start` and `on_stop` run inside `shield`, which may catch its panic. Then a panic
    /// in a start ends the new actor alone, and not the one that spawned it too.
    pub fn shield_starts(&mut self, shield: fn(&mut dyn FnMut())) {
        self.turn.shield = Some(shield);
    }
}
