use std::error::Error;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::Outstanding;
use crate::{ActorRef, FailureContext, Undelivered};

/// Something that a host's owner should hear of. By default it is printed on standard error.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Incident {
    /// An actor failed or panicked, and no handle was waiting for it.
    Failed {
        /// Who.
        actor: ActorRef,
        /// Why.
        error: Arc<dyn Error + Send + Sync>,
        /// What it was, and what it was doing.
        context: FailureContext,
        /// Whether a watcher, such as its supervisor, was told. A watcher never sees the error.
        watched: bool,
    },
    /// An actor's `#[stop]` method failed or panicked.
    #[non_exhaustive]
    StopFailed {
        /// Who.
        actor: ActorRef,
        /// Why.
        error: Arc<dyn Error + Send + Sync>,
        /// What it was.
        context: FailureContext,
    },
    /// Messages became dead letters. This comes at most once a second, and describes the last.
    #[non_exhaustive]
    DeadLetters {
        /// How many there were since the last report.
        count: u64,
        /// The last one's variant.
        message: &'static str,
        /// Its receiver, if it had one.
        to: Option<ActorRef>,
        /// Why it was not handled.
        reason: Undelivered,
    },
    /// An actor has used up the strikes of its [`SlowPolicy`](crate::SlowPolicy).
    Slow {
        /// Who.
        actor: ActorRef,
        /// How long its last turn took.
        took: Duration,
        /// Whether the host stopped it.
        stopped: bool,
    },
    /// A shutdown has not ended yet. This comes after ten seconds, and when the wait has doubled.
    #[non_exhaustive]
    SlowShutdown {
        /// For how long it has waited.
        waited: Duration,
        /// What for.
        waiting_for: Outstanding,
    },
    /// The one dead letter since the last report is a message from outside that was refused, as one
    /// is for an address that names no actor.
    Undeliverable(crate::Error),
    /// Something happened between this node and another.
    #[cfg(feature = "remote")]
    Node(crate::remote::NodeIncident),
    /// An entity's turn failed or panicked, or its work was lost. It is as it was before.
    #[cfg(feature = "entities")]
    #[non_exhaustive]
    EntityFailed {
        /// Who.
        entity: crate::store::EntityId,
        /// Why.
        error: Arc<dyn Error + Send + Sync>,
        /// What it was, and what it was doing.
        context: FailureContext,
    },
    /// Something that is stored for an entity cannot be read. It is left as it is.
    #[cfg(feature = "entities")]
    #[non_exhaustive]
    EntityUnreadable {
        /// Whose.
        entity: crate::store::EntityId,
        /// What is wrong.
        why: String,
    },
    /// A call to the store failed. The host tries again, unless it has been replaced: then it ends.
    /// One sort of error comes at most every ten seconds.
    #[cfg(feature = "entities")]
    StoreFailed(crate::store::StoreError),
    /// The recording could not be written, and has stopped. The host goes on.
    RecordingFailed(Arc<std::io::Error>),
}

impl fmt::Display for Incident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed { actor, error, context, .. } => {
                write!(f, "actor {actor} failed: {} ({context})", Causes(&**error))
            }
            Self::StopFailed { actor, error, context } => {
                write!(f, "actor {actor} failed to stop cleanly: {} ({context})", Causes(&**error))
            }
            Self::DeadLetters { count, message, to, reason } => {
                match count {
                    1 => write!(f, "a dead letter: {message}")?,
                    _ => write!(f, "{count} dead letters, the last one: {message}")?,
                }
                to.map_or(Ok(()), |to| write!(f, " to {to}"))?;
                write!(f, ": {reason}")
            }
            Self::Slow { actor, took, stopped } => {
                write!(
                    f,
                    "actor {actor} is slow: a turn took {took:?}{}",
                    if *stopped { ", so it was stopped" } else { "" }
                )
            }
            Self::SlowShutdown { waited, waiting_for } => {
                write!(f, "the shutdown has waited {} s, for {waiting_for}", waited.as_secs())
            }
            #[cfg(feature = "entities")]
            Self::EntityFailed { entity, error, context } => {
                write!(
                    f,
                    "a turn of {entity} failed, and was undone: {} ({context})",
                    Causes(&**error)
                )
            }
            #[cfg(feature = "entities")]
            Self::EntityUnreadable { entity, why } => write!(f, "{entity} cannot be read: {why}"),
            #[cfg(feature = "entities")]
            Self::StoreFailed(error) => write!(f, "the store failed: {error}"),
            Self::RecordingFailed(error) => write!(f, "the recording has stopped: {error}"),
            Self::Undeliverable(error) => write!(f, "a message from a handle was dropped: {error}"),
            #[cfg(feature = "remote")]
            Self::Node(incident) => incident.fmt(f),
        }
    }
}

/// An error, followed by its sources.
struct Causes<'a>(&'a dyn Error);

impl fmt::Display for Causes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0)?;
        std::iter::successors(self.0.source(), |&cause| cause.source())
            .try_for_each(|cause| write!(f, ": {cause}"))
    }
}
