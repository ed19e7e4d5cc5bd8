//! Arming, cancelling and releasing timers.

use super::Turn;
use crate::store::Slot;
use crate::store::executions::ExecutionId;
use crate::store::mail::Mail;
use crate::store::timers::{Content, Fired};
use crate::timer_key::Key;
use crate::{CorrelationId, Result, Signal, Timeout, TimerKey};

impl<M> Turn<M> {
    /// The time that the host brought last; 0 before any.
    #[inline]
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Arms a timer, for one unit of fuel: the event comes back once the host's time reaches
    /// `deadline`.
    ///
    /// # Errors
    /// This actor has ended, or the execution is out of fuel.
    #[inline]
    pub fn wake_at(&mut self, deadline: u64, event: impl Into<M>) -> Result<()> {
        self.pay_as_active()?;
        self.timers.arm(&mut self.records, self.acting.slot, deadline, event.into());
        Ok(())
    }

    /// [`wake_at`](Self::wake_at), replacing this actor's timer under `key`.
    ///
    /// # Errors
    /// This actor has ended, or the execution is out of fuel. The old timer stays.
    #[inline]
    pub fn wake_at_keyed(
        &mut self,
        deadline: u64,
        event: impl Into<M>,
        key: impl Into<TimerKey>,
    ) -> Result<()> {
        self.pay_as_active()?;
        self.arm_keyed(self.acting.slot, key.into().0, deadline, Content::Message(event.into()));
        Ok(())
    }

    /// [`wake_at`](Self::wake_at) `delay` from now, or at `u64::MAX` if that is later.
    ///
    /// # Errors
    /// As `wake_at`.
    #[inline]
    pub fn wake_after(&mut self, delay: u64, event: impl Into<M>) -> Result<()> {
        self.wake_at(self.now.saturating_add(delay), event)
    }

    /// [`wake_at_keyed`](Self::wake_at_keyed) `delay` from now, or at `u64::MAX` if that is later.
    ///
    /// # Errors
    /// As `wake_at_keyed`.
    #[inline]
    pub fn wake_after_keyed(
        &mut self,
        delay: u64,
        event: impl Into<M>,
        key: impl Into<TimerKey>,
    ) -> Result<()> {
        self.wake_at_keyed(self.now.saturating_add(delay), event, key)
    }

    /// Removes this actor's timer under `key`, if it has one.
    pub fn cancel_timer(&mut self, key: impl Into<TimerKey>) {
        self.cancel(self.acting.slot, &key.into().0);
    }

    /// Arms a chart's timeout: a keyed timer that delivers a signal.
    #[doc(hidden)]
    pub fn arm_timeout(&mut self, timeout: Timeout, delay: u64) -> Result<()> {
        self.pay_as_active()?;
        let (key, content) = (Key::Timeout(timeout.0), Content::Signal(Signal::Timeout(timeout)));
        self.arm_keyed(self.acting.slot, key, self.now.saturating_add(delay), content);
        Ok(())
    }

    #[doc(hidden)]
    pub fn cancel_timeout(&mut self, timeout: Timeout) {
        self.cancel(self.acting.slot, &Key::Timeout(timeout.0));
    }

    #[inline]
    pub(super) fn pay_as_active(&mut self) -> Result<()> {
        self.require_active()?;
        self.spend(1)
    }

    #[inline(always)]
    fn arm_keyed(&mut self, owner: Slot, key: Key, deadline: u64, content: Content<M>) {
        match self.timers.find(&self.records[owner], owner, &key) {
            Some(id) if self.timers.is_armed(id) => {
                self.timers.arm_keyed(id, deadline);
                *self.timers.content_mut(id) = content;
            }
            // Moving them into a new value keeps `key` and `content` themselves in registers.
            old => self.arm_anew(owner, old, deadline, (key, content)),
        }
    }

    #[inline(never)]
    fn arm_anew(
        &mut self,
        owner: Slot,
        old: Option<u32>,
        deadline: u64,
        (key, content): (Key, Content<M>),
    ) {
        let _dropped_last = old.map(|id| self.revoke(owner, id));
        let id = self.timers.insert(&mut self.records[owner], owner, key, content);
        self.timers.arm_keyed(id, deadline);
    }

    pub(super) fn cancel(&mut self, owner: Slot, key: &Key) {
        if let Some(id) = self.timers.find(&self.records[owner], owner, key) {
            self.revoke(owner, id);
        }
    }

    /// Removes a keyed timer. If it has been released, its letter will never be delivered: a
    /// first letter is withdrawn now, and any other is passed over when it comes up.
    fn revoke(&mut self, owner: Slot, id: u32) -> Content<M> {
        if !self.timers.is_armed(id) {
            let first = self.mail.first(&self.records[owner]);
            if matches!(first.mail, Mail::Keyed(first) if first == id) {
                self.withdraw_first(owner);
            }
            self.executions.release(self.timers.posted_in(id));
        }
        self.timers.take(&mut self.records[owner], id)
    }

    /// Moves time, and releases the first timer that is due: into the named execution, else into a
    /// fresh one.
    #[inline]
    pub(crate) fn release_timer(&mut self, now: u64, named: Option<CorrelationId>) -> bool {
        self.now = now;
        let Some((owner, fired)) = self.timers.fire(now) else { return false };
        let execution = match named {
            Some(name) => self.executions.hold_named(name),
            None => self.executions.hold_fresh(),
        };
        let from = self.records[owner].address;
        match fired {
            Fired::Plain(message) => self.enqueue(owner, from, execution, Mail::Message(message)),
            // What `clock_tick` and `release_next` release can no longer be cancelled.
            Fired::Keyed(id)
                if named.is_some() && matches!(self.timers.content(id), Content::Message(_)) =>
            {
                if let Content::Message(message) = self.timers.take(&mut self.records[owner], id) {
                    self.enqueue(owner, from, execution, Mail::Message(message));
                }
            }
            Fired::Keyed(id) => self.enqueue_keyed(owner, execution, id),
        }
        true
    }

    pub(super) fn enqueue_keyed(&mut self, owner: Slot, execution: ExecutionId, id: u32) {
        let from = match self.timers.content(id) {
            Content::Signal(Signal::Ended(ended)) => ended.actor,
            _ => self.records.actor(owner),
        };
        self.enqueue(owner, from.address(), execution, Mail::Keyed(id));
        self.timers.mark_posted(id, self.mail.last_sequence(), execution);
    }
}
