//! A handle's calls, for threads.

use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::thread;
use std::time::{Duration, Instant};

use super::{AskError, Closed, Handle, SendError};
use crate::target::Target;
use crate::{
    ActorLogic, ActorRef, Ending, Handles, Host, NoAnswer, Question, Recipient, ShutdownReport,
};

/// Each of these panics if it would wait on the host's own thread, where it could never finish.
impl<M: Send + 'static> Handle<M> {
    /// [`send`](Self::send), blocking this thread.
    ///
    /// # Errors
    /// As `send`.
    #[inline]
    #[track_caller]
    pub fn blocking_send<P: Handles<E>, E: Into<M>>(
        &self,
        to: impl Recipient<P>,
        event: E,
    ) -> Result<(), SendError<M>> {
        match self.try_send(Target::of(&to), event) {
            Err(SendError::Full(message)) => {
                self.block_on(self.wait_to_send(Target::of(&to), message))
            }
            sent => sent,
        }
    }

    /// [`ask`](Self::ask), blocking this thread. It times out even if the host is stuck.
    ///
    /// # Errors
    /// As `ask`.
    #[track_caller]
    pub fn blocking_ask<P: Handles<E>, E: Question<M>>(
        &self,
        to: impl Recipient<P>,
        event: E,
        timeout: Duration,
    ) -> Result<E::Answer, AskError> {
        self.block_for(timeout, self.ask(to, event, timeout))
    }

    /// [`ask_any`](Self::ask_any), blocking this thread. It times out even if the host is stuck.
    ///
    /// # Errors
    /// As `ask`.
    #[track_caller]
    pub fn blocking_ask_any<P: Handles<E>, E: Into<M>>(
        &self,
        to: impl Recipient<P>,
        event: E,
        timeout: Duration,
    ) -> Result<M, AskError> {
        self.block_for(timeout, self.ask_any(to, event, timeout))
    }

    /// [`ask_with`](Self::ask_with), blocking this thread. It times out even if the host is stuck.
    ///
    /// # Errors
    /// As `ask`.
    #[track_caller]
    pub fn blocking_ask_with<P: Handles<E>, E: Into<M>>(
        &self,
        to: impl Recipient<P>,
        event: impl FnOnce(ActorRef) -> E + Send + 'static,
        timeout: Duration,
    ) -> Result<M, AskError> {
        self.block_for(timeout, self.ask_with(to, event, timeout))
    }

    /// [`spawn`](Self::spawn), blocking this thread.
    ///
    /// # Errors
    /// As `spawn`.
    #[track_caller]
    pub fn blocking_spawn<L: ActorLogic<M, P>, P: 'static>(
        &self,
        logic: impl FnOnce() -> L + Send + 'static,
    ) -> Result<ActorRef<P>, Closed> {
        self.block_on(self.spawn(logic))
    }

    /// [`wait`](Self::wait), blocking this thread.
    ///
    /// # Errors
    /// As `wait`.
    #[track_caller]
    pub fn blocking_wait<P>(&self, actor: ActorRef<P>) -> Result<Ending<M>, Closed> {
        self.block_on(self.wait(actor))
    }

    /// [`call`](Self::call), blocking this thread.
    ///
    /// # Errors
    /// As `call`.
    #[track_caller]
    pub fn blocking_call<T: Send + 'static>(
        &self,
        call: impl FnOnce(&mut Host<M>) -> T + Send + 'static,
    ) -> Result<T, Closed> {
        self.block_on(self.call(call))
    }

    /// [`join`](Self::join), blocking this thread.
    #[track_caller]
    pub fn blocking_join(&self) -> ShutdownReport {
        self.block_on(self.join())
    }

    #[track_caller]
    fn block_on<T>(&self, call: impl Future<Output = T>) -> T {
        let mut call = pin!(call);
        match call.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => result,
            Poll::Pending => {
                self.assert_may_wait();
                futures_lite::future::block_on(call)
            }
        }
    }

    #[track_caller]
    fn block_for<T>(
        &self,
        timeout: Duration,
        answer: impl Future<Output = Result<T, AskError>>,
    ) -> Result<T, AskError> {
        let (mut answer, start) = (pin!(answer), Instant::now());
        let (parker, unparker) = parking::pair();
        let waker = Waker::from(unparker);
        loop {
            if let Poll::Ready(answer) = answer.as_mut().poll(&mut Context::from_waker(&waker)) {
                return answer;
            }
            self.assert_may_wait();
            parker.park_timeout(timeout.checked_sub(start.elapsed()).ok_or(NoAnswer::Timeout)?);
        }
    }

    #[track_caller]
    fn assert_may_wait(&self) {
        assert!(
            thread::current().id() != self.host_thread,
            "this `blocking_` call is on the host's own thread, so the host cannot run while it \
             waits; await the call of the same name, use the turn inside an actor, or start the \
             host with `Host::on_thread`"
        );
    }
}
