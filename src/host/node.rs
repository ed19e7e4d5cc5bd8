//! A host as a node on a network.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use async_channel::{Receiver, TryRecvError};
use futures_lite::Stream;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Carrier, Host, Membership};
use crate::remote::{Arrival, Connection, Node, NodeError, NodeIncident, Undecoded};
use crate::runtime::{Input, Runtime};
use crate::{ActorRef, Incident, Message, Name, Scheduler};

impl<M: Message + Serialize + DeserializeOwned + 'static> Host<M> {
    /// Makes this host a node. From now on it runs until it is shut down, even with no handle.
    ///
    /// # Errors
    /// It is a node already.
    pub fn join(&mut self, mut connection: Connection) -> Result<(), NodeError> {
        if let Some(node) = self.node() {
            return Err(NodeError::AlreadyJoined(node.name().into()));
        }
        if let Some(recorded) = self.membership.as_ref().filter(|_| self.is_replaying) {
            connection.incarnation = recorded.incarnation;
            connection.frame_bytes = recorded.frame_bytes;
        }
        let Connection { ref name, incarnation, frame_bytes, .. } = connection;
        self.runtime.join(Node::new(name, incarnation, connection.fitted_settings())?);
        self.runtime.give(Input::Join { name: name.clone(), incarnation, frame_bytes });
        self.membership = Some(Membership { name: name.clone(), incarnation, frame_bytes });
        if self.is_replaying {
            connection.send = Box::new(drop);
        }
        let arrivals = Box::pin(connection.arrivals.clone());
        self.carrier = Some(Box::new(Link { connection, arrivals, next: None, is_done: false }));
        Ok(())
    }
}

impl<M: Message + 'static> Host<M> {
    /// The node that this host is, to read.
    pub fn node(&self) -> Option<&Node<M>> {
        self.runtime.node().filter(|node| !node.has_left())
    }

    /// Lets other nodes import an actor by name. See [`Node::export`].
    ///
    /// # Errors
    /// This host is not a node, the name is not valid, or the actor is not active.
    pub fn export<P>(&mut self, name: &str, actor: ActorRef<P>) -> Result<(), NodeError> {
        self.as_node(|node, scheduler| node.export(scheduler, name, actor))
    }

    /// Exports whichever actor has a [`Name`], such as a supervised one.
    ///
    /// # Errors
    /// This host is not a node, or the name is not valid.
    pub fn export_name<P: 'static>(&mut self, name: &str, actor: Name<P>) -> Result<(), NodeError> {
        self.as_node(|node, _| node.export_name(name, actor))
    }

    /// An address for the actor that `node` exports, or will, as `name`. See [`Node::import`].
    ///
    /// # Errors
    /// This host is not a node, a name is not valid, or `node` is this node or one too many.
    pub fn import<P>(&mut self, node: &str, name: &str) -> Result<ActorRef<P>, NodeError> {
        self.as_node(|own, scheduler| own.import(scheduler, node, name))
    }

    /// Imports now, and again whenever the actor or its node has ended.
    ///
    /// # Errors
    /// As [`import`](Self::import).
    pub fn follow<P>(&mut self, node: &str, name: &str) -> Result<Name<P>, NodeError> {
        self.as_node(|own, scheduler| own.follow(scheduler, node, name))
    }

    /// Gives `receive` the dead letter of each message from another node that this one cannot decode.
    ///
    /// # Errors
    /// This host is not a node.
    pub fn on_undecoded(
        &mut self,
        receive: impl FnMut(Undecoded) + 'static,
    ) -> Result<(), NodeError> {
        self.runtime.node_mut().ok_or(NodeError::NotJoined)?.0.on_undecoded(receive);
        Ok(())
    }

    fn as_node<T>(
        &mut self,
        act: impl FnOnce(&mut Node<M>, &mut Scheduler<M>) -> Result<T, NodeError>,
    ) -> Result<T, NodeError> {
        self.runtime.give(Input::Unrecorded);
        let joined = self.runtime.node_mut().filter(|(node, _)| !node.has_left());
        let (node, scheduler) = joined.ok_or(NodeError::NotJoined)?;
        act(node, scheduler)
    }
}

struct Link {
    connection: Connection,
    arrivals: Pin<Box<Receiver<Arrival>>>,
    /// What came up while the host was about to sleep.
    next: Option<Arrival>,
    is_done: bool,
}

impl<M: Message + 'static> Carrier<M> for Link {
    fn receive(&mut self, runtime: &mut Runtime<M>, limit: usize) {
        for _ in 0..limit {
            let (incident, is_final) =
                match self.next.take().map_or_else(|| self.arrivals.try_recv(), Ok) {
                    Ok(Arrival::Frame(frame)) => {
                        runtime.give(Input::Frame(frame));
                        continue;
                    }
                    Ok(Arrival::Incident(incident)) => {
                        (incident.clone(), incident == NodeIncident::Superseded)
                    }
                    Err(TryRecvError::Closed) => {
                        let stopped = "the carrier has stopped, so this node has left the network";
                        (NodeIncident::Carrier(stopped.into()), true)
                    }
                    Err(TryRecvError::Empty) => return,
                };
            runtime.emit(Incident::Node(incident).into());
            if is_final {
                return runtime.give(Input::Leave);
            }
        }
    }

    fn send(&mut self, runtime: &mut Runtime<M>) {
        let Some((node, _)) = runtime.node_mut() else { return };
        while let Some(frame) = node.next_frame() {
            crate::runtime::shielded(|| (self.connection.send)(frame));
        }
        self.is_done = node.has_left();
    }

    fn poll_waiting(&mut self, waker: &Waker) -> Poll<()> {
        if self.next.is_some() {
            return Poll::Ready(());
        }
        self.arrivals.as_mut().poll_next(&mut Context::from_waker(waker)).map(|it| self.next = it)
    }

    fn is_done(&self) -> bool {
        self.is_done
    }
}
