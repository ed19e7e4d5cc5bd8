//! What goes into a runtime.

use std::borrow::Cow;
use std::ops::Range;
use std::time::Duration;

use super::{Held, Output, Runtime, WorkLost, shielded};
use crate::target::Target;
use crate::{ActorRef, Job, Outcome, Recipient, Result};

/// Stands for a name that has no mailbox, or for the entity that was last [aimed](Runtime::aim) at.
pub const NOBODY: ActorRef = ActorRef::from_address(0);

/// The same inputs, with the same numbers of turns between them, give the same run.
///
/// A recording holds these under their names here, so a change to one is a change of its format.
#[cfg_attr(feature = "record", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "record", serde(rename_all = "snake_case"))]
pub enum Input<M> {
    /// Time has come to this, in milliseconds. It never goes back.
    Time(u64),
    /// The wall clock reads this now.
    UnixTime(u64),
    /// These of the timers since the last `Time` were armed later than it said.
    Postpone {
        delays: Range<usize>,
        by: u64,
    },
    Send {
        to: ActorRef,
        message: M,
    },
    /// It takes the scheduler's next address.
    Ask {
        to: ActorRef,
        timeout: u64,
        message: M,
        /// The one variant that it takes, if it is for a declared answer.
        #[cfg_attr(feature = "record", serde(default, skip_serializing_if = "Option::is_none"))]
        answer: Option<Variant>,
    },
    JobDone {
        job: Job,
        message: M,
    },
    JobLost(Job),
    /// Stops a family, or withdraws an ask.
    Stop(ActorRef),
    /// An actor has used up the strikes of its policy.
    Slow {
        actor: ActorRef,
        took: Duration,
        stops: bool,
    },
    /// It takes the scheduler's next address.
    OpenOutlet {
        capacity: usize,
    },
    /// An outlet's reader has this many messages left to read.
    Unread {
        outlet: ActorRef,
        count: usize,
    },
    /// From another node.
    Frame(Vec<u8>),
    /// The node takes what its actors have sent, and makes frames.
    Poll,
    /// The node leaves its network.
    Leave,
    /// From now on, messages for these actors wait outside, also those from other nodes.
    Hold(Held),
    /// Actors that have ended are forgotten.
    Reap,
    /// Within this many milliseconds.
    ShutDown(u64),
    #[cfg(feature = "entities")]
    Entities(super::EntityInput),
    /// For a journal alone: an actor with this type of logic is spawned.
    Spawn(Cow<'static, str>),
    /// For a journal alone: the runtime joins a network.
    Join {
        name: String,
        incarnation: u64,
        frame_bytes: usize,
    },
    /// For a journal alone: somebody borrows the scheduler or the node, and may do anything to it.
    Unrecorded,
}

/// A variant of the message enum. A recording holds only its name.
#[cfg_attr(feature = "record", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Variant {
    name: Cow<'static, str>,
    #[cfg_attr(feature = "record", serde(skip))]
    index: Option<usize>,
}

impl<M: 'static> Runtime<M> {
    #[inline]
    pub fn variant_at(&self, index: usize) -> Variant {
        Variant { name: self.names[index].into(), index: Some(index) }
    }

    /// The address to give the next `Send` or `Ask`.
    #[inline(always)]
    pub fn aim<P>(&mut self, to: &impl Recipient<P>) -> ActorRef {
        to.mailbox().unwrap_or_else(|| {
            if let Target::Entity(entity) = Target::of(to) {
                self.reach(entity);
            }
            NOBODY
        })
    }

    /// Gives the actors that a `Stop` stopped. No panic in users' code comes through.
    ///
    /// # Errors
    /// A `Send` or a `Stop` was refused. The message is a dead letter.
    pub fn apply(&mut self, input: Input<M>) -> Result<Vec<ActorRef>> {
        self.note(&input);
        self.load.count(1);
        shielded(|| self.take(input)).unwrap_or(Ok(Vec::new()))
    }

    /// [`give`](Self::give) for the inputs of every step. With no journal, all but the input's own
    /// code folds away.
    #[inline(always)]
    pub fn give_inline(&mut self, input: impl FnOnce() -> Input<M>) {
        if self.journal.is_some() {
            return self.give(input());
        }
        self.load.count(1);
        shielded(
            #[inline(always)]
            || drop(self.take(input())),
        );
    }

    /// [`apply`](Self::apply) for the commonest input, which runs none of users' code.
    ///
    /// # Errors
    /// As `apply`.
    #[inline(always)]
    pub fn send(&mut self, to: ActorRef, message: M) -> Result<()> {
        if self.journal.is_some() || to == NOBODY {
            return self.apply(Input::Send { to, message }).map(drop);
        }
        self.load.count(1);
        self.scheduler.send::<_, M>(to, message)
    }

    /// [`apply`](Self::apply), for a caller who learns of a refusal from the dead letters.
    #[inline(always)]
    pub fn give(&mut self, input: Input<M>) {
        drop(self.apply(input));
    }

    #[inline(always)]
    fn take(&mut self, input: Input<M>) -> Result<Vec<ActorRef>> {
        let (scheduler, protocol) = (&mut self.scheduler, self.protocol.iter_mut());
        match input {
            Input::Time(now) => self.advance(now.max(self.scheduler.now())),
            Input::UnixTime(time) => scheduler.set_unix_time(time),
            Input::Postpone { delays, by } => scheduler.postpone_delays(delays, by),
            Input::Send { to, message } if to != NOBODY => scheduler.send::<_, M>(to, message)?,
            Input::Send { message, .. } => {
                scheduler
                    .send::<_, M>(self.reached.take().unwrap_or_else(Target::nobody), message)?;
            }
            Input::Ask { to, timeout, message, answer } => self.ask(to, timeout, message, answer),
            Input::JobDone { job, message } => {
                self.jobs.remove(job);
                scheduler.finish_job(job, message);
            }
            Input::JobLost(job) if scheduler.is_pending(job) => {
                scheduler.fail(self.jobs.owners.remove(&job).unwrap_or(job.actor()), WorkLost)?;
            }
            Input::Stop(actor) => return scheduler.stop(actor),
            Input::Slow { actor, took, stops } => return self.handle_slow(actor, took, stops),
            Input::OpenOutlet { capacity } => self.open_outlet(capacity),
            Input::Unread { outlet, count } => self.outlets.set_unread(outlet, count),
            Input::Frame(frame) => self.as_late(|Self { protocol, scheduler, .. }| {
                protocol.iter_mut().for_each(|node| node.receive(scheduler, &frame));
            }),
            Input::Poll => self.poll(),
            Input::Hold(held) => self.hold(held),
            Input::Leave => protocol.for_each(|node| node.leave(scheduler)),
            Input::Reap => self.reap(),
            Input::ShutDown(grace) => self.close_within(grace),
            #[cfg(feature = "entities")]
            Input::Entities(input) => self.take_for_entities(input),
            Input::JobLost(_) | Input::Spawn(_) | Input::Join { .. } | Input::Unrecorded => {}
        }
        Ok(Vec::new())
    }

    pub(super) fn poll(&mut self) {
        self.as_late(|Self { protocol, scheduler, .. }| {
            protocol.iter_mut().for_each(|node| node.poll(scheduler));
        });
    }

    fn ask(&mut self, to: ActorRef, timeout: u64, message: M, answer: Option<Variant>) {
        let find = |name| self.names.iter().position(|it| *it == name);
        let answer = answer.and_then(|Variant { name, index }| index.or_else(|| find(name)));
        let (ask, outputs) = (self.scheduler.next_address(), self.outputs.clone());
        let receive = move |outcome| {
            outputs.borrow_mut().push_back(Output::Answer { ask, outcome: Box::new(outcome) })
        };
        let (scheduler, message) = (&mut self.scheduler, |_| message);
        match to == NOBODY {
            true => {
                let to = self.reached.take().unwrap_or_else(Target::nobody);
                scheduler.ask_for::<_, M>(to, message, answer, timeout, receive)
            }
            false => scheduler.ask_for(to, message, answer, timeout, receive),
        };
    }

    fn reap(&mut self) {
        let mut receive = |actor, outcome| {
            self.slow.forget(actor);
            if self.entities.as_ref().is_some_and(|entities| entities.was_evicted(actor)) {
                return;
            }
            self.outputs.borrow_mut().push_back(match outcome {
                Outcome::Stopped => Output::Stopped(actor),
                outcome => Output::Ended { actor, outcome: Box::new(outcome) },
            });
        };
        // A `Drop` that panics cuts a reap short, and the next goes on from there.
        while shielded(|| self.scheduler.reap_with(&mut receive)).is_none() {}
    }
}
