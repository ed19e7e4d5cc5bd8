//! A simulated node, and how it is set up.

use std::fmt;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::outside::{Outside, Tray};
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
    pub(super) tray: Tray<M>,
    crashes: u64,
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
    pub unpolled: u8,
    pub incidents: Vec<NodeIncident>,
    pub outside: Outside<M>,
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
            outside: Outside::new(),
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
        set_up(self.life.insert(NodeSetup {
            scheduler,
            protocol: expect(protocol.transpose()).map(Node::portable),
            workshop: Workshop::new(),
            tray: Tray::new(),
            crashes: self.crashes,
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
    pub fn crashes(&self) -> u64 {
        self.crashes
    }

    /// As [`Host::offload`](crate::Host::offload). Each piece of work takes one of these times,
    /// and then runs to its end on the simulator's thread, so it must not wait for the world.
    #[track_caller]
    pub fn offload(&mut self, taking: RangeInclusive<u64>) -> Offload<M> {
        self.workshop.offload(checked(taking))
    }

    /// What the address of a [`Host::outlet`](crate::Host::outlet) is to actors. It never fills, and
    /// invariants read its mail with [`View::outlet`](super::View::outlet).
    pub fn outlet(&mut self) -> ActorRef {
        self.tray.outlet(&mut self.scheduler)
    }

    /// Whether its protocol has something to poll for.
    #[inline]
    pub(super) fn has_news(&self) -> bool {
        self.protocol.as_ref().is_some_and(Node::has_news)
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

impl<M: Message + 'static> fmt::Debug for NodeSetup<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NodeSetup").field("crashes", &self.crashes).finish_non_exhaustive()
    }
}
