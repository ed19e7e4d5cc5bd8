//! Answering later, or having another actor answer.

use core::fmt;
use core::marker::PhantomData;

use super::Turn;
use crate::store::parked::Loose;
use crate::{
    ActorRef, EntityError, Error, Handles, IntoMessage, NoAnswer, Question, Recipient, Result,
    Status,
};

/// The way back to whoever asked, for one answer of the type `A`.
///
/// A handler or an action gets it as a parameter. It is plain data, which can be stored, or sent to
/// another actor or node. The default one leads to nobody.
#[must_use = "whoever asked waits until this is given an answer with `send`"]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(transparent, bound = ""))]
pub struct Reply<A> {
    to: Option<ActorRef>,
    #[cfg_attr(feature = "serde", serde(skip))]
    answer: PhantomData<fn(A)>,
}

/// Shows that a question has gone on to an actor that answers it with `A`. Return it in place of
/// the answer.
pub struct Forwarded<A>(PhantomData<fn(A)>);

impl<A> Reply<A> {
    /// The way back to this turn's sender, for a logic that is written by hand.
    #[inline]
    pub fn new<M>(turn: &Turn<M>) -> Self {
        Self { to: turn.sender(), answer: PhantomData }
    }

    /// Who asked; `None` if nobody did. [`Turn::is_alive`] says whether it still waits.
    pub fn asker(&self) -> Option<ActorRef> {
        self.to
    }

    /// Answers. If nobody asked or waits, the answer is a dead letter.
    ///
    /// # Errors
    /// As [`Turn::reply`].
    #[inline(always)]
    pub fn send<M>(self, turn: &mut Turn<M>, answer: A) -> Result<()>
    where
        A: IntoMessage<M>,
    {
        turn.reply_to(self.to, answer)
    }

    /// Sends `event` as if whoever asked had, so that its receiver answers them.
    ///
    /// # Errors
    /// As [`Turn::send`]. Their request fails at once.
    pub fn forward<M, P: Handles<E>, E: Question<M, Answer = A>>(
        self,
        turn: &mut Turn<M>,
        to: impl Recipient<P>,
        event: E,
    ) -> Result<Forwarded<A>> {
        self.forward_any(turn, to, event).map(|()| Forwarded(PhantomData))
    }

    /// [`forward`](Self::forward), for generic code: nothing checks what the answer will be.
    ///
    /// # Errors
    /// As `forward`.
    pub fn forward_any<M, P: Handles<E>, E: IntoMessage<M>>(
        self,
        turn: &mut Turn<M>,
        to: impl Recipient<P>,
        event: E,
    ) -> Result<()> {
        // What an entity forwards is stored as mail, which has no request.
        let is_open = |turn: &Turn<M>, it| turn.transaction.is_none() && turn.is_request(it);
        let to = turn.resolve_for(&to, |turn| self.to.filter(|&it| is_open(turn, it)));
        match turn.send_as(self.to.map_or(0, ActorRef::address), to, event.into()) {
            // A caller that gives a bad key, or gives up, must not end an actor that serves others.
            Err(Error::Entity(EntityError::KeyTooLong(_) | EntityError::KeyWithoutAsk))
                if turn.transaction.is_none() =>
            {
                Ok(())
            }
            sent => sent,
        }
    }
}

impl<M> Turn<M> {
    /// Sends with this turn's sender, so that the next actor answers the first caller. Their
    /// request now fails if that actor ends, and no longer if this one does.
    ///
    /// # Errors
    /// As [`send`](Self::send). Their request fails at once. It is `Ok`, and a dead letter, if an
    /// entity's key is too long, or has an idempotency key and they wait for no answer.
    pub fn forward<P: Handles<E>, E: Question<M>>(
        &mut self,
        to: impl Recipient<P>,
        event: E,
    ) -> Result<Forwarded<E::Answer>> {
        Reply::new(self).forward(self, to, event)
    }

    /// [`forward`](Self::forward), for generic code: nothing checks what the answer will be.
    ///
    /// # Errors
    /// As `forward`.
    pub fn forward_any<P: Handles<E>, E: IntoMessage<M>>(
        &mut self,
        to: impl Recipient<P>,
        event: E,
    ) -> Result<()> {
        Reply::<M>::new(self).forward_any(self, to, event)
    }

    /// Whether an address is that of a request or an ask that has no outcome yet.
    pub fn is_request(&self, address: ActorRef) -> bool {
        self.request_at(address.address()).is_some()
    }

    fn send_as(&mut self, from: u64, to: Result<ActorRef>, message: M) -> Result<()> {
        let execution = self.acting.execution;
        let sent = match to {
            Ok(to) => self.send_checked(to, Loose { message, from, execution }).map(|()| to),
            Err(error) => Err(self.refuse(None, from, message, error)),
        };
        let request = self.request_at(from).filter(|_| self.transaction.is_none());
        let Some(request) = request else { return sent.map(drop) };
        self.pending.clear_target(request);
        let to =
            sent.inspect_err(|&error| self.give_up(request, NoAnswer::Refused(error), execution))?;
        let slot = self.records.find(to);
        match slot.zip(slot.and_then(|slot| self.records[slot].life.status())) {
            Some((slot, Status::Active)) => self.pending.set_target(request, slot),
            _ if self.parked.keeper_of(to).is_some() => {}
            ended => self.give_up(request, NoAnswer::Ended(ended.map(|it| it.1)), execution),
        }
        Ok(())
    }
}

// Derives would ask these traits of `A` too.
impl<A> Default for Reply<A> {
    fn default() -> Self {
        Self { to: None, answer: PhantomData }
    }
}

/// So that messages and machines can be cloned. A request still takes only its first answer.
impl<A> Clone for Reply<A> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<A> PartialEq for Reply<A> {
    fn eq(&self, other: &Self) -> bool {
        self.to == other.to
    }
}

impl<A> Eq for Reply<A> {}

impl<A> fmt::Debug for Reply<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Reply").field(&self.to).finish()
    }
}

impl<A> fmt::Debug for Forwarded<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Forwarded")
    }
}
