//! A handle's calls, for threads.

use std::time::Duration;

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
                self.host_thread.block_on(self.wait_to_send(Target::of(&to), message))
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
        self.host_thread.block_on(self.spawn(logic))
    }

    /// [`wait`](Self::wait), blocking this thread.
    ///
    /// # Errors
    /// As `wait`.
    #[track_caller]
    pub fn blocking_wait<P>(&self, actor: ActorRef<P>) -> Result<Ending<M>, Closed> {
        self.host_thread.block_on(self.wait(actor))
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
        self.host_thread.block_on(self.call(call))
    }

    /// [`join`](Self::join), blocking this thread.
    #[track_caller]
    pub fn blocking_join(&self) -> ShutdownReport {
        self.host_thread.block_on(self.join())
    }

    #[track_caller]
    fn block_for<T>(
        &self,
        timeout: Duration,
        answer: impl Future<Output = Result<T, AskError>>,
    ) -> Result<T, AskError> {
        self.host_thread.block_for(timeout, answer).ok_or(NoAnswer::Timeout)?
    }
}
