//! Putting mail into mailboxes.

use super::{Turn, sender_at};
use crate::store::Slot;
use crate::store::executions::{ExecutionId, Executions};
use crate::store::mail::Mail;
use crate::{ActorRef, Error, Handles, Notice, Result};

impl<M> Turn<M> {
    /// Queues a message for an actor, for one unit of fuel. If that actor has ended, the message
    /// is paid for and dropped.
    ///
    /// # Errors
    /// The address names no actor, or the execution is out of fuel.
    #[inline(always)]
    pub fn send<P: Handles<E>, E: Into<M>>(&mut self, to: ActorRef<P>, event: E) -> Result<()> {
        self.send_message(to.untyped(), self.acting.address, event.into())
    }

    /// Sends to the sender of the message being handled.
    ///
    /// # Errors
    /// There is no sender, or the execution is out of fuel.
    #[inline(always)]
    pub fn reply(&mut self, event: impl Into<M>) -> Result<()> {
        self.send_message(self.sender().ok_or(Error::NoSender)?, self.acting.address, event.into())
    }

    /// [`send`](Self::send), with `sender` as the one whom a `reply` reaches.
    #[doc(hidden)]
    pub fn relay(&mut self, to: ActorRef, sender: Option<ActorRef>, message: M) -> Result<()> {
        self.send_message(to, sender.map_or(0, ActorRef::address), message)?;
        self.report_relay(to, Some(self.me()));
        Ok(())
    }

    /// Says who really sent the message that was just queued, unless that was dropped.
    pub(crate) fn report_relay(&mut self, to: ActorRef, by: Option<ActorRef>) {
        if self.records_notices() && self.is_alive(to) {
            self.notify(|turn| Notice::Relayed { sequence: turn.mail.last_sequence(), by });
        }
    }

    #[inline(always)]
    fn send_message(&mut self, to: ActorRef, from: u64, message: M) -> Result<()> {
        let Some((slot, record)) = self.records.find_active(to) else {
            // Moving it into a new value keeps `message` itself in registers.
            return self.send_to_nobody(to, from, Mail::Message(message));
        };
        let execution = self.acting.execution;
        self.executions.get_mut(execution).pay_into_holds(1)?;
        if self.mail.post(record, slot, from, execution, Mail::Message(message)) {
            self.mail.fit_queue(&mut self.records);
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn send_to_nobody(&mut self, to: ActorRef, from: u64, mail: Mail<M>) -> Result<()> {
        self.locate(to)?;
        self.spend(1)?;
        self.report_dropped_mail(to, from, self.acting.execution, &mail);
        Ok(())
    }

    /// A message from outside, in the execution that `open` holds. The host's own is `from` 0.
    #[inline(always)]
    pub(crate) fn accept(
        &mut self,
        to: ActorRef,
        from: u64,
        message: M,
        open: impl FnOnce(&mut Executions) -> ExecutionId,
    ) -> Result<()> {
        let Some((slot, record)) = self.records.find_active(to) else {
            return self.accept_for_nobody(to, from, Mail::Message(message), open);
        };
        let execution = open(&mut self.executions);
        if self.mail.post(record, slot, from, execution, Mail::Message(message)) {
            self.mail.fit_queue(&mut self.records);
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn accept_for_nobody(
        &mut self,
        to: ActorRef,
        from: u64,
        mail: Mail<M>,
        open: impl FnOnce(&mut Executions) -> ExecutionId,
    ) -> Result<()> {
        self.locate(to)?;
        let execution = open(&mut self.executions);
        self.report_dropped_mail(to, from, execution, &mail);
        self.executions.release(execution);
        Ok(())
    }

    /// Queues mail for an active actor. The letter takes over one hold on the execution.
    #[inline(always)]
    pub(super) fn enqueue(&mut self, to: Slot, from: u64, execution: ExecutionId, mail: Mail<M>) {
        if self.mail.post(&mut self.records[to], to, from, execution, mail) {
            self.mail.fit_queue(&mut self.records);
        }
    }

    pub(super) fn report_dropped_mail(
        &mut self,
        to: ActorRef,
        from: u64,
        execution: ExecutionId,
        mail: &Mail<M>,
    ) {
        if self.notices.is_some()
            && let Some(index) = self.payload_index(mail)
        {
            self.report_dropped(to, from, execution, index);
        }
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
