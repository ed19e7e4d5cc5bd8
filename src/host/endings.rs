//! Telling those who wait for an actor's end.

use std::collections::{BTreeMap, VecDeque};
use std::error::Error;
use std::sync::Arc;

use super::Host;
use crate::{ActorRef, FailureContext, Incident, Outcome, Status};

/// How many ends a host remembers for a [`wait`](crate::Handle::wait) that comes late: this many
/// stops, and as many outputs and errors.
pub const KEPT_ENDINGS: usize = 1024;

/// How an actor ended, as a [`Handle`](crate::Handle) learns it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Ending<M> {
    /// `None` if the address names no actor, or the host has forgotten it.
    pub status: Option<Status>,
    /// What it finished with. Only the first who waits gets it.
    pub output: Option<M>,
    /// What it failed with.
    pub error: Option<Arc<dyn Error + Send + Sync>>,
    /// What it was, and what it was doing, if it failed.
    pub context: Option<FailureContext>,
}

impl<M> Ending<M> {
    fn hand_over(&mut self, waiter: Waiter<M>) -> bool {
        let Waiter::Taker(waiter) = waiter else { return false };
        let ending = Self {
            status: self.status,
            output: self.output.take(),
            error: self.error.clone(),
            context: self.context.clone(),
        };
        waiter.send(ending).map_err(|refused| self.output = refused.into_inner().output).is_ok()
    }
}

pub enum Waiter<M> {
    Taker(oneshot::Sender<Ending<M>>),
    /// It takes no output or error, and learns of the end when it is dropped.
    Follower(oneshot::Sender<()>),
}

impl<M> Waiter<M> {
    fn has_given_up(&self) -> bool {
        match self {
            Self::Taker(sender) => sender.is_closed(),
            Self::Follower(sender) => sender.is_closed(),
        }
    }
}

pub struct Endings<M> {
    waiters: BTreeMap<ActorRef, Vec<Waiter<M>>>,
    /// Apart, so that the many actors that just stop do not push out an output.
    stopped: VecDeque<ActorRef>,
    others: VecDeque<(ActorRef, Ending<M>)>,
}

impl<M> Default for Endings<M> {
    fn default() -> Self {
        let (waiters, stopped, others) = Default::default();
        Self { waiters, stopped, others }
    }
}

impl<M> Endings<M> {
    /// [`record`](Self::record), for the commonest outcome.
    #[inline]
    pub fn record_stop(&mut self, actor: ActorRef) {
        if self.waiters.contains_key(&actor) {
            self.record(actor, Outcome::Stopped, drop);
        } else {
            remember(&mut self.stopped, actor);
        }
    }

    /// Reports an incident, if it failed and no handle took its error.
    pub fn record(
        &mut self,
        actor: ActorRef,
        outcome: Outcome<M>,
        mut report: impl FnMut(Incident),
    ) {
        let (status, mut watched) = (Some(outcome.status()), false);
        let mut ending = Ending { status, output: None, error: None, context: None };
        match outcome {
            Outcome::Done(output) => ending.output = Some(output),
            Outcome::Error { error, context, watched: told, .. } => {
                (ending.error, ending.context, watched) = (Some(error.into()), Some(*context), told)
            }
            Outcome::StopFailed { error, context, .. } => {
                report(Incident::StopFailed { actor, error: error.into(), context: *context });
            }
            _ => {}
        }
        let waiters = self.waiters.remove(&actor).into_iter().flatten();
        let takers = waiters.filter_map(|waiter| ending.hand_over(waiter).then_some(())).count();
        let failure = ending.error.clone().zip(ending.context.clone()).filter(|_| takers == 0);
        // Dropped after the report, because an output's `Drop` may panic.
        let _forgotten = if status == Some(Status::Stopped) {
            remember(&mut self.stopped, actor);
            None
        } else {
            remember(&mut self.others, (actor, ending))
        };
        if let Some((error, context)) = failure {
            report(Incident::Failed { actor, error, context, watched });
        }
    }
}

/// Gives the oldest, if it had to make room.
fn remember<T>(recent: &mut VecDeque<T>, newest: T) -> Option<T> {
    let oldest = if recent.len() == KEPT_ENDINGS { recent.pop_front() } else { None };
    recent.push_back(newest);
    oldest
}

fn add<M>(waiters: &mut Vec<Waiter<M>>, waiter: Waiter<M>) {
    // Those who gave up would pile up under an actor that never ends.
    if waiters.len() == waiters.capacity() {
        waiters.retain(|waiter| !waiter.has_given_up());
        waiters.reserve(waiters.len());
    }
    waiters.push(waiter);
}

impl<M: 'static> Host<M> {
    pub(super) fn add_waiter(&mut self, actor: ActorRef, waiter: Waiter<M>) {
        let Endings { waiters, stopped, others, .. } = &mut self.endings;
        if self.runtime.scheduler().status_of(actor).is_ok() {
            add(waiters.entry(actor).or_default(), waiter);
        } else if let Some((_, ending)) = others.iter_mut().rfind(|(ended, _)| *ended == actor) {
            ending.hand_over(waiter);
        } else {
            let status = stopped.contains(&actor).then_some(Status::Stopped);
            Ending { status, output: None, error: None, context: None }.hand_over(waiter);
        }
    }
}
