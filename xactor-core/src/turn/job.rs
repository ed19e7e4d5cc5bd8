//! Work that goes on outside the scheduler.

use alloc::boxed::Box;
use core::mem;

use super::Turn;
use crate::store::executions::ExecutionId;
use crate::store::mail::OWN;
use crate::store::parked::Loose;
use crate::store::pending::{Awaited, EntryId};
use crate::timer_key::Key;
use crate::{ActorRef, Result};

/// Names a piece of work that an actor waits for. See [`Turn::start_job`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Job {
    actor: ActorRef,
    number: u64,
}

impl Job {
    /// Who waits for it.
    pub const fn actor(self) -> ActorRef {
        self.actor
    }
}

impl<M> Turn<M> {
    /// Has this actor wait for work that goes on elsewhere, for one unit of fuel. The host gives
    /// its result to [`Scheduler::finish_job`](crate::Scheduler::finish_job).
    ///
    /// `guard` is dropped when the job is finished or cancelled, which is how the work can be told.
    ///
    /// # Errors
    /// This actor has ended or has filled the limit on waiting mail, or the execution cannot pay.
    pub fn start_job(&mut self, guard: impl Sized + 'static) -> Result<Job> {
        self.pay_for_entry()?;
        self.last_job += 1;
        self.open_jobs += 1;
        let (key, awaited) = (Key::Job(self.last_job), Awaited::Job(Box::new(guard)));
        self.add_entry(self.acting.slot, Some(key), self.caller(), || awaited);
        Ok(Job { actor: self.me(), number: self.last_job })
    }

    pub(crate) fn find_job(&self, job: Job) -> Option<EntryId> {
        let owner = self.records.find(job.actor)?;
        let id = self.pending.find(&self.records[owner], owner, &Key::Job(job.number))?;
        matches!(self.pending[id].awaited, Awaited::Job(_)).then_some(id)
    }

    /// The result takes over one hold on the execution.
    pub(crate) fn finish_job(&mut self, job: Job, message: M, execution: ExecutionId) {
        let Some(id) = self.find_job(job) else {
            return self.drop_letter(job.actor, Loose { message, from: OWN, execution });
        };
        self.open_jobs -= 1;
        let _dropped_last = mem::replace(&mut self.pending[id].awaited, Awaited::Result(message));
        self.post_entry(id, execution);
        self.report_outcome(None);
    }
}
