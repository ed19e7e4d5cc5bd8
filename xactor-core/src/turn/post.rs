//! Putting mail into mailboxes.

use super::{Turn, sender_at};
use crate::store::Slot;
use crate::store::directory::Life;
use crate::store::executions::ExecutionId;
use crate::store::mail::{Letter, Mail};
use crate::{ActorRef, Error, Handles, Notice, Result};

impl<M> Turn<M> {
    /// Queues a message for an actor, for one unit of fuel. If that actor has ended, the message
    /// is paid for and dropped.
    ///
    /// # Errors
    /// The address names no actor, or the execution is out of fuel.
    #[inline(always)]
    pub fn send<P: Handles<E>, E: Into<M>>(&mut self, to: ActorRef<P>, event: E) -> Result<()> {
        self.send_message(to.untyped(), event.into())
    }

    /// Sends to the sender of the message being handled.
    ///
    /// # Errors
    /// There is no sender, or the execution is out of fuel.
    #[inline(always)]
    pub fn reply(&mut self, event: impl Into<M>) -> Result<()> {
        self.send_message(self.sender().ok_or(Error::NoSender)?, event.into())
    }

    #[inline(always)]
    fn send_message(&mut self, to: ActorRef, message: M) -> Result<()> {
        let (from, id) = (self.acting.address, self.acting.execution);
        let slot = match self.records.at_home(to) {
            Some((slot, _)) => slot,
            None => match self.locate_far(to) {
                Some(slot) => slot,
                None => return self.send_to_nobody(to, message),
            },
        };
        self.spend(1)?;
        self.post(slot, from, id, message);
        Ok(())
    }

    #[inline(never)]
    fn locate_far(&self, actor: ActorRef) -> Option<Slot> {
        self.records.find(actor)
    }

    #[cold]
    fn send_to_nobody(&mut self, to: ActorRef, message: M) -> Result<()> {
        self.locate(to)?;
        self.spend(1)?;
        self.drop_message(to, self.acting.address, self.acting.execution, message);
        Ok(())
    }

    /// A message from the host, in the execution that `open` holds.
    #[inline]
    pub(crate) fn accept(
        &mut self,
        to: ActorRef,
        message: M,
        open: impl FnOnce(&mut Self) -> ExecutionId,
    ) -> Result<()> {
        let slot = self.locate(to)?;
        let execution = open(self);
        match slot.filter(|&slot| self.records[slot].life.is_active()) {
            Some(slot) => self.enqueue(slot, 0, execution, Mail::Message(message)),
            None => {
                self.report_dropped(to, 0, execution, (self.catalogue.index)(&message));
                self.executions.release(execution);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn post(&mut self, to: Slot, from: u64, execution: ExecutionId, message: M) {
        if self.records[to].life.is_active() {
            self.executions.get_mut(execution).hold();
            self.enqueue(to, from, execution, Mail::Message(message));
        } else {
            self.drop_message(self.records.actor(to), from, execution, message);
        }
    }

    /// Queues mail for an active actor. The letter takes over one hold on the execution.
    #[inline(always)]
    pub(super) fn enqueue(&mut self, to: Slot, from: u64, execution: ExecutionId, mail: Mail<M>) {
        self.last_sequence += 1;
        let letter = Letter { mail, from, sequence: self.last_sequence, execution, link: to };
        let record = &mut self.records[to];
        if record.life == Life::Idle {
            self.ready.push(record, letter);
            if self.ready.is_full() {
                self.ready.make_room(&mut self.records);
            }
        } else {
            self.backlogs.push(record, letter);
        }
    }

    #[cold]
    fn drop_message(&mut self, to: ActorRef, from: u64, execution: ExecutionId, message: M) {
        self.report_dropped(to, from, execution, (self.catalogue.index)(&message));
    }

    pub(super) fn report_dropped(
        &mut self,
        to: ActorRef,
        from: u64,
        execution: ExecutionId,
        payload_index: usize,
    ) {
        self.notify(|turn| {
            let correlation = turn.executions.name(execution);
            Notice::Dropped { to, from: sender_at(from), correlation, payload_index }
        });
    }
}
