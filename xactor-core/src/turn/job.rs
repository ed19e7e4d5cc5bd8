//! Work that goes on outside the scheduler.

use alloc::boxed::Box;
use core::any::Any;
use core::mem;

use super::{Effect, Turn, origin_at};
use crate::store::executions::ExecutionId;
use crate::store::mail::OWN;
use crate::store::parked::Loose;
use crate::store::pending::{Awaited, EntryId};
use crate::timer_key::Key;
use crate::{ActorRef, Result, Undelivered};

/// Names a piece of work that an actor waits for. See [`Turn::start_job`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Job {
    actor: ActorRef,
    number: u64,
}

impl Job {
    pub(super) const fn new(actor: ActorRef, number: u64) -> Self {
        Self { actor, number }
    }

    /// Who waits for it.
    pub const fn actor(self) -> ActorRef {
        self.actor
    }
}

/// What the host has to do about a job. See
/// [`Scheduler::next_job_change`](crate::Scheduler::next_job_change).
#[derive(Debug)]
pub enum JobChange {
    /// An actor has started it.
    Started {
        /// Which.
        job: Job,
        /// What [`Turn::start_job`] was given.
        work: Box<dyn Any>,
        /// The [origin](Turn::origin) of that turn.
        origin: Option<ActorRef>,
    },
    /// Its actor has ended, or has closed its scope.
    Cancelled(Job),
}

impl<M> Turn<M> {
    /// Has this actor wait for work that goes on elsewhere, for one unit of fuel. The host takes
    /// `work` from [`Scheduler::next_job_change`](crate::Scheduler::next_job_change), and gives its
    /// result to [`Scheduler::finish_job`](crate::Scheduler::finish_job).
    ///
    /// # Errors
    /// This actor has ended or has filled the limit on waiting mail, or the execution cannot pay.
    pub fn start_job(&mut self, work: impl Any) -> Result<Job> {
        self.pay_for_entry()?;
        self.last_job += 1;
        self.open_jobs += 1;
        let (number, origin) = (self.last_job, self.executions.get(self.acting.execution).origin);
        let awaited = || Awaited::Job { number, origin, work: Some(Box::new(work)) };
        self.add_entry(self.acting.slot, Some(Key::Job(number)), self.caller(), awaited);
        let job = Job::new(self.me(), number);
        if let Some(job) = self.capture(job, Effect::StartJob) {
            self.offer_job(job);
        }
        Ok(job)
    }

    pub(crate) fn offer_job(&mut self, job: Job) {
        self.job_changes.push_back(job);
    }

    /// A job that was cancelled before the host took it is reported as cancelled alone.
    pub(crate) fn next_job_change(&mut self) -> Option<JobChange> {
        let job = self.job_changes.pop_front()?;
        if let Some(id) = self.find_job(job)
            && let Awaited::Job { origin, work, .. } = &mut self.pending[id].awaited
            && let Some(work) = work.take()
        {
            return Some(JobChange::Started { job, work, origin: origin_at(*origin) });
        }
        Some(JobChange::Cancelled(job))
    }

    pub(crate) fn find_job(&self, job: Job) -> Option<EntryId> {
        let owner = self.records.find(job.actor)?;
        let id = self.pending.find(&self.records[owner], owner, &Key::Job(job.number))?;
        matches!(self.pending[id].awaited, Awaited::Job { .. }).then_some(id)
    }

    /// The result takes over one hold on the execution.
    pub(crate) fn finish_job(&mut self, job: Job, message: M, execution: ExecutionId) {
        let Some(id) = self.find_job(job) else {
            if !self.is_alive(job.actor) {
                return self.drop_letter(job.actor, Loose { message, from: OWN, execution });
            }
            self.executions.release(execution);
            return self.add_dead_letter(Some(job.actor), OWN, message, Undelivered::Cancelled);
        };
        self.open_jobs -= 1;
        let done = mem::replace(&mut self.pending[id].awaited, Awaited::Result(message));
        if let Awaited::Job { origin, .. } = done {
            self.executions.get_mut(execution).origin = origin;
        }
        self.post_entry(id, execution);
        self.report_outcome(None);
    }
}
