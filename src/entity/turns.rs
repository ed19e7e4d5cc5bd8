//! One turn of an entity: run it in a transaction, and then keep all of it or none.

use serde_json::Value;
use xactor_core::{Effect, Transaction};

use super::body::{Body, MailBody, Timer, Work, value_of};
use super::kind::Kind;
use super::report::Report;
use super::rounds::{Gated, storable};
use super::table::{Current, Entities, Live, Pin, Spent, StoredMail, Table};
use super::work::begin_work;
use crate::runtime::shielded;
use crate::store::Record;
use crate::{
    ActorRef, BoxError, EntityError, Error, Handled, NoAnswer, Panicked, TimerKey, Turn,
    Undelivered, json,
};

pub const TURN_FAILED: Error = Error::Entity(EntityError::TurnFailed);

/// What a turn is for.
#[derive(Default)]
pub struct Cause {
    pub sender: Option<ActorRef>,
    pub message: Option<&'static str>,
}

/// What made a turn fail.
#[derive(PartialEq, Eq)]
pub enum Blame {
    Cause,
    /// A held message, which is used up. The cause itself can be tried again.
    Held,
}

/// An effect, with what the store is to keep of it.
enum Planned<M> {
    Plain(Effect<M>),
    Mail { to: ActorRef, from: Option<ActorRef>, message: M, body: String, pins: Vec<Pin> },
    Answer { key: ActorRef, message: M, text: String },
}

/// All of a turn, encoded. Nothing can fail after this.
struct Plan<M> {
    /// `None` if the entity has stopped.
    record: Option<(Record, Vec<Pin>)>,
    effects: Vec<Planned<M>>,
}

pub fn guarded<T>(act: impl FnOnce() -> Result<T, BoxError>) -> Result<T, BoxError> {
    shielded(act).unwrap_or_else(|| Err(Box::new(Panicked::ERROR)))
}

impl<M: 'static> Entities<M> {
    pub(super) fn run(
        &self,
        turn: &mut Turn<M>,
        mut live: Box<Live<M>>,
        (cause, mut transaction): (Cause, Transaction<M>),
        act: impl FnOnce(&mut Live<M>, &mut Turn<M>) -> Handled,
    ) -> Result<(), Blame> {
        let kind = self.table().begin_turn(turn, &live);
        let work = live.work_before(turn);
        transaction.invocations = std::mem::take(&mut live.invocations);
        (transaction.last_serial, transaction.keeps_timeouts) =
            (live.last_work, kind.chart.is_some());
        let held = live.arrivals.len();
        let (result, transaction) = turn.transact(transaction, cause.sender, |turn| {
            guarded(|| act(&mut live, turn).and_then(|()| self.begin_invoked(turn, &kind, &live)))
        });
        let mut table = self.table();
        let withdrawn = table.current.take().map(|it| it.withdrawn).unwrap_or_default();
        let scope_of = |work: &Work| kind.scope_of_work(work.name.as_ref()?);
        live.paused.retain(|work| scope_of(work).is_none_or(|scope| !withdrawn.contains(&scope)));
        let Transaction { effects, invocations, last_serial, changes, .. } = transaction;
        (live.invocations, live.last_work) = (invocations, last_serial);
        let is_cancelled = |scope| withdrawn.contains(&scope) && !turn.waits_in(scope);
        live.invocations.retain(|it| !it.scope.is_some_and(is_cancelled));
        let requests = Vec::from_iter(effects.iter().filter_map(request_of));
        let planned = result.and_then(|()| guarded(|| table.plan(turn, &kind, &mut live, effects)));
        match planned {
            Ok(plan) => {
                let has_moved = table.has_moved(turn.me(), &plan);
                shielded(|| turn.keep_changes(changes));
                table.keep(turn, live, plan);
                table.slot(turn.me()).offer_overflow(has_moved, held, turn.now());
                Ok(())
            }
            Err(error) => {
                requests.iter().for_each(|request| _ = table.asked.remove(request));
                shielded(|| turn.undo_changes(changes));
                shielded(|| table.carry_work_over(turn, work, cause.sender));
                Err(table.undo(turn, Some(live), cause.message, error))
            }
        }
    }

    fn begin_invoked(&self, turn: &mut Turn<M>, kind: &Kind<M>, live: &Live<M>) -> Handled {
        let next = || self.table().current.as_mut()?.invoked.pop_front();
        while let Some(scope) = next() {
            turn.close_scope(scope);
            begin_work(turn, kind, live, scope, 0)?;
        }
        Ok(())
    }
}

fn request_of<M>(effect: &Effect<M>) -> Option<ActorRef> {
    if let Effect::Request { request, .. } = effect { Some(*request) } else { None }
}

fn key_value(key: &TimerKey) -> Value {
    key.text_or_number().map_or_else(Value::from, Value::from)
}

impl<M: 'static> Table<M> {
    fn begin_turn(&mut self, turn: &Turn<M>, live: &Live<M>) -> std::rc::Rc<Kind<M>> {
        let round = self.rounds.number;
        let slot = self.slot(turn.me());
        (slot.busy_in, slot.last_turn) = (round, turn.now());
        let (id, kind, born) = (slot.id.clone(), slot.kind.clone(), live.born.clone());
        self.current = Some(Current {
            id,
            kind: kind.clone(),
            born,
            invoked: Default::default(),
            withdrawn: Vec::new(),
        });
        kind
    }

    fn plan(
        &self,
        turn: &Turn<M>,
        kind: &Kind<M>,
        live: &mut Live<M>,
        effects: Vec<Effect<M>>,
    ) -> Result<Plan<M>, BoxError> {
        let (mut planned, mut has_stopped) = (Vec::with_capacity(effects.len()), false);
        for effect in effects {
            match effect {
                Effect::Stop => has_stopped = true,
                Effect::Disarm(key) => disarm(&mut live.timers, &key_value(&key)),
                Effect::Arm { deadline, period, key, message } => {
                    let key = key.as_ref().map_or(Value::Null, key_value);
                    disarm(&mut live.timers, &key);
                    let message = value_of((self.codec.encode)(&message))?;
                    live.timers.push(Timer { deadline, period, key, message });
                }
                Effect::Send { to, from, message } => {
                    planned.push(self.plan_send(to, from, message)?)
                }
                other => planned.push(Planned::Plain(other)),
            }
        }
        let record = (!has_stopped).then(|| self.encode(turn, kind, live)).transpose()?;
        Ok(Plan { record, effects: planned })
    }

    fn plan_send(
        &self,
        to: ActorRef,
        from: Option<ActorRef>,
        message: M,
    ) -> Result<Planned<M>, BoxError> {
        if let Some(key) = self.key_at(to) {
            return Ok(Planned::Answer { key, text: self.encode_answer(&message)?, message });
        }
        let Some(slot) = self.slots.get(&to) else {
            return Ok(Planned::Plain(Effect::Send { to, from, message }));
        };
        let letter = MailBody::text(&json::to_stored(&from)?, &(self.codec.encode)(&message)?);
        let (body, mut pins) = self.write::<MailBody>(letter)?;
        pins.push(slot.id.clone());
        Ok(Planned::Mail { to, from, message, body, pins })
    }

    fn encode(
        &self,
        turn: &Turn<M>,
        kind: &Kind<M>,
        live: &mut Live<M>,
    ) -> Result<(Record, Vec<Pin>), BoxError> {
        self.drop_ended_work(turn, live);
        if live.logic.is_finished() {
            live.timers.clear();
            live.invocations.clear();
            (live.paused, live.resume_at) = (Vec::new(), None);
        }
        let work = live.invocations.iter().map(|invocation| {
            let name =
                invocation.scope.and_then(|scope| kind.work_in(scope)).map(|work| work.0.into());
            Ok(Work {
                serial: invocation.serial,
                name,
                caller: value_of(json::to_stored(&invocation.caller))?,
            })
        });
        let work = work.chain(live.paused.iter().cloned().map(Ok));
        let (work, mut arrivals) = (work.collect::<serde_json::Result<Vec<_>>>()?, Vec::new());
        let body = Body {
            state: Value::Null,
            born: live.born.to_string(),
            timers: live.timers.clone(),
            work,
            last_work: live.last_work,
        };
        let (body, pins) =
            self.write::<Body>(body.text(&live.logic.encode(turn, &mut arrivals)?)?)?;
        live.arrivals = arrivals;
        // The next host has to begin the work again at once.
        let deadline = match live.invocations.is_empty() && live.paused.is_empty() {
            true => live.first_due().map(|due| storable(due.0)),
            false => Some(0),
        };
        let states = live.logic.states().join(" ");
        Ok((Record { version: kind.version(), states, deadline, body }, pins))
    }

    fn has_moved(&self, entity: ActorRef, plan: &Plan<M>) -> bool {
        let before = self.slots[&entity].record.as_ref();
        before.map(|record| &record.states) != plan.record.as_ref().map(|new| &new.0.states)
    }

    fn keep(&mut self, turn: &mut Turn<M>, live: Box<Live<M>>, Plan { record, effects }: Plan<M>) {
        let (me, has_stopped) = (turn.me(), record.is_none());
        let passed_on = if has_stopped { self.passed_on(&effects) } else { Vec::new() };
        effects.into_iter().for_each(|planned| self.gate(turn, planned));
        if has_stopped {
            self.give_up_askers(turn, &passed_on);
        }
        self.set_wake(me, live.first_due().filter(|_| !has_stopped).map(|due| due.0));
        // Until here, the old pins have kept the addresses that this turn sent to.
        let (record, pins) = record.unzip();
        self.slot(me).pins = pins.unwrap_or_default();
        if self.slot(me).record != record {
            self.set_record(me, record);
        }
        if has_stopped || live.logic.is_finished() {
            self.give_up_held(turn);
        }
        self.slot(me).live = (!has_stopped).then_some(live);
    }

    /// The askers whose questions these effects give to another actor.
    fn passed_on(&self, effects: &[Planned<M>]) -> Vec<ActorRef> {
        let mut askers = Vec::new();
        for effect in effects {
            let (Planned::Mail { from, message, .. }
            | Planned::Plain(Effect::Send { from, message, .. })) = effect
            else {
                continue;
            };
            askers.extend(*from);
            let message = guarded(|| Ok((self.codec.encode)(message)?)).unwrap_or_default();
            let first = json::split_at_address(&message);
            let all = std::iter::successors(first, |found| json::split_at_address(found.2));
            askers.extend(all.map(|found| found.1));
        }
        askers
    }

    pub fn set_record(&mut self, entity: ActorRef, record: Option<Record>) {
        let round = self.rounds.number;
        let bytes = record.as_ref().map_or(0, |record| record.body.len());
        let slot = self.slot(entity);
        (slot.record, slot.busy_in) = (record, round);
        if std::mem::replace(&mut slot.written_in, round) != round {
            self.rounds.open.changed.push(entity);
            self.rounds.open.bytes += bytes;
        }
    }

    /// Has what cancelled children have sent follow the turn that cancelled them.
    pub fn gate_last_sends(&mut self, turn: &mut Turn<M>) {
        for send in turn.take_last_sends() {
            let pin = if let Effect::Send { to, .. } = send { self.pin(to) } else { None };
            self.rounds.open.gated.push(Gated::Effect(send, pin));
        }
    }

    fn gate(&mut self, turn: &mut Turn<M>, planned: Planned<M>) {
        match planned {
            Planned::Mail { to, from, message, body, pins } => {
                let entity = self.slot(to).id.entity.clone();
                let (bytes, number) = (body.len(), self.rounds.add_mail(entity, body));
                let stored = StoredMail { number, bytes, _pins: pins };
                self.rounds.open.gated.push(Gated::Mail { to, from, message, stored });
            }
            Planned::Answer { key, message, text } => {
                if let Some(second) = self.answer(turn, key, text, message) {
                    turn.refuse_letter(Some(turn.me()), second, Undelivered::Cancelled);
                }
            }
            Planned::Plain(Effect::Fail { asker, why }) => self.tell(turn, Some(asker), why),
            Planned::Plain(effect) => {
                let pin = match effect {
                    Effect::Request { to, .. } => self.pin(to),
                    Effect::Send { to, from, .. } => {
                        self.slot(turn.me()).is_known_outside |= !turn.is_request(to);
                        from.and_then(|from| self.pin(from))
                    }
                    _ => None,
                };
                self.rounds.open.gated.push(Gated::Effect(effect, pin));
            }
        }
    }

    /// Tells the sender of a message, if that is a request or a key, that it gets no answer.
    pub fn tell(&mut self, turn: &Turn<M>, sender: Option<ActorRef>, why: NoAnswer) {
        let Some(asker) = sender else { return };
        if let Some(key) = self.key_at(asker) {
            let me = self.slot(turn.me()).id.clone();
            self.refuse_key(key, &me.entity, why, turn.now());
        } else if turn.is_request(asker) {
            self.rounds.gate(Effect::Fail { asker, why });
        }
    }

    /// Goes back to the record.
    pub fn undo(
        &mut self,
        turn: &mut Turn<M>,
        live: Option<Box<Live<M>>>,
        message: Option<&'static str>,
        error: BoxError,
    ) -> Blame {
        let (mut context, recalled) = (turn.failure_context(), turn.recalled_arrival());
        let held = live
            .as_ref()
            .and_then(|live| live.arrivals.iter().position(|&it| Some(it) == recalled));
        let slot = self.slot(turn.me());
        context.logic = slot.kind.type_name;
        context.states = live.as_ref().map(|live| live.logic.leaves()).unwrap_or_default();
        context.message = if held.is_some() { context.message } else { message };
        slot.spent = held.map(Spent::Held).or(slot.spent);
        let deadline = slot.record.as_ref().and_then(|record| record.deadline);
        let entity = slot.id.entity.clone();
        self.set_wake(turn.me(), held.map(|_| 0).or(deadline));
        self.reports.push_back(Report::Failed { entity, error, context });
        shielded(|| drop((turn.take_held(), live)));
        if held.is_some() { Blame::Held } else { Blame::Cause }
    }
}

fn disarm(timers: &mut Vec<Timer>, key: &Value) {
    if !key.is_null() {
        timers.retain(|timer| timer.key != *key);
    }
}
