//! What a row can be triggered by: a message, or the end of a watched actor.

use xactor_core::{Ended, Event, Message};

pub enum Input<M> {
    Message(M),
    Ended(Ended),
    /// A method has it.
    Taken,
}

/// An event of `M`, or [`Ended`]. `Kind` only keeps the two impls apart, and is inferred.
pub trait Trigger<M, Kind>: Sized {
    const INDEX: usize;

    fn from_input(input: Input<M>) -> Result<Self, Input<M>>;
    fn into_input(self) -> Input<M>;
}

pub enum AsEvent {}
pub enum AsSignal {}

impl<M, E: Event<M>> Trigger<M, AsEvent> for E {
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

impl<M: Message> Trigger<M, AsSignal> for Ended {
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
        Err(_) => unreachable!("a message's `index` disagrees with its event's `INDEX`"),
    }
}
