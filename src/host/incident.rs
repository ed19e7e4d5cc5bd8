use std::error::Error;
use std::fmt;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use crate::ActorRef;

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
        /// Whether a watcher, such as its supervisor, was told. A watcher never sees the error.
        watched: bool,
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
    /// A handle sent to an address that names no actor.
    Undeliverable(crate::Error),
    /// Something happened between this node and another.
    #[cfg(feature = "remote")]
    Node(crate::remote::NodeIncident),
    /// The recording could not be written, and has stopped. The host goes on.
    #[cfg(feature = "record")]
    RecordingFailed(Arc<std::io::Error>),
}

impl Incident {
    /// Unlike `eprintln!`, this does not panic when standard error is closed.
    pub(super) fn print(&self) {
        drop(writeln!(std::io::stderr(), "xactor: {self}"));
    }
}

impl fmt::Display for Incident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed { actor, error, .. } => {
                write!(f, "actor {actor} failed: {error}")?;
                std::iter::successors(error.source(), |&cause| cause.source())
                    .try_for_each(|cause| write!(f, ": {cause}"))
            }
            Self::Slow { actor, took, stopped } => {
                write!(
                    f,
                    "actor {actor} is slow: a turn took {took:?}{}",
                    if *stopped { ", so it was stopped" } else { "" }
                )
            }
            #[cfg(feature = "record")]
            Self::RecordingFailed(error) => write!(f, "the recording has stopped: {error}"),
            Self::Undeliverable(error) => write!(f, "a message from a handle was dropped: {error}"),
            #[cfg(feature = "remote")]
            Self::Node(incident) => incident.fmt(f),
        }
    }
}
