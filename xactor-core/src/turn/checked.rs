//! Timers and requests that compile only if their actor handles what comes back.

use super::Turn;
use crate::{
    ActorRef, Error, Handles, IntoMessage, NoAnswer, Question, Recipient, Result, TimerKey,
};

/// An actor calls these on its own address, which it gets as `me: ActorRef<Self>`. Each is the
/// turn's call of that name, checked: the actor must have a method or a row for what comes back.
///
/// Each fails as the turn's call does, and with [`Error::NotMe`] on another actor's address.
#[expect(clippy::missing_errors_doc, reason = "they are given once, above")]
impl<P> ActorRef<P> {
    /// [`Turn::wake_at`].
    #[inline]
    pub fn wake_at<M, E: IntoMessage<M>>(
        self,
        turn: &mut Turn<M>,
        deadline: u64,
        event: E,
    ) -> Result<()>
    where
        P: Handles<E>,
    {
        turn.require_me(self)?.wake_at(deadline, event)
    }

    /// [`Turn::wake_after`].
    #[inline]
    pub fn wake_after<M, E: IntoMessage<M>>(
        self,
        turn: &mut Turn<M>,
        delay: u64,
        event: E,
    ) -> Result<()>
    where
        P: Handles<E>,
    {
        turn.require_me(self)?.wake_after(delay, event)
    }

    /// [`Turn::wake_at_keyed`].
    #[inline]
    pub fn wake_at_keyed<M, E: IntoMessage<M>>(
        self,
        turn: &mut Turn<M>,
        deadline: u64,
        event: E,
        key: impl Into<TimerKey>,
    ) -> Result<()>
    where
        P: Handles<E>,
    {
        turn.require_me(self)?.wake_at_keyed(deadline, event, key)
    }

    /// [`Turn::wake_after_keyed`].
    #[inline]
    pub fn wake_after_keyed<M, E: IntoMessage<M>>(
        self,
        turn: &mut Turn<M>,
        delay: u64,
        event: E,
        key: impl Into<TimerKey>,
    ) -> Result<()>
    where
        P: Handles<E>,
    {
        turn.require_me(self)?.wake_after_keyed(delay, event, key)
    }

    /// [`Turn::wake_every`].
    pub fn wake_every<M, E>(self, turn: &mut Turn<M>, period: u64, event: E) -> Result<()>
    where
        P: Handles<E>,
        E: IntoMessage<M> + Clone + 'static,
    {
        turn.require_me(self)?.wake_every(period, event)
    }

    /// [`Turn::wake_every_keyed`].
    pub fn wake_every_keyed<M, E>(
        self,
        turn: &mut Turn<M>,
        period: u64,
        event: E,
        key: impl Into<TimerKey>,
    ) -> Result<()>
    where
        P: Handles<E>,
        E: IntoMessage<M> + Clone + 'static,
    {
        turn.require_me(self)?.wake_every_keyed(period, event, key)
    }

    /// [`Requests::request`](crate::Requests::request). A reply other than the declared answer is [`NoAnswer::WrongAnswer`].
    #[inline]
    pub fn request<M: 'static, Q: Handles<E>, E: Question<M>, F: IntoMessage<M>>(
        self,
        turn: &mut Turn<M>,
        to: impl Recipient<Q>,
        event: E,
        timeout: u64,
        unanswered: impl FnOnce(NoAnswer) -> F + 'static,
    ) -> Result<()>
    where
        P: Handles<E::Answer> + Handles<F>,
    {
        turn.require_me(self)?.request_answer(to, event, E::ANSWER_INDEX, timeout, unanswered)
    }

    /// [`Requests::request_with`](crate::Requests::request_with), whose `outcome` is given the declared answer.
    #[inline]
    pub fn request_with<M: 'static, Q: Handles<E>, E: Question<M>, F: IntoMessage<M>>(
        self,
        turn: &mut Turn<M>,
        to: impl Recipient<Q>,
        event: impl FnOnce(ActorRef) -> E + 'static,
        timeout: u64,
        outcome: impl FnOnce(Result<E::Answer, NoAnswer>) -> F + 'static,
    ) -> Result<()>
    where
        P: Handles<F>,
        E::Answer: 'static,
    {
        let take: fn(M) -> Result<E::Answer, M> = E::take_answer;
        turn.require_me(self)?.request_converted(
            to,
            event,
            E::ANSWER_INDEX,
            timeout,
            move |reply| {
                outcome(reply.and_then(|reply| take(reply).or(Err(NoAnswer::WrongAnswer))))
            },
        )
    }
}

impl<M> Turn<M> {
    /// Gives this turn, if it is that actor's.
    ///
    /// # Errors
    /// It is another's.
    #[inline(always)]
    pub fn require_me<P>(&mut self, me: ActorRef<P>) -> Result<&mut Self> {
        if me == self.me() { Ok(self) } else { Err(Error::NotMe(me.untyped())) }
    }
}
