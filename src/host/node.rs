//! A host as a node on a network.

use std::task::{Poll, Waker};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::peekable::Peekable;
#[cfg(feature = "record")]
use super::record::Entry;
use super::shutdown::Stage;
use super::{Host, Incident, Next};
use crate::remote::{Arrival, Connection, Node, NodeError, NodeIncident};
use crate::{ActorRef, Message, Name, Scheduler};

pub struct Membership<M> {
    pub node: Node<M>,
    arrivals: Peekable<Arrival>,
    pub connection: Connection,
}

impl<M: Message + Serialize + DeserializeOwned + 'static> Host<M> {
    /// Makes this host a node. From now on it runs until it is shut down, even with no handle.
    ///
    /// # Errors
    /// It is a node already.
    pub fn join(&mut self, connection: Connection) -> Result<(), NodeError> {
        if let Some(node) = self.node() {
            return Err(NodeError::AlreadyJoined(node.name().into()));
        }
        #[cfg(feature = "record")]
        let connection = self.tape.joining(connection);
        let node =
            Node::new(&connection.name, connection.incarnation, connection.fitted_settings())?;
        let arrivals = Peekable::new(connection.arrivals.clone());
        self.membership = Some(Box::new(Membership { node, arrivals, connection }));
        Ok(())
    }
}

impl<M: Message + 'static> Host<M> {
    /// The node that this host is, to read.
    pub fn node(&self) -> Option<&Node<M>> {
        self.membership.as_ref().map(|membership| &membership.node)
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

    fn as_node<T>(
        &mut self,
        act: impl FnOnce(&mut Node<M>, &mut Scheduler<M>) -> Result<T, NodeError>,
    ) -> Result<T, NodeError> {
        #[cfg(feature = "record")]
        self.tape.write(Entry::Unrecorded);
        act(&mut self.membership.as_mut().ok_or(NodeError::NotJoined)?.node, &mut self.scheduler)
    }

    /// Whether the inbox has to wait, so that it pushes back for a node that is behind.
    #[inline]
    pub(super) fn is_congested(&self) -> bool {
        self.node().is_some_and(Node::is_congested)
    }

    pub(super) fn receive_frames(&mut self) {
        let now = self.scheduler.now();
        let Some(membership) = &mut self.membership else { return };
        for _ in 0..self.turns_per_step {
            match membership.arrivals.take() {
                Some(Arrival::Frame(frame)) => {
                    #[cfg(feature = "record")]
                    self.tape.received(&frame);
                    membership.node.receive(&mut self.scheduler, now, &frame);
                }
                Some(Arrival::Incident(incident)) => {
                    let is_final = incident == NodeIncident::Superseded;
                    (self.on_incident)(Incident::Node(incident));
                    if is_final {
                        return self.leave();
                    }
                }
                None => break,
            }
        }
    }

    pub(super) fn send_frames(&mut self) {
        let now = self.scheduler.now();
        if let Some(membership) = &mut self.membership {
            #[cfg(feature = "record")]
            self.tape.write(Entry::Poll);
            membership.node.poll(&mut self.scheduler, now);
            membership.flush(&mut self.on_incident);
        }
    }

    pub(super) fn leave(&mut self) {
        if let Some(mut membership) = self.membership.take() {
            #[cfg(feature = "record")]
            self.tape.write(Entry::Leave);
            membership.node.leave(&mut self.scheduler);
            membership.flush(&mut self.on_incident);
        }
    }

    /// Amends what a host that is no node would do next.
    pub(super) fn plan_as_node(&mut self, next: Next, waker: &Waker) -> Next {
        let now = self.scheduler.now();
        if next == Next::Now || self.stage.is_overdue(now) {
            return next;
        }
        let Some(membership) = &mut self.membership else { return next };
        let node = &membership.node;
        let closes_by = if let Stage::Closing { by } = self.stage { Some(by) } else { None };
        if next == Next::Never && closes_by.is_some() && !node.is_sending() && !node.is_congested()
        {
            return Next::Never;
        }
        match membership.arrivals.poll_waiting(waker) {
            Poll::Pending => {}
            Poll::Ready(true) => return Next::Now,
            Poll::Ready(false) => {
                let stopped = "the carrier has stopped, so this node has left the network";
                self.shielded(|host| {
                    host.leave();
                    (host.on_incident)(Incident::Node(NodeIncident::Carrier(stopped.into())));
                });
                return Next::Now;
            }
        }
        let deadlines = [node.next_deadline(), self.scheduler.next_deadline(), closes_by];
        let deadline = deadlines.into_iter().flatten().min();
        deadline.filter(|&deadline| deadline != u64::MAX).map_or(Next::WhenWoken, Next::At)
    }
}

impl<M: Message + 'static> Membership<M> {
    fn flush(&mut self, report: &mut dyn FnMut(Incident)) {
        while let Some(frame) = self.node.next_frame() {
            (self.connection.send)(frame);
        }
        while let Some(incident) = self.node.next_incident() {
            report(Incident::Node(incident));
        }
    }
}
