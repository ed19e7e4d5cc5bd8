//! Turns that can be undone, for an actor whose state is kept elsewhere.
//!
//! While a transaction is open, a turn's calls become [`Effect`]s, which its owner releases later or
//! drops. The checkpoint stays at 0 meanwhile, so every call takes its slow path, and the fast paths
//! need not ask.
#![expect(missing_docs, reason = "all of it is hidden")]

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::mem;

use super::{Changes, Job, NoAnswer, Turn};
use crate::store::mail::OWN;
use crate::store::pending::Awaited;
use crate::{ActorRef, EntityError, Envelope, Error, Result, TimerKey};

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
    /// Whether it has spawned a child that may send its result as a plain message.
    pub has_child: bool,
    /// For its owner: the last sequence number when nothing was found pending in the scope.
    pub ended_by: Option<u64>,
}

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
    /// Whether work that is not going on is to wait, and not begin.
    pub pauses_work: bool,
    pub changes: Changes,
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
            changes: Changes::default(),
        }
    }
}

pub(super) const NOT_INVOKED: Error = Error::Entity(EntityError::NotInvoked);

#[doc(hidden)]
impl<M> Turn<M> {
    /// Runs `act` in a transaction, under this sender, and gives the transaction back. It must
    /// catch its own panics.
    pub fn transact<T>(
        &mut self,
        mut transaction: Transaction<M>,
        sender: Option<ActorRef>,
        act: impl FnOnce(&mut Self) -> T,
    ) -> (T, Transaction<M>) {
        let own = self.acting.sender;
        if sender != self.sender() {
            self.acting.sender = sender.map_or(0, ActorRef::address);
        }
        transaction.changes = Changes::after(self.pending.last_serial());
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
            has_child: false,
            ended_by: None,
        });
        let outer = transaction.invoking.replace(*serial);
        let own = mem::replace(&mut self.acting.sender, caller.map_or(0, ActorRef::address));
        let result = self.in_scope(scope, act);
        self.acting.sender = own;
        let has_child = self.has_plain_child_in(scope);
        if let Some(transaction) = &mut self.transaction {
            transaction.invoking = outer;
            let begun = transaction.invocations.iter_mut().filter(|it| it.serial == *serial);
            begun.for_each(|it| it.has_child = has_child);
        }
        result
    }

    /// A delegate has both sorts of entry.
    fn has_plain_child_in(&self, scope: u64) -> bool {
        let entries = || self.pending.owned_by(&self.records[self.acting.slot]).map(|it| it.1);
        let in_scope = || entries().filter(|it| it.scope == Some(scope));
        in_scope().filter(|it| matches!(it.awaited, Awaited::Child)).count()
            > in_scope().filter(|it| matches!(it.awaited, Awaited::Delegate)).count()
    }

    /// Moves the work with this serial to a scope, if it is going on in this scheduler. Says whether
    /// it is.
    pub fn continue_work(&mut self, serial: u64, scope: u64) -> bool {
        let mut invocations = self.transaction.iter_mut().flat_map(|it| &mut it.invocations);
        let current = invocations.find(|it| it.serial == serial).and_then(|it| it.scope.as_mut());
        let old = current.map(|current| mem::replace(current, scope));
        old.inspect(|&old| self.move_scope(old, scope)).is_some()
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
}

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
}
