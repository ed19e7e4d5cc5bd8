//! Opening a recording.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::ReplayError;
use super::format::{Check, Compared, Effect, Entry, Header, Payload, RECORDING_VERSION};
use super::format_1::{self, Converter};
use super::lines::Lines;
use crate::host::Membership;
use crate::json;
use crate::runtime::{Input, Output, Runtime};
use crate::{EnvelopeLog, Message, Observer};

/// What [`Host::record`](crate::Host::record) wrote, ready to [`replay`](Self::replay). It is read
/// a line at a time, so it may be of any length.
pub struct Recording<M: 'static> {
    source: Source,
    pub(super) header: Header,
    format_1: Option<format_1::Header>,
    pub(super) codec: Codec<M>,
}

enum Source {
    File(File),
    Bytes(Vec<u8>),
}

/// What needs serde's traits, so that only opening has to ask for them.
pub(super) struct Codec<M: 'static> {
    parse: Parse<M>,
    pub payload: fn(usize, Option<&M>) -> Payload,
    pub effect: fn(&Output<M>) -> Option<Compared>,
    pub show: fn(&M) -> String,
}

type Parse<M> = fn(
    &[u8],
    Option<&mut Converter>,
    Option<&mut Runtime<M>>,
) -> serde_json::Result<Option<Entry<M>>>;

/// A pass through a recording.
pub(super) struct Entries<'a, M: 'static> {
    pub lines: Lines<'a>,
    pub converter: Option<Converter>,
    parse: Parse<M>,
}

impl<M: Message + Serialize + DeserializeOwned + 'static> Recording<M> {
    /// Opens a file. CRLF, a byte order mark and blank lines do no harm, and half a last line counts
    /// as the place where it was cut.
    ///
    /// # Errors
    /// It cannot be read, is no recording, or is of an unknown version.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        let path = path.as_ref();
        let named =
            |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
        Self::new(Source::File(File::open(path).map_err(named)?)).map_err(|error| match error {
            ReplayError::Io(error) => named(error).into(),
            other => other,
        })
    }

    /// [`open`](Self::open), for a recording in memory.
    ///
    /// # Errors
    /// As `open`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        Self::new(Source::Bytes(bytes.into()))
    }

    fn new(source: Source) -> Result<Self, ReplayError> {
        let (header, format_1) = read_header(&mut source.lines()?)?;
        let codec = Codec {
            parse: |text, converter, runtime| match converter {
                Some(converter) => converter.convert(text, runtime),
                None => Entry::parse(text).map(Some),
            },
            payload: Payload::of,
            effect: Effect::of,
            show: |message| json::to_text(message).unwrap_or_default(),
        };
        let mut recording = Self { source, header, format_1, codec };
        recording.header.node = recording.header.node.take().or_else(|| recording.early_join());
        Ok(recording)
    }
}

impl<M: Message + 'static> Recording<M> {
    /// Whether it lacks its end: the host crashed, is still running, or could write no more. This
    /// reads all of it.
    pub fn is_cut_short(&self) -> bool {
        !matches!(self.readable().last(), Some(Entry::Check(Check::End { .. })))
    }

    /// The deliveries that the host made, up to any damaged line. This keeps them all in memory.
    pub fn log(&self) -> EnvelopeLog {
        let mut log = EnvelopeLog::default();
        for entry in self.readable() {
            if let Entry::Check(Check::Turn(turn)) = entry {
                log.delivered(&turn.entry::<M>(usize::MAX), None::<&M>);
            }
        }
        log
    }

    /// How a host joined a network between `record` and its first step.
    fn early_join(&self) -> Option<Membership> {
        let mut early =
            self.readable().take_while(|it| !matches!(it, Entry::Input(Input::Time(_))));
        early.find_map(|entry| match entry {
            Entry::Input(Input::Join { name, incarnation, frame_bytes }) => {
                Some(Membership { name, incarnation, frame_bytes })
            }
            _ => None,
        })
    }

    fn readable(&self) -> impl Iterator<Item = Entry<M>> {
        let mut entries = self.entries().ok();
        std::iter::from_fn(move || entries.as_mut()?.next(None).ok()?)
    }

    pub(super) fn entries(&self) -> Result<Entries<'_, M>, ReplayError> {
        let mut lines = self.source.lines()?;
        lines.next(|_| Ok(()))?;
        let converter = self.format_1.as_ref().map(format_1::Header::converter);
        Ok(Entries { lines, converter, parse: self.codec.parse })
    }
}

impl<M> Entries<'_, M> {
    /// Converting format 1 may act on `runtime`.
    pub fn next(
        &mut self,
        mut runtime: Option<&mut Runtime<M>>,
    ) -> Result<Option<Entry<M>>, ReplayError> {
        loop {
            let (converter, runtime) = (self.converter.as_mut(), runtime.as_deref_mut());
            match self.lines.next(|text| (self.parse)(text, converter, runtime))? {
                Some(None) => {}
                entry => return Ok(entry.flatten()),
            }
        }
    }
}

impl Source {
    fn lines(&self) -> io::Result<Lines<'_>> {
        Ok(Lines::new(match self {
            Self::Bytes(bytes) => Box::new(&bytes[..]),
            Self::File(file) => {
                let mut reader = BufReader::new(file);
                reader.rewind()?;
                Box::new(reader)
            }
        }))
    }
}

fn read_header(lines: &mut Lines) -> Result<(Header, Option<format_1::Header>), ReplayError> {
    let header: serde_json::Value = match lines.next(json::parse) {
        Ok(Some(header)) => header,
        Err(error @ ReplayError::Io(_)) => return Err(error),
        _ => return Err(ReplayError::NotARecording),
    };
    let version =
        u32::deserialize(&header["xactor_recording"]).or(Err(ReplayError::NotARecording))?;
    let headers = match version {
        1 => format_1::Header::deserialize(header).map(|old| {
            (
                Header {
                    xactor_recording: 1,
                    budgets: old.budgets(),
                    unix_time: 0,
                    node: None,
                    #[cfg(feature = "entities")]
                    store: None,
                },
                Some(old),
            )
        }),
        RECORDING_VERSION => Header::deserialize(header).map(|header| (header, None)),
        _ => return Err(ReplayError::Version(version)),
    };
    headers.or(Err(ReplayError::NotARecording))
}

impl<M> fmt::Debug for Recording<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording")
            .field("version", &self.header.xactor_recording)
            .finish_non_exhaustive()
    }
}
