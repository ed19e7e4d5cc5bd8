//! Work that runs off the scheduler's thread, and comes back as a message.

use std::any::Any;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;
use std::future::poll_fn;
use std::marker::PhantomData;
use std::pin::{Pin, pin};
use std::rc::Rc;

use super::{Caller, Input, Output, Runtime};
use crate::{ActorRef, IntoMessage, Job, JobChange, Result, Turn};

/// A job's message. Its type is hidden so that a driver need not know that it is `Send`.
pub type Returned = Box<dyn Any + Send>;

pub struct Task {
    pub kind: TaskKind,
    /// What the driver put into the [`Offload`], if there was one.
    pub executor: Option<Rc<dyn Any>>,
    /// Who fails if the work is lost, if not the actor that started it.
    pub owner: Option<ActorRef>,
}

pub enum TaskKind {
    Blocking(Box<dyn FnOnce() -> Returned + Send>),
    Future(Pin<Box<dyn Future<Output = Returned> + Send>>),
}

impl TaskKind {
    pub fn blocking<M: Send + 'static, E: IntoMessage<M>>(
        work: impl FnOnce() -> E + Send + 'static,
    ) -> Self {
        let caller = Caller::current();
        Self::Blocking(Box::new(move || Box::new(caller.run(work).into())))
    }

    pub fn future<M: Send + 'static, E: IntoMessage<M>>(
        work: impl Future<Output = E> + Send + 'static,
    ) -> Self {
        let caller = Caller::current();
        Self::Future(Box::pin(async move {
            let mut work = pin!(work);
            let result = poll_fn(|context| caller.run(|| work.as_mut().poll(context))).await;
            Box::new(result.into()) as Returned
        }))
    }
}

/// Blocking work and futures, which the host's executor runs. The prelude brings these methods to
/// [`Turn`]. A bare scheduler has no executor, and runs none.
///
/// A result comes back to its actor in a fresh execution. It has the sender of the turn that began
/// the work, so a `reply` to it answers whoever asked. If the actor ends first, a future is
/// dropped, and a function does not start or its result is a dead letter. If the work panics, the
/// actor fails with [`WorkLost`].
pub trait Jobs<M> {
    /// Runs a function that may block.
    ///
    /// # Errors
    /// As [`Turn::start_job`].
    fn run_blocking<E: IntoMessage<M>>(
        &mut self,
        work: impl FnOnce() -> E + Send + 'static,
    ) -> Result<()>;

    /// Runs a future.
    ///
    /// # Errors
    /// As [`Turn::start_job`].
    fn run_future<E: IntoMessage<M>>(
        &mut self,
        work: impl Future<Output = E> + Send + 'static,
    ) -> Result<()>;
}

impl<M: Send + 'static> Jobs<M> for Turn<M> {
    fn run_blocking<E: IntoMessage<M>>(
        &mut self,
        work: impl FnOnce() -> E + Send + 'static,
    ) -> Result<()> {
        self.start_job(Task { kind: TaskKind::blocking::<M, E>(work), executor: None, owner: None })
            .map(drop)
    }

    fn run_future<E: IntoMessage<M>>(
        &mut self,
        work: impl Future<Output = E> + Send + 'static,
    ) -> Result<()> {
        self.start_job(Task { kind: TaskKind::future::<M, E>(work), executor: None, owner: None })
            .map(drop)
    }
}

/// Lets an actor run [`Jobs`] on an executor other than the host's own. Get it from
/// [`Host::offload`](crate::Host::offload), and give clones to that host's actors.
pub struct Offload<M> {
    executor: Rc<dyn Any>,
    message: PhantomData<fn(M)>,
}

impl<M> Offload<M> {
    pub(crate) fn new(executor: Rc<dyn Any>) -> Self {
        Self { executor, message: PhantomData }
    }

    fn start(&self, turn: &mut Turn<M>, kind: TaskKind) -> Result<()> {
        turn.start_job(Task { kind, executor: Some(self.executor.clone()), owner: None }).map(drop)
    }
}

impl<M: Send + 'static> Offload<M> {
    /// As [`Jobs::run_blocking`].
    ///
    /// # Errors
    /// As [`Turn::start_job`].
    pub fn blocking<E: IntoMessage<M>>(
        &self,
        turn: &mut Turn<M>,
        work: impl FnOnce() -> E + Send + 'static,
    ) -> Result<()> {
        self.start(turn, TaskKind::blocking::<M, E>(work))
    }

    /// As [`Jobs::run_future`].
    ///
    /// # Errors
    /// As [`Turn::start_job`].
    pub fn future<E: IntoMessage<M>>(
        &self,
        turn: &mut Turn<M>,
        work: impl Future<Output = E> + Send + 'static,
    ) -> Result<()> {
        self.start(turn, TaskKind::future::<M, E>(work))
    }
}

impl<M> Clone for Offload<M> {
    fn clone(&self) -> Self {
        Self::new(self.executor.clone())
    }
}

impl<M> fmt::Debug for Offload<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Offload").finish_non_exhaustive()
    }
}

/// The error of an actor whose offloaded work will never come back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its offloaded work panicked, or was dropped by its executor")]
#[non_exhaustive]
pub struct WorkLost;

impl<M: 'static> Input<M> {
    /// What came of a job; `None` if its work was lost.
    pub fn returned(job: Job, result: Option<Returned>) -> Self {
        match result.and_then(|result| result.downcast().ok()) {
            Some(message) => Self::JobDone { job, message: *message },
            None => Self::JobLost(job),
        }
    }
}

/// The origins of the jobs that the driver has been given.
#[derive(Default)]
pub struct Running {
    origins: BTreeMap<Job, ActorRef>,
    pub owners: BTreeMap<Job, ActorRef>,
    pub by_origin: BTreeMap<ActorRef, usize>,
}

impl Running {
    pub fn remove(&mut self, job: Job) {
        self.owners.remove(&job);
        if let Some(origin) = self.origins.remove(&job)
            && let Entry::Occupied(mut count) = self.by_origin.entry(origin)
        {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }
}

impl<M: 'static> Runtime<M> {
    #[inline]
    pub(super) fn next_job_change(&mut self) -> Option<Output<M>> {
        match self.scheduler.next_job_change()? {
            JobChange::Started { job, work, origin } => {
                if let Some(origin) = origin {
                    self.jobs.origins.insert(job, origin);
                    *self.jobs.by_origin.entry(origin).or_default() += 1;
                }
                // Other work than a task is for the actor's own code to finish.
                let Ok(task) = work.downcast::<Task>() else { return Some(Output::CancelJob(job)) };
                self.jobs.owners.extend(task.owner.map(|owner| (job, owner)));
                Some(Output::StartJob(job, *task))
            }
            JobChange::Cancelled(job) => {
                self.jobs.remove(job);
                Some(Output::CancelJob(job))
            }
        }
    }
}
