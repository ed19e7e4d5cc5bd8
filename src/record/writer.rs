//! Writing a recording.

use std::io::{self, Write};

use serde::Serialize;

use super::format::{Check, Effect, Header, Payload, RECORDING_VERSION, Turn};
use crate::json;
use crate::runtime::{Input, Journal, Output};
use crate::{Host, LogEntry, Message};

impl<M: 'static> Host<M> {
    /// Writes every input from now on to `output`, for a [`Replay`](crate::Replay). Call it once the
    /// actors are set up, and before the first step.
    ///
    /// Inputs are flushed before their turns run. If a write fails later, the recording stops, and
    /// the host reports an [`Incident::RecordingFailed`](crate::Incident) and goes on.
    ///
    /// # Errors
    /// The host has stepped or records already, or the header could not be written.
    pub fn record(&mut self, output: impl Write + 'static) -> io::Result<()>
    where
        M: Message + Serialize,
    {
        if self.is_replaying {
            return Ok(());
        }
        if !self.is_untouched {
            return Err(io::Error::other("a host records once, from before its first step"));
        }
        let mut writer = Writer { output, lines: Vec::new(), failure: None };
        writer.write(&Header {
            xactor_recording: RECORDING_VERSION,
            budgets: self.scheduler().limits(),
            unix_time: self.scheduler().unix_time(),
            node: self.membership.clone(),
            #[cfg(feature = "entities")]
            store: self.storage.opening.take(),
        });
        Journal::<M>::flush(&mut writer)?;
        self.is_untouched = false;
        self.runtime.replace_journal(Some(Box::new(writer)));
        Ok(())
    }

    /// Completes the recording, if there is one. A host does this by itself when it ends.
    pub fn end_recording(&mut self) {
        self.runtime.replace_journal(None);
    }
}

/// The buffer gives back its memory above this size.
const KEPT_BYTES: usize = 1 << 20;

struct Writer<W> {
    output: W,
    /// Whole lines that have not been written yet.
    lines: Vec<u8>,
    /// Nothing may follow an input that is missing.
    failure: Option<io::Error>,
}

impl<W> Writer<W> {
    fn write(&mut self, line: &impl Serialize) {
        if self.failure.is_none() {
            serde_json::to_writer(&mut self.lines, line).expect("a vector has room");
            self.lines.push(b'\n');
        }
    }
}

impl<M: Message + Serialize, W: Write> Journal<M> for Writer<W> {
    fn input(&mut self, input: &Input<M>) {
        let text = match input {
            // It has no message, and may be large.
            Input::Frame(_) => return self.write(input),
            _ => json::to_text(input),
        };
        match text {
            Ok(text) if self.failure.is_none() => self.lines.extend(text.bytes().chain(*b"\n")),
            Ok(_) => {}
            Err(error) => {
                let reason = format!("an input cannot be serialised: {error}");
                self.failure.get_or_insert(io::Error::new(io::ErrorKind::InvalidData, reason));
            }
        }
    }

    fn turn(&mut self, entry: &LogEntry, payload: Option<&M>) {
        self.write(&Check::Turn(Turn::new(entry, Payload::of(entry.payload_index, payload))));
    }

    fn output(&mut self, output: &Output<M>) {
        if let Some((effect, actor, payload)) = Effect::of(output) {
            self.write(&Check::Output(effect, actor, payload));
        }
    }

    fn end(&mut self, idle: bool) {
        self.write(&Check::End { idle });
    }

    fn flush(&mut self) -> io::Result<()> {
        if !self.lines.is_empty() {
            self.output.write_all(&self.lines)?;
            self.lines.clear();
            self.lines.shrink_to(KEPT_BYTES);
            self.output.flush()?;
        }
        self.failure.take().map_or(Ok(()), Err)
    }
}
