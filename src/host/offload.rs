//! Work that runs off the scheduler's thread, and comes back as a message.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::pin::Pin;
use std::rc::Rc;

use super::Host;
use super::batch_queue::Sender;
use super::inbox::Control;
use crate::request::caller;
use crate::{ActorRef, Error, Message, Result, Turn};

/// A future for an [`Executor`].
pub type Work = Pin<Box<dyn Future<Output = ()> + Send>>;

/// Where offloaded work runs: a [`ThreadPool`], a tokio runtime's `Handle`, or your own.
pub trait Executor: 'static {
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

#[cfg(feature = "tokio")]
impl Executor for tokio::runtime::Handle {
    fn spawn(&self, work: Work) {
        Self::spawn(self, work);
    }

    fn spawn_blocking(&self, work: Box<dyn FnOnce() + Send>) {
        Self::spawn_blocking(self, work);
    }
}

/// The error of an actor whose offloaded work will never come back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its offloaded work panicked, or was dropped by its executor")]
#[non_exhaustive]
pub struct WorkLost;

pub type JobId = (ActorRef, u64);

struct Job {
    /// Dropping it cancels the work.
    _wanted: oneshot::Sender<()>,
    /// That of the turn that began it.
    sender: Option<ActorRef>,
}

/// The jobs that are out.
#[derive(Clone, Default)]
pub struct Jobs(Rc<JobTable>);

#[derive(Default)]
struct JobTable {
    out: RefCell<BTreeMap<JobId, Job>>,
    last_number: Cell<u64>,
}

impl Jobs {
    pub fn len(&self) -> usize {
        self.0.out.borrow().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[cfg(feature = "sim")]
    pub fn retain(&self, is_wanted: impl Fn(ActorRef) -> bool) {
        self.0.out.borrow_mut().retain(|&(actor, _), _| is_wanted(actor));
    }

    pub fn cancel_those_of(&self, actor: ActorRef) {
        let mut out = self.0.out.borrow_mut();
        while let Some((&job, _)) = out.range((actor, 0)..=(actor, u64::MAX)).next() {
            out.remove(&job);
        }
    }
}

/// Lets an actor run blocking work and futures elsewhere. Get it from [`Host::offload`], and give
/// clones to that host's actors.
///
/// A result comes back to its actor in a fresh execution. It has the sender of the turn that began
/// the work, so a `reply` to it answers whoever asked. If the actor ends first, a future is
/// dropped, and a function does not start or has its result dropped. If the work panics, the actor
/// fails with [`WorkLost`].
pub struct Offload<M> {
    executor: Rc<dyn Executor>,
    jobs: Jobs,
    control: Sender<Control<M>>,
}

impl<M: Send + 'static> Offload<M> {
    /// Runs a function that may block, for one unit of fuel.
    ///
    /// # Errors
    /// This actor has ended, or the execution is out of fuel.
    pub fn blocking<E: Into<M>>(
        &self,
        turn: &mut Turn<M>,
        work: impl FnOnce() -> E + Send + 'static,
    ) -> Result<()> {
        let (ticket, cancelled) = self.open_job(turn)?;
        self.executor.spawn_blocking(Box::new(move || {
            if !cancelled.is_closed() {
                ticket.hand_in(work().into());
            }
        }));
        Ok(())
    }

    /// Runs a future, for one unit of fuel.
    ///
    /// # Errors
    /// This actor has ended, or the execution is out of fuel.
    pub fn future<E: Into<M>>(
        &self,
        turn: &mut Turn<M>,
        work: impl Future<Output = E> + Send + 'static,
    ) -> Result<()> {
        let (ticket, cancelled) = self.open_job(turn)?;
        let cancelled = async { _ = cancelled.await };
        let finished = async {
            let result = work.await.into();
            ticket.hand_in(result);
        };
        self.executor.spawn(Box::pin(futures_lite::future::or(cancelled, finished)));
        Ok(())
    }

    fn open_job(&self, turn: &mut Turn<M>) -> Result<(Ticket<M>, oneshot::Receiver<()>)> {
        if !turn.is_active() {
            return Err(Error::AlreadyEnded(turn.me()));
        }
        turn.spend(1)?;
        let (table, (wanted, cancelled)) = (&self.jobs.0, oneshot::channel());
        let job = (turn.me(), table.last_number.replace(table.last_number.get() + 1));
        table.out.borrow_mut().insert(job, Job { _wanted: wanted, sender: caller(turn) });
        Ok((Ticket { job, result: None, control: self.control.clone() }, cancelled))
    }
}

/// Reports a job when it is dropped, so that the host hears of it however the work ends.
struct Ticket<M> {
    job: JobId,
    result: Option<M>,
    control: Sender<Control<M>>,
}

impl<M> Ticket<M> {
    fn hand_in(mut self, result: M) {
        self.result = Some(result);
    }
}

impl<M> Drop for Ticket<M> {
    fn drop(&mut self) {
        // A host that has ended has counted the job as cancelled.
        drop(self.control.try_send(Control::Finished(self.job, self.result.take())));
    }
}

impl<M: Message + 'static> Host<M> {
    /// A way for this host's actors to run work on `executor`.
    pub fn offload(&self, executor: impl Executor) -> Offload<M> {
        let executor: Rc<dyn Executor> = Rc::new(executor);
        #[cfg(feature = "record")]
        let executor = self.tape.executor(executor);
        Offload { executor, jobs: self.jobs.clone(), control: self.inbox.control() }
    }

    pub(super) fn finish_job(&mut self, job: JobId, result: Option<M>) {
        let wanted = self.jobs.0.out.borrow_mut().remove(&job);
        match (result, wanted) {
            (Some(message), Some(Job { sender: Some(sender), .. })) => {
                self.relay(job.0, sender, message);
            }
            (Some(message), _) => self.deliver(job.0, message),
            (None, Some(_)) => self.lose_work(job.0),
            (None, None) => {}
        }
    }
}

impl<M> Clone for Offload<M> {
    fn clone(&self) -> Self {
        Self {
            executor: self.executor.clone(),
            jobs: self.jobs.clone(),
            control: self.control.clone(),
        }
    }
}

impl<M> fmt::Debug for Offload<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Offload").field("jobs", &self.jobs.len()).finish_non_exhaustive()
    }
}
