//! An address whose mail leaves the host.

use std::collections::BTreeMap;
use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};

use async_channel::{Receiver, Sender};
use futures_lite::Stream;

use super::host_thread::HostThread;
use super::inbox::Control;
use super::{Host, batch_queue, sender};
use crate::runtime::{Input, Runtime};
use crate::{ActorRef, OutletFull};

/// Nobody need read a replay's outlets, so each keeps only this many of its last messages.
const KEPT_IN_A_REPLAY: usize = 65_536;

/// Receives, on any thread, what actors send to its [`address`](Self::address). It is a `Stream`.
///
/// The address is an actor, which others can watch. It stops when the outlet is dropped. No turn
/// waits for the reader. If that stays behind by more than the capacity for seconds, the actor
/// fails with [`OutletFull`].
pub struct Outlet<M> {
    address: ActorRef,
    messages: Pin<Box<Receiver<M>>>,
    error: Arc<OnceLock<OutletFull>>,
    control: batch_queue::Sender<Control>,
    host_thread: HostThread,
}

impl<M> Outlet<M> {
    /// Where actors send.
    pub fn address(&self) -> ActorRef {
        self.address
    }

    /// The next message; `None` once the outlet's actor has ended and all its mail is read.
    pub async fn recv(&self) -> Option<M> {
        self.messages.recv().await.ok().inspect(sender::has_read)
    }

    /// [`recv`](Self::recv), blocking this thread.
    ///
    /// # Panics
    /// It would wait on the host's own thread.
    #[track_caller]
    pub fn blocking_recv(&self) -> Option<M> {
        self.host_thread.block_on(self.recv())
    }

    /// The next message, if one is waiting.
    pub fn try_recv(&self) -> Option<M> {
        self.messages.try_recv().ok().inspect(sender::has_read)
    }

    /// Whether it was cut off because its reader stayed behind. Its end is then no clean one: what
    /// was sent to it later is dead letters.
    pub fn is_cut_off(&self) -> bool {
        self.error.get().is_some()
    }
}

impl<M> Stream for Outlet<M> {
    type Item = M;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<M>> {
        self.messages.as_mut().poll_next(context).map(|next| next.inspect(sender::has_read))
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

/// The host's ends of the channels.
pub struct Outlets<M> {
    channels: BTreeMap<ActorRef, Channel<M>>,
    is_any_behind: bool,
}

struct Channel<M> {
    messages: Sender<M>,
    error: Arc<OnceLock<OutletFull>>,
}

impl<M: 'static> Outlets<M> {
    pub fn new() -> Self {
        Self { channels: BTreeMap::new(), is_any_behind: false }
    }

    pub fn deliver(&self, outlet: ActorRef, message: M) {
        // A reader that has gone is about to stop the outlet.
        drop(self.channels.get(&outlet).map(|channel| channel.messages.force_send(message)));
    }

    pub fn close(&mut self, outlet: ActorRef, is_cut_off: bool) {
        if let Some(channel) = self.channels.remove(&outlet).filter(|_| is_cut_off) {
            channel.error.get_or_init(|| OutletFull);
        }
    }

    /// All mail must have been delivered.
    pub fn report_unread(&mut self, runtime: &mut Runtime<M>) {
        let behind = runtime.outlets_behind();
        for &(outlet, believed) in &behind {
            let count = self.channels.get(&outlet).map_or(0, |channel| channel.messages.len());
            if count != believed {
                runtime.give(Input::Unread { outlet, count });
            }
        }
        self.is_any_behind = !behind.is_empty();
    }

    pub fn is_any_behind(&self) -> bool {
        self.is_any_behind
    }
}

impl<M: 'static> Host<M> {
    /// An outlet whose reader may leave `capacity` messages unread for as long as it likes.
    pub fn outlet(&mut self, capacity: usize) -> Outlet<M> {
        let (sender, messages) = match self.is_replaying {
            true => async_channel::bounded(KEPT_IN_A_REPLAY),
            false => async_channel::unbounded(),
        };
        let (address, error) = (self.scheduler().next_address(), Arc::<OnceLock<_>>::default());
        self.runtime.give(Input::OpenOutlet { capacity });
        self.outlets.channels.insert(address, Channel { messages: sender, error: error.clone() });
        let (control, host_thread) = (self.inbox.control(), HostThread::current());
        Outlet { address, messages: Box::pin(messages), error, control, host_thread }
    }
}
