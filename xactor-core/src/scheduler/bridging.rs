//! What it takes to let actors here stand for actors elsewhere.

use alloc::boxed::Box;
use core::mem;

use super::Scheduler;
use crate::store::directory::Life;
use crate::store::mail::{Letter, Mail};
use crate::turn::Acting;
use crate::{ActorRef, Cause, CorrelationId, Outcome, Result, Status, Turn, Undelivered};

impl<M> Turn<M> {
    /// The scheduler's one value of this type, made at first use. Through it, a layer above the
    /// scheduler hears from actors that hold nothing of that layer's.
    pub fn extension<T: Default + 'static>(&mut self) -> &mut T {
        let extensions = &mut self.extensions;
        let place = extensions.iter().position(|it| it.is::<T>()).unwrap_or_else(|| {
            extensions.push(Box::new(T::default()));
            extensions.len() - 1
        });
        extensions[place].downcast_mut().expect("it was found by its type")
    }
}

impl<M> Scheduler<M> {
    /// Opens a fresh execution, which stays open at least until the cause is dropped.
    pub fn open_execution(&mut self) -> (CorrelationId, Cause) {
        self.in_fresh_execution(|turn| (turn.correlation(), turn.keep()))
    }

    /// Lowers an execution's fuel to `fuel`, if it has more.
    pub fn limit_fuel(&mut self, correlation: CorrelationId, fuel: u32) {
        let executions = &mut self.turn.executions;
        let id = executions.hold_named(correlation);
        executions.get_mut(id).limit(fuel);
        executions.release(id);
    }

    /// [`deliver`](Self::deliver), as if `from` had sent the message. With `None` for
    /// `correlation`, its execution is fresh.
    ///
    /// # Errors
    /// As `deliver`, or `from` names no actor.
    pub fn inject(
        &mut self,
        to: ActorRef,
        from: Option<ActorRef>,
        message: M,
        correlation: impl Into<Option<CorrelationId>>,
    ) -> Result<()> {
        let sender = from.map_or(0, ActorRef::address);
        if let Some(Err(error)) = from.map(|from| self.turn.locate(from)) {
            return Err(self.turn.refuse(Some(to), 0, message, error));
        }
        self.accept(&to, sender, message, |executions| match correlation.into() {
            Some(name) => executions.hold_named(name),
            None => executions.hold_fresh(),
        })
    }

    /// Ends an active actor alone, with [`Outcome::Elsewhere`]. Its watchers are told `status`, in
    /// the named execution or a fresh one. [`Status::Active`] is no end, and does nothing.
    pub fn end_as(
        &mut self,
        actor: ActorRef,
        status: Option<Status>,
        correlation: Option<CorrelationId>,
    ) {
        self.clean_up_if_needed();
        let records = &self.turn.records;
        let Some(slot) = records.find(actor).filter(|&slot| records[slot].life.is_active()) else {
            return;
        };
        self.in_fresh_execution(|turn| {
            if let Some(correlation) = correlation {
                let named = turn.executions.hold_named(correlation);
                turn.executions.release(mem::replace(&mut turn.acting.execution, named));
            }
            let life = match status {
                Some(Status::Active) => return,
                Some(Status::Stopped) => return turn.end(slot, Life::Stopped),
                Some(Status::Done) => Life::Done,
                Some(Status::Error) => Life::Failed,
                None => Life::Vanished,
            };
            turn.end_with(slot, life, Outcome::Elsewhere(status.unwrap_or(Status::Stopped)));
        });
    }

    /// Empties an actor's mailbox. `take` has each plain message as a turn of that actor would,
    /// and must not panic.
    pub fn take_mail(&mut self, actor: ActorRef, mut take: impl FnMut(&mut Turn<M>, M)) {
        let turn = &mut self.turn;
        while let Some((slot, _)) = turn.records.find_active(actor)
            && let Some(Letter { mail: Mail::Message(_), .. }) =
                turn.mail.first(&turn.records[slot])
        {
            let letter = turn.mail.withdraw_first(&mut turn.records[slot]);
            let acting = Acting::outside_turn(slot, actor.address(), letter.execution);
            turn.acting = Acting { sender: letter.from, ..acting };
            if let Mail::Message(message) = letter.mail {
                take(turn, message);
            }
            turn.executions.release(letter.execution);
        }
    }

    /// Makes a dead letter of a message that is in no mailbox. With no payload, it is only counted.
    pub fn add_dead_letter(
        &mut self,
        to: Option<ActorRef>,
        from: Option<ActorRef>,
        payload: Option<M>,
        reason: Undelivered,
    ) {
        let from = from.map_or(0, ActorRef::address);
        match payload {
            Some(payload) => self.turn.add_dead_letter(to, from, payload, reason),
            None => self.turn.dead_letters.count += 1,
        }
    }

    /// [`Turn::extension`].
    pub fn extension<T: Default + 'static>(&mut self) -> &mut T {
        self.turn.extension()
    }

    /// The sequence number of the last message that entered any mailbox.
    pub fn last_sequence(&self) -> u64 {
        self.turn.mail.last_sequence()
    }

    /// The sequence number of the first message in an actor's mailbox.
    pub fn first_waiting(&mut self, actor: ActorRef) -> Option<u64> {
        let record = &self.turn.records[self.turn.records.find(actor)?];
        self.turn.mail.first(record).map(|letter| letter.sequence)
    }
}
