//! Taking mail out of mailboxes.

use core::mem;

use super::{Acting, Turn, sender_at};
use crate::store::directory::Life;
use crate::store::mail::{Letter, Mail};
use crate::store::pending::{Awaited, EntryId};
use crate::store::{NONE, Slot};
use crate::{Envelope, LogEntry, Signal};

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
        let letter = self.mail.front()?;
        let Mail::Pending(id) = letter.mail else {
            let slot = letter.link;
            if let Mail::Inherited = letter.mail {
                self.take_inherited(slot);
            }
            return Some(Next::Message(slot));
        };
        match self.pending[id].awaited {
            Awaited::Signal(signal) => return Some(Next::Signal(letter.link, signal)),
            Awaited::Outcome(..) => return Some(Next::Outcome(id)),
            _ => {}
        }
        if let Awaited::Message(message) | Awaited::Result(message) =
            self.pending.remove(&mut self.records, id)
        {
            letter.mail = Mail::Message(message);
        }
        Some(Next::Message(letter.link))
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
        let letter = self.mail.head()?;
        let entry = LogEntry {
            sequence: letter.sequence,
            to: self.records.actor(letter.link),
            from: sender_at(letter.from),
            correlation: self.executions.name(letter.execution),
            remaining_fuel: self.executions.get(letter.execution).fuel(),
            payload_index: self.payload_index(&letter.mail)?,
        };
        Some((entry, if let Mail::Message(message) = &letter.mail { Some(message) } else { None }))
    }

    /// Whose turn is next, if a plain message waits for it.
    #[inline(always)]
    pub(crate) fn next_receiver(&self) -> Option<Slot> {
        let head = self.mail.head().filter(|letter| matches!(letter.mail, Mail::Message(_)));
        head.map(|letter| letter.link)
    }

    /// Begins the turn of the plain message at the head, and gives its logic's index.
    #[inline(always)]
    pub(crate) fn begin_message(
        &mut self,
        slot: Slot,
        index_of: impl FnOnce(&M) -> Option<usize>,
    ) -> (usize, Envelope<M>) {
        let logic = self.records[slot].logic as usize;
        // Asked of the letter in place, since lending the payload would keep it out of registers.
        if let Some(Letter { mail: Mail::Message(message), .. }) = self.mail.head() {
            let index = index_of(message).unwrap_or_else(|| (self.catalogue.index)(message));
            self.acting.payload_index = index as u32;
        }
        let Letter { mail: Mail::Message(payload), sequence, .. } = self.begin(slot) else {
            unreachable!("the head was a message")
        };
        let (to, from, correlation) = (self.me(), self.sender(), self.correlation());
        (logic, Envelope { to, from, correlation, sequence, payload })
    }

    /// Begins the turn of the prepared signal.
    pub(crate) fn begin_signal(&mut self, slot: Slot, signal: Signal) {
        self.acting.payload_index = (self.catalogue.signal_index)(&signal) as u32;
        if let Mail::Pending(id) = self.begin(slot).mail {
            self.pending.remove(&mut self.records, id);
        }
    }

    /// An actor with more mail goes back in the queue before its handler runs.
    #[inline(always)]
    fn begin(&mut self, slot: Slot) -> Letter<M> {
        let record = &mut self.records[slot];
        (self.acting.slot, self.acting.address, self.acting.row) = (slot, record.address, None);
        let letter = if record.backlog == NONE {
            let letter = self.mail.pop();
            record.life = Life::Idle;
            letter
        } else {
            if let Some(Letter { mail: Mail::Pending(_), .. }) = self.mail.requeue(record, slot) {
                self.skip_cancelled(slot);
            }
            self.mail.pop()
        };
        (self.acting.execution, self.acting.sender) = (letter.execution, letter.from);
        letter
    }

    /// Takes a queued actor's first letter out of turn. It keeps its place if it has more.
    pub(crate) fn withdraw_first(&mut self, slot: Slot) -> Letter<M> {
        let first = self.mail.withdraw_first(&mut self.records[slot]);
        self.skip_cancelled(slot);
        first
    }

    /// A cancelled entry's letter stays in its backlog until it would be the first. It holds no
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
