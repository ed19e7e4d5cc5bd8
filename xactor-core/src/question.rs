//! Events that declare their answer.

use core::marker::PhantomData;

use crate::Event;

/// What can be asked among the messages `M`: any event, or the enum itself.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event of `{M}`",
    label = "cannot be asked",
    note = "ask with one of the enum's events, or use `ask_any` for anything that converts to it"
)]
pub trait Question<M>: Into<M> {
    /// The event that its `#[message(reply = …)]` names, or else `M`.
    type Answer;

    /// That event's [`INDEX`](Event::INDEX).
    const ANSWER_INDEX: Option<usize>;

    /// Takes the answer out of a reply.
    ///
    /// # Errors
    /// Hands the reply back if it is another variant.
    fn take_answer(reply: M) -> Result<Self::Answer, M>;
}

#[diagnostic::do_not_recommend]
impl<M, E: Event<M>> Question<M> for E {
    type Answer = <E::Reply as Declared<M>>::Answer;
    const ANSWER_INDEX: Option<usize> = <E::Reply as Declared<M>>::INDEX;

    #[inline]
    fn take_answer(reply: M) -> Result<Self::Answer, M> {
        E::Reply::take(reply)
    }
}

/// What a variant says of its reply.
#[doc(hidden)]
pub trait Declared<M> {
    type Answer;
    const INDEX: Option<usize>;

    fn take(reply: M) -> Result<Self::Answer, M>;
}

#[doc(hidden)]
#[derive(Debug)]
pub enum NoReply {}

#[doc(hidden)]
#[derive(Debug)]
pub struct Replies<A>(PhantomData<A>);

/// Stands for a reply that cannot be known.
#[doc(hidden)]
#[derive(Debug)]
pub enum Unchecked {}

impl<M> Declared<M> for Unchecked {
    type Answer = M;
    const INDEX: Option<usize> = None;

    fn take(reply: M) -> Result<M, M> {
        Ok(reply)
    }
}

impl<M> Declared<M> for NoReply {
    type Answer = M;
    const INDEX: Option<usize> = None;

    #[inline]
    fn take(reply: M) -> Result<M, M> {
        Ok(reply)
    }
}

impl<M, A: Event<M>> Declared<M> for Replies<A> {
    type Answer = A;
    const INDEX: Option<usize> = Some(A::INDEX);

    #[inline]
    fn take(reply: M) -> Result<A, M> {
        A::take(reply)
    }
}
