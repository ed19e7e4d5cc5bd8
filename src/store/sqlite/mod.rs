//! A store in one SQLite file.

mod backup;
mod error;
mod file;
mod lock;
mod read;
mod write;

use std::path::Path;
use std::sync::Arc;

use rusqlite::Connection;

use self::lock::Lock;
use super::sql::Failure;
use super::{Batch, Due, EntityId, KeyRecord, Opening, Record, Store, StoreError};

/// A store in one SQLite file, on a local disk. Each commit is synced.
///
/// Its owner holds a lock on the file `PATH-lock`, which ends with the owner's process.
#[derive(Debug)]
pub struct Sqlite {
    /// Canonical, so that each way to the file leads to the same lock.
    path: Arc<Path>,
    /// `None` after an error.
    connection: Option<Connection>,
    owner: Option<Owner>,
}

#[derive(Debug)]
struct Owner {
    /// It stops this owner if the lock's file is removed, and another one gets in.
    epoch: i64,
    _lock: Lock,
}

impl Sqlite {
    /// Opens the store in this file, or makes one if the file is missing or empty. It does not
    /// become the owner, so it works while another process is.
    ///
    /// # Errors
    /// The file cannot be opened, is damaged, is not a store, or has a later format. A file that
    /// is not a store of this format is left as it is.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let path = path.as_ref();
        let (path, connection) = file::open(path).map_err(|failure| named(failure, path))?;
        Ok(Self { path: path.into(), connection: Some(connection), owner: None })
    }

    /// Copies the store, as of one commit, to a new file that is a store itself. The owner goes on
    /// meanwhile. The copy gets its name only once it is complete and on disk.
    ///
    /// # Errors
    /// `to` exists or cannot be written, or the store cannot be read.
    pub fn backup(&mut self, to: impl AsRef<Path>) -> Result<(), StoreError> {
        let to = to.as_ref();
        self.call(|connection| {
            backup::write(connection, to).map_err(|failure| {
                let error = failure.in_store(format_args!("no backup to {}", to.display()));
                Failure::new(error.kind(), error)
            })
        })
    }

    /// Closes the connection after an error. That ends its transaction, and drops cached pages
    /// that may not be what the disk has.
    fn call<T>(
        &mut self,
        work: impl FnOnce(&Connection) -> Result<T, Failure>,
    ) -> Result<T, StoreError> {
        let result = match &self.connection {
            Some(connection) => work(connection),
            None => file::reopen(&self.path).and_then(|new| work(self.connection.insert(new))),
        };
        result.map_err(|failure| {
            self.connection = None;
            named(failure, &self.path)
        })
    }

    fn epoch(&self) -> Result<i64, StoreError> {
        let epoch = self.owner.as_ref().map(|owner| owner.epoch);
        epoch.ok_or_else(|| named(Failure::replaced(), &self.path))
    }
}

fn named(failure: Failure, path: &Path) -> StoreError {
    failure.in_store(format_args!("the SQLite store {}", path.display()))
}

impl Store for Sqlite {
    fn acquire(&mut self) -> Result<Option<Opening>, StoreError> {
        self.owner = None;
        let lock = Lock::take(&self.path).map_err(|failure| named(failure, &self.path))?;
        let Some(lock) = lock else { return Ok(None) };
        let path = Arc::clone(&self.path);
        let (epoch, opening) = self.call(|connection| write::take_over(connection, &path))?;
        self.owner = Some(Owner { epoch, _lock: lock });
        Ok(Some(opening))
    }

    fn commit(&mut self, batch: &Batch) -> Result<(), StoreError> {
        let (epoch, path) = (self.epoch()?, Arc::clone(&self.path));
        self.call(|connection| write::commit(connection, &path, epoch, batch))
    }

    fn renew(&mut self) -> Result<(), StoreError> {
        let epoch = self.epoch()?;
        self.call(|connection| read::last_number(connection, epoch).map(drop))
    }

    fn load(&mut self, entity: &EntityId) -> Result<Option<Record>, StoreError> {
        let record = self.call(|connection| read::record(connection, entity))?;
        record.transpose().map_err(|failure| named(failure, &self.path))
    }

    fn load_key(&mut self, entity: &EntityId, key: &str) -> Result<Option<KeyRecord>, StoreError> {
        let record = self.call(|connection| read::key(connection, entity, key))?;
        record.transpose().map_err(|failure| named(failure, &self.path))
    }

    fn due(&mut self, after: Option<&Due>, limit: usize) -> Result<Vec<Due>, StoreError> {
        self.call(|connection| read::due(connection, after, limit))
    }

    fn list(
        &mut self,
        kind: &str,
        state: Option<&str>,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<String>, StoreError> {
        self.call(|connection| read::list(connection, kind, state, after, limit))
    }
}
