//! The turn for each sort of input, and what its failure uses up.

use xactor_core::Transaction;

use super::overflow::MOST_HELD;
use super::table::{Arrival, Due, Entities, Letter, Live, Spent, Stage, Table, Waiting};
use super::turns::{Blame, Cause, TURN_FAILED, guarded};
use crate::{EntityError, Envelope, Error, Handled, NoAnswer, Signal, Turn, Undelivered};

impl<M: 'static> Entities<M> {
    pub(super) fn deliver(&self, turn: &mut Turn<M>, mut cause: Envelope<M>, arrival: Arrival) {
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
            (Err(blame), _, arrival) => match copy.and_then(|copy| codec.copy(&copy)) {
                Some(message) if blame == Blame::Held => {
                    key.into_iter().for_each(|key| table.key(key).askers.clear());
                    table.slot(me).queue.push_front((Waiting::Again((asker, message)), arrival));
                }
                message => table.refuse(turn, (sender, message), arrival, TURN_FAILED),
            },
        }
    }

    pub(super) fn fire(&self, turn: &mut Turn<M>) {
        let mut table = self.table();
        let (decode, slot) = (table.codec.decode, table.slot(turn.me()));
        slot.timers_in_a_row =
            if slot.queue.is_empty() { 0 } else { slot.timers_in_a_row.saturating_add(1) };
        let resumes =
            |live: &mut Box<Live<M>>| matches!(live.first_due(), Some((_, Due::PausedWork)));
        if let Some(live) = slot.live.take_if(resumes) {
            // It is due, so it is decoded again at once, with its work.
            table.carry_work_over(turn, live.work_before(turn), None);
            return drop((table, turn.take_held(), live));
        }
        drop(table);
        let cause = Cause { sender: Some(turn.me()), message: Some("a timer") };
        let ran = self.run_live(turn, cause, |live, turn| match live.first_due() {
            Some((_, Due::Timeout(signal))) => live.logic.signal(turn, signal),
            Some((_, Due::Timer(which))) => {
                let message = decode(live.take_timer(which, turn.now()))?;
                self.report_dequeued(turn, None, &message);
                live.logic.handle(turn, turn.envelope(turn.sender(), message))
            }
            Some((_, Due::PausedWork)) | None => Ok(()),
        });
        if ran == Err(Blame::Cause) {
            self.table().slot(turn.me()).spent = Some(Spent::FirstTimer);
        }
    }

    /// An outcome does not queue, since it could no longer be cancelled there.
    pub(super) fn take_outcome(&self, turn: &mut Turn<M>, message: M) {
        let (codec, sender) = (self.table().codec.clone(), turn.sender());
        let copy = guarded(|| Ok((codec.encode)(&message)?)).ok();
        let cause = Cause { sender, message: Some((codec.name)(&message)) };
        if !self.run_own(turn, cause, |live, turn| {
            live.logic.handle(turn, turn.envelope(sender, message))
        }) && let Some(message) = copy.and_then(|copy| codec.copy(&copy))
        {
            turn.refuse_letter(sender, message, Undelivered::Refused(TURN_FAILED));
        }
    }

    pub(super) fn take_signal(&self, turn: &mut Turn<M>, signal: Signal) {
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
        let ran = self.run_live(turn, cause, act);
        if ran.is_ok() {
            self.table().slot(turn.me()).failures = 0;
        }
        ran.is_ok()
    }

    pub(super) fn run_live(
        &self,
        turn: &mut Turn<M>,
        cause: Cause,
        act: impl FnOnce(&mut Live<M>, &mut Turn<M>) -> Handled,
    ) -> Result<(), Blame> {
        let live = self.table().slot(turn.me()).live.take().ok_or(Blame::Cause)?;
        self.run(turn, live, (cause, Transaction::default()), act)
    }

    /// Sees to what has happened between its turns, such as a job that was lost.
    pub(super) fn recover(&self, turn: &mut Turn<M>) {
        self.table().gate_last_sends(turn);
        if let Some(error) = turn.take_failure() {
            let mut table = self.table();
            let slot = table.slot(turn.me());
            let live = slot.live.take();
            slot.pause_work(turn.now());
            table.undo(turn, live, None, error);
        }
    }

    /// A plain actor has answered a key.
    pub(super) fn answer_from_outside(&self, turn: &mut Turn<M>, message: M) {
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

impl<M: 'static> Table<M> {
    /// Uses a message up.
    pub(super) fn refuse(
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
}
