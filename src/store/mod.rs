//! Where entities are kept. A store only keeps text: all logic is in the runtime.

mod data;
mod error;
mod memory;
#[cfg(feature = "postgres")]
mod postgresql;
#[cfg(any(feature = "postgres", feature = "sqlite"))]
mod sql;
#[cfg(feature = "sqlite")]
mod sqlite;

/// The client that [`Postgres`] uses, for its `Config` and `NoTls`.
#[cfg(feature = "postgres")]
pub use postgres;

pub use self::data::{Batch, Due, EntityId, KeyRecord, Mail, Opening, Record};
pub use self::error::{StoreError, StoreErrorKind};
pub use self::memory::Memory;
#[cfg(feature = "postgres")]
pub use self::postgresql::Postgres;
#[cfg(feature = "sqlite")]
pub use self::sqlite::Sqlite;

/// The version of a store's tables, and of the text in them.
pub const FORMAT: u32 = 1;

/// One connection to the entities of one host.
///
/// A host makes all its calls on one thread of its own, one at a time, so they may block. After an
/// error it calls again later, so a store that has lost its connection makes a new one then. The
/// reads need no ownership, and can serve an operator while another process owns the store.
pub trait Store: Send + 'static {
    /// Becomes the owner, and so replaces one that is dead. `None` while another one lives.
    ///
    /// # Errors
    /// The store cannot be reached, is damaged, or is not one that this release can use.
    fn acquire(&mut self) -> Result<Option<Opening>, StoreError>;

    /// Writes all of a batch or none of it, and returns once that is on disk. For a batch that
    /// [is empty](Batch::is_empty), it only checks that it still is the owner.
    ///
    /// A batch whose commit failed comes again as it was, and may have been written all the same.
    /// Each commit that has keys also removes some that expired before its time, and more than it adds.
    ///
    /// # Errors
    /// [`StoreErrorKind::Replaced`] if it is not the owner, or the last batch that was written is
    /// neither this one nor the one before. Nothing is written then.
    fn commit(&mut self, batch: &Batch) -> Result<(), StoreError>;

    /// Shows that the owner lives. A host calls it a few times a second.
    ///
    /// # Errors
    /// As [`commit`](Self::commit).
    fn renew(&mut self) -> Result<(), StoreError> {
        Ok(())
    }

    /// An entity's record.
    ///
    /// # Errors
    /// The store cannot be read. [`StoreErrorKind::Damaged`] fails this entity alone.
    fn load(&mut self, entity: &EntityId) -> Result<Option<Record>, StoreError>;

    /// One of an entity's idempotency keys, even if that has expired.
    ///
    /// # Errors
    /// The store cannot be read.
    fn load_key(&mut self, entity: &EntityId, key: &str) -> Result<Option<KeyRecord>, StoreError>;

    /// The first `limit` deadlines after `after`, in the order of [`Due`].
    ///
    /// # Errors
    /// The store cannot be read.
    fn due(&mut self, after: Option<&Due>, limit: usize) -> Result<Vec<Due>, StoreError>;

    /// The first `limit` keys of a kind's entities after the key `after`, in the order of their
    /// bytes. With a `state`, only those that are in it.
    ///
    /// # Errors
    /// The store cannot be read.
    fn list(
        &mut self,
        kind: &str,
        state: Option<&str>,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<String>, StoreError>;
}
