//! An address whose mail leaves the host.

use std::fmt;

use async_channel::{Receiver, Sender, TrySendError};

use super::inbox::Control;
use super::{Host, batch_queue};
use crate::{ActorLogic, ActorRef, Envelope, Handled, Message, Turn};

/// Receives, on any thread, what actors send to its [`address`](Self::address).
///
/// The address is an actor, which others can watch. It stops when the outlet is dropped. No turn
/// waits, so if the reader falls behind by more than the capacity, it fails with [`OutletFull`].
pub struct Outlet<M> {
    address: ActorRef,
    messages: Receiver<M>,
    control: batch_queue::Sender<Control<M>>,
}

/// The error of an [`Outlet`]'s actor whose reader did not keep up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an outlet's reader fell behind by more than its capacity")]
#[non_exhaustive]
pub struct OutletFull;

impl<M> Outlet<M> {
    /// Where actors send.
    pub fn address(&self) -> ActorRef {
        self.address
    }

    /// The next message; `None` once the outlet's actor has ended and all its mail is read.
    pub async fn recv(&self) -> Option<M> {
        self.messages.recv().await.ok()
    }

    /// [`recv`](Self::recv), blocking this thread.
    pub fn blocking_recv(&self) -> Option<M> {
        futures_lite::future::block_on(self.recv())
    }

    /// The next message, if one is waiting.
    pub fn try_recv(&self) -> Option<M> {
        self.messages.try_recv().ok()
    }
}

impl<M> Drop for Outlet<M> {
    fn drop(&mut self) {
        drop(self.control.try_send(Control::Stop(self.address)));
    }
}

impl<M> fmt::Debug for Outlet<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outlet").field("address", &self.address).finish_non_exhaustive()
    }
}

/// The channel is unbounded and the limit is kept here, so that memory follows the backlog.
struct Forwarder<M> {
    messages: Sender<M>,
    capacity: usize,
}

#[diagnostic::do_not_recommend]
impl<M: 'static> ActorLogic<M> for Forwarder<M> {
    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        // A message that is deferred becomes a dead letter when the actor ends.
        if self.messages.len() >= self.capacity {
            _ = turn.defer(Some(cause.payload));
            return Err(OutletFull.into());
        }
        if let Err(TrySendError::Closed(message)) = self.messages.try_send(cause.payload) {
            _ = turn.defer(Some(message));
            turn.stop()?;
        }
        Ok(())
    }
}

impl<M: Message + 'static> Host<M> {
    /// An outlet that holds up to `capacity` unread messages.
    pub fn outlet(&mut self, capacity: usize) -> Outlet<M> {
        let (sender, messages) = async_channel::unbounded();
        let forwarder = Forwarder { messages: sender, capacity };
        #[cfg(feature = "record")]
        let forwarder = self.tape.outlet(forwarder.messages.clone(), forwarder);
        let address = self.scheduler.spawn(forwarder);
        Outlet { address, messages, control: self.inbox.control() }
    }
}
