//! Taking mail out of mailboxes.

use core::mem;

use super::{Acting, Turn, sender_at};
use crate::store::Slot;
use crate::store::directory::{Flag, Life};
use crate::store::mail::{Letter, LetterId, Mail, Ready};
use crate::store::pending::{Awaited, EntryId};
use crate::{Envelope, LogEntry, Signal, Unopened};

/// What is at the head of the ready queue.
pub enum Next {
    Message(Slot),
    Signal(Slot, Signal),
    /// A request's outcome, which its asker has yet to turn into a message.
    Outcome(EntryId),
}

impl<M> Turn<M> {
    /// Says what the next turn is. A pending entry's message becomes a plain one, and can no longer
    /// be cancelled.
    #[inline]
    pub(crate) fn prepare(&mut self) -> Option<Next> {
        let (slot, letter) = self.mail.front()?;
        let Mail::Pending(id) = letter.mail else {
            if let Mail::Inherited = letter.mail {
                self.take_inherited(slot);
            }
            return Some(Next::Message(slot));
        };
        match self.pending[id].awaited {
            Awaited::Signal(signal) => return Some(Next::Signal(slot, signal)),
            Awaited::Outcome(..) => return Some(Next::Outcome(id)),
            _ => {}
        }
        if let Awaited::Message(message) | Awaited::Result(message) =
            self.pending.remove(&mut self.records, id)
        {
            letter.mail = Mail::Message(message);
        }
        Some(Next::Message(slot))
    }

    /// Runs the closure of the outcome at the head, as its asker. The caller must release the
    /// acting execution.
    pub(crate) fn convert_outcome(&mut self, id: EntryId) {
        let owner = self.pending[id].owner();
        let execution = self.mail.first(&self.records[owner]).execution;
        self.executions.get_mut(execution).hold();
        self.acting = Acting::outside_turn(owner, self.records[owner].address, execution);
        if let Awaited::Outcome(convert, result) =
            mem::replace(&mut self.pending[id].awaited, Awaited::Nothing)
        {
            self.pending[id].awaited = Awaited::Result(convert(result));
        }
    }

    /// The prepared delivery, as an observer sees it.
    pub(crate) fn preview(&self) -> Option<(LogEntry, Option<&M>)> {
        let (Ready { slot, .. }, letter) = self.mail.head()?;
        let entry = LogEntry {
            sequence: letter.sequence,
            to: self.records.actor(slot),
            from: sender_at(letter.from),
            correlation: self.executions.name(letter.execution),
            remaining_fuel: self.executions.get(letter.execution).fuel(),
            payload_index: self.payload_index(&letter.mail)?,
        };
        Some((entry, if let Mail::Message(message) = &letter.mail { Some(message) } else { None }))
    }

    /// The head of the queue, if it is a plain message.
    #[inline(always)]
    pub(crate) fn next_message(&self) -> Option<Ready> {
        let (ready, letter) = self.mail.head()?;
        matches!(letter.mail, Mail::Message(_)).then_some(ready)
    }

    /// Begins the turn of the prepared signal.
    pub(crate) fn begin_signal(&mut self, signal: Signal) {
        self.acting.payload_index = (self.catalogue.signal_index)(&signal) as u32;
        let Some((head, _)) = self.mail.head() else { return };
        self.begin(head);
        if let Mail::Pending(id) = mem::replace(&mut self.mail.letter(head.letter).mail, Mail::Void)
        {
            self.pending.remove(&mut self.records, id);
        }
    }

    /// An actor with more mail goes back in the queue before its handler runs.
    #[inline(always)]
    pub(crate) fn begin(&mut self, head: Ready) -> InMailbox {
        let record = &mut self.records[head.slot];
        let letter = self.mail.pop(head, record);
        (self.acting.slot, self.acting.address, self.acting.row) =
            (head.slot, record.address, None);
        (self.acting.execution, self.acting.sender) = (letter.execution, letter.from);
        if record.is(Flag::HasCancelled) {
            self.skip_cancelled(head.slot);
        }
        InMailbox(head.letter)
    }

    /// Takes a queued actor's first letter out of turn. It keeps its place if it has more.
    pub(crate) fn withdraw_first(&mut self, slot: Slot) -> Letter<M> {
        let first = self.mail.withdraw_first(&mut self.records[slot]);
        if self.records[slot].is(Flag::HasCancelled) {
            self.skip_cancelled(slot);
        }
        first
    }

    /// A cancelled entry's letter stays in its mailbox until it would be the first. It holds no
    /// execution.
    #[cold]
    #[inline(never)]
    pub(super) fn skip_cancelled(&mut self, slot: Slot) {
        let record = &mut self.records[slot];
        while record.life == Life::Queued
            && let &Letter { mail: Mail::Pending(id), sequence, .. } = self.mail.first(record)
            && !self.pending.is_posted(id, sequence)
        {
            self.mail.withdraw_first(record);
        }
        if record.life != Life::Queued {
            record.set(Flag::HasCancelled, false);
        }
    }

    /// Makes the first of an actor's letters that `is_it` takes the next turn.
    pub(crate) fn bring_forward(
        &mut self,
        slot: Slot,
        is_it: impl Fn(Option<crate::ActorRef>, Option<usize>) -> bool,
    ) -> bool {
        let position =
            self.mail.letters(&self.records[slot]).position(|letter| match letter.mail {
                Mail::Pending(id) if !self.pending.is_posted(id, letter.sequence) => false,
                _ => is_it(sender_at(letter.from), self.payload_index(&letter.mail)),
            });
        position
            .map(|position| self.mail.bring_forward(&mut self.records, slot, position))
            .is_some()
    }

    fn payload_index(&self, mail: &Mail<M>) -> Option<usize> {
        let message = match mail {
            Mail::Message(message) => message,
            Mail::Pending(id) => match &self.pending[*id].awaited {
                Awaited::Signal(signal) => return Some((self.catalogue.signal_index)(signal)),
                Awaited::Message(message) | Awaited::Result(message) => message,
                _ => return None,
            },
            Mail::Inherited | Mail::Void => return None,
        };
        Some((self.catalogue.index)(message))
    }
}

/// The message of the turn that has just begun.
pub struct InMailbox(LetterId);

impl<M> Unopened<M> for InMailbox {
    #[inline(always)]
    fn index(&self, turn: &mut Turn<M>, index_of: impl FnOnce(&M) -> usize) -> usize {
        let Mail::Message(message) = &turn.mail.letter(self.0).mail else { no_message() };
        let index = index_of(message);
        turn.acting.payload_index = index as u32;
        index
    }

    #[inline(always)]
    fn open(self, turn: &mut Turn<M>) -> Envelope<M> {
        let (to, from, correlation) = (turn.me(), turn.sender(), turn.correlation());
        let Letter { sequence, mail, .. } = turn.mail.letter(self.0);
        match mem::replace(mail, Mail::Void) {
            Mail::Message(payload) => {
                Envelope { to, from, correlation, sequence: *sequence, payload }
            }
            other => {
                // A path that could drop the message would keep it out of registers.
                mem::forget(other);
                no_message()
            }
        }
    }
}

#[cold]
fn no_message() -> ! {
    unreachable!("the head was a message")
}
