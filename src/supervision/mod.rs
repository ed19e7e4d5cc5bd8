//! Restarting actors that end.

mod child;

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use core::fmt;

use self::child::{Child, START_COST};
use crate::backoff::Backoff;
use crate::{
    ActorLogic, ActorRef, Ended, Envelope, Handled, Message, Name, Prepaid, Result, Signal, Status,
    Timeout, Turn,
};

/// Who restarts with a child that has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
#[non_exhaustive]
pub enum Restart {
    /// After any.
    Always,
    /// After an error or a panic. If it finishes or stops, it leaves the supervisor.
    OnFailure,
}

/// The error with which a supervisor gives up. Its own supervisor then takes over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TooManyRestarts {
    /// The child's last address.
    pub actor: ActorRef,
    /// The limit.
    pub restarts: u32,
}

impl fmt::Display for TooManyRestarts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { actor, restarts } = self;
        write!(f, "the supervised actor {actor} ended again after {restarts} restarts in a row")
    }
}

impl core::error::Error for TooManyRestarts {}

/// An actor that starts children in order, and restarts them when they end. A child's mail waits
/// for its successor. When the supervisor ends, its children are stopped in reverse order.
///
/// Times are in the host's unit.
pub struct Supervisor<M> {
    strategy: Strategy,
    backoff: Backoff,
    restart_limit: u32,
    stable_after: u64,
    /// Whether an end on a message from elsewhere counts towards the limit.
    counts_every_end: bool,
    recruit: Option<Recruit<M>>,
    /// By rank: the order in which they were added.
    children: BTreeMap<u64, Child<M>>,
    next_rank: u64,
    running: BTreeMap<ActorRef, u64>,
    /// The ranks that start as soon as there is fuel.
    due: BTreeSet<u64>,
    /// Pays for [`CATCH_UP`]. It is `None` while that timer is armed.
    catch_up: Option<Prepaid>,
    /// Under `OneForOne`, the rank that waits for each timer.
    waiting: BTreeMap<u32, u64>,
    last_timer: u32,
    /// Under the other strategies, any two groups overlap, so they wait as one.
    group: Option<Group>,
}

/// The children from a rank on, which wait for [`RESTART_GROUP`].
#[derive(Clone, Copy)]
struct Group {
    first: u64,
    deadline: u64,
}

/// Goes on with the starts that an execution could not pay for.
const CATCH_UP: Timeout = Timeout(0);
const RESTART_GROUP: Timeout = Timeout(1);
const FIRST_CHILD_TIMER: u32 = 2;

type Recruit<M> = Box<dyn FnMut(M) -> Option<Child<M>>>;

impl<M> Supervisor<M> {
    /// A supervisor with no children. It waits 10 before a restart, and twice as long each time up
    /// to 10,000. It gives up after 5 restarts in a row; a child that lives for 30,000 starts anew.
    ///
    /// An end on a message from elsewhere costs the first wait, and does not count. So no client
    /// can make it give up.
    pub fn new(strategy: Strategy) -> Self {
        Self {
            strategy,
            backoff: Backoff { first: 10, longest: 10_000 },
            restart_limit: 5,
            stable_after: 30_000,
            counts_every_end: false,
            recruit: None,
            children: BTreeMap::new(),
            next_rank: 0,
            running: BTreeMap::new(),
            due: BTreeSet::new(),
            catch_up: None,
            waiting: BTreeMap::new(),
            last_timer: 0,
            group: None,
        }
    }

    /// Waits `first` before a child's restart, and twice as long before each further one in a row,
    /// up to `longest`.
    #[must_use]
    pub fn backoff(mut self, first: u64, longest: u64) -> Self {
        self.backoff = Backoff { first, longest };
        self
    }

    /// Fails with [`TooManyRestarts`] when a child ends after this many restarts in a row. An actor
    /// that lives for `stable_after` breaks the row. With this call every end counts, even one on a
    /// bad message.
    #[must_use]
    pub fn restart_limit(mut self, restarts: u32, stable_after: u64) -> Self {
        (self.restart_limit, self.stable_after) = (restarts, stable_after);
        self.counts_every_end = true;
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
    /// If it gives none, a request fails at once as unhandled.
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

    fn add(&mut self, child: Child<M>) {
        self.next_rank += 1;
        self.children.insert(self.next_rank, child);
        // Otherwise it is the youngest of the group, and starts with it.
        if self.group.is_none() {
            self.due.insert(self.next_rank);
        }
    }

    fn start_next(&mut self, turn: &mut Turn<M>) -> Result<()> {
        if let Some(rank) = self.due.pop_first()
            && let Some(child) = self.children.get_mut(&rank)
        {
            self.running.insert(child.start(turn, rank)?, rank);
        }
        Ok(())
    }

    /// Starts as many as this execution can pay for, and leaves the rest to a fresh one.
    fn start_due(&mut self, turn: &mut Turn<M>) -> Result<()> {
        while !self.due.is_empty() && turn.fuel() >= START_COST {
            self.start_next(turn)?;
        }
        match self.catch_up.take_if(|_| !self.due.is_empty()) {
            Some(prepaid) => turn.redeem(prepaid, |turn| turn.signal_after(0, CATCH_UP)),
            None => Ok(()),
        }
    }

    fn child_ended(&mut self, turn: &mut Turn<M>, ended: Ended) -> Handled {
        let Some(rank) = self.running.remove(&ended.actor) else { return Ok(()) };
        let Some(child) = self.children.get_mut(&rank) else { return Ok(()) };
        let Some(last) = child.stop(turn, self.stable_after)? else { return Ok(()) };
        if child.restart == Restart::OnFailure && ended.status != Some(Status::Error) {
            self.children.remove(&rank);
            turn.release_mail(ended.actor);
            return Ok(());
        }
        let mut doublings = 0;
        if self.counts_every_end || !ended.on_mail {
            if child.attempts >= self.restart_limit {
                let restarts = self.restart_limit;
                return Err(TooManyRestarts { actor: ended.actor, restarts }.into());
            }
            doublings = child.attempts;
            child.attempts += 1;
            child.reset_uptime();
        }
        let backoff = self.backoff.delay(doublings);

        let (timer, delay) = match self.strategy {
            Strategy::OneForOne => {
                self.last_timer = self.last_timer.wrapping_add(1).max(FIRST_CHILD_TIMER);
                self.waiting.insert(self.last_timer, rank);
                (Timeout(self.last_timer), backoff)
            }
            Strategy::OneForAll => (RESTART_GROUP, self.stop_group(turn, 0, backoff)?),
            Strategy::RestForOne => (RESTART_GROUP, self.stop_group(turn, rank, backoff)?),
        };
        // Even a delay of 0 takes a timer, so that the restart has an execution of its own.
        Ok(turn.redeem(last.restart_timer, |turn| turn.signal_after(delay, timer))?)
    }

    /// Stops the children from `first` on, youngest first, and says how long the group waits.
    fn stop_group(&mut self, turn: &mut Turn<M>, first: u64, backoff: u64) -> Result<u64> {
        let stopped = self.group.unwrap_or(Group { first: u64::MAX, deadline: 0 });
        let first = first.min(stopped.first);
        for (rank, child) in self.children.range_mut(first..stopped.first).rev() {
            self.due.remove(rank);
            // One that has just ended by itself has a signal on its way, which decides its fate.
            if child.running.as_ref().is_some_and(|running| turn.is_alive(running.actor))
                && let Some(last) = child.stop(turn, self.stable_after)?
            {
                self.running.remove(&last.actor);
                child.reset_uptime();
            }
        }
        let deadline = turn.now().saturating_add(backoff).max(stopped.deadline);
        self.group = Some(Group { first, deadline });
        Ok(deadline - turn.now())
    }

    /// Starts at least one child, so that a budget that is too small is an error and not a loop.
    fn catch_up(&mut self, turn: &mut Turn<M>) -> Result<()> {
        self.catch_up = Some(turn.prepay()?);
        self.start_next(turn)
    }

    fn timed_out(&mut self, turn: &mut Turn<M>, timer: Timeout) -> Result<()> {
        match timer {
            CATCH_UP => self.catch_up(turn)?,
            RESTART_GROUP => {
                let group = self.group.take().into_iter();
                let members = group.flat_map(|group| self.children.range(group.first..));
                self.due.extend(
                    members.filter(|(_, child)| child.running.is_none()).map(|(&rank, _)| rank),
                );
            }
            Timeout(number) => self.due.extend(self.waiting.remove(&number)),
        }
        self.start_due(turn)
    }
}

#[diagnostic::do_not_recommend]
impl<M: Message + 'static> ActorLogic<M> for Supervisor<M> {
    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        self.catch_up = Some(turn.prepay()?);
        self.children.values().for_each(|child| child.reserve_name(turn));
        Ok(self.start_due(turn)?)
    }

    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        let Some(recruit) = &mut self.recruit else {
            turn.unhandled(cause.payload);
            return Ok(());
        };
        // A flood of messages must cost those messages, and not the supervisor.
        if let Err(error) = turn.check_spawn() {
            turn.decline(cause.payload, error);
            return Ok(());
        }
        let payload_index = cause.payload.index();
        let Some(child) = recruit(cause.payload) else {
            turn.report_unhandled(payload_index);
            return Ok(());
        };
        self.add(child);
        Ok(self.start_due(turn)?)
    }

    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        match signal {
            Signal::Ended(ended) => self.child_ended(turn, ended),
            Signal::Timeout(timer) => Ok(self.timed_out(turn, timer)?),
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
