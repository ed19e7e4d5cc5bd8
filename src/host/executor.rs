//! Where jobs run.

use std::any::Any;
use std::collections::BTreeMap;
use std::pin::Pin;
use std::rc::Rc;

use super::Host;
use super::batch_queue::Sender;
use super::inbox::Control;
use super::sender::as_job;
use crate::runtime::{Returned, Task, TaskKind};
use crate::{Job, Offload};

/// A future for an [`Executor`].
pub type Work = Pin<Box<dyn Future<Output = ()> + Send>>;

/// Where offloaded work runs: a [`ThreadPool`], a tokio runtime's `Handle`, or your own.
pub trait Executor: Any {
    /// Runs a future to its end.
    fn spawn(&self, work: Work);

    /// Runs a function that may block.
    fn spawn_blocking(&self, work: Box<dyn FnOnce() + Send>);
}

/// The process-wide pool of the crate `blocking`, which grows to 500 threads. A future takes a
/// thread for as long as it runs, so give many long ones to a real executor.
#[derive(Clone, Copy, Debug, Default)]
pub struct ThreadPool;

impl Executor for ThreadPool {
    fn spawn(&self, work: Work) {
        self.spawn_blocking(Box::new(|| futures_lite::future::block_on(work)));
    }

    fn spawn_blocking(&self, work: Box<dyn FnOnce() + Send>) {
        blocking::unblock(work).detach();
    }
}

#[derive(Default)]
pub struct Jobs {
    /// The host's own. With none, it is the [`ThreadPool`].
    pub executor: Option<Box<dyn Executor>>,
    /// Dropping a job's sender cancels its work. Each says whether it is on the `ThreadPool`.
    running: BTreeMap<Job, (oneshot::Sender<()>, bool)>,
    pub on_thread_pool: usize,
}

impl Jobs {
    pub fn start(&mut self, job: Job, task: Task, control: Sender<Control>) {
        let chosen =
            task.executor.as_deref().and_then(<dyn Any>::downcast_ref::<Box<dyn Executor>>);
        let executor = chosen.or(self.executor.as_ref()).map_or(&ThreadPool as _, |it| &**it);
        let (wanted, cancelled) = oneshot::channel();
        let is_on_thread_pool = (executor as &dyn Any).is::<ThreadPool>();
        self.running.insert(job, (wanted, is_on_thread_pool));
        self.on_thread_pool += usize::from(is_on_thread_pool);
        let mut ticket = Ticket { job, result: None, control };
        match task.kind {
            TaskKind::Blocking(work) => executor.spawn_blocking(Box::new(move || {
                ticket.hand_in((!cancelled.is_closed()).then(|| as_job(work)));
            })),
            TaskKind::Future(mut work) => executor.spawn(Box::pin(async move {
                let work = std::future::poll_fn(|context| as_job(|| work.as_mut().poll(context)));
                let cancelled = async { cancelled.await.ok().and(None) };
                ticket
                    .hand_in(futures_lite::future::or(cancelled, async { Some(work.await) }).await);
            })),
        }
    }

    pub fn forget(&mut self, job: Job) {
        self.on_thread_pool -= usize::from(self.running.remove(&job).is_some_and(|it| it.1));
    }
}

/// Reports a job when it is dropped, so that the host hears of it however the work ends.
struct Ticket {
    job: Job,
    result: Option<Returned>,
    control: Sender<Control>,
}

impl Ticket {
    fn hand_in(&mut self, result: Option<Returned>) {
        self.result = result;
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        // A host that has ended has counted the job as cancelled.
        drop(self.control.try_send(Control::Returned(self.job, self.result.take())));
    }
}

impl<M: 'static> Host<M> {
    /// Has `executor` run the [`Jobs`](crate::Jobs) of this host's actors. Otherwise tokio does under
    /// `run_tokio`, and the [`ThreadPool`] in any other loop.
    pub fn set_executor(&mut self, executor: impl Executor) {
        self.jobs.executor = Some(Box::new(executor));
    }

    /// A way for this host's actors to run work on another executor than its own.
    pub fn offload(&self, executor: impl Executor) -> Offload<M> {
        Offload::new(Rc::new(Box::new(executor) as Box<dyn Executor>))
    }
}
