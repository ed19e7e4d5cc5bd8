use core::fmt;

/// Why a call to an entity, or by one, was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum EntityError {
    /// The host has no such kind.
    UnknownKind,
    /// An entity's key, or an idempotency key, has more bytes than this.
    KeyTooLong(u32),
    /// An idempotency key came with a send.
    KeyWithoutAsk,
    /// The turn failed, and none of it took effect.
    TurnFailed,
    /// What is stored of the entity cannot be read.
    Unreadable,
    /// An entity began a request, a job, a watch or a child outside `invoke`.
    NotInvoked,
    /// An entity tried to `couple` itself to an actor.
    Coupled,
    /// An entity gave its turn to a machine that it keeps, whose chart has timeouts, `invoke` or `defer`.
    KeepsMachine,
    /// The call was made outside an entity's turn.
    NotAnEntity,
    /// The kind lends no value of this type.
    NotLent,
    /// The kind has no work of this name.
    UnknownWork,
}

impl fmt::Display for EntityError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UnknownKind => {
                "the host has no entities of this kind; call `add_kind`, or, if they are another \
                 node's, go through an actor there"
            }
            Self::KeyTooLong(limit) => return write!(f, "the key is longer than {limit} bytes"),
            Self::KeyWithoutAsk => "an idempotency key needs an ask or a request; make one with `request`",
            Self::TurnFailed => "the entity's turn failed and was undone; the host's incident says why",
            Self::Unreadable => "the entity's record cannot be read; the host's incident says why",
            Self::NotInvoked => {
                "an entity starts requests, jobs, watches and children only under `invoke`, so that \
                 they start again after a crash"
            }
            Self::Coupled => "an entity cannot be coupled to an actor; use `watch` under `invoke`",
            Self::KeepsMachine => {
                "an entity cannot keep a machine that has timeouts, `invoke` or `defer`, since \
                 those would not survive a crash; make it an entity of its own, or a sub-chart"
            }
            Self::NotAnEntity => "this call can only be made in the turn of an entity",
            Self::NotLent => "the entity's kind lends no value of this type; call `lend` on it",
            Self::UnknownWork => "the entity's kind has no work of this name; call `invokes` on it",
        })
    }
}

impl core::error::Error for EntityError {}
