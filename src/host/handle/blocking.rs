//! A handle's calls, for threads. None may be made on the host's own thread, which would wait for
//! itself.

use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use futures_lite::future::block_on;

use super::{AskError, Closed, Handle, SendError};
use crate::target::Target;
use crate::{
    ActorLogic, ActorRef, Ending, Handles, Host, NoAnswer, Question, Recipient, ShutdownReport,
};

impl<M: Send + 'static> Handle<M> {
    /// [`send`](Self::send), blocking this thread.
    ///
    /// # Errors
    /// As `send`.
    #[inline]
    pub fn blocking_send<P: Handles<E>, E: Into<M>>(
        &self,
        to: impl Recipient<P>,
        event: E,
    ) -> Result<(), SendError<M>> {
        match self.try_send(Target::of(&to), event) {
            Err(SendError::Full(message)) => block_on(self.wait_to_send(Target::of(&to), message)),
            sent => sent,
        }
    }

    /// [`ask`](Self::ask), blocking this thread. It times out even if the host is stuck.
    ///
    /// # Errors
    /// As `ask`.
    pub fn blocking_ask<P: Handles<E>, E: Question<M>>(
        &self,
        to: impl Recipient<P>,
        event: E,
        timeout: Duration,
    ) -> Result<E::Answer, AskError> {
        block_for(timeout, self.ask(to, event, timeout))
    }

    /// [`ask_any`](Self::ask_any), blocking this thread. It times out even if the host is stuck.
    ///
    /// # Errors
    /// As `ask`.
    pub fn blocking_ask_any<P: Handles<E>, E: Into<M>>(
        &self,
        to: impl Recipient<P>,
        event: E,
        timeout: Duration,
    ) -> Result<M, AskError> {
        block_for(timeout, self.ask_any(to, event, timeout))
    }

    /// [`ask_with`](Self::ask_with), blocking this thread. It times out even if the host is stuck.
    ///
    /// # Errors
    /// As `ask`.
    pub fn blocking_ask_with<P: Handles<E>, E: Into<M>>(
        &self,
        to: impl Recipient<P>,
        event: impl FnOnce(ActorRef) -> E + Send + 'static,
        timeout: Duration,
    ) -> Result<M, AskError> {
        block_for(timeout, self.ask_with(to, event, timeout))
    }

    /// [`spawn`](Self::spawn), blocking this thread.
    ///
    /// # Errors
    /// As `spawn`.
    pub fn blocking_spawn<L: ActorLogic<M, P>, P: 'static>(
        &self,
        logic: impl FnOnce() -> L + Send + 'static,
    ) -> Result<ActorRef<P>, Closed> {
        block_on(self.spawn(logic))
    }

    /// [`wait`](Self::wait), blocking this thread.
    ///
    /// # Errors
    /// As `wait`.
    pub fn blocking_wait<P>(&self, actor: ActorRef<P>) -> Result<Ending<M>, Closed> {
        block_on(self.wait(actor))
    }

    /// [`call`](Self::call), blocking this thread.
    ///
    /// # Errors
    /// As `call`.
    pub fn blocking_call<T: Send + 'static>(
        &self,
        call: impl FnOnce(&mut Host<M>) -> T + Send + 'static,
    ) -> Result<T, Closed> {
        block_on(self.call(call))
    }

    /// [`join`](Self::join), blocking this thread.
    pub fn blocking_join(&self) -> ShutdownReport {
        block_on(self.join())
    }
}

fn block_for<M>(
    timeout: Duration,
    answer: impl Future<Output = Result<M, AskError>>,
) -> Result<M, AskError> {
    let (mut answer, start) = (pin!(answer), Instant::now());
    let (parker, unparker) = parking::pair();
    let waker = Waker::from(unparker);
    loop {
        if let Poll::Ready(answer) = answer.as_mut().poll(&mut Context::from_waker(&waker)) {
            return answer;
        }
        parker.park_timeout(timeout.checked_sub(start.elapsed()).ok_or(NoAnswer::Timeout)?);
    }
}
