//! Reading a recording.

use std::fmt;
use std::path::Path;

use serde::de::DeserializeOwned;

use super::format::{Header, RECORDING_VERSION, Version};
use super::{Entry, ReplayError};
use crate::{Budgets, EnvelopeLog, Message, Observer};

/// What [`Host::record`](crate::Host::record) wrote, read back and ready to
/// [`replay`](Self::replay).
pub struct Recording<M> {
    pub(super) budgets: Budgets,
    /// Whether it is from 0.1.0, where requests were actors.
    pub(super) has_request_turns: bool,
    /// Each with its line.
    pub(super) entries: Vec<(usize, Entry<M>)>,
}

impl<M: Message + DeserializeOwned> Recording<M> {
    /// Reads a file.
    ///
    /// # Errors
    /// It cannot be read, or as [`from_bytes`](Self::from_bytes).
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|error| {
            std::io::Error::new(error.kind(), format!("{}: {error}", path.display()))
        })?;
        Self::from_bytes(&bytes)
    }

    /// Reads a recording in memory. CRLF, a byte order mark and blank lines do no harm, and half a
    /// last line counts as the place where it was cut.
    ///
    /// # Errors
    /// It is no recording, is of another version or message enum, or has a damaged line.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        // A power cut can leave zeros where the file's end should be.
        let bytes = &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        let mut lines = (1..)
            .zip(bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii))
            .filter(|(_, text)| !text.is_empty())
            .peekable();
        let header = read_header::<M>(lines.next().ok_or(ReplayError::NotARecording)?.1)?;
        let budgets = header.budgets.unwrap_or(Budgets::fuel(header.fuel));
        let mut recording =
            Self { budgets, has_request_turns: header.budgets.is_none(), entries: Vec::new() };
        while let Some((line, text)) = lines.next() {
            if !recording.is_cut_short() {
                return Err(ReplayError::BadLine { line, reason: "it follows the end".into() });
            }
            match serde_json::from_slice(text) {
                Ok(entry) => recording.entries.push((line, entry)),
                Err(_) if lines.peek().is_none() && is_unfinished(text) => break,
                Err(error) => return Err(ReplayError::BadLine { line, reason: reason(&error) }),
            }
        }
        Ok(recording)
    }
}

impl<M: Message> Recording<M> {
    /// Whether it lacks its end: the host crashed, is still running, or could write no more.
    pub fn is_cut_short(&self) -> bool {
        !matches!(self.entries.last(), Some((_, Entry::End { .. })))
    }

    /// The deliveries that the host made.
    pub fn log(&self) -> EnvelopeLog {
        let mut log = EnvelopeLog::default();
        for (_, entry) in &self.entries {
            if let Entry::Turn(delivery) = *entry {
                log.delivered(&delivery.into(), None::<&M>);
            }
        }
        log
    }
}

fn read_header<M: Message>(text: &[u8]) -> Result<Header, ReplayError> {
    let version: Version = serde_json::from_slice(text).or(Err(ReplayError::NotARecording))?;
    if version.xactor_recording != RECORDING_VERSION {
        return Err(ReplayError::Version(version.xactor_recording));
    }
    let header: Header = serde_json::from_slice(text).or(Err(ReplayError::NotARecording))?;
    if header.messages != M::NAMES {
        return Err(ReplayError::OtherMessages { recorded: header.messages, expected: M::NAMES });
    }
    Ok(header)
}

/// Every entry is one object or one string, so no part of one is whole JSON.
fn is_unfinished(text: &[u8]) -> bool {
    matches!(text, [b'{' | b'"', ..])
        && serde_json::from_slice::<serde::de::IgnoredAny>(text).is_err()
}

/// Without serde_json's own place, which is always line 1.
fn reason(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(&*text, |(reason, _)| reason).to_owned()
}

impl<M: Message> fmt::Debug for Recording<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording")
            .field("entries", &self.entries.len())
            .field("is_cut_short", &self.is_cut_short())
            .finish_non_exhaustive()
    }
}
