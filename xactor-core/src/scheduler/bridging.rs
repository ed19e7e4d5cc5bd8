//! What it takes to let actors here stand for actors elsewhere.

use super::Scheduler;
use crate::store::directory::Life;
use crate::{ActorRef, Cause, CorrelationId, Outcome, Result, Status};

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
                turn.executions.release(core::mem::replace(&mut turn.acting.execution, named));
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

    /// The sequence number of the last message that entered any mailbox.
    pub fn last_sequence(&self) -> u64 {
        self.turn.mail.last_sequence()
    }

    /// The sequence number of the first message in an actor's mailbox.
    pub fn first_waiting(&mut self, actor: ActorRef) -> Option<u64> {
        let record = &self.turn.records[self.turn.records.find(actor)?];
        (record.life == Life::Queued).then(|| self.turn.mail.first(record).sequence)
    }
}
