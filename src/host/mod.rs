//! Hosts: a runtime that meets clocks, threads and event loops.

mod asks;
mod batch_queue;
mod build;
mod clock;
mod endings;
#[cfg(feature = "entities")]
mod entities;
mod executor;
mod handle;
mod host_thread;
mod inbox;
mod loops;
mod monitor;
#[cfg(feature = "remote")]
mod node;
mod outlet;
mod outputs;
mod pace;
mod sender;
mod step;
#[cfg(feature = "entities")]
mod store_thread;
#[cfg(feature = "tokio")]
mod tokio;

use std::any::Any;
use std::fmt;
// For `batch_queue`, whose model check gives it loom's instead.
use std::sync::{Mutex, MutexGuard};
use std::task::{Poll, Waker};

pub use self::build::HostBuilder;
pub use self::clock::Clock;
pub use self::endings::{Ending, KEPT_ENDINGS};
pub use self::executor::{Executor, ThreadPool, Work};
pub use self::handle::{AskError, Closed, Handle, SendError};
pub use self::outlet::Outlet;
#[cfg(feature = "tokio")]
pub use self::tokio::RunTokio;
use crate::runtime::{Input, Runtime};
use crate::{
    ActorLogic, ActorRef, DeadLetter, Handles, Incident, Observer, Recipient, Result, Scheduler,
    SlowPolicy,
};

/// Owns a scheduler, and feeds it time and whatever its [`Handle`]s send.
///
/// Its one operation is [`step`](Self::step), which any event loop can call. [`run`](Self::run) and
/// [`run_async`](Self::run_async) are loops around it. It uses only fresh executions, reaps by
/// itself and catches panics, so it can run for ever.
pub struct Host<M: 'static> {
    pub(crate) runtime: Runtime<M>,
    /// While it replays, it starts no job and sends no frame.
    pub(crate) is_replaying: bool,
    /// Whether it has neither stepped nor begun a recording.
    pub(crate) is_untouched: bool,
    /// How it joined a network; in a replay, how it is to.
    #[cfg_attr(not(any(feature = "record", feature = "remote")), expect(dead_code))]
    pub(crate) membership: Option<Membership>,
    #[cfg(feature = "entities")]
    pub(crate) storage: entities::Storage,
    inbox: inbox::Inbox<M>,
    carrier: Option<Box<dyn Carrier<M>>>,
    turns_per_step: usize,
    /// For how many more steps the next commit may wait.
    commit_delay: u8,
    pace: pace::Pace,
    observer: Box<dyn AnyObserver<M>>,
    monitors: monitor::Monitors<M>,
    records_notices: bool,
    on_incident: Box<dyn FnMut(Incident)>,
    on_dead_letter: Box<dyn FnMut(DeadLetter<M>)>,
    endings: endings::Endings<M>,
    asks: asks::Asks<M>,
    jobs: executor::Jobs,
    outlets: outlet::Outlets<M>,
    end: handle::EndSender,
}

/// What a carrier decided for a node.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "record", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(feature = "record"), expect(dead_code, reason = "a recording holds it"))]
pub struct Membership {
    pub name: String,
    pub incarnation: u64,
    pub frame_bytes: usize,
}

/// Moves a node's frames.
trait Carrier<M> {
    /// Gives the runtime up to `limit` of the frames that have arrived.
    fn receive(&mut self, runtime: &mut Runtime<M>, limit: usize);

    fn send(&mut self, runtime: &mut Runtime<M>);

    /// Whether there is something to receive. Otherwise `waker` is woken when there is.
    fn poll_waiting(&mut self, waker: &Waker) -> Poll<()>;

    /// Whether its node has left.
    fn is_done(&self) -> bool;
}

trait AnyObserver<M>: Observer<M> + Any {}

impl<M, O: Observer<M> + Any> AnyObserver<M> for O {}

impl<M: 'static> Host<M> {
    /// The scheduler, to read.
    pub fn scheduler(&self) -> &Scheduler<M> {
        self.runtime.scheduler()
    }

    /// The scheduler, for what [`send`](Self::send), [`spawn`](Self::spawn) and [`stop`](Self::stop)
    /// cannot do. A recording does not hold such calls. Step afterwards.
    pub fn scheduler_mut(&mut self) -> &mut Scheduler<M> {
        self.runtime.give(Input::Unrecorded);
        self.runtime.scheduler_mut()
    }

    /// Runs a logic as a new actor. Step afterwards.
    pub fn spawn<L: ActorLogic<M, P>, P: 'static>(&mut self, logic: L) -> ActorRef<P> {
        let actor = self.runtime.spawn(logic);
        self.pace.mark_now(&self.runtime);
        actor
    }

    /// Queues a message in a fresh execution. Step afterwards.
    ///
    /// # Errors
    /// As [`Scheduler::send`].
    #[inline(always)]
    pub fn send<P: Handles<E>, E: Into<M>>(
        &mut self,
        to: impl Recipient<P>,
        event: E,
    ) -> Result<()> {
        let to = self.runtime.aim(&to);
        self.runtime.send(to, event.into())
    }

    /// Stops an actor and its descendants, and gives those that were active. Step afterwards.
    ///
    /// # Errors
    /// The address names no actor.
    pub fn stop<P>(&mut self, actor: ActorRef<P>) -> Result<Vec<ActorRef>> {
        self.runtime.apply(Input::Stop(actor.untyped()))
    }

    /// The clock of [`run`](Self::run), which started with this host.
    pub fn clock(&self) -> Clock {
        self.pace.clock
    }

    /// Shows every turn, and every notice if it wants them, to this observer instead of the last.
    pub fn observe(&mut self, observer: impl Observer<M> + 'static) {
        self.observer = Box::new(observer);
        self.follow_observers();
    }

    /// The observer, if it is an `O`.
    pub fn observer<O: 'static>(&self) -> Option<&O> {
        (&*self.observer as &dyn Any).downcast_ref()
    }

    /// Gives each [`Incident`] to `report`, instead of printing it on standard error.
    pub fn on_incident(&mut self, report: impl FnMut(Incident) + 'static) {
        self.on_incident = Box::new(report);
    }

    /// Gives each dead letter to `receive`, with its payload, instead of dropping it. They are
    /// reported as [incidents](Self::on_incident) either way.
    pub fn on_dead_letter(&mut self, receive: impl FnMut(DeadLetter<M>) + 'static) {
        self.on_dead_letter = Box::new(receive);
    }

    /// Sets the policy of every actor that has none of its own.
    pub fn set_default_slow_policy(&mut self, policy: SlowPolicy) {
        self.runtime.set_slow_policy(None, policy);
    }

    /// Sets one actor's policy.
    pub fn set_slow_policy<P>(&mut self, actor: ActorRef<P>, policy: SlowPolicy) {
        self.runtime.set_slow_policy(Some(actor.untyped()), policy);
    }
}

impl<M: 'static> fmt::Debug for Host<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Host")
            .field("scheduler", self.scheduler())
            .field("is_open", &self.runtime.is_open())
            .finish_non_exhaustive()
    }
}
