use core::fmt;

use crate::ActorRef;

/// The result of a call to xactor. A call that fails changes nothing.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why a call was refused, or a chart gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No actor has ever had this address.
    #[error("address {0} names no actor")]
    UnknownActor(ActorRef),
    /// The actor's record is gone.
    #[error("actor {0} has ended, and `reap` has forgotten how")]
    Forgotten(ActorRef),
    /// `reply` had nobody to reply to.
    #[error("there is no sender to reply to: this turn was caused by the host, or is a start")]
    NoSender,
    /// The call needs an active actor.
    #[error("actor {0} has already ended")]
    AlreadyEnded(ActorRef),
    /// `stop_child` was given some other actor.
    #[error("address {0} does not name a child of this actor")]
    NotAChild(ActorRef),
    /// A cause was resumed by an actor that did not keep it.
    #[error("this cause was kept by another actor")]
    ForeignCause,
    /// Nothing handled a message, under `unhandled = fail`.
    #[error("nothing handles the message `{0}`")]
    Unhandled(&'static str),
    /// A chart was given an event after one of its steps had failed.
    #[error("the machine has failed, and takes no more events")]
    MachineFailed,
    /// The execution cannot pay.
    #[error(
        "out of fuel: this needs {needed} and the execution has {left} left; work that never ends \
         can act under each job's own cause (`Turn::keep`), or go on in a new execution \
         (`wake_after(0, event)`)"
    )]
    OutOfFuel {
        /// What the call costs.
        needed: u32,
        /// What the execution has.
        left: u32,
    },
    /// Too many `start`s were running inside each other.
    #[error("starts are nested {0} deep; spawn the next child from a message instead")]
    StartDepth(u32),
    /// A chart was told to defer one message more than it may hold.
    #[error(
        "the chart already holds its limit of {0} deferred messages; see `Machine::with_held_limit`"
    )]
    HeldLimit(usize),
    /// A chart that runs alone did not come to rest.
    #[error("the chart did not settle in {0} steps; look for a cycle of `always` or `raise` rows")]
    StepLimit(u32),
    /// A chart with no allocator raised more events than can wait.
    #[error("more than {0} raised events are waiting, which needs the feature `alloc`")]
    RaiseLimit(usize),
}

/// The two kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum ErrorKind {
    /// The call made no sense.
    InvalidArgument,
    /// The call would have passed a bound.
    ResourceLimit,
}

impl Error {
    /// Whether the call made no sense, or would have passed a bound.
    pub const fn kind(&self) -> ErrorKind {
        match self {
            Self::UnknownActor(_)
            | Self::Forgotten(_)
            | Self::NoSender
            | Self::AlreadyEnded(_)
            | Self::NotAChild(_)
            | Self::ForeignCause
            | Self::Unhandled(_)
            | Self::MachineFailed => ErrorKind::InvalidArgument,
            Self::OutOfFuel { .. }
            | Self::StartDepth(_)
            | Self::HeldLimit(_)
            | Self::StepLimit(_)
            | Self::RaiseLimit(_) => ErrorKind::ResourceLimit,
        }
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::InvalidArgument => "invalid_argument",
            Self::ResourceLimit => "resource_limit",
        })
    }
}

/// The error of an actor whose logic panicked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the actor panicked")]
#[non_exhaustive]
pub struct Panicked;
