//! Reaching a host from other threads and tasks.

mod blocking;
mod end;
mod errors;
mod streams;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::pin;
use std::time::{Duration, Instant};

use futures_lite::FutureExt;

use self::end::End;
pub(super) use self::end::EndSender;
pub use self::errors::{AskError, Closed, SendError};
use super::batch_queue::{Position, Refused, Sender};
use super::clock::LONGEST_WAIT;
use super::endings::Waiter;
use super::host_thread::HostThread;
use super::inbox::{Answer, Ask, Call, Control, Deadline, Request};
use super::sender::as_same_sender;
use super::{Ending, Host};
use crate::runtime::Caller;
use crate::target::Target;
use crate::{
    ActorLogic, ActorRef, Handles, NoAnswer, Question, Recipient, ShutdownReport, milliseconds,
};

/// Reaches a [`Host`] from any thread or task. What one handle sends arrives in order.
///
/// Once every handle is dropped, the host ends as soon as it has nothing to wait for.
pub struct Handle<M: 'static> {
    requests: Sender<Request<M>>,
    control: Sender<Control>,
    end: End,
    /// A host is not `Send`, so it stays there.
    pub(super) host_thread: HostThread,
}

impl<M: 'static> Handle<M> {
    pub(super) fn new(requests: Sender<Request<M>>, control: Sender<Control>, end: End) -> Self {
        Self { requests, control, end, host_thread: HostThread::current() }
    }

    /// Sends in a fresh execution, waiting while the inbox is full or that actor has too much to do.
    ///
    /// # Errors
    /// The host has shut down. The message is handed back.
    pub async fn send<P: Handles<E>, E: Into<M>>(
        &self,
        to: impl Recipient<P>,
        event: E,
    ) -> Result<(), SendError<M>> {
        match self.try_send(Target::of(&to), event) {
            Err(SendError::Full(message)) => self.wait_to_send(Target::of(&to), message).await,
            sent => sent,
        }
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
        let message = event.into();
        // With the choice outside the closure, a send to an address copies less.
        let sent = match Target::of(&to) {
            Target::Address(to) => self.requests.try_send_with(move || Request::Send(to, message)),
            to => self.requests.try_send_with(move || Request::send(to, message)),
        };
        sent.map(drop).map_err(|refused| match refused {
            Refused::Full(request) => SendError::Full(message_of(request)),
            Refused::Closed(request) => SendError::Closed(message_of(request)),
        })
    }

    /// Sends, and gives the answer that the event declares with `#[message(reply = …)]`. For an
    /// event that declares none, and for the enum itself, it gives the reply as the enum.
    ///
    /// The timeout covers the whole call, with any wait for room in the inbox. If this future is
    /// dropped, an accepted message is still delivered, and the host stops waiting.
    ///
    /// # Errors
    /// The time ran out, the actor does not handle it, ended without a reply or replied with another
    /// variant, or the host shut down.
    pub async fn ask<P: Handles<E>, E: Question<M>>(
        &self,
        to: impl Recipient<P>,
        event: E,
        timeout: Duration,
    ) -> Result<E::Answer, AskError> {
        let reply = (*self.reply_to(Target::of(&to), event, E::ANSWER_INDEX, timeout).await?)?;
        // The host has made a dead letter of any other variant.
        E::take_answer(reply).or(Err(NoAnswer::WrongAnswer.into()))
    }

    /// [`ask`](Self::ask), for anything that converts to a message. It gives any reply as the enum.
    ///
    /// # Errors
    /// As `ask`.
    pub async fn ask_any<P: Handles<E>, E: Into<M>>(
        &self,
        to: impl Recipient<P>,
        event: E,
        timeout: Duration,
    ) -> Result<M, AskError> {
        Ok((*self.reply_to(Target::of(&to), event, None, timeout).await?)?)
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
        let result = self.exchange(Request::call(call), result).await.ok_or(Closed)?;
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
        self.requests.close();
        // It fails only if the host has ended.
        drop(self.control.try_send(Control::ShutDown(milliseconds(grace))));
        self.end.announce_shutdown();
    }

    /// Waits until the host has ended, and every actor has been dropped.
    pub async fn join(&self) -> ShutdownReport {
        self.end.report().await
    }

    async fn wait_to_send(&self, to: Target, message: M) -> Result<(), SendError<M>> {
        let sent = as_same_sender(pin!(self.requests.send(Request::send(to, message)))).await;
        sent.map(drop).map_err(|refused| SendError::Closed(message_of(refused)))
    }

    fn reply_to(
        &self,
        to: Target,
        event: impl Into<M>,
        declared: Option<usize>,
        timeout: Duration,
    ) -> impl Future<Output = Result<Box<Result<M, NoAnswer>>, AskError>> {
        let (deadline, caller) = (Deadline::after(timeout), Caller::current());
        let ask = move |answer| {
            let message = event.into();
            Request::Ask(Box::new(Ask { to, message, declared, deadline, answer, caller }))
        };
        self.answer_to(ask, deadline)
    }

    async fn answer_to(
        &self,
        request: impl FnOnce(Answer<M>) -> Request<M>,
        deadline: Deadline,
    ) -> Result<Box<Result<M, NoAnswer>>, AskError> {
        let (answer, outcome) = oneshot::channel();
        let request = request(answer);
        let ask = match self.requests.try_send_with(move || request) {
            Ok(ask) => ask,
            Err(Refused::Closed(_)) => return Err(AskError::Closed),
            // Boxed, so that every other ask has a small future.
            Err(Refused::Full(request)) => Box::pin(self.send_by(request, deadline)).await?,
        };
        // Dropped after `outcome`, so that a host that hears of it too early finds that closed.
        let withdrawal = Withdrawal { ask, control: &self.control };
        let outcome = outcome.await;
        std::mem::forget(withdrawal);
        outcome.or(Err(AskError::Closed))
    }

    /// The host keeps the timeout only of what it has accepted.
    async fn send_by(&self, request: Request<M>, deadline: Deadline) -> Result<Position, AskError> {
        let accepted = async { self.requests.send(request).await.or(Err(AskError::Closed)) };
        let expired = async {
            futures_timer::Delay::new(deadline.left_at(Instant::now()).min(LONGEST_WAIT)).await;
            Err(NoAnswer::Timeout.into())
        };
        as_same_sender(pin!(accepted)).or(expired).await
    }

    /// `None` if the host shut down first.
    async fn exchange<T>(&self, request: Request<M>, answer: oneshot::Receiver<T>) -> Option<T> {
        self.requests.send(request).await.ok()?;
        answer.await.ok()
    }
}

impl<M: Send + 'static> Handle<M> {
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
        let (to, deadline, caller) = (Target::of(&to), Deadline::after(timeout), Caller::current());
        let held_for = Target::of(&to);
        let (panicked, panic) = oneshot::channel();
        let ask = |answer| {
            let ask = move |host: &mut Host<M>| {
                let reply_to = host.address_of_ask(&to);
                match catch_unwind(AssertUnwindSafe(|| event(reply_to).into())) {
                    Ok(message) => {
                        host.ask(Ask { to, message, declared: None, deadline, answer, caller })
                    }
                    Err(panic) => drop(panicked.send(panic)),
                }
            };
            Request::Call(Box::new(Call { to: Some(held_for), run: Box::new(ask) }))
        };
        let answer = self.answer_to(ask, deadline).await;
        Ok((*panic.try_recv().map_or(answer, |panic| resume_unwind(panic))?)?)
    }

    /// Waits for an actor's end, and gives its output or error. It may have ended already, within
    /// the host's last [`KEPT_ENDINGS`](crate::KEPT_ENDINGS).
    ///
    /// # Errors
    /// The host had shut down before the call.
    pub async fn wait<P>(&self, actor: ActorRef<P>) -> Result<Ending<M>, Closed> {
        let (actor, (waiter, ending)) = (actor.untyped(), oneshot::channel());
        let wait = move |host: &mut Host<M>| host.add_waiter(actor, Waiter::Taker(waiter));
        self.exchange(Request::call(wait), ending).await.ok_or(Closed)
    }
}

/// Tells the host if it is dropped. The caller forgets it once the outcome is there.
struct Withdrawal<'a> {
    ask: Position,
    control: &'a Sender<Control>,
}

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        // It fails only if the host has ended.
        drop(self.control.try_send(Control::Withdraw(self.ask)));
    }
}

fn message_of<M>(request: Request<M>) -> M {
    let (Request::Send(_, message)
    | Request::SendByName(_, message)
    | Request::SendToEntity(_, message)) = request
    else {
        unreachable!("a channel hands back what it was given")
    };
    message
}

impl<M: 'static> Clone for Handle<M> {
    fn clone(&self) -> Self {
        let (requests, control) = (self.requests.clone(), self.control.clone());
        Self { requests, control, end: self.end.clone(), host_thread: self.host_thread }
    }
}

impl<M: 'static> fmt::Debug for Handle<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").field("closed", &self.requests.is_closed()).finish_non_exhaustive()
    }
}
