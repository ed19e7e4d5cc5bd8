//! What follows from the store's replies: a record or a key is there, or a round's outputs go out.

use std::sync::Arc;

use xactor_core::Effect;

use super::reference::Addressee;
use super::report::Report;
use super::rounds::Gated;
use super::store_calls::{StoreCall, StoreReply};
use super::table::{Entities, KeyState, Stage, Table};
use crate::runtime::shielded;
use crate::store::{Due, EntityId, StoreError, StoreErrorKind};
use crate::{ActorRef, Scheduler};

impl<M: 'static> Entities<M> {
    pub(super) fn release(&self, scheduler: &mut Scheduler<M>, gated: Gated<M>) {
        match gated {
            // A child's start and a `Drop` are users' code, and the rest must go out all the same.
            Gated::Effect(effect, _) => _ = shielded(|| scheduler.release(effect)),
            Gated::Mail { to, from, message, stored } => {
                let sequence = scheduler.last_sequence() + 1;
                self.table().slot(to).mail.push_back((sequence, stored));
                scheduler.release(Effect::Send { to, from, message });
            }
            Gated::Deleted(entity) => self.table().reports.push_back(Report::Deleted(entity)),
        }
    }

    /// Takes the reply to the oldest call that has none.
    pub fn take_reply(&self, scheduler: &mut Scheduler<M>, reply: StoreReply) {
        let (now, mut table) = (scheduler.now(), self.table());
        let Some(call) = table.calls.answered() else { return };
        let loaded = match (call, reply) {
            (StoreCall::Load(entity), StoreReply::Record(record)) => {
                table.load(&entity, Ok(record))
            }
            (StoreCall::Load(entity), StoreReply::Failed(error))
                if error.kind() == StoreErrorKind::Damaged =>
            {
                table.load(&entity, Err(error))
            }
            (StoreCall::LoadKey(entity, key), StoreReply::Key(record)) => {
                table.find_key(entity, key, |table, key| table.load_key(key, record, now))
            }
            (StoreCall::LoadKey(entity, key), StoreReply::Failed(error))
                if error.kind() == StoreErrorKind::Damaged =>
            {
                table.reports.push_back(Report::Unreadable {
                    entity: entity.clone(),
                    why: error.to_string(),
                });
                table
                    .find_key(entity, key, |table, key| table.key(key).state = KeyState::Unreadable)
            }
            (call, StoreReply::Failed(error)) => {
                table.calls.try_again(call, now);
                return table.report_failure(error, now);
            }
            (_, StoreReply::Due(read)) => {
                table.wakes.add_read(read);
                None
            }
            (StoreCall::Commit(_), StoreReply::Committed) => {
                table.calls.note_success(now);
                drop(table);
                return self.open_gate(scheduler);
            }
            // Only a replay that has diverged has a reply of another sort.
            _ => None,
        };
        table.calls.note_success(now);
        loaded
            .into_iter()
            .for_each(|entity| scheduler.act_as_host(|turn| table.call(turn, entity)));
    }

    pub fn report_failure(&self, error: StoreError, now: u64) {
        self.table().report_failure(error, now);
    }

    fn open_gate(&self, scheduler: &mut Scheduler<M>) {
        let round = self.table().rounds.take_committed();
        round.gated.into_iter().for_each(|gated| self.release(scheduler, gated));
        self.review_keys(scheduler, round.used_keys);
        let table = &mut *self.table();
        for entity in std::mem::take(&mut table.blocked) {
            table.slots.get_mut(&entity).into_iter().for_each(|slot| slot.is_blocked = false);
            scheduler.act_as_host(|turn| table.call(turn, entity));
        }
    }
}

impl<M: 'static> Table<M> {
    fn report_failure(&mut self, error: StoreError, now: u64) {
        if self.calls.is_news(&error, now) {
            self.reports.push_back(Report::StoreFailed(error));
        }
    }

    /// Gives the entity's address, unless it has been deleted meanwhile.
    fn load(
        &mut self,
        entity: &EntityId,
        record: Result<Option<crate::store::Record>, StoreError>,
    ) -> Option<ActorRef> {
        let address = *self.addresses.get(&Addressee::of(entity))?;
        let slot = Some(self.slot(address)).filter(|slot| slot.stage == Stage::Loading)?;
        match record {
            Ok(record) => {
                let deadline = record.as_ref().and_then(|record| record.deadline);
                (slot.stage, slot.record, slot.wake) = (Stage::Loaded, record, None);
                self.set_wake(address, deadline);
                deadline.inspect(|&deadline| {
                    self.wakes.note_loaded(&Due { deadline, entity: entity.clone() })
                });
            }
            Err(error) => self.mark_unreadable(address, error.to_string()),
        }
        Some(address)
    }

    /// Has `set` fill in a key that is loading, and gives its entity's address.
    fn find_key(
        &mut self,
        entity: EntityId,
        key: Arc<str>,
        set: impl FnOnce(&mut Self, ActorRef),
    ) -> Option<ActorRef> {
        let mut id = Addressee { entity, key: Some(key) };
        let key = *self.addresses.get(&id)?;
        if self.key(key).state == KeyState::Loading {
            set(self, key);
        }
        id.key = None;
        self.addresses.get(&id).copied()
    }
}
