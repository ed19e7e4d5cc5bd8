//! Taking mail out of mailboxes.

use super::{Turn, sender_at};
use crate::store::directory::Life;
use crate::store::mail::{Letter, Mail};
use crate::store::timers::Content;
use crate::store::{NONE, Slot};
use crate::{Envelope, LogEntry, Signal};

impl<M> Turn<M> {
    /// Whose turn is next, and its signal if that is what waits. Otherwise the ready queue now
    /// has a plain message at its head.
    #[inline]
    pub(crate) fn prepare(&mut self) -> Option<(Slot, Option<Signal>)> {
        let letter = self.mail.front()?;
        let Mail::Keyed(id) = letter.mail else { return Some((letter.link, None)) };
        if let Content::Signal(signal) = self.timers.content(id) {
            return Some((letter.link, Some(*signal)));
        }
        if let Content::Message(message) = self.timers.take(&mut self.records[letter.link], id) {
            letter.mail = Mail::Message(message);
        }
        Some((letter.link, None))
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
    pub(crate) fn begin_message(&mut self, slot: Slot) -> (usize, Envelope<M>) {
        let logic = self.records[slot].logic as usize;
        let Letter { mail: Mail::Message(payload), sequence, .. } = self.begin(slot) else {
            unreachable!("the head was a message")
        };
        let (to, from, correlation) = (self.me(), self.sender(), self.correlation());
        (logic, Envelope { to, from, correlation, sequence, payload })
    }

    /// Begins the turn of the prepared signal.
    pub(crate) fn begin_signal(&mut self, slot: Slot) {
        if let Mail::Keyed(id) = self.begin(slot).mail {
            self.timers.take(&mut self.records[slot], id);
        }
    }

    /// An actor with more mail goes back in the queue before its handler runs.
    #[inline(always)]
    fn begin(&mut self, slot: Slot) -> Letter<M> {
        let record = &mut self.records[slot];
        (self.acting.slot, self.acting.address) = (slot, record.address);
        let letter = if record.backlog == NONE {
            let letter = self.mail.pop();
            record.life = Life::Idle;
            letter
        } else {
            if let Some(Letter { mail: Mail::Keyed(_), .. }) = self.mail.requeue(record, slot) {
                self.skip_revoked(slot);
            }
            self.mail.pop()
        };
        (self.acting.execution, self.acting.sender) = (letter.execution, letter.from);
        letter
    }

    /// Takes a queued actor's first letter out of turn. It keeps its place if it has more.
    pub(super) fn withdraw_first(&mut self, slot: Slot) -> Letter<M> {
        let first = self.mail.withdraw_first(&mut self.records[slot]);
        self.skip_revoked(slot);
        first
    }

    /// A revoked timer's letter stays in its backlog until it would be the first. It holds no
    /// execution.
    #[cold]
    #[inline(never)]
    fn skip_revoked(&mut self, slot: Slot) {
        let record = &mut self.records[slot];
        while record.life == Life::Queued
            && let &Letter { mail: Mail::Keyed(id), sequence, .. } = self.mail.first(record)
            && !self.timers.is_posted(id, sequence)
        {
            self.mail.withdraw_first(record);
        }
    }

    pub(super) fn payload_index(&self, mail: &Mail<M>) -> Option<usize> {
        let message = match mail {
            Mail::Message(message) => message,
            Mail::Keyed(id) => match self.timers.content(*id) {
                Content::Message(message) => message,
                Content::Signal(signal) => return Some((self.catalogue.signal_index)(signal)),
            },
            Mail::Void => return None,
        };
        Some((self.catalogue.index)(message))
    }
}
