//! Taking mail out of mailboxes.

use super::{Acting, Turn, sender_at};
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
        let letter = self.ready.front()?;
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
        let letter = self.ready.head()?;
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

    /// Begins the next turn, if it is a plain message for a logic in the arena `kind`. Gives the
    /// logic's index there.
    #[inline(always)]
    pub(crate) fn begin_message(&mut self, kind: u16) -> Option<(usize, Envelope<M>)> {
        let head = self.ready.head().filter(|letter| matches!(letter.mail, Mail::Message(_)))?;
        let record = &self.records[head.link];
        if record.kind != kind {
            return None;
        }
        let logic = record.logic as usize;
        let Letter { mail: Mail::Message(payload), sequence, .. } = self.begin() else {
            unreachable!("the head was a message")
        };
        let (to, from, correlation) = (self.me(), self.sender(), self.correlation());
        Some((logic, Envelope { to, from, correlation, sequence, payload }))
    }

    /// Begins the turn of the prepared signal.
    pub(crate) fn begin_signal(&mut self) {
        if let Letter { mail: Mail::Keyed(id), link, .. } = self.begin() {
            self.timers.take(&mut self.records[link], id);
        }
    }

    /// An actor with more mail goes back in the queue before its handler runs.
    #[inline(always)]
    fn begin(&mut self) -> Letter<M> {
        let letter = self.ready.pop();
        let Letter { link: slot, execution, from: sender, .. } = letter;
        let record = &mut self.records[slot];
        self.acting = Acting { slot, execution, address: record.address, sender };
        record.life = Life::Idle;
        if record.backlog != NONE {
            self.requeue(slot);
        }
        letter
    }

    #[inline]
    fn requeue(&mut self, slot: Slot) {
        if let Some(next) = self.next_in_backlog(slot) {
            self.ready.push(&mut self.records[slot], next);
        }
    }

    /// Takes the oldest letter of a backlog, passing over revoked timers.
    #[inline(always)]
    pub(super) fn next_in_backlog(&mut self, slot: Slot) -> Option<Letter<M>> {
        loop {
            let letter = self.backlogs.pop(&mut self.records[slot], slot)?;
            match letter.mail {
                Mail::Keyed(id) if !self.timers.is_posted(id, letter.sequence) => {
                    self.executions.release(letter.execution);
                }
                _ => return Some(letter),
            }
        }
    }

    /// Takes a queued actor's first letter out of turn. It keeps its place if it has more.
    pub(super) fn withdraw_first(&mut self, slot: Slot) -> Letter<M> {
        let next = self.next_in_backlog(slot);
        self.ready.replace(&mut self.records[slot], next)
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
