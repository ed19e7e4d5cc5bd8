//! Putting a message off until later.

use super::cause::Held;
use super::{Lease, Turn};
use crate::store::executions::ExecutionId;
use crate::store::mail::OWN;
use crate::store::pending::{Awaited, Entry, EntryId};
use crate::store::{NONE, Slot};
use crate::{ActorRef, Error, Result, Undelivered};

/// What [`Turn::recall`] needs to bring a deferred message back.
#[derive(Debug)]
#[must_use = "the message waits until this is given to `Turn::recall`, or its actor ends"]
pub struct Deferred {
    entry: EntryId,
    serial: u64,
}

/// The deferred message whose step is running, or was when this turn failed.
#[derive(Clone, Copy)]
pub struct Recalled {
    pub turn: u64,
    pub sender: u64,
    pub payload_index: u32,
    pub arrival: u64,
}

impl<M> Turn<M> {
    /// Puts off the message of this turn, with its sender and execution. With `None`, it keeps
    /// those two alone.
    ///
    /// The message still counts as waiting mail. If this actor ends, it goes to the successor or is
    /// a dead letter.
    #[inline]
    pub fn defer(&mut self, message: Option<M>) -> Deferred {
        self.defer_under(&Lease::NONE, message)
    }

    /// [`defer`](Self::defer), in the first scope of a lease.
    #[doc(hidden)]
    #[inline]
    pub fn defer_under(&mut self, lease: &Lease, message: Option<M>) -> Deferred {
        self.put_off(message, lease.scope(), false)
    }

    /// [`defer_under`](Self::defer_under), for a message that did not come in this turn. It has no
    /// sender.
    #[doc(hidden)]
    pub fn defer_stored(&mut self, lease: &Lease, message: Option<M>) -> Deferred {
        let senders = self.transaction.as_mut().filter(|_| message.is_some());
        let stored = senders.and_then(|it| it.stored_senders.pop_front()?);
        let sender =
            core::mem::replace(&mut self.acting.sender, stored.map_or(0, ActorRef::address));
        let deferred = self.defer_under(lease, message);
        self.acting.sender = sender;
        deferred
    }

    /// [`defer`](Self::defer), for work that only waits its turn. It counts for a host's
    /// back-pressure, so it must not wait for later input.
    pub fn queue(&mut self, message: M) -> Deferred {
        self.put_off(Some(message), None, true)
    }

    /// Has a queued message count as any deferred one does, before it is taken.
    #[inline]
    pub(super) fn dequeue(&mut self, execution: ExecutionId, is_queued: bool) {
        if is_queued {
            self.executions.get_mut(execution).kept += 1;
            self.queued -= 1;
        }
    }

    #[inline(always)]
    fn put_off(&mut self, message: Option<M>, scope: Option<u64>, is_queued: bool) -> Deferred {
        let Held { sender, execution } = self.hold_cause();
        if is_queued {
            self.executions.get_mut(execution).kept -= 1;
            self.queued += 1;
        }
        let next = self.pending.last_serial() + 1;
        let arrival = self.recalled().map_or(next, |recalled| recalled.arrival);
        let awaited = || Awaited::Deferred { message, execution, arrival, is_queued };
        self.count_growth();
        let entry = self.pending.insert(
            &mut self.records,
            self.acting.slot,
            (None, scope),
            sender,
            awaited,
        );
        if !self.is_active() {
            self.cancel(entry);
        }
        Deferred { entry, serial: next }
    }

    /// Runs `act` on a deferred message, under its own sender and execution. If `act` defers it
    /// again, it keeps its place in the order of arrival.
    ///
    /// # Errors
    /// This actor did not defer it, or `act` fails.
    #[inline]
    pub fn recall<T, E: From<Error>>(
        &mut self,
        deferred: Deferred,
        act: impl FnOnce(&mut Self, Option<M>) -> Result<T, E>,
    ) -> Result<T, E> {
        let id = self.find_deferred(&deferred).ok_or(Error::ForeignCause)?;
        let sender = self.pending[id].sender;
        let Awaited::Deferred { message, execution, arrival, is_queued } =
            self.pending.remove(&mut self.records, id)
        else {
            unreachable!("a serial number is never reused")
        };
        self.dequeue(execution, is_queued);
        let payload_index = message.as_ref().map_or(NONE, |m| (self.catalogue.index)(m) as u32);
        let origin = if message.is_some() { sender } else { sender | OWN };
        let recalled =
            Recalled { turn: self.mail.turn_number(), sender: origin, payload_index, arrival };
        let outer = self.recalled.replace(recalled);
        let result = self.under_cause(Held { sender, execution }, |turn| act(turn, message))?;
        // After an error it stays, so that the failure names this message.
        self.recalled = outer;
        Ok(result)
    }

    /// Gives up a message that this actor has deferred. It becomes a dead letter, for this reason.
    #[doc(hidden)]
    pub fn abandon(&mut self, deferred: Deferred, reason: Undelivered) {
        let Some(id) = self.find_deferred(&deferred) else { return };
        if let Awaited::Deferred { message, .. } = &mut self.pending[id].awaited
            && let Some(message) = message.take()
        {
            self.add_dead_letter(Some(self.me()), self.pending[id].sender, message, reason);
        }
        self.cancel(id);
    }

    /// Gives this actor a deferred message, and the request that waits for it.
    #[cfg(target_has_atomic = "ptr")]
    pub(super) fn move_deferred(&mut self, id: EntryId, scope: Option<u64>) -> Deferred {
        let (me, sender) = (self.acting.slot, self.pending[id].sender);
        let awaited = self.pending.remove(&mut self.records, id);
        let entry = self.pending.insert(&mut self.records, me, (None, scope), sender, || awaited);
        if let Some(request) = self.request_at(sender) {
            self.pending.clear_target(request);
            self.pending.set_target(request, me);
        }
        Deferred { entry, serial: self.pending.last_serial() }
    }

    #[inline]
    pub(super) fn find_deferred(&self, deferred: &Deferred) -> Option<EntryId> {
        self.find_deferred_of(self.acting.slot, deferred)
    }

    /// An entry moves when memory is given back. It is then found by its serial.
    #[inline]
    pub(super) fn find_deferred_of(&self, owner: Slot, deferred: &Deferred) -> Option<EntryId> {
        let is_it = |entry: &Entry<M>| entry.serial == deferred.serial && entry.owner() == owner;
        if self.pending.get(deferred.entry).is_some_and(is_it) {
            return Some(deferred.entry);
        }
        core::hint::cold_path();
        self.pending.find_moved(deferred.serial).filter(|&id| is_it(&self.pending[id]))
    }

    pub(super) fn recalled(&self) -> Option<Recalled> {
        self.recalled.filter(|recalled| recalled.turn == self.mail.turn_number())
    }
}
