//! A runtime as a node on a network.

use std::any::Any;

use super::{Held, Incident, Intake, Protocol, Runtime, Sender};
use crate::remote::Node;
use crate::{ActorRef, Error, Message, Scheduler};

impl<M: Message + 'static> Runtime<M> {
    pub fn join(&mut self, node: Node<M>) {
        self.protocol = Some(Box::new(node.with_back_pressure()));
    }

    /// The node that it is, or was until it left.
    #[inline]
    pub fn node(&self) -> Option<&Node<M>> {
        (self.protocol.as_deref()? as &dyn Any).downcast_ref()
    }

    /// That node, to take its frames, or with the scheduler for an export or an import.
    #[inline]
    pub fn node_mut(&mut self) -> Option<(&mut Node<M>, &mut Scheduler<M>)> {
        let node = (self.protocol.as_deref_mut()? as &mut dyn Any).downcast_mut()?;
        Some((node, &mut self.scheduler))
    }
}

impl<M: Message + 'static> Protocol<M> for Node<M> {
    fn receive(&mut self, scheduler: &mut Scheduler<M>, frame: &[u8]) {
        self.receive(scheduler, scheduler.now(), frame);
    }

    fn poll(&mut self, scheduler: &mut Scheduler<M>) {
        self.poll(scheduler, scheduler.now());
    }

    fn leave(&mut self, scheduler: &mut Scheduler<M>) {
        self.leave(scheduler);
    }

    fn hold(&mut self, held: Held) {
        self.hold_mail(Box::new(move |actor| held.holds(actor, Sender::Peer)));
    }

    fn set_intake(&mut self, intake: Intake) {
        self.set_intake(intake);
    }

    fn open_requests(&self) -> usize {
        self.open_requests()
    }

    fn has_left(&self) -> bool {
        Self::has_left(self)
    }

    fn next_incident(&mut self) -> Option<Incident> {
        self.next_incident().map(Incident::Node)
    }

    fn take_undecoded(&mut self) -> Option<(u64, ActorRef, Error)> {
        self.take_undecoded()
    }

    fn replay_version_1(&mut self, variants: &[String]) {
        self.replay_version_1(variants);
    }

    fn next_deadline(&self) -> Option<u64> {
        Self::next_deadline(self)
    }

    fn is_sending(&self) -> bool {
        Self::is_sending(self) || self.is_congested()
    }

    fn feeders(&self) -> Vec<ActorRef> {
        Vec::from_iter(Self::feeders(self))
    }
}
