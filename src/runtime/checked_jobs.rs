//! Jobs that compile only if their actor handles their result, and jobs that are tried again.

use super::{Jobs, Task, TaskKind};
use crate::{ActorRef, Event, Handles, IntoMessage, Result, Retry, Turn};

/// [`Jobs`], checked: an actor calls these on its own address, and must have a method or a row for
/// the result. The prelude brings them to [`ActorRef`].
pub trait CheckedJobs<P> {
    /// [`Jobs::run_blocking`].
    ///
    /// # Errors
    /// As that, or this is another actor's address.
    fn run_blocking<M: Send + 'static, E: IntoMessage<M>>(
        self,
        turn: &mut Turn<M>,
        work: impl FnOnce() -> E + Send + 'static,
    ) -> Result<()>
    where
        P: Handles<E>;

    /// [`Jobs::run_future`].
    ///
    /// # Errors
    /// As that, or this is another actor's address.
    fn run_future<M: Send + 'static, E: IntoMessage<M>>(
        self,
        turn: &mut Turn<M>,
        work: impl Future<Output = E> + Send + 'static,
    ) -> Result<()>
    where
        P: Handles<E>;
}

impl<P> CheckedJobs<P> for ActorRef<P> {
    fn run_blocking<M: Send + 'static, E: IntoMessage<M>>(
        self,
        turn: &mut Turn<M>,
        work: impl FnOnce() -> E + Send + 'static,
    ) -> Result<()> {
        turn.require_me(self)?.run_blocking(work)
    }

    fn run_future<M: Send + 'static, E: IntoMessage<M>>(
        self,
        turn: &mut Turn<M>,
        work: impl Future<Output = E> + Send + 'static,
    ) -> Result<()> {
        turn.require_me(self)?.run_future(work)
    }
}

impl Retry {
    /// Runs a function that may block, and again for as long as its result `has_failed`. The actor
    /// gets the last result alone.
    ///
    /// # Errors
    /// As [`CheckedJobs::run_blocking`], or as [`Turn::spawn_child`].
    pub fn run_blocking<M: Send + 'static, P: Handles<E>, E: Event<M>>(
        &mut self,
        turn: &mut Turn<M>,
        me: ActorRef<P>,
        work: impl FnOnce() -> E + Clone + Send + 'static,
        has_failed: impl FnMut(&E) -> bool + 'static,
    ) -> Result<()> {
        self.run(turn.require_me(me)?, move || TaskKind::blocking::<M, E>(work.clone()), has_failed)
    }

    /// [`run_blocking`](Self::run_blocking), for a future that `work` makes for each attempt.
    ///
    /// # Errors
    /// As `run_blocking`.
    pub fn run_future<M: Send + 'static, P: Handles<E>, E: Event<M>, W>(
        &mut self,
        turn: &mut Turn<M>,
        me: ActorRef<P>,
        mut work: impl FnMut() -> W + 'static,
        has_failed: impl FnMut(&E) -> bool + 'static,
    ) -> Result<()>
    where
        W: Future<Output = E> + Send + 'static,
    {
        self.run(turn.require_me(me)?, move || TaskKind::future::<M, E>(work()), has_failed)
    }

    /// The verdict comes from the result, since that is all that a replay has of a job.
    fn run<M: 'static, E: Event<M>>(
        &mut self,
        turn: &mut Turn<M>,
        mut work: impl FnMut() -> TaskKind + 'static,
        mut has_failed: impl FnMut(&E) -> bool + 'static,
    ) -> Result<()> {
        let attempt = move |turn: &mut Turn<M>| {
            turn.start_job(Task { kind: work(), executor: None, owner: turn.parent() }).map(drop)
        };
        self.start(turn, attempt, move |outcome| match E::take(outcome) {
            Ok(result) => {
                let has_failed = has_failed(&result);
                (result.into(), has_failed)
            }
            Err(other) => (other, false),
        })
    }
}
