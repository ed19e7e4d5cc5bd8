//! Leaving memory: for being idle, for room, on deletion, and when the host ends.

use std::rc::Rc;

use super::queue::open;
use super::reference::Addressee;
use super::table::{Entities, KeyState, Stage, Table};
use crate::runtime::shielded;
use crate::store::Due;
use crate::{ActorRef, Scheduler, Undelivered};

/// Above this many of one kind, entities leave without waiting to be idle.
const ROOM: usize = 20_000;

/// How many addresses one review looks at for being idle.
const STRIDE: usize = 256;

impl<M: 'static> Table<M> {
    pub fn review_at(&mut self, kind: &'static str, time: u64, address: ActorRef) {
        self.reviews.entry(kind).or_default().push_back((time, address));
    }

    pub fn review_key(&mut self, key: ActorRef, now: u64) {
        if !std::mem::replace(&mut self.key(key).is_under_review, true) {
            let kind = &self.kinds[&*self.keys[&key].id.entity.kind];
            self.review_at(kind.name, now.saturating_add(kind.idle_after), key);
        }
    }

    pub fn next_review(&self) -> Option<u64> {
        self.reviews.values().filter_map(|reviews| Some(reviews.front()?.0)).min()
    }

    /// An address to look at, its kind, and whether that is for room and not for its time.
    fn take_review(
        &mut self,
        now: u64,
        for_room: bool,
        for_time: bool,
    ) -> Option<(&'static str, ActorRef, bool)> {
        self.reviews.iter_mut().find_map(|(&kind, reviews)| {
            let is_crowded = for_room && reviews.len() > ROOM;
            let (_, address) =
                reviews.pop_front_if(|first| is_crowded || for_time && first.0 <= now)?;
            if reviews.len() < reviews.capacity() / 8 {
                reviews.shrink_to_fit();
            }
            Some((kind, address, is_crowded))
        })
    }

    fn forget(&mut self, address: ActorRef, id: &Addressee) {
        self.addresses.remove(id);
        self.evicted.insert(address);
    }
}

impl<M: 'static> Entities<M> {
    pub(super) fn review(&self, scheduler: &mut Scheduler<M>) {
        let now = scheduler.now();
        let (mut table, mut spare) = (self.table(), STRIDE);
        // For room, it looks at twice as many as have come, which keeps up and bounds the search.
        let mut for_room = 2 * std::mem::take(&mut table.arrivals);
        while let Some((kind, address, is_crowded)) =
            table.take_review(now, for_room > 0, spare > 0)
        {
            *(if is_crowded { &mut for_room } else { &mut spare }) -= 1;
            let idle_after = table.kinds[kind].idle_after;
            let idle_at = match (table.slots.get(&address), table.keys.get(&address)) {
                (Some(slot), _) if is_crowded && !slot.is_known_outside => now,
                (Some(slot), _) => slot.last_turn.saturating_add(idle_after),
                (_, Some(key)) => key.last_use.saturating_add(idle_after),
                (None, None) => continue,
            };
            drop(table);
            let is_gone = idle_at <= now && self.evict(scheduler, address);
            table = self.table();
            if !is_gone {
                let again = if idle_at > now { idle_at } else { now.saturating_add(idle_after) };
                table.review_at(kind, again, address);
            }
        }
    }

    /// Those that are not pending are in the store now, and seldom asked for again.
    pub(super) fn review_keys(&self, scheduler: &mut Scheduler<M>, keys: Vec<ActorRef>) {
        for key in keys {
            let Some(is_pending) =
                self.table().keys.get(&key).map(|it| it.state == KeyState::Pending)
            else {
                continue;
            };
            if is_pending || !self.evict(scheduler, key) {
                self.table().review_key(key, scheduler.now());
            }
        }
    }

    /// Says whether its address is gone.
    fn evict(&self, scheduler: &mut Scheduler<M>, address: ActorRef) -> bool {
        let is_key = self.table().keys.contains_key(&address);
        let is_gone = scheduler.first_waiting(address).is_none()
            && if is_key {
                self.evict_key(scheduler, address)
            } else {
                self.unload(scheduler, address)
            };
        if is_gone {
            // Those who asked go on waiting, since the record may hold their questions.
            scheduler.detach_requests(address);
            scheduler.act_as(address, crate::Turn::stop);
        }
        is_gone
    }

    fn evict_key(&self, scheduler: &Scheduler<M>, address: ActorRef) -> bool {
        let mut table = self.table();
        let key = &table.keys[&address];
        let is_needed = Rc::strong_count(&key.id) > 1
            || key.state == KeyState::Loading
            || !table.rounds.is_committed(key.busy_in)
            || key.askers.iter().any(|&asker| scheduler.is_request(asker));
        if !is_needed && let Some(key) = table.keys.remove(&address) {
            key.taker.inspect(|taker| _ = table.takers.remove(taker));
            table.forget(address, &key.id);
        }
        !is_needed
    }

    /// Drops its state if it can. Its address stays for as long as another has it.
    fn unload(&self, scheduler: &mut Scheduler<M>, address: ActorRef) -> bool {
        let mut guard = self.table();
        let table = &mut *guard;
        let slot = &table.slots[&address];
        let deadline = slot.record.as_ref().and_then(|record| record.deadline);
        let has_work = slot.live.as_ref().is_some_and(|live| !live.invocations.is_empty());
        if has_work {
            scheduler.act_as_host(|turn| table.call(turn, address));
            return false;
        }
        // Its wake is not that of its record while it has something to do again.
        let is_busy = slot.wake.map(super::rounds::storable) != deadline || slot.spent.is_some();
        if is_busy
            || slot.stage == Stage::Loading
            || !(slot.queue.is_empty() && slot.overflow.is_empty())
            || !table.rounds.is_committed(slot.busy_in)
        {
            return false;
        }
        let entity = slot.id.entity.clone();
        deadline.into_iter().for_each(|deadline| {
            table.wakes.note_evicted(Due { deadline, entity: entity.clone() })
        });
        table.set_wake(address, None);
        let slot = table.slot(address);
        let (live, _, _) = (slot.live.take(), slot.record.take(), std::mem::take(&mut slot.pins));
        slot.stage = Stage::Unloaded;
        let is_gone = Rc::strong_count(&slot.id) == 1;
        if is_gone && let Some(slot) = table.slots.remove(&address) {
            table.forget(address, &slot.id);
        }
        drop(guard);
        let held = scheduler.act_as(address, crate::Turn::take_held);
        // A panic in a `Drop` must not leave an actor with no slot.
        shielded(|| drop((live, held)));
        is_gone
    }

    /// Before all actors stop. What a store has is not lost, so it must not become dead letters.
    pub fn close(&self, scheduler: &mut Scheduler<M>, has_store: bool) {
        let mut addresses = Vec::from_iter(self.table().slots.keys().copied());
        addresses.sort_unstable();
        for address in addresses {
            let mut table = self.table();
            let slot = table.slot(address);
            let (mail, queue) = (std::mem::take(&mut slot.mail), std::mem::take(&mut slot.queue));
            drop(table);
            let is_stored =
                |sequence| has_store && mail.binary_search_by_key(&sequence, |it| it.0).is_ok();
            scheduler.drop_stored_mail(address, is_stored);
            scheduler.act_as(address, |turn| {
                match has_store {
                    true => drop(self.table().slot(address).cancel_all(turn)),
                    false => self.table().give_up_held(turn),
                }
                for (waiting, arrival) in queue {
                    open(turn, waiting, |turn, (sender, message)| {
                        if !has_store || arrival.mail.is_none() {
                            turn.refuse_letter(sender, message, Undelivered::Ended);
                        }
                    });
                }
            });
        }
        let sends = scheduler.act_as_host(crate::Turn::take_last_sends);
        sends.into_iter().for_each(|send| scheduler.release(send));
    }
}
