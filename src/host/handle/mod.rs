//! Reaching a host from other threads and tasks.

mod blocking;
mod errors;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

pub use self::errors::{AskError, Closed, SendError};
use super::ask::{Answer, Withdrawal};
use super::batch_queue::{Refused, Sender};
use super::inbox::{Ask, Control, Input, Target};
use super::shutdown::End;
use super::{Ending, Host, ShutdownReport};
use crate::{ActorLogic, ActorRef, Handles, Message, Recipient, milliseconds};

/// Reaches a [`Host`] from any thread or task. What one handle sends arrives in order.
///
/// Once every handle is dropped, the host ends as soon as it has nothing to wait for.
pub struct Handle<M: Message + 'static> {
    inputs: Sender<Input<M>>,
    control: Sender<Control<M>>,
    end: End,
}

impl<M: Message + 'static> Handle<M> {
    pub(super) fn new(inputs: Sender<Input<M>>, control: Sender<Control<M>>, end: End) -> Self {
        Self { inputs, control, end }
    }

    /// Sends in a fresh execution, waiting for room in the inbox.
    ///
    /// # Errors
    /// The host has shut down. The message is handed back.
    pub async fn send<P: Handles<E>, E: Into<M>>(
        &self,
        to: impl Recipient<P>,
        event: E,
    ) -> Result<(), SendError<M>> {
        let sent = self.inputs.send(Target::of(&to).send(event.into())).await;
        sent.map(drop).map_err(|refused| SendError::Closed(message_of(refused)))
    }

    /// [`send`](Self::send), without waiting.
    ///
    /// # Errors
    /// The inbox is full, or the host has shut down. The message is handed back.
    #[inline]
    pub fn try_send<P: Handles<E>, E: Into<M>>(
        &self,
        to: impl Recipient<P>,
        event: E,
    ) -> Result<(), SendError<M>> {
        self.inputs.try_send(Target::of(&to).send(event.into())).map_err(|refused| match refused {
            Refused::Full(input) => SendError::Full(message_of(input)),
            Refused::Closed(input) => SendError::Closed(message_of(input)),
        })
    }

    /// Sends, and gives the actor's reply.
    ///
    /// The host keeps the timeout, from when it takes the message out of its inbox. If this
    /// future is dropped, an accepted message is still delivered, and the host stops waiting.
    ///
    /// # Errors
    /// The time ran out, the actor does not handle it or ended without a reply, or the host shut
    /// down.
    pub async fn ask<P: Handles<E>, E: Into<M>>(
        &self,
        to: impl Recipient<P>,
        event: E,
        timeout: Duration,
    ) -> Result<M, AskError> {
        let (to, message, timeout) = (Target::of(&to), event.into(), patience(timeout));
        self.answer_to(|answer| Input::Ask(Box::new(Ask { to, message, timeout, answer }))).await
    }

    /// Runs `call` on the host's thread, between turns: to stop an actor, read one, or open an
    /// [outlet](Host::outlet). What this handle sent before is queued by then, but may not have
    /// been handled.
    ///
    /// # Errors
    /// The host shut down first.
    ///
    /// # Panics
    /// `call` panicked. The host goes on.
    pub async fn call<T: Send + 'static>(
        &self,
        call: impl FnOnce(&mut Host<M>) -> T + Send + 'static,
    ) -> Result<T, Closed> {
        let (done, result) = oneshot::channel();
        let call = move |host: &mut Host<M>| {
            drop(done.send(catch_unwind(AssertUnwindSafe(|| call(host)))))
        };
        let result = self.exchange(Input::Call(Box::new(call)), result).await.ok_or(Closed)?;
        Ok(result.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    /// Runs a new actor. Its logic is made on the host's thread, so it need not be `Send`.
    ///
    /// # Errors
    /// The host shut down first.
    pub async fn spawn<L: ActorLogic<M, P>, P: 'static>(
        &self,
        logic: impl FnOnce() -> L + Send + 'static,
    ) -> Result<ActorRef<P>, Closed> {
        self.call(|host| host.spawn(logic())).await
    }

    /// Has the host refuse new input, handle what it has accepted, and end.
    ///
    /// It waits for mail, restarts that mail waits for, `ask`s,
    /// offloaded work and timers that are due, and for no other timer.
    /// This call does not wait; [`join`](Self::join) does.
    pub fn shutdown(&self) {
        self.shutdown_within(Duration::MAX);
    }

    /// Has the host end at its next step. Its [`ShutdownReport`] says what it dropped.
    pub fn shutdown_now(&self) {
        self.shutdown_within(Duration::ZERO);
    }

    /// [`shutdown`](Self::shutdown), turning into [`shutdown_now`](Self::shutdown_now) after `grace`.
    pub fn shutdown_within(&self, grace: Duration) {
        self.inputs.close();
        // It fails only if the host has ended.
        drop(self.control.try_send(Control::ShutDown(milliseconds(grace))));
    }

    /// Waits until the host has ended, and every actor has been dropped.
    pub async fn join(&self) -> ShutdownReport {
        self.end.report().await
    }

    async fn answer_to(&self, input: impl FnOnce(Answer<M>) -> Input<M>) -> Result<M, AskError> {
        let (answer, outcome) = oneshot::channel();
        let ask = self.inputs.send(input(answer)).await.map_err(|_| AskError::Closed)?;
        // Dropped after `outcome`, so that a host that hears of it too early finds that closed.
        let withdrawal = Withdrawal { ask, control: &self.control };
        let outcome = outcome.await;
        std::mem::forget(withdrawal);
        Ok(outcome.map_err(|_| AskError::Closed)??)
    }

    /// `None` if the host shut down first.
    async fn exchange<T>(&self, input: Input<M>, answer: oneshot::Receiver<T>) -> Option<T> {
        self.inputs.send(input).await.ok()?;
        answer.await.ok()
    }
}

impl<M: Message + Send + 'static> Handle<M> {
    /// [`ask`](Self::ask), for an event that carries its reply address.
    ///
    /// # Errors
    /// As `ask`.
    ///
    /// # Panics
    /// `event` panicked. The host goes on.
    pub async fn ask_with<P: Handles<E>, E: Into<M>>(
        &self,
        to: impl Recipient<P>,
        event: impl FnOnce(ActorRef) -> E + Send + 'static,
        timeout: Duration,
    ) -> Result<M, AskError> {
        let (to, timeout) = (Target::of(&to), patience(timeout));
        let (panicked, panic) = oneshot::channel();
        let message = move |me| {
            catch_unwind(AssertUnwindSafe(|| event(me).into())).unwrap_or_else(|panic| {
                drop(panicked.send(panic));
                // With no message to send, there can be no ask.
                resume_unwind(Box::new(()))
            })
        };
        let ask =
            |answer| Input::Call(Box::new(move |host| host.ask_for(answer, to, message, timeout)));
        let answer = self.answer_to(ask).await;
        panic.try_recv().map_or(answer, |panic| resume_unwind(panic))
    }

    /// Waits for an actor's end, and gives its output or error. It may have ended already, within
    /// the host's last [`KEPT_ENDINGS`](crate::KEPT_ENDINGS).
    ///
    /// # Errors
    /// The host had shut down before the call.
    pub async fn wait<P>(&self, actor: ActorRef<P>) -> Result<Ending<M>, Closed> {
        let (actor, (waiter, ending)) = (actor.untyped(), oneshot::channel());
        self.exchange(Input::Call(Box::new(move |host| host.add_waiter(actor, waiter))), ending)
            .await
            .ok_or(Closed)
    }
}

/// One more than the timeout, because the host's time is rounded down and must not end it early.
fn patience(timeout: Duration) -> u64 {
    milliseconds(timeout).saturating_add(1)
}

fn message_of<M: Message>(input: Input<M>) -> M {
    let (Input::Send(_, message) | Input::SendByName(_, message)) = input else {
        unreachable!("a channel hands back what it was given")
    };
    message
}

impl<M: Message + 'static> Clone for Handle<M> {
    fn clone(&self) -> Self {
        Self::new(self.inputs.clone(), self.control.clone(), self.end.clone())
    }
}

impl<M: Message + 'static> fmt::Debug for Handle<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").field("closed", &self.inputs.is_closed()).finish_non_exhaustive()
    }
}
