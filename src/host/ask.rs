//! The host's side of an `ask`, and withdrawing one that nobody waits for.

use std::rc::Rc;

use super::Host;
use super::batch_queue::{Position, Sender};
use super::inbox::Control;
use crate::request::Asker;
use crate::{ActorRef, Message, NoAnswer, Status, Turn};

pub type Answer<M> = oneshot::Sender<Result<M, NoAnswer>>;

/// The actors that wait on callers' behalf.
#[derive(Default)]
pub struct Askers {
    /// Each that has no outcome yet holds a clone.
    waiting: Rc<()>,
    /// In the order that their `ask`s had in the inbox. Some have ended.
    by_position: Vec<(Position, ActorRef)>,
    /// Those whose callers have given up.
    withdrawn: Vec<ActorRef>,
}

impl Askers {
    pub fn any_waits(&self) -> bool {
        Rc::strong_count(&self.waiting) > 1
    }

    pub fn any_is_withdrawn(&self) -> bool {
        !self.withdrawn.is_empty()
    }

    pub fn withdraw(&mut self, ask: Position) {
        let found = self.by_position.binary_search_by_key(&ask, |&(position, _)| position);
        self.withdrawn.extend(found.map(|index| self.by_position[index].1));
    }
}

/// Tells the host if it is dropped. The caller forgets it once the outcome is there.
pub struct Withdrawal<'a, M> {
    pub ask: Position,
    pub control: &'a Sender<Control<M>>,
}

impl<M> Drop for Withdrawal<'_, M> {
    fn drop(&mut self) {
        // It fails only if the host has ended.
        drop(self.control.try_send(Control::Withdraw(self.ask)));
    }
}

impl<M: Message + 'static> Host<M> {
    /// Makes the `ask` that was last taken from the inbox. Its message is delivered even if its
    /// caller has given up, because it was accepted.
    pub(super) fn ask_for(
        &mut self,
        answer: Answer<M>,
        to: ActorRef,
        message: impl FnOnce(ActorRef) -> M + 'static,
        timeout: u64,
    ) {
        self.forget_ended_askers();
        // A withdrawal can overtake its `ask` in the inbox.
        let has_given_up = answer.is_closed();
        let asker = self.ask(to, message, timeout, answer);
        self.askers.by_position.push((self.inbox.inputs.last_taken(), asker));
        self.askers.withdrawn.extend(has_given_up.then_some(asker));
    }

    fn forget_ended_askers(&mut self) {
        let (any_waits, askers) = (self.askers.any_waits(), &mut self.askers.by_position);
        if !any_waits {
            askers.clear();
        } else if askers.len() == askers.capacity() {
            askers.retain(|&(_, asker)| self.scheduler.status_of(asker) == Ok(Status::Active));
            askers.reserve(askers.len());
        }
    }

    /// Called after a step's turns, since an `ask` that they answered needs no stop.
    pub(super) fn stop_withdrawn(&mut self) {
        while let Some(asker) = self.askers.withdrawn.pop() {
            if self.scheduler.status_of(asker) == Ok(Status::Active) {
                drop(self.stop(asker));
            }
        }
    }

    pub(super) fn ask(
        &mut self,
        to: ActorRef,
        message: impl FnOnce(ActorRef) -> M + 'static,
        timeout: u64,
        answer: Answer<M>,
    ) -> ActorRef {
        #[cfg(feature = "record")]
        let message = self.tape.asked(to, timeout, message);
        let counted = self.askers.waiting.clone();
        self.scheduler.spawn(Asker::new(to, message, timeout, move |_: &mut Turn<M>, outcome| {
            // The caller may have given up.
            drop((answer.send(outcome), counted));
            Ok(())
        }))
    }
}
