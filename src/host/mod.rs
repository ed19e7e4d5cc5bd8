//! Hosts: a scheduler that meets clocks, threads and event loops.

mod ask;
mod batch_queue;
mod build;
mod clock;
mod dead_letters;
mod direct;
mod endings;
mod handle;
mod inbox;
mod incident;
#[cfg(feature = "sim")]
mod lend;
mod loops;
#[cfg(feature = "remote")]
mod node;
mod offload;
mod outlet;
#[cfg(feature = "remote")]
mod peekable;
#[cfg(feature = "record")]
mod record;
mod shutdown;
mod slow;
mod step;

use std::any::Any;
use std::fmt;
// For `batch_queue`, whose model check gives it loom's instead.
use std::sync::{Mutex, MutexGuard};

pub use self::build::HostBuilder;
pub use self::clock::Clock;
pub use self::endings::{Ending, KEPT_ENDINGS};
pub use self::handle::{AskError, Closed, Handle, SendError};
pub use self::incident::Incident;
pub use self::offload::{Executor, Offload, ThreadPool, Work, WorkLost};
pub use self::outlet::{Outlet, OutletFull};
#[cfg(feature = "record")]
pub use self::record::{Recording, Replay, ReplayError, Replayed};
pub use self::shutdown::ShutdownReport;
pub use self::slow::SlowPolicy;
pub use self::step::Next;
use crate::{ActorLogic, ActorRef, Message, Observer, Scheduler};

/// Owns a scheduler, and feeds it time and whatever its [`Handle`]s send.
///
/// Its one operation is [`step`](Self::step), which any event loop can call. [`run`](Self::run) and
/// [`run_async`](Self::run_async) are loops around it. It uses only fresh executions, reaps by
/// itself and catches panics, so it can run for ever.
pub struct Host<M: Message + 'static> {
    scheduler: Scheduler<M>,
    inbox: inbox::Inbox<M>,
    turns_per_step: usize,
    /// What is left of the round of mail that waited when the inbox was last served.
    turns_until_intake: usize,
    clock: Clock,
    observer: Box<dyn AnyObserver<M>>,
    records_notices: bool,
    on_incident: Box<dyn FnMut(Incident)>,
    endings: endings::Endings<M>,
    dead_letters: dead_letters::DeadLetters<M>,
    asks: ask::Asks,
    slow: slow::Referee,
    stage: shutdown::Stage,
    finale: shutdown::Finale,
    #[cfg(feature = "remote")]
    membership: Option<Box<node::Membership<M>>>,
    #[cfg(feature = "record")]
    tape: record::Tape<M>,
}

trait AnyObserver<M>: Observer<M> + Any {}

impl<M, O: Observer<M> + Any> AnyObserver<M> for O {}

impl<M: Message + 'static> Host<M> {
    /// The scheduler, to read.
    pub fn scheduler(&self) -> &Scheduler<M> {
        &self.scheduler
    }

    /// The scheduler, for what [`send`](Self::send), [`spawn`](Self::spawn) and [`stop`](Self::stop)
    /// cannot do. A recording does not hold such calls. Step afterwards.
    pub fn scheduler_mut(&mut self) -> &mut Scheduler<M> {
        #[cfg(feature = "record")]
        self.tape.write(record::Entry::Unrecorded);
        &mut self.scheduler
    }

    /// Runs a logic as a new actor. Step afterwards.
    pub fn spawn<L: ActorLogic<M, P>, P: 'static>(&mut self, logic: L) -> ActorRef<P> {
        #[cfg(feature = "record")]
        self.tape.spawned::<L>();
        self.scheduler.spawn(logic)
    }

    /// The clock of [`run`](Self::run), which started with this host.
    pub fn clock(&self) -> Clock {
        self.clock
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
}

impl<M: Message + 'static> fmt::Debug for Host<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Host")
            .field("scheduler", &self.scheduler)
            .field("stage", &self.stage)
            .finish_non_exhaustive()
    }
}
