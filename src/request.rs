//! Requests that get exactly one outcome.
//!
//! Each request is sent by a small actor of its own. An answer can so be told from any other
//! message, and a late one has nowhere to go.

use crate::{
    ActorLogic, ActorRef, Envelope, Error, Handled, Handles, Prepaid, Result, Signal, Status,
    Timeout, Turn,
};

/// Why a request has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoAnswer {
    /// Its time ran out.
    #[error("no answer came in time")]
    Timeout,
    /// Its target ended first. The status is `None` if the target had been reaped.
    #[error("the actor ended without answering")]
    Ended(Option<Status>),
    /// It could not be sent.
    #[error(transparent)]
    Refused(Error),
}

/// What a request costs: its message, its timer, its watch, and its outcome's way back.
const COST: u32 = 4;

/// Requests between actors. The prelude brings these methods to [`Turn`].
pub trait Requests<M> {
    /// Sends `event`, and has exactly one message come back: the target's reply as it is, or
    /// what `unanswered` makes of a timeout or of the target's end. It costs four units of fuel.
    ///
    /// That message has this turn's sender, so a `reply` to it answers whoever caused the request.
    /// If that is this actor itself, as for a timer, it has none.
    ///
    /// # Errors
    /// This actor has ended, or the execution cannot pay.
    fn request<P: Handles<E>, E: Into<M>, F: Into<M>>(
        &mut self,
        to: ActorRef<P>,
        event: E,
        timeout: u64,
        unanswered: impl FnOnce(NoAnswer) -> F + 'static,
    ) -> Result<()>;

    /// [`request`](Self::request), for an event that carries its reply address, or an outcome
    /// that has to say which request it belongs to.
    ///
    /// # Errors
    /// As `request`.
    fn request_with<P: Handles<E>, E: Into<M>, F: Into<M>>(
        &mut self,
        to: ActorRef<P>,
        event: impl FnOnce(ActorRef) -> E + 'static,
        timeout: u64,
        outcome: impl FnOnce(Result<M, NoAnswer>) -> F + 'static,
    ) -> Result<()>;
}

impl<M: 'static> Requests<M> for Turn<M> {
    fn request<P: Handles<E>, E: Into<M>, F: Into<M>>(
        &mut self,
        to: ActorRef<P>,
        event: E,
        timeout: u64,
        unanswered: impl FnOnce(NoAnswer) -> F + 'static,
    ) -> Result<()> {
        let message: M = event.into();
        let outcome =
            |outcome: Result<M, NoAnswer>| outcome.unwrap_or_else(|why| unanswered(why).into());
        self.request_with(to.untyped(), |_| message, timeout, outcome)
    }

    fn request_with<P: Handles<E>, E: Into<M>, F: Into<M>>(
        &mut self,
        to: ActorRef<P>,
        event: impl FnOnce(ActorRef) -> E + 'static,
        timeout: u64,
        outcome: impl FnOnce(Result<M, NoAnswer>) -> F + 'static,
    ) -> Result<()> {
        if self.fuel() < COST {
            return Err(Error::OutOfFuel { needed: COST, left: self.fuel() });
        }
        let (requester, sender) = (self.me(), caller(self));
        let deliver =
            move |turn: &mut Turn<M>, answer| turn.relay(requester, sender, outcome(answer).into());
        self.spawn_coupled(Asker::new(to.untyped(), |me| event(me).into(), timeout, deliver))
            .map(drop)
    }
}

/// Whom a `reply` to the outcome of this turn's request or job reaches. A timer's sender is its own
/// actor, which would answer itself for ever.
pub(crate) fn caller<M>(turn: &Turn<M>) -> Option<ActorRef> {
    turn.sender().filter(|&sender| sender != turn.me())
}

/// Sends one request, gives its first outcome to `deliver`, and ends.
pub(crate) struct Asker<E, D> {
    target: ActorRef,
    timeout: u64,
    event: Option<E>,
    deliver: Option<D>,
    way_back: Option<Prepaid>,
}

impl<E, D> Asker<E, D> {
    pub fn new(target: ActorRef, event: E, timeout: u64, deliver: D) -> Self {
        Self { target, timeout, event: Some(event), deliver: Some(deliver), way_back: None }
    }

    fn ask<M>(&mut self, turn: &mut Turn<M>) -> Result<()>
    where
        E: FnOnce(ActorRef) -> M,
    {
        self.way_back = Some(turn.prepay()?);
        turn.watch(self.target)?;
        turn.arm_timeout(Timeout(0), self.timeout)?;
        self.event.take().map_or(Ok(()), |event| turn.send(self.target, event(turn.me())))
    }

    fn conclude<M>(&mut self, turn: &mut Turn<M>, outcome: Result<M, NoAnswer>) -> Handled
    where
        D: FnOnce(&mut Turn<M>, Result<M, NoAnswer>) -> Result<()>,
    {
        match (self.deliver.take(), self.way_back.take()) {
            (Some(deliver), Some(prepaid)) => {
                turn.redeem(prepaid, |turn| deliver(turn, outcome))?
            }
            (Some(deliver), None) => deliver(turn, outcome)?,
            (None, _) => {}
        }
        Ok(turn.stop()?)
    }
}

#[diagnostic::do_not_recommend]
impl<M, E, D> ActorLogic<M> for Asker<E, D>
where
    E: FnOnce(ActorRef) -> M + 'static,
    D: FnOnce(&mut Turn<M>, Result<M, NoAnswer>) -> Result<()> + 'static,
{
    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        self.ask(turn).or_else(|error| self.conclude(turn, Err(NoAnswer::Refused(error))))
    }

    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        self.conclude(turn, Ok(cause.payload))
    }

    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        let why = if let Signal::Ended(ended) = signal {
            NoAnswer::Ended(ended.status)
        } else {
            NoAnswer::Timeout
        };
        self.conclude(turn, Err(why))
    }
}
