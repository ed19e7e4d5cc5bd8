//! What a user declares: nodes, links, inputs, faults and invariants.

use std::fmt;
use std::ops::RangeInclusive;

use super::node::{NodeSetup, SetUp, SimNode};
use super::outside::{Ask, AskId, Call, NodeId, SendId, Times, checked};
use super::rules::Rules;
use super::view::View;
use crate::target::Target;
use crate::{ActorRef, Handles, Message, Recipient};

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

pub struct Input<M> {
    pub node: usize,
    pub call: Call<M>,
}

pub struct Fault {
    pub kind: FaultKind,
    pub at: Times,
    pub lasting: Times,
}

/// Each but the first has its node.
#[derive(Clone, Copy, PartialEq)]
pub enum FaultKind {
    Partition,
    Crash(usize),
    CrashInCommit(usize),
    FailingCommits(usize),
    Shutdown(usize),
    FullInbox(usize),
    SlowTurn(usize, ActorRef),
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
    /// their order, and those for a node that is down or has no room wait for it. A [`Name`](crate::Name)
    /// must be made outside the set-up, to follow its actor through a restart of the node.
    #[track_caller]
    pub fn send<P: Handles<E>, E: Into<M>>(
        &mut self,
        at: RangeInclusive<u64>,
        node: NodeId,
        to: impl Recipient<P>,
        event: E,
    ) {
        self.add_input(at, node, Call::Send(Target::of(&to), event.into()));
    }

    /// A [`Handle::try_send`](crate::Handle::try_send), timed as a [`send`](Self::send) is.
    /// Invariants learn from [`View::was_accepted`] whether there was room.
    #[track_caller]
    pub fn try_send<P: Handles<E>, E: Into<M>>(
        &mut self,
        at: RangeInclusive<u64>,
        node: NodeId,
        to: impl Recipient<P>,
        event: E,
    ) -> SendId {
        let id = SendId { node, input: self.inputs.len() };
        self.add_input(at, node, Call::TrySend(Target::of(&to), event.into(), id));
        id
    }

    /// A [`Handle::ask`](crate::Handle::ask), timed as a [`send`](Self::send) is. Invariants read
    /// its outcome with [`View::answer`].
    #[track_caller]
    pub fn ask<P: Handles<E>, E: Into<M>>(
        &mut self,
        at: RangeInclusive<u64>,
        node: NodeId,
        to: impl Recipient<P>,
        event: E,
        timeout: u64,
    ) -> AskId {
        let message: M = event.into();
        self.add_ask(at, node, Target::of(&to), Box::new(|_| message), timeout)
    }

    /// [`ask`](Self::ask), for an event that carries its reply address.
    #[track_caller]
    pub fn ask_with<P: Handles<E>, E: Into<M>>(
        &mut self,
        at: RangeInclusive<u64>,
        node: NodeId,
        to: impl Recipient<P>,
        event: impl FnOnce(ActorRef) -> E + 'static,
        timeout: u64,
    ) -> AskId {
        let message = Box::new(|reply_to| event(reply_to).into());
        self.add_ask(at, node, Target::of(&to), message, timeout)
    }

    #[track_caller]
    fn add_ask(
        &mut self,
        at: Times,
        node: NodeId,
        to: Target,
        message: Box<dyn FnOnce(ActorRef) -> M>,
        timeout: u64,
    ) -> AskId {
        let id = AskId { node, input: self.inputs.len() };
        self.add_input(at, node, Call::Ask(to, Box::new(Ask { id, message, timeout })));
        id
    }

    /// A [`Host::stop`](crate::Host::stop), timed as a [`send`](Self::send) is. Stopping an outlet
    /// is what dropping it does.
    #[track_caller]
    pub fn stop<P>(&mut self, at: RangeInclusive<u64>, node: NodeId, actor: ActorRef<P>) {
        self.add_input(at, node, Call::Stop(actor.untyped()));
    }

    /// Makes a node's [wall clock](crate::Turn::unix_time) jump, until it restarts. Each begins with
    /// the year 2030.
    #[track_caller]
    pub fn set_unix_time(&mut self, at: RangeInclusive<u64>, node: NodeId, unix_time: u64) {
        self.add_input(at, node, Call::SetUnixTime(unix_time));
    }

    #[track_caller]
    fn add_input(&mut self, at: Times, NodeId(node): NodeId, call: Call<M>) {
        self.inputs.push((checked(at), Input { node, call }));
    }

    /// In half of all runs, the node crashes at one of these times, and later restarts. It loses
    /// its actors, mail and timers, and tells nobody. Call this again for another crash.
    #[track_caller]
    pub fn may_crash(&mut self, node: NodeId, at: RangeInclusive<u64>, down: RangeInclusive<u64>) {
        self.add_fault(FaultKind::Crash(node.0), at, down);
    }

    /// [`may_crash`](Self::may_crash), in the first commit to the node's
    /// [store](NodeSetup::open_store) from one of these times: before the write, before the node
    /// hears of it, or just after its outputs have left.
    #[track_caller]
    pub fn may_crash_in_commit(
        &mut self,
        node: NodeId,
        from: RangeInclusive<u64>,
        down: RangeInclusive<u64>,
    ) {
        self.add_fault(FaultKind::CrashInCommit(node.0), from, down);
    }

    /// In half of all runs, the node's commits fail from one of these times. Each may have been
    /// written all the same.
    #[track_caller]
    pub fn may_fail_commits(
        &mut self,
        node: NodeId,
        at: RangeInclusive<u64>,
        lasting: RangeInclusive<u64>,
    ) {
        self.add_fault(FaultKind::FailingCommits(node.0), at, lasting);
    }

    /// In half of all runs, the node begins a [shutdown](crate::Handle::shutdown) at one of these
    /// times. Once that has ended, it is down for a while, and restarts.
    #[track_caller]
    pub fn may_shut_down(
        &mut self,
        node: NodeId,
        at: RangeInclusive<u64>,
        down: RangeInclusive<u64>,
    ) {
        self.add_fault(FaultKind::Shutdown(node.0), at, down);
    }

    /// In half of all runs, the node's inbox is full from one of these times. Sends and asks wait,
    /// and a [`try_send`](Self::try_send) is refused.
    #[track_caller]
    pub fn may_fill_inbox(
        &mut self,
        node: NodeId,
        at: RangeInclusive<u64>,
        lasting: RangeInclusive<u64>,
    ) {
        self.add_fault(FaultKind::FullInbox(node.0), at, lasting);
    }

    /// In half of all runs, the actor is found at one of these times to have had a turn of this
    /// length. Its [policy](NodeSetup::set_slow_policy) says whether that is a strike.
    #[track_caller]
    pub fn may_be_slow<P>(
        &mut self,
        node: NodeId,
        actor: ActorRef<P>,
        at: RangeInclusive<u64>,
        taking: RangeInclusive<u64>,
    ) {
        self.add_fault(FaultKind::SlowTurn(node.0, actor.untyped()), at, taking);
    }

    /// In half of all runs, the nodes are split into two groups of the simulator's choosing, at
    /// one of these times. Call this again for another partition.
    #[track_caller]
    pub fn may_partition(&mut self, at: RangeInclusive<u64>, lasting: RangeInclusive<u64>) {
        self.add_fault(FaultKind::Partition, at, lasting);
    }

    #[track_caller]
    fn add_fault(&mut self, kind: FaultKind, at: Times, lasting: Times) {
        self.faults.push(Fault { kind, at: checked(at), lasting: checked(lasting) });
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

impl<M: Message + 'static> fmt::Debug for World<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("view", &self.view)
            .field("inputs", &self.inputs.len())
            .field("faults", &self.faults.len())
            .finish_non_exhaustive()
    }
}
