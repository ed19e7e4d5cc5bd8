//! What it takes to let actors here stand for actors elsewhere. The hidden calls are only
//! for `xactor::remote`, and may change with it.

use super::Scheduler;
use crate::store::directory::Life;
use crate::{ActorRef, Cause, CorrelationId, Outcome, Result, Status};

impl<M> Scheduler<M> {
    /// Opens a fresh execution, which stays open at least until the cause is dropped.
    #[doc(hidden)]
    pub fn open_execution(&mut self) -> (CorrelationId, Cause) {
        self.in_fresh_execution(|turn| (turn.correlation(), turn.keep()))
    }

    /// Lowers an execution's fuel to `fuel`, if it has more.
    pub fn limit_fuel(&mut self, correlation: CorrelationId, fuel: u32) {
        let executions = &mut self.turn.executions;
        let id = executions.hold_named(correlation);
        let execution = executions.get_mut(id);
        execution.replace_fuel(execution.fuel().min(fuel));
        executions.release(id);
    }

    /// [`deliver`](Self::deliver), as if `from` had sent the message.
    ///
    /// # Errors
    /// Either address names no actor.
    pub fn inject(
        &mut self,
        to: ActorRef,
        from: Option<ActorRef>,
        message: M,
        correlation: CorrelationId,
    ) -> Result<()> {
        for address in [to].into_iter().chain(from) {
            self.turn.locate(address)?;
        }
        let from = from.map_or(0, ActorRef::address);
        self.turn.accept(to, from, message, |executions| executions.hold_named(correlation))
    }

    /// Ends an active actor alone, with [`Outcome::Elsewhere`]. Its watchers are told `status`, in
    /// the named execution or a fresh one. [`Status::Active`] is no end, and does nothing.
    #[doc(hidden)]
    pub fn end_as(
        &mut self,
        actor: ActorRef,
        status: Option<Status>,
        correlation: Option<CorrelationId>,
    ) {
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
    #[doc(hidden)]
    pub fn last_sequence(&self) -> u64 {
        self.turn.mail.last_sequence()
    }

    /// The sequence number of the first message in an actor's mailbox.
    #[doc(hidden)]
    pub fn first_waiting(&mut self, actor: ActorRef) -> Option<u64> {
        let record = &self.turn.records[self.turn.records.find(actor)?];
        (record.life == Life::Queued).then(|| self.turn.mail.first(record).sequence)
    }
}
