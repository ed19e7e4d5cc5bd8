//! The actor that stands for an entity or a key while it is in memory, and decides what comes next.

use xactor_core::{ATTEND, Transaction};

use super::kind::Kind;
use super::overflow::MOST_HELD;
use super::store_calls::StoreCall;
use super::table::{
    Arrival, Due, Entities, KeyState, Letter, Live, Slot, Spent, Stage, Table, Waiting,
};
use super::turns::{Blame, Cause, TURN_FAILED, guarded};
use crate::backoff::Backoff;
use crate::{
    ActorLogic, ActorRef, ChartInfo, EntityError, Envelope, Error, Handled, Metadata, NoAnswer,
    Signal, Turn, Undelivered,
};

/// How long work that has failed waits to begin again.
const PAUSES: Backoff = Backoff { first: 1000, longest: 300_000 };

/// A timer that is armed again and again for a time that has come must let messages through.
const MOST_TIMERS: u32 = 1024;

pub struct Resident<M> {
    entities: Entities<M>,
    address: ActorRef,
    type_name: &'static str,
    chart: Option<&'static ChartInfo>,
    is_key: bool,
}

enum Step {
    Revive,
    Timer,
    Message,
    /// Its work has ended with no message, which its record has to say.
    Save,
}

impl<M> Resident<M> {
    pub fn new(entities: Entities<M>, address: ActorRef, kind: &Kind<M>, is_key: bool) -> Self {
        let type_name = if is_key { "xactor::Idempotent" } else { kind.type_name };
        Self { entities, address, type_name, chart: kind.chart.filter(|_| !is_key), is_key }
    }
}

#[diagnostic::do_not_recommend]
impl<M: 'static> ActorLogic<M> for Resident<M> {
    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        let entities = &self.entities;
        if self.is_key {
            entities.answer_from_outside(turn, cause.payload);
            return Ok(());
        }
        entities.recover(turn);
        if turn.is_own() {
            entities.take_outcome(turn, cause.payload);
        } else {
            entities.receive(turn, cause);
        }
        entities.table().call_if_ready(turn);
        Ok(())
    }

    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        if !self.is_key {
            self.entities.recover(turn);
            if signal == ATTEND {
                self.entities.table().slot(self.address).is_called = false;
                self.entities.attend(turn);
            } else {
                self.entities.take_signal(turn, signal);
            }
            self.entities.table().call_if_ready(turn);
        }
        Ok(())
    }

    fn describe_type(&self) -> &'static str {
        self.type_name
    }

    fn describe_states(&self) -> (Metadata, Vec<&'static str>) {
        let table = self.entities.0.try_borrow().ok();
        let live = table.as_ref().and_then(|table| table.slots.get(&self.address)?.live.as_ref());
        let leaves = live.map(|live| live.logic.leaves()).unwrap_or_default();
        (self.chart.map_or(Metadata::NONE, Metadata::new), leaves)
    }
}

impl<M: 'static> Entities<M> {
    fn receive(&self, turn: &mut Turn<M>, cause: Envelope<M>) {
        let mut table = self.table();
        let arrival = table.arrive(turn, &cause);
        let is_next = table.slot(turn.me()).queue.is_empty()
            && matches!(table.next_step(turn, Some(&arrival)), Some(Step::Message));
        if is_next {
            drop(table);
            return self.deliver(turn, cause, arrival);
        }
        table
            .slot(turn.me())
            .queue
            .push_back((Waiting::Queued(turn.queue(cause.payload)), arrival));
    }

    /// Does one thing, after decoding the entity if that is needed.
    fn attend(&self, turn: &mut Turn<M>) {
        let mut step = self.table().step_for_queue(turn);
        if let Some(Step::Revive) = step {
            if !self.revive(turn) {
                return self.fail_revival(turn);
            }
            step = self.table().step_for_queue(turn);
        }
        match step {
            Some(Step::Timer) => self.fire(turn),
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

    fn take_next(&self, turn: &mut Turn<M>, act: impl FnOnce(&mut Turn<M>, Letter<M>, Arrival)) {
        let next = self.table().slot(turn.me()).queue.pop_front();
        if let Some((waiting, arrival)) = next {
            open(turn, waiting, |turn, letter| act(turn, letter, arrival));
        }
    }

    /// The message that needed the entity is used up. With none, it is tried again later.
    fn fail_revival(&self, turn: &mut Turn<M>) {
        let mut table = self.table();
        if table.slot(turn.me()).stage == Stage::Loaded {
            table.pause(turn, None);
            drop(table);
            self.take_next(turn, |turn, (sender, message), arrival| {
                self.table().refuse(turn, (sender, Some(message)), arrival, TURN_FAILED);
            });
        }
    }

    fn deliver(&self, turn: &mut Turn<M>, mut cause: Envelope<M>, arrival: Arrival) {
        let (me, asker, mut table) = (turn.me(), cause.from, self.table());
        table.slot(me).timers_in_a_row = 0;
        if table.slot(me).stage == Stage::Unreadable {
            // Stored mail stays in the store, for a program that can read the entity.
            if arrival.mail.is_none() {
                table.refuse(
                    turn,
                    (asker, Some(cause.payload)),
                    arrival,
                    EntityError::Unreadable.into(),
                );
            }
            return;
        }
        let key = arrival.key.as_ref().map(|key| key.0);
        if key.zip(asker).is_some_and(|(key, request)| !table.join(turn, key, request)) {
            return;
        }
        cause.from = key.or(asker);
        let (codec, sender, name) =
            (table.codec.clone(), cause.from, (table.codec.name)(&cause.payload));
        if table.slot(me).live.is_none() {
            return table.refuse(
                turn,
                (sender, Some(cause.payload)),
                arrival,
                Error::Unhandled(name),
            );
        }
        let (has_room, mut taken_back) = (table.slot(me).has_room(arrival.mail.as_ref()), None);
        drop(table);
        let copy = guarded(|| Ok((codec.encode)(&cause.payload)?)).ok();
        let ran = self.run_live(turn, Cause { sender, message: Some(name) }, |live, turn| {
            live.logic.handle(turn, cause)?;
            taken_back = (!has_room).then(|| live.logic.take_back(turn, &live.arrivals)).flatten();
            Ok(())
        });
        let mut table = self.table();
        match (ran, taken_back, arrival) {
            (Ok(()), None, arrival) => {
                table.rounds.open.mail_handled.extend(arrival.mail.map(|mail| mail.number));
                key.into_iter().for_each(|key| table.keep_pending(key, turn.now()));
            }
            (Ok(()), Some(message), Arrival { mail: Some(mail), .. }) => {
                table.slot(me).overflow((sender, message), mail);
            }
            (Ok(()), message, arrival) => {
                table.refuse(turn, (sender, message), arrival, Error::HeldLimit(MOST_HELD));
            }
            (Err(blame), _, arrival) => match copy.and_then(|copy| (codec.decode)(copy).ok()) {
                Some(message) if blame == Blame::Held => {
                    key.into_iter().for_each(|key| table.key(key).askers.clear());
                    table.slot(me).queue.push_front((Waiting::Again((asker, message)), arrival));
                }
                message => table.refuse(turn, (sender, message), arrival, TURN_FAILED),
            },
        }
    }

    fn fire(&self, turn: &mut Turn<M>) {
        let mut table = self.table();
        let (decode, slot) = (table.codec.decode, table.slot(turn.me()));
        slot.timers_in_a_row =
            if slot.queue.is_empty() { 0 } else { slot.timers_in_a_row.saturating_add(1) };
        drop(table);
        let cause = Cause { sender: Some(turn.me()), message: Some("a timer") };
        let ran = self.run_live(turn, cause, |live, turn| match live.first_due() {
            Some((_, Due::Timeout(signal))) => live.logic.signal(turn, signal),
            Some((_, Due::Timer(which))) => {
                let message = decode(live.take_timer(which, turn.now()))?;
                live.logic.handle(turn, turn.envelope(turn.sender(), message))
            }
            None => Ok(()),
        });
        if ran == Err(Blame::Cause) {
            self.table().slot(turn.me()).spent = Some(Spent::FirstTimer);
        }
    }

    /// An outcome does not queue, since it could no longer be cancelled there.
    fn take_outcome(&self, turn: &mut Turn<M>, message: M) {
        let (codec, sender) = (self.table().codec.clone(), turn.sender());
        let copy = guarded(|| Ok((codec.encode)(&message)?)).ok();
        let cause = Cause { sender, message: Some((codec.name)(&message)) };
        if !self.run_own(turn, cause, |live, turn| {
            live.logic.handle(turn, turn.envelope(sender, message))
        }) && let Some(message) = copy.and_then(|copy| (codec.decode)(copy).ok())
        {
            turn.refuse_letter(sender, message, Undelivered::Refused(TURN_FAILED));
        }
    }

    fn take_signal(&self, turn: &mut Turn<M>, signal: Signal) {
        let cause = Cause { sender: turn.sender(), message: Some("a signal") };
        self.run_own(turn, cause, |live, turn| live.logic.signal(turn, signal));
    }

    /// A turn for the entity's own work. Says whether it went well.
    fn run_own(
        &self,
        turn: &mut Turn<M>,
        cause: Cause,
        act: impl FnOnce(&mut Live<M>, &mut Turn<M>) -> Handled,
    ) -> bool {
        let wake = self.table().slot(turn.me()).wake;
        let ran = self.run_live(turn, cause, act);
        match ran {
            Ok(()) => self.table().slot(turn.me()).failures = 0,
            Err(Blame::Cause) => self.table().pause(turn, wake),
            Err(Blame::Held) => {}
        }
        ran.is_ok()
    }

    fn run_live(
        &self,
        turn: &mut Turn<M>,
        cause: Cause,
        act: impl FnOnce(&mut Live<M>, &mut Turn<M>) -> Handled,
    ) -> Result<(), Blame> {
        let live = self.table().slot(turn.me()).live.take().ok_or(Blame::Cause)?;
        self.run(turn, live, (cause, Transaction::default()), act)
    }

    /// Sees to a failure between its turns, such as a job that was lost.
    fn recover(&self, turn: &mut Turn<M>) {
        if let Some(error) = turn.take_failure() {
            let mut table = self.table();
            let slot = table.slot(turn.me());
            let (live, wake) = (slot.live.take(), slot.wake);
            table.undo(turn, live, None, error);
            table.pause(turn, wake);
        }
    }

    /// A plain actor has answered a key.
    fn answer_from_outside(&self, turn: &mut Turn<M>, message: M) {
        let mut table = self.table();
        let refused = match guarded(|| table.encode_answer(&message)) {
            Ok(text) => {
                table.answer(turn, turn.me(), text, message).map(|it| (it, Undelivered::Ended))
            }
            Err(_) => Some((message, Undelivered::Refused(Error::Unsendable))),
        };
        refused
            .into_iter()
            .for_each(|(message, why)| turn.refuse_letter(turn.sender(), message, why));
    }
}

/// Runs `act` on a waiting message, in its own execution if it has one.
pub fn open<M>(turn: &mut Turn<M>, waiting: Waiting<M>, act: impl FnOnce(&mut Turn<M>, Letter<M>)) {
    match waiting {
        Waiting::Again(letter) => act(turn, letter),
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
        Arrival { time: turn.now(), mail, key: key.map(|key| (key, self.key(key).id.clone())) }
    }

    /// Uses a message up.
    fn refuse(
        &mut self,
        turn: &mut Turn<M>,
        (sender, message): Letter<Option<M>>,
        arrival: Arrival,
        error: Error,
    ) {
        message
            .into_iter()
            .for_each(|it| turn.refuse_letter(sender, it, Undelivered::Refused(error)));
        self.rounds.open.mail_handled.extend(arrival.mail.map(|mail| mail.number));
        arrival.key.into_iter().for_each(|key| self.use_key(key.0, turn.now()));
        self.tell(turn, sender, NoAnswer::Refused(error));
    }

    /// Has failed work wait, though not past `timer`.
    fn pause(&mut self, turn: &Turn<M>, timer: Option<u64>) {
        let slot = self.slot(turn.me());
        let again = turn.now().saturating_add(PAUSES.delay(slot.failures));
        slot.failures = slot.failures.saturating_add(1);
        let wake = slot.wake.map(|wake| wake.max(again));
        self.set_wake(turn.me(), wake.into_iter().chain(timer).min());
    }

    fn call_if_ready(&mut self, turn: &mut Turn<M>) {
        if self.step_for_queue(turn).is_some() {
            self.call(turn, turn.me());
        }
    }

    fn step_for_queue(&mut self, turn: &Turn<M>) -> Option<Step> {
        let first = self.slot(turn.me()).queue.front().map(|(_, it)| Arrival {
            time: it.time,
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
