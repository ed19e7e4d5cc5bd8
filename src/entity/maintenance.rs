//! What a runtime does with its entities between turns.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::addresses::find;
use super::body::{Codec, MailBody};
use super::kind::EntityKind;
use super::reference::Addressee;
use super::report::Report;
use super::rounds::{Gated, Rounds, storable};
use super::store_calls::StoreCall;
use super::table::{Entities, Extension, Stage, StoredMail, Table};
use super::turns::guarded;
use crate::store::{EntityId, Mail, Opening};
use crate::{ActorRef, Message, Scheduler, json};

/// Entities are woken from the store only while fewer calls and messages than this wait.
const MOST_WAKING: usize = 1024;

impl<M: Message + Serialize + DeserializeOwned + 'static> Entities<M> {
    pub fn new(scheduler: &mut Scheduler<M>) -> Self {
        let entities = Self(Rc::new(RefCell::new(Table::new(Codec::default()))));
        scheduler.extension::<Extension<M>>().0 = Some(entities.clone());
        scheduler.act_as_host(|turn| turn.set_finder(find));
        entities
    }
}

impl<M: 'static> Entities<M> {
    /// Says whether it is the first of that name.
    pub fn add_kind<T>(&self, EntityKind { kind, .. }: EntityKind<M, T>) -> bool {
        let mut table = self.table();
        !table.kinds.contains_key(kind.name)
            && table.kinds.insert(kind.name, Rc::new(kind)).is_none()
    }

    pub fn open(&self, opening: Opening) {
        let mut table = self.table();
        (table.rounds, table.life) = (Rounds::after(&opening), opening.number);
        table.old_mail = opening.mail;
    }

    /// Gives an entity its address now, so that an ask can count on taking the next one.
    pub fn reach(&self, scheduler: &mut Scheduler<M>, to: &Addressee) {
        if to.check_lengths().is_ok() {
            _ = scheduler
                .act_as_host(|turn| self.table().address_of(turn, &Addressee::of(&to.entity)));
        }
    }

    pub fn check(&self, entity: &EntityId) -> crate::Result<()> {
        self.table().kinds.get(&*entity.kind).ok_or(crate::EntityError::UnknownKind)?;
        Ok(Addressee::of(entity).check_lengths()?)
    }

    pub fn is_entity(&self, address: ActorRef) -> bool {
        self.table().slots.contains_key(&address)
    }

    pub fn entity_at(&self, address: ActorRef) -> Option<EntityId> {
        Some(self.table().slots.get(&address)?.id.entity.clone())
    }

    /// Whether an actor that is being reaped only stood for an entity or a key.
    pub fn was_evicted(&self, address: ActorRef) -> bool {
        self.table().evicted.remove(&address)
    }

    pub fn next_report(&self) -> Option<Report> {
        self.table().reports.pop_front()
    }

    pub fn next_call(&self, now: u64) -> Option<StoreCall> {
        self.table().calls.next(now)
    }

    /// When [`maintain`](Self::maintain) has something to do, other than to evict. With `wakes`, timers count.
    pub fn next_deadline(&self, wakes: bool) -> Option<u64> {
        let table = self.table();
        let is_urgent = table.rounds.can_seal() && !table.calls.is_commit_waiting()
            || table.wakes.wants_more()
            || !table.old_mail.is_empty();
        let stored = table.wakes.first_stored().filter(|_| table.can_wake());
        let timers = [table.wakes.first_resident(), stored].into_iter().filter(|_| wakes);
        timers.chain([is_urgent.then_some(0), table.calls.next_time()]).flatten().min()
    }

    pub fn next_review(&self) -> Option<u64> {
        self.table().next_review()
    }

    /// Whether it waits for a store that has not failed since this time.
    pub fn is_storing(&self, since: u64) -> bool {
        let table = self.table();
        (!table.rounds.is_settled() || table.calls.len() > 0)
            && table.calls.failed_at.is_none_or(|time| time <= since)
    }

    /// Wakes entities, and evicts others.
    pub fn maintain(&self, scheduler: &mut Scheduler<M>, wakes: bool) {
        let old_mail = std::mem::take(&mut self.table().old_mail);
        old_mail.into_iter().for_each(|mail| self.deliver_old(scheduler, mail));
        if scheduler.has_last_sends() {
            scheduler.act_as_host(|turn| self.table().gate_last_sends(turn));
        }
        if wakes {
            self.wake(scheduler);
        }
        self.review(scheduler);
        let Table { calls, wakes, .. } = &mut *self.table();
        if wakes.wants_more() {
            calls.add(wakes.read_more());
        }
    }

    pub fn begin_commit(&self, now: u64) {
        let Table { rounds, slots, calls, .. } = &mut *self.table();
        if rounds.can_seal() && calls.take_place_for_commit() {
            let record =
                |entity: &ActorRef| (slots[entity].id.entity.clone(), slots[entity].record.clone());
            calls.add(StoreCall::Commit(Arc::new(rounds.seal(storable(now), record))));
        }
    }

    fn wake(&self, scheduler: &mut Scheduler<M>) {
        let now = scheduler.now();
        let (table, mut room) =
            (&mut *self.table(), MOST_WAKING.saturating_sub(scheduler.waiting()));
        while let Some(entity) = table.wakes.take_resident(now) {
            scheduler.act_as_host(|turn| table.call(turn, entity));
        }
        while room > 0
            && table.can_wake()
            && let Some(entity) = table.wakes.take_stored(now)
        {
            room -= 1;
            scheduler.act_as_host(|turn| match table.address_of(turn, &Addressee::of(&entity)) {
                Ok(address) if table.slot(address).stage == Stage::Unloaded => {
                    table.slot(address).wake = Some(now);
                    table.call(turn, address);
                }
                Ok(_) => {}
                Err(error) => {
                    table.reports.push_back(Report::Unreadable { entity, why: error.to_string() })
                }
            });
        }
    }

    fn deliver_old(&self, scheduler: &mut Scheduler<M>, Mail { number, to: entity, body }: Mail) {
        let read = scheduler.act_as_host(|turn| {
            guarded(|| {
                let mut table = self.table();
                let to = table.address_of(turn, &Addressee::of(&entity))?;
                let (MailBody { from, message }, pins) = table.read(turn, &body)?;
                let (from, message) = (json::from_value(from)?, (table.codec.decode)(message)?);
                Ok(Gated::Mail {
                    to,
                    from,
                    message,
                    stored: StoredMail { number, bytes: body.len(), _pins: pins },
                })
            })
        });
        match read {
            Ok(mail) => self.release(scheduler, mail),
            Err(error) => {
                let why = format!("mail for it stays in the store: {error}");
                self.table().reports.push_back(Report::Unreadable { entity, why });
            }
        }
    }
}

impl<M: 'static> Table<M> {
    fn can_wake(&self) -> bool {
        self.calls.len() < MOST_WAKING && !self.rounds.is_full()
    }
}
