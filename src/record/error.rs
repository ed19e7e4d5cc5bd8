use std::io;

use super::format::RECORDING_VERSION;
use crate::Difference;

/// Why a recording could not be opened or replayed. Lines count from 1.
///
/// It prints the same under `Debug`, so that `unwrap` in a test shows the explanation.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// It could not be read.
    #[error("the recording cannot be read: {0}")]
    Io(#[from] io::Error),
    /// It does not begin with a whole header.
    #[error("this is not an xactor recording: its first line is not a recording's header")]
    NotARecording,
    /// It has this version of the format, which this release does not know.
    #[error(
        "the recording has format version {0}, and this release reads 1 to {RECORDING_VERSION}"
    )]
    Version(u32),
    /// A line makes no sense.
    #[error("line {line} of the recording is damaged, or its message has changed: {reason}")]
    #[non_exhaustive]
    BadLine {
        /// Which.
        line: usize,
        /// What is wrong with it.
        reason: String,
    },
    /// The host spawned an actor while it recorded, and the replay spawned none.
    #[error("line {line} of the recording spawns a `{logic}`; make it in `Replay::on_spawn`")]
    #[non_exhaustive]
    Spawn {
        /// Where.
        line: usize,
        /// The type of its logic.
        logic: String,
    },
    /// The recorded host was the node of this name, and the replay's is not.
    #[error("the recording is of the node `{0}`; have the replay's set-up join under that name")]
    NotJoined(String),
    /// The replay did something else than the recorded host.
    #[error(
        "the replay (right) leaves the recording (left) at line {line}; {}{}",
        .payload.as_ref().map_or(difference.to_string(), |payload| format!(
            "after turn {}, {payload}", difference.position
        )),
        .unrecorded.map(|line| format!(
            "\nat line {line} came a `scheduler_mut`, export or import, which is not recorded"
        )).unwrap_or_default()
    )]
    #[non_exhaustive]
    Diverged {
        /// Where.
        line: usize,
        /// The recording is on the left.
        difference: Box<Difference>,
        /// What the replay had instead, if only a payload or an output differs.
        payload: Option<String>,
        /// The first line before it with a call that is not recorded: a likely cause.
        unrecorded: Option<usize>,
    },
}

impl std::fmt::Debug for ReplayError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
