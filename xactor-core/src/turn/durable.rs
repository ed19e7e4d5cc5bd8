//! Durable actors, which stand for state that is kept elsewhere, and their children.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::mem;

use super::{Effect, Transaction, Turn};
use crate::store::directory::Flag;
use crate::store::{NONE, Slot};
use crate::{ActorRef, BoxError, EntityError, Result, Signal, Timeout};

/// What a durable actor is signalled when it has something to see to.
pub const ATTEND: Signal = Signal::Timeout(Timeout(u32::MAX >> 1));

/// It is told the request that the message is for, which may be the next address.
pub type Finder<M> = fn(&mut Turn<M>, &dyn core::any::Any, Option<ActorRef>) -> Result<ActorRef>;

pub struct Durables<M> {
    pub finder: Finder<M>,
    /// Those that they have yet to take.
    failures: BTreeMap<ActorRef, BoxError>,
    pub children: BTreeMap<ActorRef, Child>,
    /// What their children have sent as they were stopped. It must wait for a commit too.
    pub last_sends: Vec<Effect<M>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Child {
    /// The turn that spawned it is not committed, so it has no `on_stop` to run.
    Unstarted,
    Stopped,
}

impl<M> Durables<M> {
    pub fn new() -> Self {
        Self {
            finder: |_, _, _| Err(EntityError::UnknownKind.into()),
            failures: BTreeMap::new(),
            children: BTreeMap::new(),
            last_sends: Vec::new(),
        }
    }
}

#[doc(hidden)]
impl<M> Turn<M> {
    /// Runs a logic with no start as a *durable* actor, which has no parent. Only its own call or the
    /// end of all actors stops it. What would fail it closes its scopes instead, and is kept for
    /// [`take_failure`](Self::take_failure).
    pub fn spawn_durable<L: crate::ActorLogic<M>>(&mut self, logic: L) -> ActorRef {
        let (slot, actor) = self.create(None, None);
        self.records[slot].set(Flag::Durable, true);
        self.staging.push::<L, crate::Open>(slot, logic);
        actor
    }

    /// Takes what the children of durable actors have sent as they were stopped.
    pub fn take_last_sends(&mut self) -> Vec<Effect<M>> {
        mem::take(&mut self.durables.last_sends)
    }

    pub fn take_failure(&mut self) -> Option<BoxError> {
        self.durables.failures.remove(&self.me())
    }

    /// The sequence number of the last message that entered any mailbox, and that of the first in this
    /// actor's.
    pub fn sequences(&self) -> (u64, Option<u64>) {
        let first = self.mail.letters(&self.records[self.acting.slot]).next();
        (self.mail.last_sequence(), first.map(|letter| letter.sequence))
    }

    /// Signals an actor, in this execution.
    pub fn signal_to(&mut self, actor: ActorRef, signal: Signal) {
        if let Some((slot, _)) = self.records.find_active(actor) {
            self.post_signal(slot, signal);
        }
    }

    /// Has `find` give the addresses of recipients that have a [`lookup`](crate::Recipient::lookup).
    pub fn set_finder(&mut self, find: Finder<M>) {
        self.durables.finder = find;
    }

    /// An address that is like that of an actor which has ended.
    pub fn ended_address(&mut self) -> ActorRef {
        self.records.issue()
    }

    pub fn refuse_letter(&mut self, from: Option<ActorRef>, message: M, why: super::Undelivered) {
        self.add_dead_letter(Some(self.me()), from.map_or(0, ActorRef::address), message, why);
    }

    /// What a failure of this turn would say.
    pub fn failure_context(&self) -> super::FailureContext {
        *self.context_of(self.acting.slot)
    }
}

impl<M> Turn<M> {
    pub(super) fn survive(&mut self, slot: Slot, error: BoxError) {
        // Its children stop as they would in its own turn.
        let outer = mem::replace(&mut self.acting.slot, slot);
        self.close_scopes_after(slot, 0);
        self.acting.slot = outer;
        self.durables.failures.entry(self.records.actor(slot)).or_insert(error);
        self.post_signal(slot, ATTEND);
    }

    /// Whether a child's failure would leave a durable owner waiting, with nothing to tell it.
    #[cold]
    pub(super) fn is_lost_on(&self, owner: Slot, child: Slot) -> bool {
        self.records[owner].is(Flag::Durable)
            && self.pending.all_for_target(child).all(|id| self.pending[id].owner() != owner)
    }

    #[inline]
    pub(super) fn note_stopped(&mut self, actor: ActorRef) {
        if self.acting.slot != NONE && self.records[self.acting.slot].is(Flag::Durable) {
            self.durables.children.entry(actor).or_insert(Child::Stopped);
        }
    }

    /// Runs an actor's `on_stop`, as far as a durable actor's turn allows.
    #[inline]
    pub(crate) fn allow_stop(&mut self, on_stop: &mut dyn FnMut(&mut Self)) {
        match self.durables.children.remove(&self.me()) {
            None => on_stop(self),
            Some(Child::Unstarted) => {}
            Some(Child::Stopped) => {
                let ((), sent) = self.transact(Transaction::default(), None, on_stop);
                for effect in &sent.effects {
                    // A request that has its answer must not fail for this actor's end.
                    if let Effect::Send { to, .. } = effect
                        && let Some(request) = self.request_at(to.address())
                    {
                        self.pending.clear_target(request);
                    }
                }
                self.durables.last_sends.extend(sent.effects);
            }
        }
    }
}
