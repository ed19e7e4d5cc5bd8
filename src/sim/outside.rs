//! The program around a simulated node: what it gives the node, and what it has had back.

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

use crate::runtime::Held;
use crate::target::Target;
use crate::{ActorRef, AskError, Incident, ShutdownReport};

pub type Times = RangeInclusive<u64>;

/// Names a node of a [`World`](super::World).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) usize);

/// Names a [`World::ask`](super::World::ask), for [`View::answer`](super::View::answer).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AskId {
    pub(super) node: NodeId,
    pub(super) input: usize,
}

/// Names a [`World::try_send`](super::World::try_send), for
/// [`View::was_accepted`](super::View::was_accepted).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SendId {
    pub(super) node: NodeId,
    pub(super) input: usize,
}

/// A call on a node's handle.
pub enum Call<M> {
    Send(Target, M),
    TrySend(Target, M, SendId),
    Ask(Target, Box<Ask<M>>),
    Stop(ActorRef),
    SetUnixTime(u64),
}

pub struct Ask<M> {
    pub id: AskId,
    pub message: Box<dyn FnOnce(ActorRef) -> M>,
    pub timeout: u64,
}

/// All that has left a node, in all of its lives, and what waits to get in.
pub struct Outside<M> {
    pub outlets: BTreeMap<ActorRef, Vec<M>>,
    /// `None` while the ask is open.
    pub answers: BTreeMap<AskId, Option<Result<M, AskError>>>,
    pub accepted: BTreeMap<SendId, bool>,
    pub incidents: Vec<Incident>,
    pub shutdowns: Vec<ShutdownReport>,
    /// The calls that wait for room, by their receiver, each with the time that it was made.
    pub waiting: BTreeMap<Option<ActorRef>, VecDeque<(u64, Call<M>)>>,
    pub held: Held,
    /// How many faults keep the inbox full.
    pub fillers: usize,
}

impl<M> Outside<M> {
    pub fn new() -> Self {
        Self {
            outlets: BTreeMap::new(),
            answers: BTreeMap::new(),
            accepted: BTreeMap::new(),
            incidents: Vec::new(),
            shutdowns: Vec::new(),
            waiting: BTreeMap::new(),
            held: Held::default(),
            fillers: 0,
        }
    }

    pub fn close_asks(&mut self) {
        for answer in self.answers.values_mut() {
            answer.get_or_insert(Err(AskError::Closed));
        }
    }
}

#[track_caller]
pub fn checked(times: Times) -> Times {
    assert!(!times.is_empty(), "the range {times:?} has no time to choose");
    times
}
