//! Keeping or undoing what a transaction has done to its actor's pending entries.
#![expect(missing_docs, reason = "all of it is hidden")]

use alloc::vec::Vec;

use super::durable::Child;
use super::{Deferred, Turn, sender_at};
use crate::ActorRef;
use crate::store::Slot;
use crate::store::pending::{Awaited, EntryId};
use crate::timer_key::Key;

/// A deferred message, as its owner stores it.
#[derive(Debug)]
pub struct HeldMail<Message> {
    /// Its place in the order of arrival.
    pub arrival: u64,
    pub sender: Option<ActorRef>,
    pub message: Message,
}

/// What a transaction has done to the entries.
#[derive(Default)]
pub struct Changes {
    /// That of the last entry before it.
    last_serial: u64,
    moves: Vec<Move>,
}

/// An entry that has left its scope: for another, or for none if it is to be cancelled.
struct Move {
    id: EntryId,
    serial: u64,
    scope: Option<u64>,
    key: Option<Key>,
}

impl Changes {
    pub(super) const fn after(last_serial: u64) -> Self {
        Self { last_serial, moves: Vec::new() }
    }
}

#[doc(hidden)]
impl<M> Turn<M> {
    /// Cancels what the transaction has set aside.
    pub fn keep_changes(&mut self, changes: Changes) {
        for Move { id, serial, .. } in changes.moves {
            if self.pending.get(id).is_some_and(|it| it.serial == serial && it.scope.is_none()) {
                self.cancel_for_owner(id);
            }
        }
    }

    /// Has this actor wait for just what it did before the transaction.
    pub fn undo_changes(&mut self, Changes { last_serial, moves }: Changes) {
        for Move { id, serial, scope: old_scope, key: old_key } in moves.into_iter().rev() {
            if self.pending.get(id).is_some_and(|it| it.serial == serial) {
                self.pending.relabel(id, |key, scope| {
                    (*key, *scope) = (key.take().or(old_key), old_scope);
                });
            }
        }
        let entries = self.pending.owned_by(&self.records[self.acting.slot]).map(|it| it.1);
        let new = entries.filter(|it| it.serial > last_serial);
        let children = new.filter(|it| matches!(it.awaited, Awaited::Child));
        for child in children.filter_map(|it| it.target()) {
            self.durables.children.insert(self.records.actor(child), Child::Unstarted);
        }
        self.close_scopes_after(self.acting.slot, last_serial);
    }

    /// Cancels all that this actor has in any scope.
    pub fn close_all_scopes(&mut self) {
        self.close_scopes_after(self.acting.slot, 0);
    }

    pub fn peek(&self, deferred: &Deferred) -> Option<HeldMail<&M>> {
        let entry = &self.pending[self.find_deferred(deferred)?];
        let Awaited::Deferred { message: Some(ref message), arrival, .. } = entry.awaited else {
            return None;
        };
        Some(HeldMail { arrival, sender: sender_at(entry.sender), message })
    }

    /// The arrival of the deferred message that is being handled, or was when that failed.
    pub fn recalled_arrival(&self) -> Option<u64> {
        self.recalled().map(|recalled| recalled.arrival)
    }

    /// Takes this actor's deferred messages away, oldest first. Those that are
    /// [queued](Self::queue) stay.
    pub fn take_held(&mut self) -> Vec<HeldMail<M>> {
        self.recalled = None;
        let is_held = |it: &Awaited<M>| matches!(it, Awaited::Deferred { is_queued: false, .. });
        let entries = self.pending.owned_by(&self.records[self.acting.slot]);
        let held = Vec::from_iter(entries.filter(|it| is_held(&it.1.awaited)).map(|it| it.0));
        let mut mail = Vec::new();
        for id in held {
            let sender = sender_at(self.pending[id].sender);
            if let Awaited::Deferred { message, arrival, .. } = &mut self.pending[id].awaited {
                let arrival = *arrival;
                mail.extend(message.take().map(|message| HeldMail { arrival, sender, message }));
            }
            self.cancel(id);
        }
        mail.sort_unstable_by_key(|held| held.arrival);
        mail
    }
}

impl<M> Turn<M> {
    /// Takes an entry's key and scope away, so that the rest of the turn does not find it.
    #[cold]
    pub(super) fn set_aside(&mut self, id: EntryId) -> Awaited<M> {
        let (key, scope) = self.pending.relabel(id, |key, scope| (key.take(), scope.take()));
        self.note_move(id, scope, key);
        Awaited::Nothing
    }

    pub(super) fn move_scope(&mut self, from: u64, to: u64) {
        let owner = self.acting.slot;
        while from != to
            && let Some(id) = self.pending.find_in_scope(&self.records[owner], owner, from)
        {
            let scope = self.pending.relabel(id, |_, scope| scope.replace(to));
            self.note_move(id, scope, None);
        }
    }

    fn note_move(&mut self, id: EntryId, scope: Option<u64>, key: Option<Key>) {
        if let Some(transaction) = &mut self.transaction {
            transaction.changes.moves.push(Move {
                id,
                serial: self.pending[id].serial,
                scope,
                key,
            });
        }
    }

    /// Cancels the entries that are in a scope, and newer than `serial`.
    pub(super) fn close_scopes_after(&mut self, owner: Slot, serial: u64) {
        let entries = self.pending.owned_by(&self.records[owner]);
        let work = entries.filter(|(_, it)| it.scope.is_some() && it.serial > serial);
        for id in Vec::from_iter(work.map(|(id, _)| id)) {
            self.cancel_for_owner(id);
        }
    }
}
