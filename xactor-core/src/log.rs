use alloc::vec::Vec;
use core::fmt;

use crate::{ActorRef, CorrelationId, Message, Observer, payload_name};

/// One delivery, without its payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LogEntry {
    /// Its place, from 1, in the order that messages entered any mailbox.
    pub sequence: u64,
    /// The receiver.
    pub to: ActorRef,
    /// The sender; `None` for the host.
    pub from: Option<ActorRef>,
    /// The execution.
    pub correlation: CorrelationId,
    /// What the execution had left when the turn began.
    pub remaining_fuel: u32,
    /// The message's variant. Signals have the indices after the last variant.
    pub payload_index: usize,
}

/// An observer that records every delivery. Two runs of the same input give equal logs.
///
/// It displays as one line for each delivery.
#[derive(Clone, Debug, Default)]
pub struct EnvelopeLog {
    entries: Vec<LogEntry>,
    names: &'static [&'static str],
}

impl EnvelopeLog {
    /// The deliveries, in order.
    pub fn entries(&self) -> &[LogEntry] {
        &self.entries
    }

    /// Where this log and another first differ, if they do.
    pub fn first_difference(&self, other: &Self) -> Option<Difference> {
        let position = self.entries.iter().zip(&other.entries).take_while(|(a, b)| a == b).count();
        let [left, right] = [self, other].map(|log| log.entries.get(position).copied());
        let names = [self.names, other.names];
        (left != right).then_some(Difference { position, left, right, names })
    }
}

impl<M: Message> Observer<M> for EnvelopeLog {
    fn delivered(&mut self, entry: &LogEntry, _: Option<&M>) {
        self.names = M::NAMES;
        self.entries.push(*entry);
    }

    fn wants_notices(&self) -> bool {
        false
    }
}

impl PartialEq for EnvelopeLog {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

impl Eq for EnvelopeLog {}

impl fmt::Display for EnvelopeLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries.iter().try_for_each(|entry| writeln!(f, "{}", Line(Some(*entry), self.names)))
    }
}

/// The first place where two logs differ. It displays both sides, with variant names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    /// How many entries agree before it.
    pub position: usize,
    /// The first log's entry; `None` if that log has ended.
    pub left: Option<LogEntry>,
    /// The second log's entry; `None` if that log has ended.
    pub right: Option<LogEntry>,
    names: [&'static [&'static str]; 2],
}

impl Difference {
    /// A difference between two logs of the messages `M`, for a tool that does not keep them whole.
    pub fn new<M: Message>(
        position: usize,
        left: Option<LogEntry>,
        right: Option<LogEntry>,
    ) -> Self {
        Self { position, left, right, names: [M::NAMES; 2] }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "the logs differ at entry {}:", self.position)?;
        writeln!(f, "  left:  {}", Line(self.left, self.names[0]))?;
        write!(f, "  right: {}", Line(self.right, self.names[1]))
    }
}

struct Line(Option<LogEntry>, &'static [&'static str]);

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(entry) = self.0 else { return f.write_str("the log ends here") };
        let name = payload_name(self.1, entry.payload_index);
        write!(f, "#{} {name} to {} from ", entry.sequence, entry.to)?;
        match entry.from {
            Some(from) => write!(f, "{from}")?,
            None => f.write_str("the host")?,
        }
        write!(f, ", execution {}", entry.correlation)?;
        match entry.remaining_fuel {
            u32::MAX => Ok(()),
            fuel => write!(f, ", fuel {fuel}"),
        }
    }
}
