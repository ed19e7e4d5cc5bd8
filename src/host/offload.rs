//! Work that runs off the scheduler's thread, and comes back as a message.

use std::fmt;
use std::pin::Pin;
use std::rc::Rc;

use super::Host;
use super::batch_queue::Sender;
use super::inbox::Control;
use crate::{Job, Message, Result, Turn};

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

/// Lets an actor run blocking work and futures elsewhere. Get it from [`Host::offload`], and give
/// clones to that host's actors.
///
/// A result comes back to its actor in a fresh execution. It has the sender of the turn that began
/// the work, so a `reply` to it answers whoever asked. If the actor ends first, a future is
/// dropped, and a function does not start or its result is a dead letter. If the work panics, the actor
/// fails with [`WorkLost`].
pub struct Offload<M> {
    executor: Rc<dyn Executor>,
    control: Sender<Control<M>>,
}

impl<M: Send + 'static> Offload<M> {
    /// Runs a function that may block, for one unit of fuel.
    ///
    /// # Errors
    /// As [`Turn::start_job`].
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
    /// As [`Turn::start_job`].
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
        // Dropping `wanted` cancels the work.
        let (wanted, cancelled) = oneshot::channel::<()>();
        let job = turn.start_job(wanted)?;
        Ok((Ticket { job, result: None, control: self.control.clone() }, cancelled))
    }
}

/// Reports a job when it is dropped, so that the host hears of it however the work ends.
struct Ticket<M> {
    job: Job,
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
        Offload { executor, control: self.inbox.control() }
    }
}

impl<M> Clone for Offload<M> {
    fn clone(&self) -> Self {
        Self { executor: self.executor.clone(), control: self.control.clone() }
    }
}

impl<M> fmt::Debug for Offload<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Offload").finish_non_exhaustive()
    }
}
