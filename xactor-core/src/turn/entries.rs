//! What is common to all pending entries: scopes, posting and cancelling.

use core::mem;

use super::dead_letter::Undelivered;
use super::{Job, Turn};
use crate::store::Slot;
use crate::store::executions::ExecutionId;
use crate::store::mail::Mail;
use crate::store::parked::Loose;
use crate::store::pending::{Asker, Awaited, EntryId, Stage};
use crate::timer_key::Key;

impl<M> Turn<M> {
    /// Runs `act`, and puts all that it makes this actor wait for into `scope`: timers, requests,
    /// jobs, watches, couples and children.
    ///
    /// A scope is a number of the actor's choosing below 2⁶³, or a [fresh](Self::fresh_scopes) one.
    #[inline]
    pub fn in_scope<T>(&mut self, scope: u64, act: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.replace(scope);
        let scoped = Scoped { turn: self, outer };
        act(scoped.turn)
    }

    /// Gives the first of `count` consecutive scopes that nothing has used, for a part of an actor
    /// that cannot know what the rest uses.
    pub fn fresh_scopes(&mut self, count: u32) -> u64 {
        let first = self.next_fresh_scope;
        self.next_fresh_scope += u64::from(count);
        first
    }

    /// Cancels all that is in `scope`, newest first, even an outcome that is already in the
    /// mailbox, and stops its children. The scope can be used again.
    #[inline]
    pub fn close_scope(&mut self, scope: u64) {
        let owner = self.acting.slot;
        while let Some(id) = self.pending.find_in_scope(&self.records[owner], owner, scope) {
            self.cancel_for_owner(id);
        }
    }

    /// Cancels an entry for its owner, and stops the child that it is for. In a transaction, that
    /// waits until the turn is kept.
    #[inline]
    pub(super) fn cancel_for_owner(&mut self, id: EntryId) -> Awaited<M> {
        if self.transaction.is_some() {
            return self.set_aside(id);
        }
        let target = self.pending[id].target();
        let awaited = self.cancel(id);
        if let (Awaited::Child, Some(child)) = (&awaited, target) {
            self.stop_family(child);
        }
        awaited
    }

    /// The scope of the timer, request, job or watch that this turn's message or signal is the
    /// outcome of. It is `None` under [`recall`](Self::recall).
    #[inline]
    pub fn outcome_scope(&self) -> Option<u64> {
        let (turn, scope) = self.outcome_scope;
        scope.filter(|_| turn == self.mail.turn_number() && self.recalled().is_none())
    }

    /// The index of this turn's message or signal.
    #[doc(hidden)]
    #[inline]
    pub fn payload_index(&self) -> usize {
        self.acting.payload_index as usize
    }

    /// Whether this actor has a request, a job or a [delegate](Self::spawn_delegate) whose outcome it has yet to handle.
    pub fn awaits_outcome(&self) -> bool {
        self.pending.owned_by(&self.records[self.acting.slot]).any(|(_, entry)| {
            use Awaited::{Delegate, Job, Outcome, Request, Result};
            matches!(entry.awaited, Request(..) | Outcome(..) | Job { .. } | Result(_) | Delegate)
        })
    }

    /// Adds an entry, in the current scope.
    #[inline(always)]
    pub(crate) fn add_entry(
        &mut self,
        owner: Slot,
        key: Option<Key>,
        sender: u64,
        awaited: impl FnOnce() -> Awaited<M>,
    ) -> EntryId {
        self.count_growth();
        self.pending.insert(&mut self.records, owner, (key, self.scope), sender, awaited)
    }

    /// This actor's entry under `key`.
    #[inline(always)]
    pub(super) fn find_entry(&self, key: &Key) -> Option<EntryId> {
        self.pending.find(&self.records[self.acting.slot], self.acting.slot, key)
    }

    /// Puts what an entry has into its owner's mailbox. The letter takes over one hold on the
    /// execution.
    pub(super) fn post_entry(&mut self, id: EntryId, execution: ExecutionId) {
        let (owner, from) = (self.pending[id].owner(), self.pending[id].sender);
        let mail = Mail::Pending { entry: id, previous: self.records[owner].newest };
        self.enqueue(owner, from, execution, mail);
        self.pending[id].stage = Stage::Posted(self.records[owner].newest);
    }

    /// Posts an entry. News of a failure in an execution that can run dry is a timer due now
    /// instead, so that it arrives with fresh fuel.
    pub(super) fn post_or_arm(&mut self, id: EntryId, is_failure: bool, execution: ExecutionId) {
        if is_failure && self.executions.get(execution).is_metered() {
            return self.timers.arm(&mut self.pending, id, self.now);
        }
        self.executions.get_mut(execution).hold();
        self.post_entry(id, execution);
        self.report_if_outcome(id);
    }

    pub(super) fn report_if_outcome(&mut self, id: EntryId) {
        if let Awaited::Outcome(..) = self.pending[id].awaited {
            self.report_outcome(Some(self.records.actor(self.pending[id].owner())));
        }
    }

    /// Removes an entry at any stage, and gives what is left to drop.
    #[inline]
    pub(crate) fn cancel(&mut self, id: EntryId) -> Awaited<M> {
        let entry = &mut self.pending[id];
        let (owner, from) = (entry.owner(), entry.sender);
        self.timers.disarm(&mut entry.stage);
        if let Stage::Posted(letter) = entry.stage {
            let execution = self.mail.withdraw_pending(&mut self.records[owner], letter);
            self.executions.release(execution);
        }
        self.pending.vacate(&mut self.records, id);
        // A state's timeout has nothing to drop, so nothing of a message's size is moved for it.
        if let Awaited::Signal(_) = self.pending[id].awaited {
            return Awaited::Nothing;
        }
        self.wind_up(id, owner, from)
    }

    #[inline(never)]
    fn wind_up(&mut self, id: EntryId, owner: Slot, from: u64) -> Awaited<M> {
        let awaited = mem::replace(&mut self.pending[id].awaited, Awaited::Nothing);
        let to = self.records.actor(owner);
        match awaited {
            Awaited::Request(slot, ref asker) => {
                self.open_asks -= usize::from(matches!(asker, Asker::Host(_)));
                self.retire(slot);
                return awaited;
            }
            Awaited::Outcome(convert, Ok(message)) => {
                self.add_dead_letter(Some(to), from, message, Undelivered::Cancelled);
                return Awaited::Outcome(convert, Err(crate::NoAnswer::Timeout));
            }
            Awaited::Job { number, ref work, .. } => {
                self.open_jobs -= 1;
                if work.is_none() {
                    self.job_changes.push_back(Job::new(to, number));
                }
                return awaited;
            }
            Awaited::Result(message) => {
                self.add_dead_letter(Some(to), from, message, Undelivered::Cancelled);
            }
            Awaited::Deferred { message, execution, is_queued, .. } => {
                self.dequeue(execution, is_queued);
                self.executions.get_mut(execution).kept -= 1;
                match message {
                    Some(message) => self.leave(to, Loose { message, from, execution }),
                    None => self.executions.release(execution),
                }
            }
            other => return other,
        }
        Awaited::Nothing
    }
}

/// Puts the outer scope back, even after a panic.
struct Scoped<'a, M> {
    turn: &'a mut Turn<M>,
    outer: Option<u64>,
}

impl<M> Drop for Scoped<'_, M> {
    #[inline]
    fn drop(&mut self) {
        self.turn.scope = self.outer;
    }
}
