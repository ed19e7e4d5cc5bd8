//! Giving a host its entities and their store.

use std::collections::VecDeque;
use std::io::Write;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::pace::wall_clock;
use super::store_thread::StoreThread;
use super::{AskError, Handle, Host};
use crate::runtime::{EntityInput, Input};
use crate::store::{EntityId, Opening, Store, StoreError};
use crate::{Entity, EntityKind, EntityRef, Message, NoAnswer};

/// How often a host that waits for a store asks again.
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Storage {
    pub thread: Option<StoreThread>,
    /// Until a recording has it; in a replay, until the set-up asks for it.
    pub opening: Option<Opening>,
    /// Those who wait for deletions, oldest first.
    deleters: VecDeque<(EntityId, oneshot::Sender<()>)>,
}

impl Storage {
    pub fn note_deleted(&mut self, entity: &EntityId) {
        let place = self.deleters.iter().position(|deleter| deleter.0 == *entity);
        _ = place.and_then(|place| self.deleters.remove(place)).map(|deleter| deleter.1.send(()));
    }
}

impl<M: Message + 'static> Host<M> {
    /// Has this host run entities of one more kind. Without a store, they last as long as it does.
    ///
    /// # Panics
    /// It has a kind of that name already.
    #[track_caller]
    pub fn add_kind<T: Entity>(&mut self, kind: EntityKind<M, T>)
    where
        M: Serialize + DeserializeOwned,
    {
        self.runtime.add_kind(kind);
    }

    /// Makes this host's entities durable. It blocks until it owns the store, which is at once
    /// unless another host lives that does.
    ///
    /// From now on, [`Turn::now`](crate::Turn::now) counts milliseconds since 1970. The host's
    /// [`clock`](Self::clock), which [`step`](Self::step) takes and gives, starts again at 0.
    ///
    /// # Errors
    /// The store cannot be reached, is damaged, or is not one that this release can use.
    ///
    /// # Panics
    /// This is not the first thing that the host is given: it has an actor, a kind or a store.
    #[track_caller]
    pub fn open_store(&mut self, store: impl Store) -> Result<(), StoreError>
    where
        M: Serialize + DeserializeOwned,
    {
        let is_first =
            self.scheduler().next_address().address() == 1 && !self.runtime.has_entities();
        assert!(
            is_first && self.is_untouched,
            "call `open_store` on a new host, before anything else"
        );
        let opening = match self.is_replaying {
            true => self.storage.opening.take().unwrap_or_default(),
            false => {
                let (thread, opening) =
                    StoreThread::start(store, self.inbox.control(), wait_to_own)?;
                let opening = Opening { time: opening.time.max(wall_clock()), ..opening };
                (self.storage.thread, self.storage.opening) = (Some(thread), Some(opening.clone()));
                opening
            }
        };
        let unix_time = self.scheduler().unix_time();
        self.pace.count_from(&mut self.runtime, opening.time);
        self.runtime.give(Input::UnixTime(if self.is_replaying {
            unix_time
        } else {
            wall_clock()
        }));
        self.runtime.open_store(opening);
        Ok(())
    }
}

fn wait_to_own(store: &mut dyn Store) -> Result<Opening, StoreError> {
    for attempt in 0_u64.. {
        if let Some(opening) = store.acquire()? {
            return Ok(opening);
        }
        if attempt == 10 {
            drop(writeln!(
                std::io::stderr(),
                "xactor: another host owns the store; waiting for it to end"
            ));
        }
        std::thread::sleep(PAUSE);
    }
    unreachable!("the attempts do not end")
}

impl<M: Send + 'static> Handle<M> {
    /// Removes an entity, even one that cannot be read, with its timers, held messages and work.
    /// It comes after what this handle sent before, and returns once it is in the store.
    /// A later message creates the entity anew.
    ///
    /// # Errors
    /// The host has no such kind, the key is too long, or the host shut down first.
    pub async fn delete<T>(&self, entity: &EntityRef<T>) -> Result<(), AskError> {
        let (entity, (done, deleted)) = (entity.id().clone(), oneshot::channel());
        let delete = move |host: &mut Host<M>| {
            host.runtime.check_entity(&entity)?;
            host.storage.deleters.push_back((entity.clone(), done));
            host.runtime.give(Input::Entities(EntityInput::Delete(entity)));
            Ok(())
        };
        self.call(delete).await.or(Err(AskError::Closed))?.map_err(NoAnswer::Refused)?;
        deleted.await.or(Err(AskError::Closed))
    }

    /// [`delete`](Self::delete), blocking this thread.
    ///
    /// # Errors
    /// As `delete`.
    ///
    /// # Panics
    /// This is the host's own thread.
    #[track_caller]
    pub fn blocking_delete<T>(&self, entity: &EntityRef<T>) -> Result<(), AskError> {
        self.host_thread.block_on(self.delete(entity))
    }
}
