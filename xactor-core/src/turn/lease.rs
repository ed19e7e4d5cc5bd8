//! Cancelling what a part of an actor waits for, when that part is dropped with no turn at hand.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;
use core::{fmt, mem};

pub use self::queue::Queue;
use super::{Acting, Deferred, Turn};
use crate::store::directory::Flag;
use crate::{ActorRef, EntityError, Error, Result};

/// Ties some of an actor's scopes and deferred messages to a value. At the end of the turn that
/// drops it, the scopes are closed and the messages are unhandled.
pub struct Lease(Option<Box<(Leased, Queue)>>);

struct Leased {
    owner: ActorRef,
    scopes: Range<u64>,
    deferred: Vec<Deferred>,
}

impl Lease {
    /// A lease of nothing.
    pub const NONE: Self = Self(None);

    /// Whether it is [`NONE`](Self::NONE).
    #[inline]
    pub fn is_none(&self) -> bool {
        self.0.is_none()
    }

    /// Adds messages that its actor has deferred.
    pub fn add(&mut self, deferred: impl IntoIterator<Item = Deferred>) {
        if let Some(lease) = &mut self.0 {
            lease.0.deferred.extend(deferred);
        }
    }
}

/// What is leased stays with the original.
impl Clone for Lease {
    #[inline]
    fn clone(&self) -> Self {
        Self::NONE
    }
}

impl Drop for Lease {
    #[inline]
    fn drop(&mut self) {
        if let Some(lease) = self.0.take() {
            lease.1.push(lease.0);
        }
    }
}

impl fmt::Debug for Lease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Lease")
    }
}

impl<M> Turn<M> {
    /// # Errors
    /// This is an entity, whose state is dropped and decoded while its work goes on.
    #[doc(hidden)]
    #[cold]
    pub fn lease(&mut self, scopes: Range<u64>) -> Result<Lease> {
        if self.records[self.acting.slot].is(Flag::Durable) {
            return Err(EntityError::KeepsMachine.into());
        }
        self.dropped_leases = self.dropped_leases.take().or_else(Queue::new);
        let Some(dropped) = self.dropped_leases.clone() else { return Ok(Lease::NONE) };
        let leased = Leased { owner: self.me(), scopes, deferred: Vec::new() };
        Ok(Lease(Some(Box::new((leased, dropped)))))
    }

    /// Whether a lease is another actor's.
    #[doc(hidden)]
    #[inline]
    pub fn is_foreign(&self, lease: &Lease) -> bool {
        !lease.is_none() && self.owner_of(lease) != Some(self.me())
    }

    /// `None` for a lease of another scheduler.
    fn owner_of(&self, lease: &Lease) -> Option<ActorRef> {
        let (leased, queue) = lease.0.as_deref()?;
        self.dropped_leases.as_ref()?.is_same(queue).then_some(leased.owner)
    }

    /// Makes a message that the lease's actor has deferred this one's. One that cannot move stays
    /// with the lease, or has gone the way of an ended actor's mail.
    #[doc(hidden)]
    pub fn take_over(&mut self, lease: &mut Lease, deferred: Deferred) -> Option<Deferred> {
        let owner = self.owner_of(lease).filter(|_| self.transaction.is_none() && self.is_active());
        let owner = owner.and_then(|owner| self.records.find(owner));
        let moved = owner.and_then(|owner| self.move_deferred(owner, &deferred));
        lease.add(moved.is_none().then_some(deferred));
        moved
    }

    #[inline(always)]
    pub(crate) fn has_dropped_leases(&self) -> bool {
        self.dropped_leases.as_ref().is_some_and(|queue| !queue.is_empty())
    }

    #[inline(always)]
    pub(crate) fn note_dropped_leases(&mut self) {
        if self.has_dropped_leases() {
            core::hint::cold_path();
            self.pace.request_cleanup();
        }
    }

    #[inline(never)]
    pub(crate) fn end_dropped_leases(&mut self) {
        while let Some(leased) = self.dropped_leases.as_ref().and_then(Queue::pop) {
            let Some((slot, _)) = self.records.find_active(leased.owner) else { continue };
            let execution = *self.closing.get_or_insert_with(|| self.executions.hold_fresh());
            let as_owner = Acting::outside_turn(slot, leased.owner.address(), execution);
            let acting = mem::replace(&mut self.acting, as_owner);
            leased.scopes.for_each(|scope| self.close_scope(scope));
            for deferred in leased.deferred {
                // It fails only for a message that has ended with an earlier owner.
                _ = self.recall(deferred, |turn, message| {
                    Ok::<_, Error>(message.map(|message| turn.unhandled(message)))
                });
            }
            self.acting = acting;
        }
    }
}

/// A lease has to be `Send`, which takes a lock.
#[cfg(feature = "std")]
mod queue {
    extern crate std;

    use alloc::collections::VecDeque;
    use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
    use std::sync::{Arc, Mutex, PoisonError};

    use super::Leased;

    #[derive(Clone)]
    pub struct Queue(Arc<Shared>);

    #[derive(Default)]
    struct Shared {
        items: Mutex<VecDeque<Leased>>,
        /// So that a turn can look without the lock.
        has_items: AtomicBool,
    }

    impl Queue {
        #[expect(clippy::unnecessary_wraps, reason = "without `std` there is none")]
        pub fn new() -> Option<Self> {
            Some(Self(Arc::default()))
        }

        pub fn is_same(&self, other: &Self) -> bool {
            Arc::ptr_eq(&self.0, &other.0)
        }

        pub(super) fn push(&self, leased: Leased) {
            self.change(|items| items.push_back(leased));
        }

        pub(super) fn pop(&self) -> Option<Leased> {
            self.change(VecDeque::pop_front)
        }

        #[inline(always)]
        pub fn is_empty(&self) -> bool {
            !self.0.has_items.load(Relaxed)
        }

        fn change<T>(&self, change: impl FnOnce(&mut VecDeque<Leased>) -> T) -> T {
            let mut items = self.0.items.lock().unwrap_or_else(PoisonError::into_inner);
            let result = change(&mut items);
            self.0.has_items.store(!items.is_empty(), Relaxed);
            result
        }
    }
}

#[cfg(not(feature = "std"))]
mod queue {
    use super::Leased;

    #[derive(Clone)]
    pub enum Queue {}

    impl Queue {
        pub fn new() -> Option<Self> {
            None
        }

        pub fn is_empty(&self) -> bool {
            match *self {}
        }

        pub fn is_same(&self, _: &Self) -> bool {
            match *self {}
        }

        pub(super) fn push(&self, _: Leased) {
            match *self {}
        }

        pub(super) fn pop(&self) -> Option<Leased> {
            match *self {}
        }
    }
}
