//! What comes out of a runtime.

use super::{Held, Incident, Runtime, Task};
use crate::{ActorRef, DeadLetter, Job, NoAnswer, Outcome};

/// The queue of outputs gives back its memory above this length.
const KEPT_ROOM: usize = 1024;

/// What a driver has to carry out. A node's frames are polled from the node itself.
///
/// What is large is boxed, since every output is moved several times.
pub enum Output<M> {
    /// The outcome of the ask that took this address.
    Answer {
        ask: ActorRef,
        outcome: Box<Result<M, NoAnswer>>,
    },
    StartJob(Job, Task),
    CancelJob(Job),
    Mail {
        outlet: ActorRef,
        message: Box<M>,
    },
    OutletClosed {
        outlet: ActorRef,
        is_cut_off: bool,
    },
    /// An actor has been reaped that was just stopped.
    Stopped(ActorRef),
    /// Any other has been reaped.
    Ended {
        actor: ActorRef,
        outcome: Box<Outcome<M>>,
    },
    DeadLetter(Box<DeadLetter<M>>),
    Incident(Box<Incident>),
    /// From now on, messages for these actors should wait outside.
    Hold(Box<Held>),
    /// The calls are made one at a time, and each has a reply.
    #[cfg(feature = "entities")]
    Store(Box<crate::entity::StoreCall>),
    /// The oldest deletion of an entity has been committed.
    #[cfg(feature = "entities")]
    Deleted(Box<crate::store::EntityId>),
}

impl<M> From<Incident> for Output<M> {
    fn from(incident: Incident) -> Self {
        Self::Incident(Box::new(incident))
    }
}

/// When to call [`Host::step`](crate::Host::step) again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "a host does nothing until it is stepped again"]
pub enum Next {
    /// As soon as the event loop has had its turn.
    Now,
    /// At this time, or when the waker is woken.
    At(u64),
    /// When the waker is woken.
    WhenWoken,
    /// Never: it has shut down, or it has no handle left and nothing to wait for.
    Never,
}

impl<M: 'static> Runtime<M> {
    #[inline]
    pub fn next_output(&mut self) -> Option<Output<M>> {
        let output = self.take_output()?;
        self.journal.iter_mut().for_each(|journal| journal.output(&output));
        Some(output)
    }

    #[inline]
    fn take_output(&mut self) -> Option<Output<M>> {
        if let queued @ Some(_) = self.outputs.borrow_mut().pop_front() {
            return queued;
        }
        self.outputs.borrow_mut().shrink_to(KEPT_ROOM);
        self.next_job_change()
            .or_else(|| self.protocol.as_mut()?.next_incident().map(Output::from))
            .or_else(|| self.next_entity_output())
            .or_else(|| self.next_dead_letter())
    }

    /// When time has to be given again for the sake of actors, or of a shutdown.
    pub fn next_deadline(&self) -> Option<u64> {
        let scheduler = &self.scheduler;
        let timer = (scheduler.pending_timers() > 0).then(|| scheduler.next_deadline()).flatten();
        let timer = timer.filter(|&deadline| self.heeds(deadline));
        earliest([
            timer,
            self.outlets.next_check(),
            self.stage.deadline(),
            self.entities_deadline(),
        ])
    }

    /// When to come back, once all outputs are taken. `is_open` says whether inputs may still come.
    /// After `Never`, call [`finish`](Self::finish).
    pub fn plan(&self, is_open: bool) -> Next {
        let now = self.scheduler.now();
        if self.stage.is_overdue(now) {
            return Next::Never;
        }
        let deadline = self.next_deadline();
        if !self.scheduler.is_idle() || deadline.is_some_and(|deadline| deadline <= now) {
            return Next::Now;
        }
        let node = self.protocol.as_ref().filter(|node| !node.has_left());
        let stays = self.stage.is_open() && (is_open || deadline.is_some() || node.is_some());
        if !stays && self.outstanding().is_nothing() {
            return Next::Never;
        }
        // These are worth waking for, and not worth staying for.
        let upkeep = [
            node.and_then(|node| node.next_deadline()).filter(|&time| time != u64::MAX),
            self.dead_letters.next_report(),
            self.scheduler.next_shrink(),
            self.load.next_review(),
            self.stage.next_report(),
            self.next_eviction(),
            deadline,
        ];
        earliest(upkeep).map_or(Next::WhenWoken, Next::At)
    }
}

#[inline(always)]
fn earliest<const N: usize>(times: [Option<u64>; N]) -> Option<u64> {
    times.iter().any(Option::is_some).then(|| times.into_iter().flatten().min()).flatten()
}
