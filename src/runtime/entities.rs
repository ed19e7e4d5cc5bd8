//! A runtime's entities, and its side of their store.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Incident, Input, Output, Runtime};
use crate::entity::{Entities, Report, StoreReply};
use crate::store::{EntityId, Memory, Opening, Store, StoreError, StoreErrorKind};
use crate::target::{Lookup, Target};
use crate::{ActorRef, EntityKind, Message};

/// The inputs that only entities have. A recording holds them as it does an [`Input`].
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntityInput {
    /// The next message for `NOBODY` is for this entity.
    Reach(Lookup),
    /// Entities are woken and evicted.
    Maintain,
    /// The same, and a commit begins.
    Commit,
    /// For the oldest call to the store that has had none.
    Reply(StoreReply),
    RenewalFailed(StoreError),
    Delete(EntityId),
}

impl EntityInput {
    pub fn ends_commit(&self) -> bool {
        matches!(self, Self::Reply(StoreReply::Committed))
    }
}

pub struct Hosted<M> {
    entities: Entities<M>,
    /// Where they are kept if the driver has no store. The runtime makes these calls itself.
    memory: Option<Memory>,
}

impl<M: Message + Serialize + DeserializeOwned + 'static> Runtime<M> {
    /// # Panics
    /// It has a kind of that name.
    #[track_caller]
    pub fn add_kind<T: crate::Entity>(&mut self, kind: EntityKind<M, T>) {
        let is_new = self.hosted().entities.add_kind(kind);
        assert!(is_new, "two kinds of entity are named `{}`; change one's `Entity::KIND`", T::KIND);
    }

    /// From now on, the driver makes the calls to the store.
    pub fn open_store(&mut self, opening: Opening) {
        let hosted = self.hosted();
        hosted.entities.open(opening);
        hosted.memory = None;
    }

    fn hosted(&mut self) -> &mut Hosted<M> {
        self.entities.get_or_insert_with(|| {
            let mut memory = Memory::new();
            memory.acquire().expect("a store in memory cannot fail");
            Box::new(Hosted { entities: Entities::new(&mut self.scheduler), memory: Some(memory) })
        })
    }
}

impl<M: 'static> Runtime<M> {
    fn entities(&self) -> Option<&Entities<M>> {
        self.entities.as_ref().map(|hosted| &hosted.entities)
    }

    pub fn has_entities(&self) -> bool {
        self.entities.is_some()
    }

    pub(super) fn reach(&mut self, entity: Lookup) {
        self.give(Input::Entities(EntityInput::Reach(entity)));
    }

    /// Gives [`EntityInput::Maintain`] or [`EntityInput::Commit`], if that would do anything.
    #[inline]
    pub fn maintain_entities(&mut self, commits: bool) {
        let Some(entities) = self.entities() else { return };
        let mut times = [self.entities_deadline(), entities.next_review()].into_iter().flatten();
        if times.any(|time| time <= self.scheduler.now()) {
            self.give(Input::Entities(if commits {
                EntityInput::Commit
            } else {
                EntityInput::Maintain
            }));
        }
    }

    pub(super) fn take_for_entities(&mut self, input: EntityInput) {
        let (wakes, scheduler) = (self.wakes_entities(), &mut self.scheduler);
        if let EntityInput::Reach(to) = &input {
            self.reached = Some(Target::Entity(to.clone()));
        }
        let hosted = self.entities.as_deref_mut().filter(|_| !self.report.was_replaced);
        let Some(Hosted { entities, memory }) = hosted else { return };
        let now = scheduler.now();
        match input {
            EntityInput::Reach(to) => entities.reach(scheduler, &to),
            EntityInput::Maintain | EntityInput::Commit => {
                entities.maintain(scheduler, wakes);
                if let EntityInput::Commit = input {
                    entities.begin_commit(now);
                }
                while let Some(memory) = memory
                    && let Some(call) = entities.next_call(now)
                {
                    entities.take_reply(scheduler, call.make(memory));
                }
                while let Some(call) = entities.next_call(now) {
                    self.outputs.borrow_mut().push_back(Output::Store(Box::new(call)));
                }
            }
            EntityInput::Reply(StoreReply::Failed(error)) | EntityInput::RenewalFailed(error)
                if error.kind() == StoreErrorKind::Replaced =>
            {
                self.report.was_replaced = true;
                self.emit(Incident::StoreFailed(error).into());
                self.close_within(0);
            }
            EntityInput::Reply(reply) => entities.take_reply(scheduler, reply),
            EntityInput::RenewalFailed(error) => entities.report_failure(error, now),
            EntityInput::Delete(entity) => entities.delete(scheduler, &entity),
        }
    }

    /// A shutdown fires entities' timers only while an ask may wait for one.
    fn wakes_entities(&self) -> bool {
        self.is_open() || self.scheduler.pending_asks() > 0
    }

    #[inline]
    pub(super) fn entities_deadline(&self) -> Option<u64> {
        let next = self.entities()?.next_deadline(self.wakes_entities());
        if self.scheduler.has_last_sends() { Some(0) } else { next }
    }

    #[inline]
    pub(super) fn next_eviction(&self) -> Option<u64> {
        self.entities()?.next_review()
    }

    /// A shutdown does not wait for a store that fails during it.
    pub(super) fn is_storing(&self) -> bool {
        self.entities().is_some_and(|it| it.is_storing(self.stage.since().unwrap_or(u64::MAX)))
    }

    #[inline]
    pub(super) fn is_entity(&self, address: ActorRef) -> bool {
        self.entities().is_some_and(|entities| entities.is_entity(address))
    }

    #[inline]
    pub fn entity_at(&self, address: ActorRef) -> Option<EntityId> {
        self.entities()?.entity_at(address)
    }

    #[inline]
    pub(super) fn next_entity_output(&mut self) -> Option<Output<M>> {
        Some(match self.entities()?.next_report()? {
            Report::Failed { entity, error, context } => {
                Incident::EntityFailed { entity, error: error.into(), context }.into()
            }
            Report::Unreadable { entity, why } => Incident::EntityUnreadable { entity, why }.into(),
            Report::StoreFailed(error) => Incident::StoreFailed(error).into(),
            Report::Deleted(entity) => Output::Deleted(Box::new(entity)),
        })
    }

    pub(super) fn close_entities(&mut self) {
        if let Some(Hosted { entities, memory }) = self.entities.as_deref() {
            entities.close(&mut self.scheduler, memory.is_none());
        }
    }

    /// Whether a call for this entity can be made.
    ///
    /// # Errors
    /// There is no such kind, or the key is too long.
    pub fn check_entity(&self, entity: &EntityId) -> crate::Result<()> {
        self.entities().ok_or(crate::EntityError::UnknownKind)?.check(entity)
    }
}

impl<M: 'static> Hosted<M> {
    pub(super) fn was_evicted(&self, address: ActorRef) -> bool {
        self.entities.was_evicted(address)
    }
}
