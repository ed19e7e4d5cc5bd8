//! Arming, cancelling and releasing timers.

use alloc::boxed::Box;

use super::limits::Purpose;
use super::transaction::NOT_INVOKED;
use super::{Effect, Turn};
use crate::store::Slot;
use crate::store::mail::{Kept, Mail, OWN};
use crate::store::pending::{Awaited, EntryId, Stage};
use crate::store::timers::Fired;
use crate::timer_key::Key;
use crate::{CorrelationId, IntoMessage, NoAnswer, Result, Signal, Timeout, TimerKey, next_tick};

impl<M> Turn<M> {
    /// The time that the host brought last; 0 before any.
    #[inline]
    pub fn now(&self) -> u64 {
        self.now
    }

    /// The wall clock, in milliseconds since 1970. It can jump, so measure lengths of time with
    /// [`now`](Self::now). On a bare scheduler it is `now`, until the host sets it.
    #[inline]
    pub fn unix_time(&self) -> u64 {
        self.epoch.wrapping_add(self.now)
    }

    /// Arms a timer, for one unit of fuel: the event comes back once the host's time reaches
    /// `deadline`.
    ///
    /// # Errors
    /// This actor has ended or has filled the limit on waiting mail, or the execution cannot pay.
    #[inline]
    pub fn wake_at(&mut self, deadline: u64, event: impl IntoMessage<M>) -> Result<()> {
        if let Err(refusal) = self.pay_for_entry() {
            return self.store_timer(refusal, (deadline, 0), None, || event.into());
        }
        let message = Kept::new(event.into());
        if self.scope.is_some() {
            self.arm_anew(None, deadline, None, || Awaited::Message(Kept::into_inner(message)));
        } else {
            self.count_growth();
            let stores = (&mut self.records, &self.pending);
            self.timers.arm_plain(stores, self.acting.slot, deadline, message);
        }
        Ok(())
    }

    /// [`wake_at`](Self::wake_at), replacing this actor's timer under `key`.
    ///
    /// # Errors
    /// As `wake_at`. The old timer stays.
    #[inline]
    pub fn wake_at_keyed(
        &mut self,
        deadline: u64,
        event: impl IntoMessage<M>,
        key: impl Into<TimerKey>,
    ) -> Result<()> {
        if let Err(refusal) = self.pay_for_entry() {
            return self.store_timer(refusal, (deadline, 0), Some(key.into()), || event.into());
        }
        let (key, message) = (key.into().0, Kept::new(event.into()));
        match self.move_keyed(&key, deadline) {
            Ok(Awaited::Message(old)) => *old = Kept::into_inner(message),
            Ok(tick) => replace_tick(tick, Kept::into_inner(message)),
            // Moving it into a new value keeps `key` itself in registers.
            Err(old) => self
                .arm_anew(old, deadline, Some(key), || Awaited::Message(Kept::into_inner(message))),
        }
        Ok(())
    }

    /// [`wake_at`](Self::wake_at) `delay` from now, or at `u64::MAX` if that is later.
    ///
    /// # Errors
    /// As `wake_at`.
    #[inline]
    pub fn wake_after(&mut self, delay: u64, event: impl IntoMessage<M>) -> Result<()> {
        self.wake_at(self.now.saturating_add(delay), event)?;
        self.timers.note_delay(delay);
        Ok(())
    }

    /// [`wake_at_keyed`](Self::wake_at_keyed) `delay` from now, or at `u64::MAX` if that is later.
    ///
    /// # Errors
    /// As `wake_at_keyed`.
    #[inline]
    pub fn wake_after_keyed(
        &mut self,
        delay: u64,
        event: impl IntoMessage<M>,
        key: impl Into<TimerKey>,
    ) -> Result<()> {
        self.wake_at_keyed(self.now.saturating_add(delay), event, key)?;
        self.timers.note_delay(delay);
        Ok(())
    }

    /// Has a copy of the event come back at each multiple of `period` from now, with no drift.
    /// Ticks that pass while one is late or waits in the mailbox are skipped. A period of 0 is 1.
    ///
    /// # Errors
    /// As `wake_at`.
    pub fn wake_every(
        &mut self,
        period: u64,
        event: impl IntoMessage<M> + Clone + 'static,
    ) -> Result<()> {
        self.arm_ticks(period, event, None)
    }

    /// [`wake_every`](Self::wake_every), replacing this actor's timer under `key`.
    ///
    /// # Errors
    /// As `wake_at_keyed`.
    pub fn wake_every_keyed(
        &mut self,
        period: u64,
        event: impl IntoMessage<M> + Clone + 'static,
        key: impl Into<TimerKey>,
    ) -> Result<()> {
        self.arm_ticks(period, event, Some(key.into().0))
    }

    fn arm_ticks(
        &mut self,
        period: u64,
        event: impl IntoMessage<M> + Clone + 'static,
        key: Option<Key>,
    ) -> Result<()> {
        let period = period.max(1);
        if let Err(refusal) = self.pay_for_entry() {
            let times = (self.now.saturating_add(period), period);
            return self.store_timer(refusal, times, key.map(TimerKey), || event.into());
        }
        let old = key.as_ref().and_then(|key| self.find_entry(key));
        let (make, due) = (Box::new(move || event.clone().into()), self.now);
        self.arm_anew(old, due.saturating_add(period), key, || Awaited::Tick { make, period, due });
        self.timers.note_delay(period);
        Ok(())
    }

    /// Turns the tick at the head of the queue into a message, and arms the next.
    pub(super) fn convert_tick(&mut self, id: EntryId) {
        let Awaited::Tick { ref make, period, due } = self.pending[id].awaited else { return };
        let message = make();
        self.mail.front().expect("a tick is at the head").mail = Mail::Message(message);
        self.pending[id].stage = Stage::Waiting;
        if let Some(next) = next_tick(due, period, self.now) {
            self.timers.arm(&mut self.pending, id, next);
        }
    }

    /// Removes this actor's timer under `key`, if it has one.
    pub fn cancel_timer(&mut self, key: impl Into<TimerKey>) {
        let key = key.into();
        self.cancel_under(&key.0);
        self.capture(key, Effect::Disarm);
    }

    /// Arms a timer that needs no variant of the message enum: after `delay`, this actor gets
    /// `timeout` as a [`Signal`]. It replaces an equal one, and costs one unit of fuel.
    ///
    /// # Errors
    /// As [`wake_at`](Self::wake_at).
    #[inline]
    pub fn signal_after(&mut self, delay: u64, timeout: Timeout) -> Result<()> {
        self.pay_for_entry()?;
        let (key, deadline) = (Key::Timeout(timeout.0), self.now.saturating_add(delay));
        if let Err(old) = self.move_keyed(&key, deadline) {
            self.arm_anew(old, deadline, Some(key), || Awaited::Signal(Signal::Timeout(timeout)));
        }
        self.timers.note_delay(delay);
        Ok(())
    }

    /// [`signal_after`](Self::signal_after), in a scope. It replaces nothing.
    ///
    /// # Errors
    /// As `signal_after`.
    #[inline]
    #[doc(hidden)]
    pub fn signal_in_scope(&mut self, scope: u64, delay: u64, timeout: Timeout) -> Result<()> {
        if let Err(refusal) = self.pay_for_entry() {
            let is_kept = self.transaction.as_ref().is_some_and(|it| it.keeps_timeouts);
            return if is_kept && refusal == NOT_INVOKED { Ok(()) } else { Err(refusal) };
        }
        let (deadline, signal) = (self.now.saturating_add(delay), Signal::Timeout(timeout));
        let (owner, from) = (self.acting.slot, self.acting.address | OWN);
        self.count_growth();
        let id = (self.pending).insert(&mut self.records, owner, (None, Some(scope)), from, || {
            Awaited::Signal(signal)
        });
        self.timers.arm(&mut self.pending, id, deadline);
        self.timers.note_delay(delay);
        Ok(())
    }

    /// Gives this actor's parent `timeout` as a [`Signal`] now, if it is active, for one unit of
    /// fuel. So a library's actors can wake each other with no variant of the message enum.
    ///
    /// # Errors
    /// This actor has ended, or the execution cannot pay.
    pub fn signal_parent(&mut self, timeout: Timeout) -> Result<()> {
        self.require_active()?;
        self.spend(1)?;
        let parent = self.families.parent(self.acting.slot);
        if let Some(parent) = parent.filter(|&parent| self.records[parent].life.is_active()) {
            self.post_signal(parent, Signal::Timeout(timeout));
        }
        Ok(())
    }

    pub(super) fn post_signal(&mut self, to: Slot, signal: Signal) {
        let from = self.acting.address | OWN;
        self.count_growth();
        let id = self
            .pending
            .insert(&mut self.records, to, (None, None), from, || Awaited::Signal(signal));
        self.post_or_arm(id, false, self.acting.execution);
    }

    #[inline(always)]
    pub(super) fn pay_for_entry(&mut self) -> Result<()> {
        self.require_active()?;
        self.check_room(1, Purpose::Entry)?;
        self.spend(1)
    }

    pub(super) fn cancel_under(&mut self, key: &Key) {
        if let Some(id) = self.find_entry(key) {
            self.cancel_for_owner(id);
        }
    }

    /// Moves this actor's timer under `key`, if that is armed and in the present scope. Otherwise
    /// gives the entry that has the key, if any.
    #[inline(always)]
    fn move_keyed(&mut self, key: &Key, deadline: u64) -> Result<&mut Awaited<M>, Option<EntryId>> {
        let id = self.find_entry(key).ok_or(None)?;
        let entry = &self.pending[id];
        if !matches!(entry.stage, Stage::Armed(_)) || entry.scope != self.scope {
            return Err(Some(id));
        }
        self.timers.arm(&mut self.pending, id, deadline);
        Ok(&mut self.pending[id].awaited)
    }

    #[inline(never)]
    fn arm_anew(
        &mut self,
        old: Option<EntryId>,
        deadline: u64,
        key: Option<Key>,
        awaited: impl FnOnce() -> Awaited<M>,
    ) {
        let _dropped_last;
        if let Some(old) = old {
            _dropped_last = self.cancel_for_owner(old);
        }
        let id = self.add_entry(self.acting.slot, key, self.acting.address | OWN, awaited);
        self.timers.arm(&mut self.pending, id, deadline);
    }

    /// Moves time, and releases the first timer that is due: into the named execution, else into a
    /// fresh one.
    #[inline]
    pub(crate) fn release_timer(&mut self, now: u64, named: Option<CorrelationId>) -> bool {
        self.now = now;
        let Some(fired) = self.timers.fire(&mut self.pending, now) else { return false };
        let execution = match named {
            Some(name) => self.executions.hold_named(name),
            None => self.executions.hold_fresh(),
        };
        self.executions.get_mut(execution).origin = self.fixed_origin;
        let (id, deadline) = match fired {
            Fired::Entry(id, deadline) => (id, deadline),
            Fired::Plain(owner, message) => {
                let from = self.records[owner].address | OWN;
                self.enqueue(owner, from, execution, Mail::Message(message));
                return true;
            }
        };
        let entry = &mut self.pending[id];
        match entry.awaited {
            Awaited::Tick { ref mut due, .. } => {
                *due = deadline;
                self.post_entry(id, execution);
            }
            // A keyed timer that `clock_tick` or `release_next` releases can no longer be cancelled.
            Awaited::Message(_) if named.is_some() && entry.scope.is_none() => {
                let (owner, from) = (entry.owner(), entry.sender);
                if let Awaited::Message(message) = self.pending.remove(&mut self.records, id) {
                    self.enqueue(owner, from, execution, Mail::Message(message));
                }
            }
            Awaited::Request(..) => {
                self.give_up(id, NoAnswer::Timeout, execution);
                self.executions.release(execution);
            }
            _ => {
                self.post_entry(id, execution);
                self.report_if_outcome(id);
            }
        }
        true
    }
}

#[cold]
fn replace_tick<M>(tick: &mut Awaited<M>, message: M) {
    let _dropped_last = core::mem::replace(tick, Awaited::Message(message));
}
