//! Recording a host's inputs, and replaying them.

mod error;
mod format;
#[cfg(feature = "remote")]
mod node;
mod outlet;
mod recording;
mod replay;
mod tape;

use std::io::{self, Write};

use serde::Serialize;

pub use self::error::ReplayError;
pub use self::format::Entry;
pub use self::recording::Recording;
pub use self::replay::{Replay, Replayed};
pub use self::tape::Tape;
use super::{Host, Incident};
use crate::Message;

impl<M: Message + 'static> Host<M> {
    /// Writes every input from now on to `output`, for a [`Replay`]. Call it once the actors are
    /// set up, and before the first step.
    ///
    /// Inputs are flushed before their turns run. If a write fails later, the recording stops, and
    /// the host reports an [`Incident::RecordingFailed`] and goes on.
    ///
    /// # Errors
    /// The host has stepped or records already, or the header could not be written.
    pub fn record(&mut self, output: impl Write + 'static) -> io::Result<()>
    where
        M: Serialize,
    {
        self.tape.start(Box::new(output), self.scheduler.limits())?;
        #[cfg(feature = "remote")]
        if let Some(membership) = &self.membership {
            self.tape.joined(&membership.connection);
        }
        Ok(())
    }

    /// Completes the recording, if there is one. A host does this by itself when it ends.
    pub fn end_recording(&mut self) {
        self.tape.write(Entry::End { idle: self.scheduler.is_idle() });
        self.flush_tape();
        self.tape.close();
    }

    pub(super) fn flush_tape(&mut self) {
        if let Err(error) = self.tape.flush() {
            (self.on_incident)(Incident::RecordingFailed(error.into()));
        }
    }
}
