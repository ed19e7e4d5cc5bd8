//! What an entity does next, and what it has to wait for first: its record, a key, or room at the gate.

use super::store_calls::StoreCall;
use super::table::{Arrival, Entities, KeyState, Letter, Slot, Stage, Table, Waiting};
use super::turns::{Cause, TURN_FAILED};
use crate::{Envelope, Error, Notice, Turn};

/// A timer that is armed again and again for a time that has come must let messages through.
const MOST_TIMERS: u32 = 1024;

enum Step {
    Revive,
    Timer,
    Message,
    Deletion,
    /// Its work has ended with no message, which its record has to say.
    Save,
}

impl<M: 'static> Entities<M> {
    pub(super) fn receive(&self, turn: &mut Turn<M>, cause: Envelope<M>) {
        let mut table = self.table();
        let arrival = table.arrive(turn, &cause);
        let is_next = table.slot(turn.me()).queue.is_empty()
            && matches!(table.next_step(turn, Some(&arrival)), Some(Step::Message));
        if is_next {
            drop(table);
            return self.deliver(turn, cause, arrival);
        }
        turn.notify(|turn| Notice::Queued { actor: turn.me(), sequence: cause.sequence });
        table
            .slot(turn.me())
            .queue
            .push_back((Waiting::Queued(turn.queue(cause.payload)), arrival));
    }

    /// Does one thing, after decoding the entity if that is needed.
    pub(super) fn attend(&self, turn: &mut Turn<M>) {
        let mut step = self.table().step_for_queue(turn);
        if let Some(Step::Revive) = step {
            if !self.revive(turn) {
                return self.fail_revival(turn);
            }
            step = self.table().step_for_queue(turn);
        }
        match step {
            Some(Step::Timer) => self.fire(turn),
            Some(Step::Deletion) => {
                self.table().slot(turn.me()).queue.pop_front();
                self.delete_now(turn);
            }
            Some(Step::Save) => _ = self.run_live(turn, Cause::default(), |_, _| Ok(())),
            // One that stops in its start is not created again for the same message.
            Some(Step::Message | Step::Revive) => {
                self.take_next(turn, |turn, (sender, message), arrival| {
                    self.deliver(turn, turn.envelope(sender, message), arrival);
                })
            }
            None => {}
        }
    }

    /// Ends each of the resident's turns.
    pub(super) fn look_ahead(&self, turn: &mut Turn<M>) {
        // An outcome may be the next thing that comes, and cannot wait.
        if !self.table().slot(turn.me()).going_on.is_empty() {
            self.revive(turn);
        }
        let mut table = self.table();
        if table.step_for_queue(turn).is_some() {
            table.call(turn, turn.me());
        }
    }

    fn take_next(&self, turn: &mut Turn<M>, act: impl FnOnce(&mut Turn<M>, Letter<M>, Arrival)) {
        let next = self.table().slot(turn.me()).queue.pop_front();
        if let Some((waiting, arrival)) = next {
            open(turn, waiting, |turn, letter| {
                self.report_dequeued(turn, Some(arrival.sequence), &letter.1);
                act(turn, letter, arrival);
            });
        }
    }

    pub(super) fn report_dequeued(&self, turn: &mut Turn<M>, sequence: Option<u64>, message: &M) {
        turn.notify(|turn| {
            let message = (self.table().codec.name)(message);
            Notice::Dequeued { actor: turn.me(), sequence, message }
        });
    }

    /// The message that needed the entity is used up. With none, it is tried again later.
    fn fail_revival(&self, turn: &mut Turn<M>) {
        let mut table = self.table();
        if table.slot(turn.me()).stage == Stage::Loaded {
            let slot = table.slot(turn.me());
            let wake = slot.wake.map(|wake| wake.max(slot.pause_work(turn.now())));
            table.set_wake(turn.me(), wake);
            drop(table);
            self.take_next(turn, |turn, (sender, message), arrival| {
                self.table().refuse(turn, (sender, Some(message)), arrival, TURN_FAILED);
            });
        }
    }
}

/// Runs `act` on a waiting message, in its own execution if it has one.
pub fn open<M>(turn: &mut Turn<M>, waiting: Waiting<M>, act: impl FnOnce(&mut Turn<M>, Letter<M>)) {
    match waiting {
        Waiting::Again(letter) => act(turn, letter),
        Waiting::Deletion => {}
        Waiting::Queued(deferred) => {
            let recalled = turn.recall(deferred, |turn, message| {
                let sender = turn.sender();
                Ok::<_, Error>(message.map(|message| act(turn, (sender, message))))
            });
            recalled.expect("a resident recalls only what it has queued");
        }
    }
}

impl<M: 'static> Table<M> {
    fn arrive(&mut self, turn: &mut Turn<M>, cause: &Envelope<M>) -> Arrival {
        let asked = cause.from.and_then(|request| self.asked.remove(&request));
        let slot = self.slot(turn.me());
        let mail = slot.mail.pop_front_if(|mail| mail.0 == cause.sequence).map(|mail| mail.1);
        let asked = asked.filter(|asked| asked.entity == slot.id.entity);
        let key = asked.and_then(|asked| self.address_of(turn, &asked).ok());
        Arrival {
            time: turn.now(),
            sequence: cause.sequence,
            mail,
            key: key.map(|key| (key, self.key(key).id.clone())),
        }
    }

    fn step_for_queue(&mut self, turn: &Turn<M>) -> Option<Step> {
        let first = self.slot(turn.me()).queue.front().map(|(_, it)| Arrival {
            time: it.time,
            sequence: it.sequence,
            mail: None,
            key: it.key.clone(),
        });
        self.next_step(turn, first.as_ref())
    }

    /// `None` if it has nothing to do, or has to wait. It is called when the wait is over.
    fn next_step(&mut self, turn: &Turn<M>, message: Option<&Arrival>) -> Option<Step> {
        let (me, is_full) = (turn.me(), self.rounds.is_full());
        let key = message.and_then(|message| message.key.as_ref());
        let has_key = key.is_none_or(|key| self.keys[&key.0].state != KeyState::Loading);
        let slot = self.slot(me);
        let is_due = slot.wake.is_some_and(|wake| wake <= turn.now());
        let step = match (slot.stage, &slot.live, message) {
            (Stage::Unloaded, ..) if is_due || message.is_some() => {
                slot.stage = Stage::Loading;
                let call = StoreCall::Load(slot.id.entity.clone());
                self.calls.add(call);
                return None;
            }
            (Stage::Loaded | Stage::Unreadable, ..)
                if matches!(slot.queue.front(), Some((Waiting::Deletion, _))) =>
            {
                Step::Deletion
            }
            (Stage::Loaded, None, _) if is_due || message.is_some() => Step::Revive,
            (Stage::Loaded, _, _) if is_due && is_timer_first(slot, message) => Step::Timer,
            (Stage::Loaded | Stage::Unreadable, _, Some(_)) if has_key => Step::Message,
            (Stage::Loaded, Some(live), None)
                if live.invocations.iter().any(|it| !live.waits_for(turn, it)) =>
            {
                Step::Save
            }
            _ => return None,
        };
        if is_full && !std::mem::replace(&mut slot.is_blocked, true) {
            self.blocked.push(me);
        }
        (!is_full).then_some(step)
    }
}

fn is_timer_first<M>(slot: &Slot<M>, message: Option<&Arrival>) -> bool {
    let is_earlier = |(deadline, message): (u64, &Arrival)| deadline <= message.time;
    slot.wake.zip(message).is_none_or(|both| is_earlier(both) && slot.timers_in_a_row < MOST_TIMERS)
}
