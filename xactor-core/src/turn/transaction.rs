//! Turns that can be undone, for an actor whose state is kept elsewhere.
//!
//! While a transaction is open, a turn's calls become [`Effect`]s, which its owner releases later or
//! drops. The checkpoint stays at 0 meanwhile, so every call takes its slow path, and the fast paths
//! need not ask.
#![expect(missing_docs, reason = "all of it is hidden")]

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::mem;

use super::{Deferred, Job, NoAnswer, Turn, sender_at};
use crate::store::Slot;
use crate::store::directory::Flag;
use crate::store::mail::OWN;
use crate::store::pending::Awaited;
use crate::{ActorRef, BoxError, EntityError, Envelope, Error, Result, Signal, Timeout, TimerKey};

/// What a durable actor is signalled when it has something to see to.
pub const ATTEND: Signal = Signal::Timeout(Timeout(u32::MAX >> 1));

/// A call that has yet to take effect.
#[derive(Debug)]
pub enum Effect<M> {
    Send {
        to: ActorRef,
        from: Option<ActorRef>,
        message: M,
    },
    /// The message of a request that is open already.
    Request {
        to: ActorRef,
        request: ActorRef,
        message: M,
    },
    Fail {
        asker: ActorRef,
        why: NoAnswer,
    },
    /// The period is 0 unless it repeats.
    Arm {
        deadline: u64,
        period: u64,
        key: Option<TimerKey>,
        message: M,
    },
    Disarm(TimerKey),
    StartJob(Job),
    StartChild(ActorRef),
    Stop,
}

/// What was begun by one [`Turn::as_work`], and may have to begin again.
#[derive(Clone, Copy, Debug)]
pub struct Invocation {
    pub serial: u64,
    /// The sender of the turn that began it.
    pub caller: Option<ActorRef>,
    /// `None` until it has begun in this scheduler.
    pub scope: Option<u64>,
    /// For its owner: the last sequence number when nothing was found pending in the scope.
    pub ended_by: Option<u64>,
}

#[derive(Debug)]
pub struct Transaction<M> {
    pub effects: Vec<Effect<M>>,
    pub invocations: Vec<Invocation>,
    pub last_serial: u64,
    /// The serial of the invocation that is beginning.
    pub invoking: Option<u64>,
    /// For the messages that are given to [`Turn::defer_stored`].
    pub stored_senders: VecDeque<Option<ActorRef>>,
    /// Whether the logic knows its own deadlines, and is signalled for them by the owner.
    pub keeps_timeouts: bool,
    /// Whether such a timeout is only to be used up.
    pub skips_timeouts: bool,
    /// Whether work that had begun before is to stay as it is, and not begin again.
    pub pauses_work: bool,
}

impl<M> Default for Transaction<M> {
    fn default() -> Self {
        Self {
            effects: Vec::new(),
            invocations: Vec::new(),
            last_serial: 0,
            invoking: None,
            stored_senders: VecDeque::new(),
            keeps_timeouts: false,
            skips_timeouts: false,
            pauses_work: false,
        }
    }
}

/// A deferred message, as its owner stores it.
#[derive(Debug)]
pub struct HeldMail<Message> {
    /// Its place in the order of arrival.
    pub arrival: u64,
    pub sender: Option<ActorRef>,
    pub message: Message,
}

pub(super) const NOT_INVOKED: Error = Error::Entity(EntityError::NotInvoked);

#[doc(hidden)]
impl<M> Turn<M> {
    /// Runs `act` in a transaction, under this sender, and gives the transaction back. It must
    /// catch its own panics.
    pub fn transact<T>(
        &mut self,
        transaction: Transaction<M>,
        sender: Option<ActorRef>,
        act: impl FnOnce(&mut Self) -> T,
    ) -> (T, Transaction<M>) {
        let own = self.acting.sender;
        if sender != self.sender() {
            self.acting.sender = sender.map_or(0, ActorRef::address);
        }
        (self.transaction, self.limits.checkpoint, self.acting.row) = (Some(transaction), 0, None);
        let result = act(self);
        self.acting.sender = own;
        (result, self.transaction.take().unwrap_or_default())
    }

    #[inline(always)]
    pub fn transaction(&self) -> Option<&Transaction<M>> {
        self.transaction.as_ref()
    }

    /// [`in_scope`](Self::in_scope), for work that an entity may start. `serial` is 0 for new work,
    /// and is given its number in a transaction.
    pub fn as_work<T>(
        &mut self,
        scope: u64,
        serial: &mut u64,
        act: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let caller = self.sender().filter(|&sender| sender != self.me());
        let Some(transaction) = &mut self.transaction else { return self.in_scope(scope, act) };
        let invocations = &mut transaction.invocations;
        let earlier = invocations.iter().find(|it| it.serial == *serial);
        let caller = earlier.map_or(caller, |earlier| earlier.caller);
        if earlier.is_none() {
            transaction.last_serial += 1;
            *serial = transaction.last_serial;
        }
        invocations.retain(|it| it.serial != *serial && it.scope != Some(scope));
        invocations.push(Invocation {
            serial: *serial,
            caller,
            scope: Some(scope),
            ended_by: None,
        });
        let outer = transaction.invoking.replace(*serial);
        let own = mem::replace(&mut self.acting.sender, caller.map_or(0, ActorRef::address));
        let result = self.in_scope(scope, act);
        self.acting.sender = own;
        self.transaction.iter_mut().for_each(|transaction| transaction.invoking = outer);
        result
    }

    /// Whether anything of this actor's is pending in a scope.
    pub fn waits_in(&self, scope: u64) -> bool {
        let owner = self.acting.slot;
        self.pending.find_in_scope(&self.records[owner], owner, scope).is_some()
    }

    /// Whether this turn is for one of its actor's timers, signals and outcomes.
    pub fn is_own(&self) -> bool {
        self.acting.sender & OWN != 0
    }

    /// A message, as if it had come in this turn.
    pub fn envelope(&self, from: Option<ActorRef>, payload: M) -> Envelope<M> {
        let (to, correlation) = (self.me(), self.correlation());
        Envelope { to, from, correlation, sequence: self.mail.last_sequence(), payload }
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

    /// Cancels all that this actor has in any scope, and takes its deferred messages away, oldest
    /// first. Those that are [queued](Self::queue) stay.
    pub fn roll_back(&mut self) -> Vec<HeldMail<M>> {
        let owner = self.acting.slot;
        self.close_all_scopes(owner);
        self.recalled = None;
        let is_held = |it: &Awaited<M>| matches!(it, Awaited::Deferred { is_queued: false, .. });
        let entries = self.pending.owned_by(&self.records[owner]);
        let held = Vec::from_iter(entries.filter(|it| is_held(&it.1.awaited)).map(|it| it.0));
        let mut mail = Vec::new();
        for id in held {
            let sender = sender_at(self.pending[id].sender);
            if let Awaited::Deferred { message, arrival, .. } = &mut self.pending[id].awaited {
                mail.extend(message.take().map(|message| HeldMail {
                    arrival: *arrival,
                    sender,
                    message,
                }));
            }
            self.cancel(id);
        }
        mail.sort_unstable_by_key(|held| held.arrival);
        mail
    }

    /// Runs a logic with no start as a *durable* actor, which has no parent. Only its own call or the
    /// end of all actors stops it. What would fail it closes its scopes instead, and is kept for
    /// [`take_failure`](Self::take_failure).
    pub fn spawn_durable<L: crate::ActorLogic<M>>(&mut self, logic: L) -> ActorRef {
        let (slot, actor) = self.create(None, None);
        self.records[slot].set(Flag::Durable, true);
        self.staging.push::<L, crate::Open>(slot, logic);
        actor
    }

    pub fn take_failure(&mut self) -> Option<BoxError> {
        self.survived.remove(&self.me())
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
        self.finder = find;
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

/// It is told whether the message is that of the next request.
pub type Finder<M> = fn(&mut Turn<M>, &dyn core::any::Any, bool) -> Result<ActorRef>;

impl<M> Turn<M> {
    /// Keeps a call for later, if a transaction is open. Otherwise gives it back.
    #[inline]
    pub(super) fn capture<T>(&mut self, call: T, effect: impl FnOnce(T) -> Effect<M>) -> Option<T> {
        let Some(transaction) = &mut self.transaction else { return Some(call) };
        transaction.effects.push(effect(call));
        None
    }

    /// Whether what began now could not begin again after a crash.
    #[inline]
    pub(super) fn is_outside_work(&self) -> bool {
        self.transaction.as_ref().is_some_and(|transaction| transaction.invoking.is_none())
    }

    /// A timer that has been refused may be one that is to be stored.
    #[cold]
    pub(super) fn store_timer(
        &mut self,
        refusal: Error,
        (deadline, period): (u64, u64),
        key: Option<TimerKey>,
        message: impl FnOnce() -> M,
    ) -> Result<()> {
        if refusal != NOT_INVOKED || self.scope.is_some() {
            return Err(refusal);
        }
        self.check_room(1, super::Purpose::Other)?;
        self.spend(1)?;
        self.capture(message(), |message| Effect::Arm { deadline, period, key, message });
        Ok(())
    }

    pub(super) fn survive(&mut self, slot: Slot, error: BoxError) {
        self.close_all_scopes(slot);
        self.survived.entry(self.records.actor(slot)).or_insert(error);
        self.post_signal(slot, ATTEND);
    }

    fn close_all_scopes(&mut self, owner: Slot) {
        let entries = self.pending.owned_by(&self.records[owner]);
        let is_work = |it: &Awaited<M>| !matches!(it, Awaited::Deferred { .. });
        let work = entries.filter(|(_, it)| it.scope.is_some() && is_work(&it.awaited));
        for id in Vec::from_iter(work.map(|(id, _)| id)) {
            let child = self.pending[id].target();
            if let (Awaited::Child, Some(child)) = (self.cancel(id), child) {
                self.stop_family(child);
            }
        }
    }
}
