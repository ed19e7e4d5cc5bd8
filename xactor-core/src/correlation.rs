use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};

/// Names an execution: everything that one input from the host causes.
///
/// The host's own names display as `7`, and those of fresh executions as `fresh-7`.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct CorrelationId {
    pub(crate) number: u64,
    pub(crate) fresh: bool,
    /// Where the execution was stored, so that fresh ones need no index. No part of the name.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) hint: u32,
}

impl CorrelationId {
    /// A name of the host's choosing. It never equals that of a fresh execution.
    pub const fn new(number: u64) -> Self {
        Self { number, fresh: false, hint: 0 }
    }

    /// A name as a log shows it, to compare with one.
    pub const fn from_parts(number: u64, fresh: bool) -> Self {
        Self { number, fresh, hint: 0 }
    }

    /// The name's number. Fresh executions count theirs from 1.
    pub const fn number(self) -> u64 {
        self.number
    }

    /// Whether the scheduler chose this name.
    pub const fn is_fresh(self) -> bool {
        self.fresh
    }

    #[inline]
    fn name(self) -> (bool, u64) {
        (self.fresh, self.number)
    }
}

impl PartialEq for CorrelationId {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for CorrelationId {}

impl PartialOrd for CorrelationId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for CorrelationId {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.name().cmp(&other.name())
    }
}

impl Hash for CorrelationId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Display for CorrelationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.fresh { write!(f, "fresh-{}", self.number) } else { self.number.fmt(f) }
    }
}

impl fmt::Debug for CorrelationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CorrelationId({self})")
    }
}
