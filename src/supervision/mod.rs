//! Restarting actors that end.

mod child;
mod name;

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;

use self::child::{Child, State};
pub use self::name::Name;
use crate::{
    ActorLogic, ActorRef, Ended, Envelope, Handled, Message, Notice, Result, Signal, Status,
    Timeout, Turn,
};

/// Who restarts with a child that has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// Nobody.
    OneForOne,
    /// Every other child.
    OneForAll,
    /// The children that were added after it.
    RestForOne,
}

/// After which of its own ends a child is restarted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restart {
    /// After any.
    Always,
    /// After an error or a panic. If it finishes or stops, it leaves the supervisor.
    OnFailure,
}

/// The error with which a supervisor gives up. Its own supervisor then takes over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the supervised actor {actor} ended again after {restarts} restarts in a row")]
#[non_exhaustive]
pub struct TooManyRestarts {
    /// The child's last address.
    pub actor: ActorRef,
    /// The limit.
    pub restarts: u32,
}

/// An actor that starts children in order, and restarts them when they end. When it ends, they
/// are stopped.
///
/// Times are in the host's unit.
pub struct Supervisor<M> {
    strategy: Strategy,
    first_delay: u64,
    longest_delay: u64,
    restart_limit: u32,
    stable_after: u64,
    recruit: Option<Recruit<M>>,
    /// By rank: the order in which they were added.
    children: BTreeMap<u64, Child<M>>,
    next_rank: u64,
    running: BTreeMap<ActorRef, u64>,
    /// The ranks that wait for each timer.
    waiting: BTreeMap<u32, Vec<u64>>,
    last_timer: u32,
}

type Recruit<M> = Box<dyn FnMut(M) -> Option<Child<M>>>;

impl<M> Supervisor<M> {
    /// A supervisor with no children. It waits 10 before a restart, and twice as long each time up
    /// to 10,000. It gives up after 5 restarts in a row; a child that lives for 30,000 starts anew.
    pub fn new(strategy: Strategy) -> Self {
        Self {
            strategy,
            first_delay: 10,
            longest_delay: 10_000,
            restart_limit: 5,
            stable_after: 30_000,
            recruit: None,
            children: BTreeMap::new(),
            next_rank: 0,
            running: BTreeMap::new(),
            waiting: BTreeMap::new(),
            last_timer: 0,
        }
    }

    /// Waits `first` before a child's restart, and twice as long before each further one in a row,
    /// up to `longest`.
    #[must_use]
    pub fn backoff(mut self, first: u64, longest: u64) -> Self {
        (self.first_delay, self.longest_delay) = (first, longest);
        self
    }

    /// Fails with [`TooManyRestarts`] when a child ends after this many restarts in a row. An actor
    /// that lives for `stable_after` breaks the row.
    #[must_use]
    pub fn limit(mut self, restarts: u32, stable_after: u64) -> Self {
        (self.restart_limit, self.stable_after) = (restarts, stable_after);
        self
    }

    /// Adds a child. `logic` is called for each start.
    #[must_use]
    pub fn child<L: ActorLogic<M, P>, P: 'static>(
        mut self,
        restart: Restart,
        logic: impl FnMut() -> L + 'static,
    ) -> Self {
        self.add(Child::new(restart, None, logic));
        self
    }

    /// Adds a child that `name` follows.
    #[must_use]
    pub fn named_child<L: ActorLogic<M, P>, P: 'static>(
        mut self,
        name: &Name<P>,
        restart: Restart,
        logic: impl FnMut() -> L + 'static,
    ) -> Self {
        self.add(Child::new(restart, Some(name.untyped()), logic));
        self
    }

    /// Adds a child for each message to the supervisor for which `recruit` gives a way to make one.
    #[must_use]
    pub fn child_per_message<F, L: ActorLogic<M, P>, P: 'static>(
        mut self,
        restart: Restart,
        mut recruit: impl FnMut(M) -> Option<F> + 'static,
    ) -> Self
    where
        F: FnMut() -> L + 'static,
    {
        self.recruit =
            Some(Box::new(move |message| Some(Child::new(restart, None, recruit(message)?))));
        self
    }

    fn add(&mut self, child: Child<M>) -> u64 {
        self.next_rank += 1;
        self.children.insert(self.next_rank, child);
        self.next_rank
    }

    fn start_child(&mut self, turn: &mut Turn<M>, rank: u64) -> Result<()> {
        if let Some(child) = self.children.get_mut(&rank) {
            self.running.insert(child.start(turn)?, rank);
        }
        Ok(())
    }

    fn child_ended(&mut self, turn: &mut Turn<M>, ended: Ended) -> Handled {
        let Some(rank) = self.running.remove(&ended.actor) else { return Ok(()) };
        let Some(child) = self.children.get_mut(&rank) else { return Ok(()) };
        let Some(last) = child.stop(turn)? else { return Ok(()) };
        if child.restart == Restart::OnFailure && ended.status != Some(Status::Error) {
            self.children.remove(&rank);
            return Ok(());
        }
        if turn.now().saturating_sub(last.since) >= self.stable_after {
            child.attempts = 0;
        }
        if child.attempts >= self.restart_limit {
            return Err(TooManyRestarts { actor: ended.actor, restarts: self.restart_limit }.into());
        }
        let delay = self
            .first_delay
            .saturating_mul(2_u64.saturating_pow(child.attempts))
            .min(self.longest_delay);
        child.attempts += 1;

        // Even a delay of 0 takes a timer, so that the restart has an execution of its own.
        self.last_timer = self.last_timer.wrapping_add(1);
        turn.redeem(last.restart_timer, |turn| turn.arm_timeout(Timeout(self.last_timer), delay))?;
        Ok(self.stop_group(turn, rank)?)
    }

    /// Stops those that restart with this child, youngest first, and has all wait for the timer.
    fn stop_group(&mut self, turn: &mut Turn<M>, rank: u64) -> Result<()> {
        let group = match self.strategy {
            Strategy::OneForOne => rank..=rank,
            Strategy::OneForAll => 0..=u64::MAX,
            Strategy::RestForOne => rank..=u64::MAX,
        };
        let mut ranks = Vec::new();
        for (&rank, child) in self.children.range_mut(group).rev() {
            // One that has just ended by itself has a signal on its way, which decides its fate.
            if matches!(&child.state, State::Running(running) if !turn.is_alive(running.actor)) {
                continue;
            }
            if let Some(stopped) = child.stop(turn)? {
                self.running.remove(&stopped.actor);
            }
            child.state = State::Waiting(self.last_timer);
            ranks.push(rank);
        }
        self.waiting.insert(self.last_timer, ranks);
        Ok(())
    }

    fn restart_group(&mut self, turn: &mut Turn<M>, timer: u32) -> Result<()> {
        for rank in self.waiting.remove(&timer).into_iter().flatten().rev() {
            // A later failure may have moved it to a later timer.
            if self
                .children
                .get(&rank)
                .is_some_and(|child| matches!(child.state, State::Waiting(own) if own == timer))
            {
                self.start_child(turn, rank)?;
            }
        }
        Ok(())
    }
}

impl<M: Message + 'static> ActorLogic<M> for Supervisor<M> {
    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        Ok((1..=self.next_rank).try_for_each(|rank| self.start_child(turn, rank))?)
    }

    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        let payload_index = cause.payload.index();
        let Some(child) = self.recruit.as_mut().and_then(|recruit| recruit(cause.payload)) else {
            turn.notify(|turn| Notice::Unhandled { actor: turn.me(), payload_index });
            return Ok(());
        };
        let rank = self.add(child);
        Ok(self.start_child(turn, rank)?)
    }

    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        match signal {
            Signal::Ended(ended) => self.child_ended(turn, ended),
            Signal::Timeout(Timeout(timer)) => Ok(self.restart_group(turn, timer)?),
            _ => Ok(()),
        }
    }
}

impl<M> fmt::Debug for Supervisor<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Supervisor")
            .field("strategy", &self.strategy)
            .field("children", &self.children.len())
            .field("running", &self.running.len())
            .finish_non_exhaustive()
    }
}
