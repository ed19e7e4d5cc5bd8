//! What a row can be triggered by: a message, or the end of a watched actor.

use core::marker::PhantomData;

use xactor_core::{Ended, Event, Message, NoReply, Unchecked};

#[derive(Clone)]
pub enum Input<M> {
    Message(M),
    Ended(Ended),
    /// A method has it.
    Taken,
}

impl<M> Input<M> {
    /// Takes it, if it is a message.
    #[inline]
    pub fn take_message(&mut self) -> Option<M> {
        match core::mem::replace(self, Self::Taken) {
            Self::Message(message) => return Some(message),
            other => *self = other,
        }
        None
    }
}

/// An event of `M`, or [`Ended`]. `Kind` is inferred. It keeps the two impls apart, and has what the event
/// declares as its reply: an associated type would repeat the error about a type that is no event.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event of `{M}`",
    label = "not an event of `{M}`",
    note = "`{M}` needs `#[derive(Message)]`, and a variant for this event",
    note = "a variant `Name(Type)` has an event `Name` of its own; to make `Type` the event, mark \
            the variant `#[message(event)]`"
)]
pub trait Trigger<M, Kind>: Sized {
    const INDEX: usize;

    fn from_input(input: Input<M>) -> Result<Self, Input<M>>;
    fn into_input(self) -> Input<M>;
}

pub enum AsEvent {}
pub enum AsSignal {}

#[diagnostic::do_not_recommend]
impl<M, E: Event<M, Reply = Reply>, Reply> Trigger<M, (Reply, AsEvent)> for E {
    const INDEX: usize = <E as Event<M>>::INDEX;

    #[inline(always)]
    fn from_input(input: Input<M>) -> Result<Self, Input<M>> {
        match input {
            Input::Message(message) => E::take(message).map_err(Input::Message),
            other => Err(other),
        }
    }

    #[inline(always)]
    fn into_input(self) -> Input<M> {
        Input::Message(self.into())
    }
}

#[diagnostic::do_not_recommend]
impl<M: Message> Trigger<M, (NoReply, AsSignal)> for Ended {
    const INDEX: usize = Self::index::<M>();

    fn from_input(input: Input<M>) -> Result<Self, Input<M>> {
        if let Input::Ended(ended) = input { Ok(ended) } else { Err(input) }
    }

    fn into_input(self) -> Input<M> {
        Input::Ended(self)
    }
}

#[inline(always)]
pub const fn index_of<E: Trigger<M, Kind>, M, Kind>() -> usize {
    E::INDEX
}

/// The event in an input whose index has been checked.
#[inline(always)]
pub fn extract<E: Trigger<M, Kind>, M, Kind>(input: Input<M>) -> E {
    match E::from_input(input) {
        Ok(event) => event,
        Err(other) => {
            // A path that could drop the message would keep it out of registers.
            core::mem::forget(other);
            unreachable!("a message's `index` disagrees with its event's `INDEX`")
        }
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` and `{First}` are different events with one name",
    label = "the table already has `{First}`",
    note = "a name with no path is taken for the one with a path; write both with their paths"
)]
pub trait SameEvent<First> {}

#[diagnostic::do_not_recommend]
impl<E> SameEvent<E> for E {}

#[inline(always)]
pub const fn same_event<E: SameEvent<First>, First>() {}

#[diagnostic::on_unimplemented(
    message = "this event is a question, and nothing in its row answers it",
    label = "has a `#[message(reply = …)]`",
    note = "give the row an action that takes `xactor::Reply<Answer>`, or that returns what \
            `turn.forward` gives",
    note = "to leave it unanswered, write `/ ignore`"
)]
pub trait NoQuestion {}

#[diagnostic::do_not_recommend]
impl NoQuestion for NoReply {}
#[diagnostic::do_not_recommend]
impl NoQuestion for Unchecked {}

#[inline(always)]
pub const fn no_question<Declared: NoQuestion, As>(_: PhantomData<(Declared, As)>) {}

/// What an event declares, as a value. An error about that can then point somewhere else than one
/// about the event.
#[inline(always)]
pub const fn declared<E: Trigger<M, Kind>, M, Kind>() -> PhantomData<Kind> {
    PhantomData
}
