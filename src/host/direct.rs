//! Inputs from the host's own thread. A recording holds these, unlike calls on the scheduler.

#[cfg(feature = "record")]
use super::record::Entry;
use super::{Host, Incident, WorkLost};
use crate::{ActorRef, Handles, Message, Result};

impl<M: Message + 'static> Host<M> {
    /// Queues a message in a fresh execution. Step afterwards.
    ///
    /// # Errors
    /// The address names no actor.
    #[inline]
    pub fn send<P: Handles<E>, E: Into<M>>(&mut self, to: ActorRef<P>, event: E) -> Result<()> {
        let (to, message) = (to.untyped(), event.into());
        #[cfg(feature = "record")]
        self.tape.write(Entry::Send { to, message: &message });
        self.scheduler.send::<_, M>(to, message)
    }

    /// Stops an actor and its descendants, and gives those that were active. Step afterwards.
    ///
    /// # Errors
    /// The address names no actor.
    pub fn stop<P>(&mut self, actor: ActorRef<P>) -> Result<Vec<ActorRef>> {
        #[cfg(feature = "record")]
        self.tape.write(Entry::Stop(actor.untyped()));
        self.scheduler.stop(actor)
    }

    pub(super) fn relay(&mut self, to: ActorRef, sender: ActorRef, message: M) {
        #[cfg(feature = "record")]
        self.tape.write(Entry::Relay { to, sender, message: &message });
        if let Err(error) = self.scheduler.relay(to, sender, message) {
            (self.on_incident)(Incident::Undeliverable(error));
        }
    }

    pub(super) fn lose_work(&mut self, actor: ActorRef) {
        #[cfg(feature = "record")]
        self.tape.write(Entry::WorkLost(actor));
        _ = self.scheduler.fail(actor, WorkLost);
    }
}
