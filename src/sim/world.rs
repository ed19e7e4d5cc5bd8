//! What a user declares: nodes, links, inputs, faults and invariants.

use std::error::Error;
use std::fmt;
use std::ops::RangeInclusive;

use super::node::{SetUp, SimNode};
use super::outside::Ask;
use super::{AskId, NodeId, NodeSetup, View};
use crate::remote::{Node, NodeError, Settings};
use crate::{ActorRef, Budgets, Handles, Message};

/// The system of one run, and all that may happen to it. Times are milliseconds, and each range
/// is one that the simulator chooses from.
///
/// A mistake, such as an empty range, panics, and so fails the first run.
pub struct World<M: Message + 'static> {
    pub(super) rules: Rules<M>,
    pub(super) view: View<M>,
    pub(super) set_ups: Vec<SetUp<M>>,
    pub(super) links: Link,
    pub(super) special_links: Vec<(NodeId, NodeId, Link)>,
    pub(super) inputs: Vec<(Times, Input<M>)>,
    pub(super) faults: Vec<Fault>,
    pub(super) invariants: Vec<Invariant<M>>,
    pub(super) final_checks: Vec<Invariant<M>>,
}

/// What holds for every run of a simulation.
pub struct Rules<M> {
    /// `None` where the messages have no serde.
    pub protocol: Option<NewNode<M>>,
    pub budgets: Budgets,
    pub settings: Settings,
    pub last_time: u64,
    pub step_limit: u64,
    pub allows: fn(&(dyn Error + 'static)) -> bool,
}

type NewNode<M> = fn(&str, u64, Settings) -> Result<Node<M>, NodeError>;

pub type Times = RangeInclusive<u64>;

pub struct Input<M> {
    pub node: usize,
    pub to: ActorRef,
    pub act: Act<M>,
}

pub enum Act<M> {
    Send(M),
    Ask(Box<Ask<M>>),
    Stop,
}

pub struct Fault {
    /// `None` for a partition.
    pub crashes: Option<usize>,
    pub at: Times,
    pub lasting: Times,
}

pub struct Invariant<M: Message + 'static> {
    pub name: String,
    pub holds: Check<M>,
}

type Check<M> = Box<dyn FnMut(&View<M>) -> bool>;

/// How frames travel between two nodes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub(super) delay: Times,
    /// `None` if it is reliable.
    pub(super) mishap_percent: Option<u8>,
}

impl Link {
    /// Frames arrive once and in order, each after a delay from this range. They wait out a
    /// partition, or a node that is down.
    #[track_caller]
    pub fn reliable(delay: RangeInclusive<u64>) -> Self {
        Self { delay: checked(delay), mishap_percent: None }
    }

    /// This percentage of frames is lost, repeated or overtaken, in equal parts. A partition or a
    /// node that is down loses all. The nodes' protocol mends this, so actors see mail come late.
    #[track_caller]
    pub fn lossy(delay: RangeInclusive<u64>, percent: u8) -> Self {
        assert!(percent <= 100, "a link cannot mishandle {percent}% of its frames");
        Self { delay: checked(delay), mishap_percent: Some(percent) }
    }
}

/// Reliable, with delays of 1 to 10 milliseconds.
impl Default for Link {
    fn default() -> Self {
        Self::reliable(1..=10)
    }
}

impl<M: Message + 'static> World<M> {
    pub(super) fn new(rules: Rules<M>) -> Self {
        Self {
            rules,
            view: View { nodes: Vec::new(), now: 0 },
            set_ups: Vec::new(),
            links: Link::default(),
            special_links: Vec::new(),
            inputs: Vec::new(),
            faults: Vec::new(),
            invariants: Vec::new(),
            final_checks: Vec::new(),
        }
    }

    /// Adds a node, and gives what `set_up` returns: usually addresses. `set_up` runs now, and
    /// again at each restart, where the same spawns and imports give the same addresses.
    #[track_caller]
    pub fn node<T>(
        &mut self,
        name: &str,
        mut set_up: impl FnMut(&mut NodeSetup<M>) -> T + 'static,
    ) -> (NodeId, T) {
        let nodes = &mut self.view.nodes;
        assert!(nodes.iter().all(|node| node.name != name), "two nodes are named `{name}`");
        assert!(
            nodes.is_empty() || self.rules.protocol.is_some(),
            "a world of several nodes needs `Simulation::new`"
        );
        let mut node = SimNode::new(name);
        let made = node.boot(&self.rules, 0, &mut set_up);
        nodes.push(node);
        self.set_ups.push(Box::new(move |node| drop(set_up(node))));
        (NodeId(nodes.len() - 1), made)
    }

    /// Sets every link that has no setting of its own.
    pub fn links(&mut self, link: Link) {
        self.links = link;
    }

    /// Sets the link between two nodes, both ways.
    pub fn link(&mut self, one: NodeId, other: NodeId, link: Link) {
        self.special_links.push((one, other, link));
    }

    /// Sends a message from outside, at one of these times. Inputs for one node at one time keep
    /// their order, and those for a node that is down wait for it.
    #[track_caller]
    pub fn send<P: Handles<E>, E: Into<M>>(
        &mut self,
        at: RangeInclusive<u64>,
        node: NodeId,
        to: ActorRef<P>,
        event: E,
    ) {
        self.add_input(at, node, to.untyped(), Act::Send(event.into()));
    }

    /// A [`Handle::ask`](crate::Handle::ask), timed as a [`send`](Self::send) is. Invariants read
    /// its outcome with [`View::answer`].
    #[track_caller]
    pub fn ask<P: Handles<E>, E: Into<M>>(
        &mut self,
        at: RangeInclusive<u64>,
        node: NodeId,
        to: ActorRef<P>,
        event: E,
        timeout: u64,
    ) -> AskId {
        let message: M = event.into();
        self.ask_with(at, node, to.untyped(), |_| message, timeout)
    }

    /// [`ask`](Self::ask), for an event that carries its reply address.
    #[track_caller]
    pub fn ask_with<P: Handles<E>, E: Into<M>>(
        &mut self,
        at: RangeInclusive<u64>,
        node: NodeId,
        to: ActorRef<P>,
        event: impl FnOnce(ActorRef) -> E + 'static,
        timeout: u64,
    ) -> AskId {
        let id = AskId { node, input: self.inputs.len() };
        let ask = Ask { id, message: Box::new(|reply_to| event(reply_to).into()), timeout };
        self.add_input(at, node, to.untyped(), Act::Ask(Box::new(ask)));
        id
    }

    /// A [`Host::stop`](crate::Host::stop), timed as a [`send`](Self::send) is. Stopping an outlet
    /// is what dropping it does.
    #[track_caller]
    pub fn stop<P>(&mut self, at: RangeInclusive<u64>, node: NodeId, actor: ActorRef<P>) {
        self.add_input(at, node, actor.untyped(), Act::Stop);
    }

    #[track_caller]
    fn add_input(&mut self, at: Times, NodeId(node): NodeId, to: ActorRef, act: Act<M>) {
        self.inputs.push((checked(at), Input { node, to, act }));
    }

    /// In half of all runs, the node crashes at one of these times, and later restarts. It loses
    /// its actors, mail and timers, and tells nobody. Call this again for another crash.
    #[track_caller]
    pub fn may_crash(&mut self, node: NodeId, at: RangeInclusive<u64>, down: RangeInclusive<u64>) {
        self.faults.push(Fault { crashes: Some(node.0), at: checked(at), lasting: checked(down) });
    }

    /// In half of all runs, the nodes are split into two groups of the simulator's choosing, at
    /// one of these times. Call this again for another partition.
    #[track_caller]
    pub fn may_partition(&mut self, at: RangeInclusive<u64>, lasting: RangeInclusive<u64>) {
        self.faults.push(Fault { crashes: None, at: checked(at), lasting: checked(lasting) });
    }

    /// Fails the run if `holds` gives `false` or panics, after any turn or at the end.
    pub fn invariant(&mut self, name: &str, holds: impl FnMut(&View<M>) -> bool + 'static) {
        self.invariants.push(Invariant { name: name.into(), holds: Box::new(holds) });
    }

    /// An [`invariant`](Self::invariant) for the end of the run alone. Shrinking takes inputs away,
    /// so compare with what the system has accepted, not with what was declared.
    pub fn at_end(&mut self, name: &str, holds: impl FnMut(&View<M>) -> bool + 'static) {
        self.final_checks.push(Invariant { name: name.into(), holds: Box::new(holds) });
    }
}

#[track_caller]
pub fn checked(times: Times) -> Times {
    assert!(!times.is_empty(), "the range {times:?} has no time to choose");
    times
}

impl<M> Default for Rules<M> {
    fn default() -> Self {
        Self {
            protocol: None,
            budgets: Budgets::default(),
            settings: Settings::default(),
            last_time: u64::MAX,
            step_limit: 1_000_000,
            allows: |_| false,
        }
    }
}

impl<M> Copy for Rules<M> {}

impl<M> Clone for Rules<M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: Message + 'static> fmt::Debug for World<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("view", &self.view)
            .field("inputs", &self.inputs.len())
            .field("faults", &self.faults.len())
            .finish_non_exhaustive()
    }
}
