//! The host's side of an `ask`, and withdrawing one that nobody waits for.

use super::Host;
use super::batch_queue::{Position, Sender};
use super::inbox::{Control, Target};
use crate::{ActorRef, Message, NoAnswer, Status};

pub type Answer<M> = oneshot::Sender<Result<M, NoAnswer>>;

/// Which of the scheduler's asks belongs to which caller.
#[derive(Default)]
pub struct Asks {
    /// Their addresses, in the order that they had in the inbox. Some are over.
    by_position: Vec<(Position, ActorRef)>,
    /// Those whose callers have given up.
    withdrawn: Vec<ActorRef>,
}

impl Asks {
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
        to: Target,
        message: impl FnOnce(ActorRef) -> M + 'static,
        timeout: u64,
    ) {
        self.forget_finished_asks();
        // A withdrawal can overtake its `ask` in the inbox.
        let has_given_up = answer.is_closed();
        let ask = self.ask(to, message, timeout, answer);
        self.asks.by_position.push((self.inbox.inputs.last_taken(), ask));
        self.asks.withdrawn.extend(has_given_up.then_some(ask));
    }

    fn forget_finished_asks(&mut self) {
        let asks = &mut self.asks.by_position;
        if self.scheduler.pending_asks() == 0 {
            asks.clear();
            asks.shrink_to(1024);
        } else if asks.len() == asks.capacity() {
            asks.retain(|&(_, ask)| self.scheduler.status_of(ask) == Ok(Status::Active));
            asks.reserve(asks.len());
        }
    }

    /// Called after a step's turns, since an `ask` that they answered needs no stop.
    pub(super) fn stop_withdrawn(&mut self) {
        while let Some(ask) = self.asks.withdrawn.pop() {
            if self.scheduler.status_of(ask) == Ok(Status::Active) {
                drop(self.stop(ask));
            }
        }
    }

    pub(super) fn ask(
        &mut self,
        to: Target,
        message: impl FnOnce(ActorRef) -> M + 'static,
        timeout: u64,
        answer: Answer<M>,
    ) -> ActorRef {
        #[cfg(feature = "record")]
        let message = self.tape.asked(crate::Recipient::mailbox(&to), timeout, message);
        // The caller may have given up.
        self.scheduler.ask(to, message, timeout, move |outcome| drop(answer.send(outcome)))
    }
}
