//! From a record, or from nothing, to a live entity.

use std::rc::Rc;

use serde_json::Value;
use xactor_core::{Invocation, Transaction};

use super::body::Body;
use super::kind::Kind;
use super::logic::{remove_held, take_senders};
use super::report::Report;
use super::table::{Due, Entities, Live, Spent, Stage, Table};
use super::turns::{Cause, TURN_FAILED, guarded};
use super::work::begin_work;
use crate::store::Record;
use crate::{ActorRef, BoxError, ChartInfo, NoAnswer, Panicked, Turn, Undelivered, json};

struct Decoded<M> {
    live: Box<Live<M>>,
    senders: Vec<Option<ActorRef>>,
    /// The scope and serial of each named work that is to begin again.
    work: Vec<(u64, u64)>,
    /// The held message that a turn has failed on.
    spent: Option<(Option<ActorRef>, M)>,
}

impl<M: 'static> Entities<M> {
    /// Says whether it could be decoded or created, and its turn went well.
    pub(super) fn revive(&self, turn: &mut Turn<M>) -> bool {
        let (me, now) = (turn.me(), turn.now());
        // Work that cannot begin must not keep out the message that would cancel it.
        let pauses = || {
            let mut table = self.table();
            let slot = table.slot(me);
            let has_work = |record: &Record| {
                record.deadline == Some(0) || slot.kind.chart.is_some_and(ChartInfo::invokes)
            };
            slot.paused_until <= now
                && slot.record.as_ref().is_some_and(has_work)
                && slot.pause_work(now) > now
        };
        let is_live = self.try_to_revive(turn) || pauses() && self.try_to_revive(turn);
        if !is_live {
            self.table().slot(me).cancel_all(turn);
        }
        is_live
    }

    fn try_to_revive(&self, turn: &mut Turn<M>) -> bool {
        let (me, mut table) = (turn.me(), self.table());
        let slot = table.slot(me);
        let (kind, spent, is_new) = (slot.kind.clone(), slot.spent, slot.record.is_none());
        if is_new {
            drop(table);
            return self.create(turn, &kind);
        }
        let decoded = guarded(|| table.decode(turn, &kind));
        let Decoded { live, senders, work, spent: mut used_up } = match decoded {
            Ok(decoded) => decoded,
            Err(error) => {
                let why = match error.is::<Panicked>() {
                    true => "a migration, or its decoding, panicked".into(),
                    false => error.to_string(),
                };
                table.mark_unreadable(me, why);
                return false;
            }
        };
        let decode = table.codec.decode;
        drop(table);
        let skips_timeouts = matches!(spent, Some(Spent::FirstTimer));
        let transaction = Transaction {
            stored_senders: senders.into(),
            skips_timeouts,
            pauses_work: live.resume_at.is_some(),
            ..Transaction::default()
        };
        let ran = self.run(turn, live, (Cause::default(), transaction), |live, turn| {
            live.logic.resume(turn)?;
            work.into_iter()
                .try_for_each(|(scope, serial)| begin_work(turn, &kind, live, scope, serial))?;
            match live.first_due().filter(|due| skips_timeouts && due.0 <= turn.now()) {
                Some((_, Due::Timeout(signal))) => live.logic.signal(turn, signal)?,
                Some((_, Due::Timer(which))) => {
                    used_up = Some((Some(me), decode(live.take_timer(which, turn.now()))?));
                }
                Some((_, Due::PausedWork)) | None => {}
            }
            Ok(())
        });
        if ran.is_ok() {
            let mut table = self.table();
            table.slot(me).spent = None;
            if let Some((sender, message)) = used_up {
                turn.refuse_letter(sender, message, Undelivered::Refused(TURN_FAILED));
                table.tell(turn, sender, NoAnswer::Refused(TURN_FAILED));
            }
        }
        ran.is_ok()
    }

    fn create(&self, turn: &mut Turn<M>, kind: &Kind<M>) -> bool {
        let mut table = self.table();
        let (id, born) = (table.slot(turn.me()).id.clone(), table.rounds.birth_mark(turn.now()));
        let logic = match guarded(|| Ok((kind.create)(&id.entity.key))) {
            Ok(logic) => logic,
            Err(error) => {
                table.undo(turn, None, None, error);
                return false;
            }
        };
        drop(table);
        let (timers, invocations, arrivals) = Default::default();
        let live = Live {
            logic,
            born: born.into(),
            timers,
            invocations,
            last_work: 0,
            paused: Vec::new(),
            resume_at: None,
            arrivals,
        };
        self.run(turn, Box::new(live), Default::default(), |live, turn| live.logic.start(turn))
            .is_ok()
    }
}

impl<M: 'static> Table<M> {
    pub fn mark_unreadable(&mut self, entity: ActorRef, why: String) {
        self.set_wake(entity, None);
        let slot = self.slot(entity);
        (slot.stage, slot.record, slot.spent) = (Stage::Unreadable, None, None);
        let entity = slot.id.entity.clone();
        self.reports.push_back(Report::Unreadable { entity, why });
    }

    fn decode(&mut self, turn: &mut Turn<M>, kind: &Kind<M>) -> Result<Decoded<M>, BoxError> {
        let slot = self.slot(turn.me());
        let going_on = std::mem::take(&mut slot.going_on);
        let resume_at = Some(slot.paused_until).filter(|&time| time > turn.now());
        let (record, spent) = (slot.record.clone().ok_or("it has no record")?, slot.spent);
        let Some(migrations) = kind.migrations.get((record.version as usize).wrapping_sub(1)..)
        else {
            let (found, known) = (record.version, kind.version());
            return Err(format!(
                "its record has version {found}, and this program's kind has version {known}; run \
                 the program that wrote it, or a later one"
            )
            .into());
        };
        let (Body { mut state, born, timers, mut work, last_work }, pins) =
            self.read(turn, &record.body)?;
        self.slot(turn.me()).pins = pins;
        migrations.iter().for_each(|migrate| migrate(&mut state));
        let decode = self.codec.decode;
        timers.iter().try_for_each(|timer| decode(timer.message.clone()).map(drop))?;
        let spent = match spent {
            Some(Spent::Held(which)) => remove_held(&mut state, which),
            _ => None,
        };
        let letter = |(sender, message): (Value, Value)| {
            json::from_value(sender).and_then(|sender| Ok((sender, decode(message)?)))
        };
        let senders = if kind.chart.is_some() { take_senders(&mut state)? } else { Vec::new() };
        work.retain(|work| going_on.iter().all(|it| it.serial != work.serial));
        let paused = if resume_at.is_some() { std::mem::take(&mut work) } else { Vec::new() };
        let named =
            work.iter().filter_map(|it| Some((kind.scope_of_work(it.name.as_ref()?)?, it.serial)));
        let named = named.collect();
        let invocations = work.into_iter().map(|work| {
            Ok(Invocation {
                serial: work.serial,
                caller: json::from_value(work.caller)?,
                scope: None,
                has_child: false,
                ended_by: None,
            })
        });
        let live = Live {
            logic: (kind.decode)(state)?,
            born: Rc::from(born),
            timers,
            invocations: going_on
                .into_iter()
                .map(Ok)
                .chain(invocations)
                .collect::<serde_json::Result<_>>()?,
            last_work,
            paused,
            resume_at,
            arrivals: Vec::new(),
        };
        Ok(Decoded {
            live: Box::new(live),
            senders,
            work: named,
            spent: spent.map(letter).transpose()?,
        })
    }
}
