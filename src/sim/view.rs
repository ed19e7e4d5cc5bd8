//! What an invariant can read.

use std::fmt;

use serde::de::DeserializeOwned;

use super::node::SimNode;
use super::outside::{AskId, NodeId, SendId};
use crate::remote::NodeIncident;
use crate::store::Store;
use crate::{ActorRef, AskError, EntityRef, Incident, Message, Scheduler, ShutdownReport};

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
        self.nodes[node.0].life.as_ref().map(|life| life.scheduler())
    }

    /// An actor's logic, if its node is up, and it is active and of type `L`.
    pub fn logic<L: 'static>(&self, node: NodeId, actor: ActorRef<impl Sized>) -> Option<&L> {
        self.scheduler(node)?.logic(actor)
    }

    /// An entity as the node's [store](super::NodeSetup::open_store) has it, even while the node is
    /// down; `None` if it has no record. For a chart, `L` is its `Machine<T>`.
    ///
    /// # Panics
    /// The node has no store, or the record is not that of an `L`.
    #[track_caller]
    pub fn stored<L: DeserializeOwned>(
        &self,
        node: NodeId,
        entity: &EntityRef<impl Sized>,
    ) -> Option<L> {
        let mut store = self.nodes[node.0].disk.clone().expect("the node has not opened a store");
        let record = store.load(entity.id()).ok()??;
        Some(record.state().unwrap_or_else(|error| panic!("{entity:?}: {error}")))
    }

    /// All that an [outlet](super::NodeSetup::outlet) has received, in all of its node's lives.
    ///
    /// # Panics
    /// The address is not that of one of this node's outlets.
    #[track_caller]
    pub fn outlet(&self, node: NodeId, outlet: ActorRef<impl Sized>) -> &[M] {
        let SimNode { name, outside, .. } = &self.nodes[node.0];
        match outside.outlets.get(&outlet.untyped()) {
            Some(mail) => mail,
            None => panic!("actor {outlet} of node `{name}` is not an outlet"),
        }
    }

    /// What came of an ask; `None` until it has an outcome, or if shrinking took it away. A crash
    /// of its node is [`AskError::Closed`].
    pub fn answer(&self, ask: AskId) -> Option<Result<&M, AskError>> {
        let outcome = self.nodes[ask.node.0].outside.answers.get(&ask)?.as_ref()?;
        Some(outcome.as_ref().map_err(|&error| error))
    }

    /// How often a node has crashed.
    pub fn crashes(&self, node: NodeId) -> u64 {
        self.nodes[node.0].crashes()
    }

    /// Whether a node had room for a `try_send`; `None` until then, or if shrinking took it away.
    pub fn was_accepted(&self, send: SendId) -> Option<bool> {
        self.nodes[send.node.0].outside.accepted.get(&send).copied()
    }

    /// The report of each shutdown of a node that has ended.
    pub fn shutdowns(&self, node: NodeId) -> &[ShutdownReport] {
        &self.nodes[node.0].outside.shutdowns
    }

    /// The dead letters, slow actors and slow shutdowns that a node has reported, in all its lives.
    pub fn host_incidents(&self, node: NodeId) -> &[Incident] {
        &self.nodes[node.0].outside.incidents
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
