use core::fmt;

use crate::{ActorRef, EntityError};

/// The result of a call to xactor. A call that fails changes nothing.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Behind a name, so that serde does not try to borrow it. It is empty once deserialised.
type VariantName = &'static str;

/// Why a call was refused, or a chart gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Error {
    /// No actor has ever had this address.
    UnknownActor(ActorRef),
    /// The actor's record is gone.
    Forgotten(ActorRef),
    /// `reply` had nobody to reply to, in an execution that the host named.
    NoSender,
    /// The call needs an active actor.
    AlreadyEnded(ActorRef),
    /// `stop_child` was given some other actor.
    NotAChild(ActorRef),
    /// A cause was resumed by an actor that did not keep it.
    ForeignCause,
    /// Nothing handled a message, under `unhandled = fail`.
    Unhandled(#[cfg_attr(feature = "serde", serde(skip))] VariantName),
    /// A chart was given an event after one of its steps had failed.
    MachineFailed,
    /// The execution cannot pay.
    OutOfFuel {
        /// What the call costs.
        needed: u32,
        /// What the execution has.
        left: u32,
    },
    /// Too many `start`s were running inside each other.
    StartDepth(u32),
    /// A chart was told to defer one message more than it may hold.
    HeldLimit(usize),
    /// A chart did not come to rest.
    StepLimit(u32),
    /// This actor has helped to fill `Budgets::waiting`.
    WaitingLimit(usize),
    /// So much waits beyond `Budgets::waiting` that even this actor is refused.
    Overloaded(usize),
    /// This actor's family has helped to fill `Budgets::actors`.
    ActorLimit(usize),
    /// This actor's family filled a limit by multiplying, and may spawn no more.
    Runaway,
    /// A message was sent to a `Name` that no actor has or is about to have.
    Unnamed,
    /// A chart with no allocator raised more events than can wait.
    RaiseLimit(usize),
    /// A message for another node does not fit a frame.
    TooLarge {
        /// Its size when serialised.
        bytes: u32,
        /// The room in a frame.
        limit: u32,
    },
    /// A message for another node could not be serialised.
    Unsendable,
    /// The receiver's node has no such variant.
    UnknownVariant,
    /// The receiver's node has the variant, and could not decode its fields.
    Undecodable,
    /// The receiver's node refused a message, for a reason that this release does not know.
    RefusedElsewhere,
    /// A call that an actor makes on its own address was made on this one.
    NotMe(ActorRef),
    /// A child that did this actor's work, such as a retry's, failed or was stopped from outside.
    DelegateLost(ActorRef),
    /// A call to an entity, or by one, was refused.
    Entity(EntityError),
}

impl From<EntityError> for Error {
    fn from(error: EntityError) -> Self {
        Self::Entity(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownActor(actor) => write!(f, "address {actor} names no actor"),
            Self::Forgotten(actor) => {
                write!(f, "actor {actor} has ended, and `reap` has forgotten how")
            }
            Self::NoSender => f.write_str(
                "there is no sender to reply to: this turn was caused by the host, or is a \
                 start",
            ),
            Self::AlreadyEnded(actor) => {
                write!(f, "actor {actor} has already ended")
            }
            Self::NotAChild(actor) => {
                write!(f, "address {actor} does not name a child of this actor")
            }
            Self::ForeignCause => f.write_str("this cause was kept by another actor"),
            Self::Unhandled(name) => write!(f, "nothing handles the message `{name}`"),
            Self::MachineFailed => f.write_str("the machine has failed, and takes no more events"),
            Self::OutOfFuel { needed, left } => write!(
                f,
                "out of fuel: this needs {needed} and the execution has {left} left; raise \
                 `Budgets::fuel`, or use `Budgets::default()`, which never runs dry"
            ),
            Self::StartDepth(limit) => write!(
                f,
                "starts are nested {limit} deep; spawn the next child from a message instead"
            ),
            Self::HeldLimit(limit) => write!(
                f,
                "the chart already holds its limit of {limit} deferred messages; see \
                 `Machine::with_held_limit`"
            ),
            Self::StepLimit(limit) => write!(
                f,
                "the chart did not settle in {limit} steps; look for a cycle of `always` or \
                 `raise` rows"
            ),
            Self::WaitingLimit(limit) => write!(
                f,
                "the limit of {limit} waiting messages, timers and requests is reached, and this \
                 caller filled it; have it wait for answers before it sends more, or raise \
                 `Budgets::with_waiting`"
            ),
            Self::Overloaded(limit) => write!(
                f,
                "far more than the limit of {limit} messages, timers and requests are waiting; \
                 look for the actors that were refused before this one"
            ),
            Self::ActorLimit(limit) => write!(
                f,
                "the limit of {limit} live actors is reached, and this caller filled it; stop \
                 those that are done, or raise `Budgets::with_actors`"
            ),
            Self::Runaway => f.write_str(
                "this actor's family multiplied until it filled a limit, and may spawn no \
                 more; look for a spawn that has no end",
            ),
            Self::Unnamed => f.write_str(
                "no actor has this name; give it to a supervisor's `named_child`, or call \
                 `set`",
            ),
            Self::RaiseLimit(limit) => write!(
                f,
                "more than {limit} raised events are waiting, which needs the feature `alloc`"
            ),
            Self::TooLarge { bytes, limit } => write!(
                f,
                "the message is too large for another node: it has {bytes} bytes, and a frame has \
                 room for {limit}; split it, or raise `Settings::frame_bytes` on both nodes"
            ),
            Self::Unsendable => f.write_str(
                "the message could not be serialised for another node; this node's incident says why",
            ),
            Self::UnknownVariant => f.write_str(
                "the receiver's node has no such variant; upgrade that node first, or declare a \
                 rename with `#[serde(alias)]`",
            ),
            Self::Undecodable => f.write_str(
                "the receiver's node could not decode the message; that node's incident says why",
            ),
            Self::RefusedElsewhere => f.write_str("the receiver's node refused the message"),
            Self::DelegateLost(actor) => write!(
                f,
                "actor {actor}, which did a retry or other work for this one, failed or was \
                 stopped, so no outcome will come"
            ),
            Self::Entity(error) => error.fmt(f),
            Self::NotMe(actor) => write!(
                f,
                "address {actor} is not this actor's own; make the call on `me`, or send it a message"
            ),
        }
    }
}

impl core::error::Error for Error {}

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
            | Self::NotMe(_)
            | Self::DelegateLost(_)
            | Self::Entity(_)
            | Self::ForeignCause
            | Self::Unhandled(_)
            | Self::Unnamed
            | Self::Unsendable
            | Self::UnknownVariant
            | Self::Undecodable
            | Self::RefusedElsewhere
            | Self::MachineFailed => ErrorKind::InvalidArgument,
            Self::OutOfFuel { .. }
            | Self::StartDepth(_)
            | Self::HeldLimit(_)
            | Self::StepLimit(_)
            | Self::WaitingLimit(_)
            | Self::Overloaded(_)
            | Self::ActorLimit(_)
            | Self::Runaway
            | Self::TooLarge { .. }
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Panicked;

impl Panicked {
    #[doc(hidden)]
    pub const ERROR: Self = Self;
}

impl fmt::Display for Panicked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the actor panicked")
    }
}

impl core::error::Error for Panicked {}
