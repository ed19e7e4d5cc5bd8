//! Taking mail out of mailboxes.

use core::mem;

use super::{Acting, Turn, sender_at};
use crate::store::Slot;
use crate::store::mail::{Letter, Mail};
use crate::store::pending::{Awaited, EntryId};
use crate::{Envelope, LogEntry, Signal, Unopened};

/// What is at the head of the ready queue.
pub enum Next {
    Message(Slot),
    Signal(Slot, Signal),
    /// A request's outcome or a tick, which its owner has yet to turn into a message.
    Outcome(EntryId),
}

impl<M> Turn<M> {
    /// Says what the next turn is. A pending entry's message becomes a plain one, and can no longer
    /// be cancelled.
    #[inline]
    pub(crate) fn prepare(&mut self) -> Option<Next> {
        let number = self.mail.turn_number() + 1;
        let letter = self.mail.front()?;
        let slot = letter.to;
        let Mail::Pending { entry: id, .. } = letter.mail else {
            if let Mail::Inherited = letter.mail {
                self.take_inherited(slot);
            }
            return Some(Next::Message(slot));
        };
        self.outcome_scope = (number, self.pending[id].scope);
        match self.pending[id].awaited {
            Awaited::Signal(signal) => return Some(Next::Signal(slot, signal)),
            Awaited::Outcome(..) | Awaited::Tick { .. } => return Some(Next::Outcome(id)),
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
        let execution = self.mail.head().expect("an outcome is at the head").execution;
        self.executions.get_mut(execution).hold();
        self.acting = Acting::outside_turn(owner, self.records[owner].address, execution);
        if let Awaited::Tick { .. } = self.pending[id].awaited {
            self.convert_tick(id);
        } else if let Awaited::Outcome(convert, result) =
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
            to: self.records.actor(letter.to),
            from: sender_at(letter.from),
            correlation: self.executions.name(letter.execution),
            remaining_fuel: self.executions.get(letter.execution).fuel(),
            payload_index: self.index_of(&letter.mail)?,
        };
        Some((entry, if let Mail::Message(message) = &letter.mail { Some(message) } else { None }))
    }

    /// Whose turn is next, if it is for a plain message.
    #[inline(always)]
    pub(crate) fn next_plain_receiver(&self) -> Option<Slot> {
        match self.mail.head() {
            Some(&Letter { mail: Mail::Message(_), to, .. }) => Some(to),
            _ => None,
        }
    }

    /// Whether the run may take another turn, with no cleanup before it.
    #[inline(always)]
    pub(crate) fn can_go_on(&self) -> bool {
        self.pace.allows_after(self.mail.turn_number())
    }

    /// Begins the turn of the prepared signal.
    pub(crate) fn begin_signal(&mut self, signal: Signal) {
        let letter = self.begin((self.catalogue.signal_index)(&signal));
        if let Mail::Pending { entry, .. } = mem::replace(&mut letter.mail, Mail::Void) {
            self.pending.remove(&mut self.records, entry);
        }
    }

    /// An actor with more mail goes back in the queue before its handler runs.
    #[inline(always)]
    fn begin(&mut self, payload_index: usize) -> &mut Letter<M> {
        let (letter, address) = self.mail.pop(&mut self.records);
        self.acting = Acting {
            slot: letter.to,
            execution: letter.execution,
            address,
            sender: letter.from,
            payload_index: payload_index as u32,
            row: None,
        };
        letter
    }

    /// Makes the first of an actor's letters that `is_it` takes the next turn.
    pub(crate) fn bring_forward(
        &mut self,
        slot: Slot,
        is_it: impl Fn(Option<crate::ActorRef>, Option<usize>) -> bool,
    ) -> bool {
        let position = (self.mail.letters(&self.records[slot]))
            .position(|letter| is_it(sender_at(letter.from), self.index_of(&letter.mail)));
        position
            .map(|position| self.mail.bring_forward(&mut self.records[slot], position))
            .is_some()
    }

    fn index_of(&self, mail: &Mail<M>) -> Option<usize> {
        let message = match mail {
            Mail::Message(message) => message,
            Mail::Pending { entry: id, .. } => match &self.pending[*id].awaited {
                Awaited::Signal(signal) => return Some((self.catalogue.signal_index)(signal)),
                Awaited::Message(message) | Awaited::Result(message) => message,
                _ => return None,
            },
            Mail::Inherited | Mail::Void => return None,
        };
        Some((self.catalogue.index)(message))
    }
}

/// The plain message at the head of the queue. Opening it begins its turn.
pub struct AtHead;

impl<M> Unopened<M> for AtHead {
    #[inline(always)]
    fn index(&self, turn: &Turn<M>, index_of: impl FnOnce(&M) -> usize) -> usize {
        let Some(Letter { mail: Mail::Message(message), .. }) = turn.mail.head() else {
            no_message()
        };
        index_of(message)
    }

    #[inline(always)]
    fn open(self, turn: &mut Turn<M>, index: usize) -> Envelope<M> {
        let Letter { sequence, mail, .. } = turn.begin(index);
        let sequence = *sequence;
        match mem::replace(mail, Mail::Void) {
            Mail::Message(payload) => {
                let (to, from, correlation) = (turn.me(), turn.sender(), turn.correlation());
                Envelope { to, from, correlation, sequence, payload }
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
