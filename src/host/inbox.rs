//! The two ways into a host.

#[cfg(feature = "remote")]
use std::{
    pin::Pin,
    task::{Context, Poll, Waker},
};

#[cfg(feature = "remote")]
use futures_lite::Stream;

use super::Host;
use super::ask::Answer;
use super::batch_queue::{Position, Receiver, Sender, bounded};
use super::offload::JobId;
use crate::{ActorRef, Message};

/// What waits in the bounded inbox.
pub enum Input<M: Message + 'static> {
    Send(ActorRef, M),
    /// Boxed, because each byte of an input has to travel between cores.
    Ask(Box<Ask<M>>),
    Call(Call<M>),
}

type Call<M> = Box<dyn FnOnce(&mut Host<M>) + Send>;

pub struct Ask<M> {
    pub to: ActorRef,
    pub message: M,
    pub timeout: u64,
    pub answer: Answer<M>,
}

/// What gets through when the inbox is full or closed. There is at most one for each job, outlet,
/// accepted `ask` or call to shut down, so this needs no bound of its own.
pub enum Control<M> {
    /// With `None`, the work was lost.
    Finished(JobId, Option<M>),
    Stop(ActorRef),
    /// The caller of the `ask` at this position among the inputs has given up.
    Withdraw(Position),
    /// Within this many milliseconds.
    ShutDown(u64),
}

pub struct Inbox<M: Message + 'static> {
    pub inputs: Receiver<Input<M>>,
    pub controls: Receiver<Control<M>>,
    control: Sender<Control<M>>,
}

pub fn open<M: Message>(capacity: usize) -> (Inbox<M>, Sender<Input<M>>) {
    let ((input, inputs), (control, controls)) = (bounded(capacity), bounded(usize::MAX));
    (Inbox { inputs, controls, control }, input)
}

impl<M: Message> Inbox<M> {
    pub fn control(&self) -> Sender<Control<M>> {
        self.control.clone()
    }
}

/// The receiving end of a channel.
#[cfg(feature = "remote")]
pub struct Line<T> {
    receiver: Pin<Box<async_channel::Receiver<T>>>,
    /// What came up while the host was about to sleep.
    next: Option<T>,
}

#[cfg(feature = "remote")]
impl<T> Line<T> {
    pub fn new(receiver: async_channel::Receiver<T>) -> Self {
        Self { receiver: Box::pin(receiver), next: None }
    }

    #[inline]
    pub fn take(&mut self) -> Option<T> {
        self.next.take().or_else(|| self.receiver.try_recv().ok())
    }

    /// Whether something waits; `Ready(false)` if nothing ever will. Otherwise `waker` is woken
    /// when that changes.
    pub fn poll_waiting(&mut self, waker: &Waker) -> Poll<bool> {
        if self.next.is_none() {
            self.next = std::task::ready!(
                self.receiver.as_mut().poll_next(&mut Context::from_waker(waker))
            );
        }
        Poll::Ready(self.next.is_some())
    }

    /// Refuses more, and gives what had been accepted.
    pub fn close(&mut self) -> Vec<T> {
        self.receiver.close();
        std::iter::from_fn(|| self.take()).collect()
    }
}
