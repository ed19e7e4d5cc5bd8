//! A store in a PostgreSQL database.
//!
//! Each call is made of unnamed statements that are transactions by themselves. So nothing lives in
//! the session, which a pooler may change, and a process that is paused holds no lock.
//!
//! `(SELECT $1)` hides a value from the planner. It would take a store that is newer than its
//! statistics for empty, and so scan or sort all of it to find a few rows.

mod connect;
mod error;
mod read;
mod write;

use std::time::Duration;
use std::{fmt, panic, thread};

use postgres::tls::{MakeTlsConnect, TlsConnect};
use postgres::{Client, Config, Socket};

use super::sql::Failure;
use super::{Batch, Due, EntityId, KeyRecord, Opening, Record, Store, StoreError};

/// A store in a PostgreSQL database, which a standby on another machine can take over.
///
/// # Panics
/// The client runs a tokio runtime of its own, so the methods of [`Store`] panic in an async task
/// of tokio. A host calls them on its own thread; an operator's code can use `spawn_blocking`.
/// It is safe to make, [`connect`](Self::connect) and drop one anywhere.
pub struct Postgres {
    name: String,
    /// How messages name it. It has no password.
    label: String,
    lease: Duration,
    connector: Box<dyn FnMut() -> Result<Client, postgres::Error> + Send>,
    /// `None` at first, and after an error.
    client: Option<Client>,
    epoch: Option<i64>,
}

impl Postgres {
    /// The store of this name, which is one of any number in the database. It connects on its
    /// first use, and creates the tables if they are missing.
    ///
    /// Where `config` has none, it sets timeouts: 5 seconds to connect, and 10 for a server that
    /// has gone silent.
    pub fn new<T>(mut config: Config, tls: T, name: &str) -> Self
    where
        T: MakeTlsConnect<Socket, TlsConnect: Send, Stream: Send> + Clone + Send + 'static,
        <T::TlsConnect as TlsConnect<Socket>>::Future: Send,
    {
        connect::set_defaults(&mut config);
        Self {
            name: name.into(),
            label: format!("the PostgreSQL store {name:?} at {}", connect::address(&config)),
            lease: Duration::from_secs(5),
            connector: Box::new(move || config.connect(tls.clone())),
            client: None,
            epoch: None,
        }
    }

    /// How long this one may be silent as the owner before a standby replaces it: 5 seconds
    /// unless set. Keep it well above the quarter of a second between a host's renewals.
    #[must_use]
    pub fn lease(mut self, lease: Duration) -> Self {
        self.lease = lease;
        self
    }

    /// Connects now, and creates or checks the tables, to find a wrong setting early. It blocks,
    /// and does not become the owner.
    ///
    /// # Errors
    /// The server cannot be reached or refuses, or the tables are not those of this format.
    pub fn connect(&mut self) -> Result<(), StoreError> {
        self.outside_tokio(|store| store.call(|client, _| Ok(client.check_connection()?)))
    }

    fn outside_tokio<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        let result = thread::scope(|scope| scope.spawn(|| work(self)).join());
        result.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    /// Connects again after an error, since even a server that answers may no longer be the primary.
    fn call<T>(
        &mut self,
        work: impl FnOnce(&mut Client, &[u8]) -> Result<T, Failure>,
    ) -> Result<T, StoreError> {
        let attempt = || {
            let mut client = match self.client.take() {
                Some(client) => client,
                None => connect::prepare((self.connector)()?)?,
            };
            let value = work(&mut client, self.name.as_bytes())?;
            self.client = Some(client);
            Ok(value)
        };
        attempt().map_err(|failure: Failure| failure.in_store(&self.label))
    }

    fn epoch(&self) -> Result<i64, StoreError> {
        self.epoch.ok_or_else(|| Failure::replaced().in_store(&self.label))
    }
}

impl Store for Postgres {
    fn acquire(&mut self) -> Result<Option<Opening>, StoreError> {
        let (epoch, lease) = (self.epoch, self.lease);
        let taken = self.call(|client, store| write::take_over(client, store, epoch, lease))?;
        let Some((epoch, opening)) = taken else { return Ok(None) };
        self.epoch = Some(epoch);
        // A statement of its own sees a commit for which the takeover had to wait.
        Ok(Some(Opening { mail: self.call(read::mail)?, ..opening }))
    }

    fn commit(&mut self, batch: &Batch) -> Result<(), StoreError> {
        let epoch = self.epoch()?;
        self.call(|client, store| write::commit(client, store, epoch, batch))
    }

    fn renew(&mut self) -> Result<(), StoreError> {
        let epoch = self.epoch()?;
        self.call(|client, store| write::renew(client, store, epoch, None))
    }

    fn load(&mut self, entity: &EntityId) -> Result<Option<Record>, StoreError> {
        let record = self.call(|client, store| read::record(client, store, entity))?;
        record.transpose().map_err(|failure| failure.in_store(&self.label))
    }

    fn load_key(&mut self, entity: &EntityId, key: &str) -> Result<Option<KeyRecord>, StoreError> {
        self.call(|client, store| read::key(client, store, entity, key))
    }

    fn due(&mut self, after: Option<&Due>, limit: usize) -> Result<Vec<Due>, StoreError> {
        self.call(|client, store| read::due(client, store, after, limit))
    }

    fn list(
        &mut self,
        kind: &str,
        state: Option<&str>,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<String>, StoreError> {
        self.call(|client, store| read::list(client, store, kind, state, after, limit))
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // With no connection it has no backend either, which a standby soon sees.
        let Some(mut client) = self.client.take() else { return };
        self.outside_tokio(move |store| {
            if let Some(epoch) = store.epoch {
                _ = write::release(&mut client, store.name.as_bytes(), epoch);
            }
        });
    }
}

impl fmt::Debug for Postgres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Postgres")
            .field("store", &format_args!("{}", self.label))
            .field("lease", &self.lease)
            .field("epoch", &self.epoch)
            .finish_non_exhaustive()
    }
}
