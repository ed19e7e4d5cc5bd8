//! The end of an entity: by its own `stop`, or deleted from outside.

use super::addresses::each_tag;
use super::body::{Body, Stored};
use super::reference::Addressee;
use super::rounds::Gated;
use super::table::{Entities, Stage, Table};
use super::turns::guarded;
use crate::json::ACTOR;
use crate::store::EntityId;
use crate::{ActorRef, NoAnswer, Scheduler, Signal, Status, Timeout, Turn, Undelivered};

/// It goes through the mailbox, so that it passes no earlier message.
pub const DELETE: Signal = Signal::Timeout(Timeout((u32::MAX >> 1) - 1));

const ENDED: NoAnswer = NoAnswer::Ended(Some(Status::Stopped));

impl<M: 'static> Entities<M> {
    pub fn delete(&self, scheduler: &mut Scheduler<M>, entity: &EntityId) {
        scheduler.act_as_host(|turn| {
            if let Ok(address) = self.table().address_of(turn, &Addressee::of(entity)) {
                turn.signal_to(address, DELETE);
            }
        });
    }

    pub(super) fn delete_now(&self, turn: &mut Turn<M>) {
        let (me, mut table) = (turn.me(), self.table());
        table.give_up_held(turn);
        table.give_up_askers(turn, &[]);
        table.set_record(me, None);
        table.set_wake(me, None);
        let slot = table.slot(me);
        (slot.stage, slot.spent, slot.pins) = (Stage::Loaded, None, Vec::new());
        (slot.paused_until, slot.failures) = (0, 0);
        let (entity, _dropped_last) = (slot.id.entity.clone(), slot.live.take());
        table.rounds.open.gated.push(Gated::Deleted(entity));
    }
}

impl<M: 'static> Table<M> {
    /// Cancels the work of an entity that has ended, and refuses what it holds.
    pub fn give_up_held(&mut self, turn: &mut Turn<M>) {
        let held = self.slot(turn.me()).cancel_all(turn);
        let mut letters = Vec::from_iter(held.into_iter().map(|held| (held.sender, held.message)));
        for (number, (letter, _)) in std::mem::take(&mut self.slot(turn.me()).overflow) {
            self.rounds.open.mail_handled.push(number);
            letters.push(letter);
        }
        for (sender, message) in letters {
            turn.refuse_letter(sender, message, Undelivered::Ended);
            self.tell(turn, sender, ENDED);
        }
    }

    /// Tells the requests and keys in a record that is about to go, unless they were passed on.
    pub fn give_up_askers(&mut self, turn: &mut Turn<M>, passed_on: &[ActorRef]) {
        let Some(record) = self.slot(turn.me()).record.clone() else { return };
        let Ok((mut body, _pins)) = guarded(|| self.read::<Body>(turn, &record.body)) else {
            return;
        };
        for value in body.values() {
            each_tag(value, &mut |tag| {
                let address = tag[ACTOR].as_u64().map(ActorRef::from_address);
                self.tell(turn, address.filter(|address| !passed_on.contains(address)), ENDED);
            });
        }
    }
}
