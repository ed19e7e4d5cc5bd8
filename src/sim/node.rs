//! A simulated node: how it is set up, and how invariants see it.

use std::fmt;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::work::Workshop;
use super::world::{Rules, checked};
use crate::remote::{Node, NodeError, NodeIncident};
use crate::{ActorLogic, ActorRef, Message, Name, Offload, Scheduler};

/// Names a node of a [`World`](super::World).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) usize);

/// A node that is starting. Its calls panic on a mistake, such as a name that is not valid.
pub struct NodeSetup<M: Message + 'static> {
    pub(super) scheduler: Scheduler<M>,
    pub(super) protocol: Option<Node<M>>,
    pub(super) workshop: Workshop<M>,
    restarts: u64,
}

pub type SetUp<M> = Box<dyn FnMut(&mut NodeSetup<M>)>;

pub struct SimNode<M: Message + 'static> {
    pub name: String,
    /// `None` while it is down.
    pub life: Option<NodeSetup<M>>,
    pub crashes: u64,
    /// When its protocol wants to be polled.
    pub poll_at: Option<u64>,
    /// How many turns and frames have given its protocol news since it was polled.
    pub unpolled: u64,
    pub incidents: Vec<NodeIncident>,
}

impl<M: Message + 'static> SimNode<M> {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            life: None,
            crashes: 0,
            poll_at: None,
            unpolled: 0,
            incidents: Vec::new(),
        }
    }

    #[track_caller]
    pub fn boot<T>(
        &mut self,
        rules: &Rules<M>,
        now: u64,
        set_up: impl FnOnce(&mut NodeSetup<M>) -> T,
    ) -> T {
        let mut scheduler = Scheduler::new(rules.budgets);
        scheduler.shield_starts(|start| drop(catch_unwind(AssertUnwindSafe(start))));
        scheduler.record_notices(true);
        scheduler.advance(now);
        let protocol = rules.protocol.map(|new| new(&self.name, self.crashes, rules.settings));
        let (protocol, restarts) = (expect(protocol.transpose()), self.crashes);
        set_up(self.life.insert(NodeSetup {
            scheduler,
            protocol,
            workshop: Workshop::new(),
            restarts,
        }))
    }
}

impl<M: Message + 'static> NodeSetup<M> {
    /// Runs a logic as a new actor.
    pub fn spawn<L: ActorLogic<M, P>, P: 'static>(&mut self, logic: L) -> ActorRef<P> {
        self.scheduler.spawn(logic)
    }

    /// The node's scheduler, for a set-up that is shared with the program.
    pub fn scheduler_mut(&mut self) -> &mut Scheduler<M> {
        &mut self.scheduler
    }

    /// How often this node has crashed in this run.
    pub fn restarts(&self) -> u64 {
        self.restarts
    }

    /// As [`Host::offload`](crate::Host::offload). Each piece of work takes one of these times,
    /// and then runs to its end on the simulator's thread, so it must not wait for the world.
    #[track_caller]
    pub fn offload(&mut self, taking: RangeInclusive<u64>) -> Offload<M> {
        self.workshop.offload(checked(taking))
    }

    /// As [`Node::export`].
    #[track_caller]
    pub fn export<P>(&mut self, name: &str, actor: ActorRef<P>) {
        expect(joined(&mut self.protocol).export(&mut self.scheduler, name, actor));
    }

    /// As [`Node::export_name`].
    #[track_caller]
    pub fn export_name<P: 'static>(&mut self, name: &str, actor: Name<P>) {
        expect(joined(&mut self.protocol).export_name(name, actor));
    }

    /// As [`Node::import`]: the address ends with that life of the other node.
    #[track_caller]
    pub fn import<P>(&mut self, node: &str, name: &str) -> ActorRef<P> {
        expect(joined(&mut self.protocol).import(&mut self.scheduler, node, name))
    }

    /// As [`Node::follow`]: the name resolves again when the other node restarts.
    #[track_caller]
    pub fn follow<P>(&mut self, node: &str, name: &str) -> Name<P> {
        expect(joined(&mut self.protocol).follow(&mut self.scheduler, node, name))
    }
}

#[track_caller]
fn joined<M>(protocol: &mut Option<Node<M>>) -> &mut Node<M> {
    protocol.as_mut().expect("exports and imports need `Simulation::new`")
}

#[track_caller]
fn expect<T>(result: Result<T, NodeError>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

/// Every node at one moment, for an invariant to read.
pub struct View<M: Message + 'static> {
    pub(super) nodes: Vec<SimNode<M>>,
    pub(super) now: u64,
}

impl<M: Message + 'static> View<M> {
    /// The time, which all nodes share.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// A node's scheduler; `None` while the node is down. It is never reaped.
    pub fn scheduler(&self, node: NodeId) -> Option<&Scheduler<M>> {
        self.nodes[node.0].life.as_ref().map(|life| &life.scheduler)
    }

    /// An actor's logic, if its node is up, and it is active and of type `L`.
    pub fn logic<L: 'static>(&self, node: NodeId, actor: ActorRef<impl Sized>) -> Option<&L> {
        self.scheduler(node)?.logic(actor)
    }

    /// How often a node has crashed.
    pub fn crashes(&self, node: NodeId) -> u64 {
        self.nodes[node.0].crashes
    }

    /// All that a node's protocol has reported, in all of its lives.
    pub fn incidents(&self, node: NodeId) -> &[NodeIncident] {
        &self.nodes[node.0].incidents
    }
}

impl<M: Message + 'static> fmt::Debug for View<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Vec::from_iter(self.nodes.iter().map(|node| &node.name));
        f.debug_struct("View").field("now", &self.now).field("nodes", &names).finish()
    }
}

impl<M: Message + 'static> fmt::Debug for NodeSetup<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NodeSetup").field("restarts", &self.restarts).finish_non_exhaustive()
    }
}
