//! What goes into a store, and comes out of it. No number is above `i64::MAX`.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Names an entity. It is ordered by the bytes of its kind, and then of its key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId {
    /// Such as `account`.
    pub kind: Arc<str>,
    /// Any text, even with a NUL.
    pub key: Arc<str>,
}

impl EntityId {
    /// The entity of this kind and key.
    pub fn new(kind: &str, key: &str) -> Self {
        Self { kind: kind.into(), key: key.into() }
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.kind, self.key)
    }
}

/// An entity, as it is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// That of its kind, when it was written.
    pub version: u32,
    /// The names of a chart's active states, with a space between each two.
    pub states: String,
    /// When it has to be woken.
    pub deadline: Option<u64>,
    /// Its state, timers and held messages, as JSON.
    pub body: String,
}

/// An idempotency key that an entity has taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyRecord {
    /// As JSON; `None` while it is pending.
    pub answer: Option<String>,
    /// When it may be forgotten.
    pub expires: u64,
}

/// A message between entities that has not been handled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mail {
    /// Its place among all that is stored.
    pub number: u64,
    /// Its receiver.
    pub to: EntityId,
    /// The message and its sender, as JSON.
    pub body: String,
}

/// An entity's deadline. The earliest comes first, and then the entities' own order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Due {
    /// When.
    pub deadline: u64,
    /// Whose.
    pub entity: EntityId,
}

/// All that has changed since the last commit. It names each record, key and piece of mail once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    /// One more than that of the last batch that was not empty.
    pub number: u64,
    /// The host's time.
    pub time: u64,
    /// `None` removes a record.
    pub records: Vec<(EntityId, Option<Record>)>,
    /// `None` removes a key.
    pub keys: Vec<(EntityId, Arc<str>, Option<KeyRecord>)>,
    /// Mail to add.
    pub mail_sent: Vec<Mail>,
    /// The numbers of mail to remove.
    pub mail_handled: Vec<u64>,
}

impl Batch {
    /// Whether it has nothing to write.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
            && self.keys.is_empty()
            && self.mail_sent.is_empty()
            && self.mail_handled.is_empty()
    }
}

/// What a new owner starts from. The numbers are those of the last batch, or 0 before any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    /// [`Batch::number`].
    pub number: u64,
    /// [`Batch::time`].
    pub time: u64,
    /// All stored mail, by its numbers.
    pub mail: Vec<Mail>,
}
