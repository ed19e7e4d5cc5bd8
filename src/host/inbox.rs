//! The two ways into a host.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use async_channel::{Receiver, Sender};
use futures_lite::Stream;

use super::ask::{AskerAddress, Caller};
use super::offload::JobId;
use super::{Host, batch_queue};
use crate::{ActorRef, Message};

/// What waits in the bounded inbox.
pub enum Input<M: Message + 'static> {
    Send(ActorRef, M),
    Ask(Box<Ask<M>>),
    Call(Call<M>),
}

type Call<M> = Box<dyn FnOnce(&mut Host<M>) + Send>;

pub struct Ask<M> {
    pub to: ActorRef,
    pub message: M,
    pub timeout: u64,
    pub caller: Caller<M>,
}

/// What gets through when the inbox is full or closed. There is at most one for each job, outlet,
/// accepted `ask` or call to shut down, so this needs no bound of its own.
pub enum Control<M> {
    /// With `None`, the work was lost.
    Finished(JobId, Option<M>),
    Stop(ActorRef),
    Withdraw(AskerAddress),
    /// Within this many milliseconds.
    ShutDown(u64),
}

pub struct Inbox<M: Message + 'static> {
    pub inputs: batch_queue::Receiver<Input<M>>,
    pub controls: Line<Control<M>>,
    control: Sender<Control<M>>,
}

pub fn open<M: Message>(capacity: usize) -> (Inbox<M>, batch_queue::Sender<Input<M>>) {
    let ((input, inputs), (control, controls)) =
        (batch_queue::bounded(capacity), async_channel::unbounded());
    (Inbox { inputs, controls: Line::new(controls), control }, input)
}

impl<M: Message> Inbox<M> {
    pub fn control(&self) -> Sender<Control<M>> {
        self.control.clone()
    }
}

/// The receiving end of a channel.
pub struct Line<T> {
    receiver: Pin<Box<Receiver<T>>>,
    /// What came up while the host was about to sleep.
    next: Option<T>,
}

impl<T> Line<T> {
    pub fn new(receiver: Receiver<T>) -> Self {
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
