//! Putting mail into mailboxes.

use super::dead_letter::Undelivered;
use super::limits::Purpose;
use super::{Effect, Turn, sender_at};
use crate::store::Slot;
use crate::store::directory::{Life, Record};
use crate::store::executions::{ExecutionId, Executions};
use crate::store::mail::{Kept, Mail, OWN};
use crate::store::parked::Loose;
use crate::{ActorRef, Error, Handles, IntoMessage, Recipient, Result};

impl<M> Turn<M> {
    /// Queues a message for an actor, by its address or its [`Name`](crate::Name), for one unit of
    /// fuel. If that actor has ended, the message waits for its successor or is a dead letter.
    ///
    /// # Errors
    /// There is no such actor, this one has filled the limit on waiting mail, or the execution is
    /// out of fuel. The message is a dead letter.
    #[inline(always)]
    pub fn send<P: Handles<E>, E: IntoMessage<M>>(
        &mut self,
        to: impl Recipient<P>,
        event: E,
    ) -> Result<()> {
        match self.resolve(&to) {
            Ok(to) => self.send_message(to, event.into()),
            Err(error) => Err(self.refuse(None, self.acting.address, event.into(), error)),
        }
    }

    /// Sends to the sender of the message being handled. If there is none, the reply is a dead
    /// letter.
    ///
    /// # Errors
    /// As [`send`](Self::send), though a limit never refuses the first reply. In an execution that
    /// the host has named, also if there is no sender.
    #[inline(always)]
    pub fn reply(&mut self, event: impl IntoMessage<M>) -> Result<()> {
        self.reply_to(self.sender(), event)
    }

    #[inline(always)]
    pub(super) fn reply_to(
        &mut self,
        to: Option<ActorRef>,
        event: impl IntoMessage<M>,
    ) -> Result<()> {
        // A message that both arms shared would be built in memory, for the sake of the cold one.
        match to {
            Some(to) => self.send_message(to, event.into()),
            None => self.reply_to_nobody(event.into()),
        }
    }

    #[inline(always)]
    fn send_message(&mut self, to: ActorRef, message: M) -> Result<()> {
        let message = Kept::new(message);
        let (from, execution) = (self.acting.address, self.acting.execution);
        // Paying comes first, so that nothing is written between finding a letter and filling it.
        if self.executions.get_mut(execution).try_pay_into_hold() {
            match self.records.find_record(to) {
                Some((slot, record))
                    if record.life.is_active()
                        && self.mail.last_sequence() < self.limits.checkpoint
                        && self.mail.has_room() =>
                {
                    self.mail.post((slot, record), from, execution, as_mail(message));
                    return Ok(());
                }
                // No limit refuses an answer.
                Some((_, &mut Record { life: Life::Request, logic: request, .. }))
                    if self.transaction.is_none() =>
                {
                    self.answer(request, from, execution, message);
                    return Ok(());
                }
                _ => {
                    core::hint::cold_path();
                    self.executions.get_mut(execution).refund_hold();
                }
            }
        }
        self.send_checked(to, Loose { message: Kept::into_inner(message), from, execution })
    }

    /// Any send, with every check.
    #[cold]
    #[inline(never)]
    pub(super) fn send_checked(&mut self, to: ActorRef, letter: Loose<M>) -> Result<()> {
        if self.transaction.is_some() {
            return self.capture_send(to, letter);
        }
        let admitted = self.locate(to).and_then(|slot| {
            let request = slot.filter(|&slot| self.records[slot].life == Life::Request);
            if request.is_none() {
                let is_reply = self.sender() == Some(to);
                self.check_room(1, if is_reply { Purpose::Reply } else { Purpose::Other })?;
            }
            self.executions.get_mut(letter.execution).pay_into_holds(1).map(|()| slot)
        });
        let dead_letters = self.dead_letters.count;
        match admitted {
            Ok(slot) => self.route(to, slot, letter),
            Err(error) => return Err(self.refuse(Some(to), letter.from, letter.message, error)),
        }
        if self.dead_letters.count != dead_letters {
            self.drop_newest_dead_letter();
        }
        Ok(())
    }

    fn capture_send(&mut self, to: ActorRef, letter: Loose<M>) -> Result<()> {
        let Loose { message, from, .. } = letter;
        let kept = self.transaction.as_ref().map_or(0, |it| it.effects.len());
        let purpose = if self.sender() == Some(to) { Purpose::Reply } else { Purpose::Other };
        let admitted = self.locate(to).and_then(|_| self.check_room(kept + 1, purpose));
        if let Err(error) = admitted.and_then(|()| self.spend(1)) {
            return Err(self.refuse(Some(to), from, message, error));
        }
        self.capture(message, |message| Effect::Send { to, from: sender_at(from), message });
        Ok(())
    }

    #[cold]
    fn reply_to_nobody(&mut self, message: M) -> Result<()> {
        let from = self.acting.address;
        match if self.correlation().is_fresh() { self.spend(1) } else { Err(Error::NoSender) } {
            Ok(()) => self.add_dead_letter(None, from, message, Undelivered::NoSender),
            Err(error) => return Err(self.refuse(None, from, message, error)),
        }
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
        let (message, origin) = (Kept::new(message), self.origin_of_input(to));
        if !self.is_at_checkpoint()
            && self.mail.has_room()
            && let Some(receiver) = self.records.find_active(to)
        {
            let execution = open(&mut self.executions);
            self.executions.get_mut(execution).origin = origin;
            self.mail.post(receiver, from, execution, as_mail(message));
            return Ok(());
        }
        self.accept_checked(to, (from, Kept::into_inner(message)), open)
    }

    #[inline(always)]
    fn origin_of_input(&self, to: ActorRef) -> u64 {
        if self.fixed_origin == 0 { to.address() } else { self.fixed_origin }
    }

    #[inline(never)]
    fn accept_checked(
        &mut self,
        to: ActorRef,
        (from, message): (u64, M),
        open: impl FnOnce(&mut Executions) -> ExecutionId,
    ) -> Result<()> {
        let origin = self.origin_of_input(to);
        let admitted = self.locate(to).and_then(|slot| {
            if slot.is_none_or(|slot| self.records[slot].life != Life::Request) {
                self.check_room(1, Purpose::Outside(sender_at(from)))?;
            }
            Ok(slot)
        });
        match admitted {
            Ok(slot) => {
                let execution = open(&mut self.executions);
                self.executions.get_mut(execution).origin = origin;
                self.route(to, slot, Loose { message, from, execution });
                Ok(())
            }
            Err(error) => Err(self.refuse(Some(to), from, message, error)),
        }
    }

    /// Takes an accepted message to wherever mail for its address goes.
    #[inline(always)]
    pub(crate) fn route(&mut self, to: ActorRef, slot: Option<Slot>, letter: Loose<M>) {
        match slot.map(|slot| (slot, self.records[slot].life)) {
            Some((slot, Life::Active)) => {
                self.enqueue(slot, letter.from, letter.execution, Mail::Message(letter.message));
            }
            Some((slot, Life::Request)) => {
                let (request, answer) = (self.records[slot].logic, Kept::new(letter.message));
                self.answer(request, letter.from, letter.execution, answer);
            }
            _ => self.leave(to, letter),
        }
    }

    /// A message for an actor that has ended waits for its successor, or is a dead letter.
    #[cold]
    pub(super) fn leave(&mut self, to: ActorRef, letter: Loose<M>) {
        let from = letter.from;
        // A loop that an actor keeps going by itself would otherwise run twice in its successor.
        let is_own = from & OWN != 0 || from == to.address();
        let parked = if is_own { Err(letter) } else { self.parked.push(to, letter) };
        match parked {
            Ok(()) => {
                self.count_growth();
                // Its target's end does not end a request whose message is still to be handled.
                if let Some(request) = self.request_at(from) {
                    self.pending.clear_target(request);
                }
            }
            Err(letter) => self.drop_letter(to, letter),
        }
    }

    /// Queues mail for an active actor. The letter takes over one hold on the execution.
    #[inline(always)]
    pub(super) fn enqueue(&mut self, to: Slot, from: u64, execution: ExecutionId, mail: Mail<M>) {
        let mail = Kept::new(mail);
        if !self.mail.has_room() {
            self.mail.make_room();
        }
        self.mail.post((to, &mut self.records[to]), from, execution, mail);
    }
}

#[inline(always)]
fn as_mail<M>(message: Kept<M>) -> Kept<Mail<M>> {
    Kept::new(Mail::Message(Kept::into_inner(message)))
}
