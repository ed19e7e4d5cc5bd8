use crate::{ActorRef, Message, Status};

/// What the runtime tells an actor outside its message enum. It waits in the mailbox like a
/// message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Signal {
    /// A delay given to `Turn::signal_after` has passed.
    Timeout(Timeout),
    /// A watched actor has ended.
    Ended(Ended),
}

/// Names one of an actor's timeouts. A chart has one for each `after`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Timeout(pub u32);

/// The end of a watched actor. `#[actor]` methods and chart rows take it like an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Ended {
    /// Who ended.
    pub actor: ActorRef,
    /// How. `None` if it had been reaped before it was watched.
    pub status: Option<Status>,
    /// Whether it ended while it handled a message from elsewhere, and not in its start or on one
    /// of its own timers, signals and outcomes.
    #[cfg_attr(feature = "serde", serde(default))]
    pub on_mail: bool,
}

const SIGNAL_NAMES: [&str; 2] = ["xactor::Timeout", "xactor::Ended"];

impl Ended {
    /// The payload index of this signal among the messages `M`.
    pub const fn index<M: Message>() -> usize {
        M::COUNT + 1
    }
}

impl Signal {
    /// Its payload index: signals come after the last variant of `M`.
    pub const fn index<M: Message>(&self) -> usize {
        match self {
            Self::Timeout(_) => M::COUNT,
            Self::Ended(_) => Ended::index::<M>(),
        }
    }
}

/// The name of the variant or signal with this payload index, given [`Message::NAMES`].
pub fn payload_name(names: &[&'static str], index: usize) -> &'static str {
    names.get(index).or_else(|| SIGNAL_NAMES.get(index - names.len())).unwrap_or(&"?")
}
