//! How an actor asks to hear whether a node can be reached.

use serde::{Deserialize, Serialize};

use super::NodeError;
use super::error::check_name;
use crate::{ActorRef, IntoMessage, Name, Recipient, Turn};

/// News that a node cannot be reached, or can be again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reachability {
    /// Which node.
    pub node: String,
    /// Whether it can be reached now.
    pub is_reachable: bool,
}

/// A node, made from its name, or from the address or followed [`Name`] of one of its actors.
#[derive(Clone, Debug)]
pub struct NodeRef(pub(super) Which);

#[derive(Clone, Debug)]
pub enum Which {
    Named(String),
    Behind(Option<ActorRef>),
}

impl From<&str> for NodeRef {
    fn from(name: &str) -> Self {
        Self(Which::Named(name.into()))
    }
}

impl<P> From<ActorRef<P>> for NodeRef {
    fn from(actor: ActorRef<P>) -> Self {
        Self(Which::Behind(actor.mailbox()))
    }
}

impl<P> From<&Name<P>> for NodeRef {
    fn from(name: &Name<P>) -> Self {
        Self(Which::Behind(name.mailbox()))
    }
}

/// Watching other nodes. The prelude brings these methods to [`Turn`].
pub trait NodeWatch<M> {
    /// Has this actor get what `event` makes, each time that a node goes out of reach or comes
    /// back, and at once if it is out of reach now. That lasts through the node's restarts.
    ///
    /// Watching a node again replaces the event. An actor's own node is always in reach, and an
    /// address that has ended names no node.
    ///
    /// # Errors
    /// The node's name is not valid.
    fn watch_node<E: IntoMessage<M>>(
        &mut self,
        node: impl Into<NodeRef>,
        event: impl Fn(Reachability) -> E + 'static,
    ) -> Result<(), NodeError>;

    /// Undoes [`watch_node`](Self::watch_node). News that is in the mailbox still comes.
    fn unwatch_node(&mut self, node: impl Into<NodeRef>);
}

pub type MakeEvent<M> = Box<dyn Fn(Reachability) -> M>;

/// The calls that the node has yet to see: who, about which node, and with what event, if any.
pub struct Calls<M>(pub Vec<(ActorRef, NodeRef, Option<MakeEvent<M>>)>);

impl<M> Default for Calls<M> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<M: 'static> NodeWatch<M> for Turn<M> {
    fn watch_node<E: IntoMessage<M>>(
        &mut self,
        node: impl Into<NodeRef>,
        event: impl Fn(Reachability) -> E + 'static,
    ) -> Result<(), NodeError> {
        let node = node.into();
        if let Which::Named(name) = &node.0 {
            check_name(name)?;
        }
        call(self, node, Some(Box::new(move |news| event(news).into())));
        Ok(())
    }

    fn unwatch_node(&mut self, node: impl Into<NodeRef>) {
        call(self, node.into(), None);
    }
}

fn call<M: 'static>(turn: &mut Turn<M>, node: NodeRef, event: Option<MakeEvent<M>>) {
    let mut calls = std::mem::take(&mut turn.extension::<Calls<M>>().0);
    // On a scheduler with no node, nobody takes them.
    if calls.len() == calls.capacity() {
        calls.retain(|&(watcher, ..)| turn.is_alive(watcher));
        calls.reserve(calls.len());
    }
    calls.push((turn.me(), node, event));
    turn.extension::<Calls<M>>().0 = calls;
}
