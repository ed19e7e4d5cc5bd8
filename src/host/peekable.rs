//! A channel that a step can look at without taking from it.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use async_channel::Receiver;
use futures_lite::Stream;

pub struct Peekable<T> {
    receiver: Pin<Box<Receiver<T>>>,
    /// What came up while the host was about to sleep.
    next: Option<T>,
}

impl<T> Peekable<T> {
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
}
