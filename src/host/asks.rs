//! The callers who wait for answers, and withdrawing an `ask` that nobody waits for.

use std::collections::VecDeque;

use super::Host;
use super::batch_queue::Position;
use super::inbox::{Answer, Ask};
use crate::runtime::Input;
use crate::target::Target;
use crate::{ActorRef, NoAnswer, Status, milliseconds};

/// The list of callers gives back its memory above this length.
const KEPT_ROOM: usize = 1024;

pub struct Asks<M> {
    /// In the order that they had in the inbox, which is also that of their addresses.
    callers: VecDeque<(Position, ActorRef, Option<Answer<M>>)>,
    /// How many of those still wait.
    waiting: usize,
    /// Those whose callers have given up.
    withdrawn: Vec<ActorRef>,
}

impl<M> Default for Asks<M> {
    fn default() -> Self {
        Self { callers: VecDeque::new(), waiting: 0, withdrawn: Vec::new() }
    }
}

impl<M> Asks<M> {
    pub fn withdraw(&mut self, position: Position) {
        if let Ok(index) = self.callers.binary_search_by_key(&position, |caller| caller.0) {
            self.withdrawn.push(self.callers[index].1);
            self.take(index);
        }
    }

    /// Gives the answer back if its caller has given up.
    pub fn answer(&mut self, ask: ActorRef, outcome: Box<Result<M, NoAnswer>>) -> Option<M> {
        // Most answers come in the order of their asks.
        let index = match self.callers.front() {
            Some(first) if first.1 == ask => Ok(0),
            _ => self.callers.binary_search_by_key(&ask, |caller| caller.1),
        };
        let unwanted = match index.ok().and_then(|index| self.take(index)) {
            Some(caller) => caller.send(outcome).err()?.into_inner(),
            None => outcome,
        };
        unwanted.ok()
    }

    fn take(&mut self, index: usize) -> Option<Answer<M>> {
        let caller = self.callers[index].2.take()?;
        self.waiting -= 1;
        if index == 0 && self.callers.capacity() <= KEPT_ROOM {
            self.callers.pop_front();
        } else if self.waiting <= self.callers.len() / 2 {
            self.callers.retain(|caller| caller.2.is_some());
            self.callers.shrink_to(KEPT_ROOM.max(self.waiting * 4));
        }
        Some(caller)
    }
}

impl<M: 'static> Host<M> {
    /// Makes the `ask` that was last taken from the inbox. Its message is delivered even if its
    /// caller has given up, because it was accepted.
    #[inline(always)]
    pub(super) fn ask(&mut self, Ask { to, message, declared, deadline, answer, caller }: Ask<M>) {
        let (to, ask) = (self.runtime.aim(&to), self.scheduler().next_address());
        self.monitors.tell(|monitor| monitor.asked(ask, &caller));
        // A withdrawal can overtake its `ask` in the inbox.
        if answer.is_closed() {
            self.asks.withdrawn.push(ask);
        } else {
            self.asks.callers.push_back((self.inbox.requests.last_taken(), ask, Some(answer)));
            self.asks.waiting += 1;
        }
        // One more, because the host's time is rounded down and must not end it early.
        let timeout = milliseconds(deadline.left_at(self.pace.since)).saturating_add(1);
        let answer = declared.map(|index| self.runtime.variant_at(index));
        self.runtime.give_inline(|| Input::Ask { to, timeout, message, answer });
    }

    /// The address that the next `ask` of this target takes.
    pub(super) fn address_of_ask(&mut self, to: &Target) -> ActorRef {
        self.runtime.aim(to);
        self.scheduler().next_address()
    }

    /// Called after a step's turns, since an `ask` that they answered needs no stop.
    pub(super) fn stop_withdrawn(&mut self) {
        while let Some(ask) = self.asks.withdrawn.pop() {
            self.monitors.tell(|monitor| monitor.ask_is_over(ask));
            if self.scheduler().status_of(ask) == Ok(Status::Active) {
                self.runtime.give(Input::Stop(ask));
            }
        }
    }
}
