//! Cancelling what a part of an actor waits for, when that part is dropped with no turn at hand.
//!
//! A lease has to be `Send`, and a run takes no lock. So dropped ones form a list of atomic links.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem;
use core::ops::Range;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use slab::Slab;

use super::{Acting, Deferred, Turn};
use crate::store::directory::Flag;
use crate::store::pending::Awaited;
use crate::{ActorRef, EntityError, Error, Result};

const END: usize = usize::MAX;

/// Ties some of an actor's scopes to a value. At the end of the turn that drops it, they are closed,
/// and the messages that are deferred in them are unhandled.
#[derive(Debug)]
pub struct Lease(Option<Arc<Terms>>);

#[derive(Debug)]
struct Terms {
    owner: ActorRef,
    scopes: Range<u64>,
    /// In [`Leases::open`], as the links are.
    place: usize,
    dropped_before: AtomicUsize,
    last_dropped: Arc<AtomicUsize>,
}

#[derive(Default)]
pub struct Leases {
    open: Slab<Arc<Terms>>,
    last_dropped: Option<Arc<AtomicUsize>>,
}

impl Leases {
    pub fn shrink(&mut self) {
        self.open.shrink_to_fit();
    }

    fn take_dropped(&mut self) -> Option<Arc<Terms>> {
        let before = |last| self.open.get(last).map(|terms| terms.dropped_before.load(Relaxed));
        let last = self.last_dropped.as_ref()?.try_update(Acquire, Acquire, before).ok()?;
        Some(self.open.remove(last))
    }
}

impl Lease {
    /// A lease of nothing.
    pub const NONE: Self = Self(None);

    /// Its first scope; `None` for [`NONE`](Self::NONE).
    #[inline]
    pub fn scope(&self) -> Option<u64> {
        self.0.as_ref().map(|terms| terms.scopes.start)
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
        if let Some(terms) = &self.0 {
            terms.last_dropped.update(Release, Relaxed, |last| {
                terms.dropped_before.store(last, Relaxed);
                terms.place
            });
        }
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
        let (owner, Leases { open, last_dropped }) = (self.me(), &mut self.leases);
        let last_dropped = last_dropped.get_or_insert_with(|| Arc::new(END.into())).clone();
        let (place, dropped_before) = (open.vacant_key(), END.into());
        let terms = Arc::new(Terms { owner, scopes, place, dropped_before, last_dropped });
        open.insert(terms.clone());
        Ok(Lease(Some(terms)))
    }

    /// Whether a lease is another actor's.
    #[doc(hidden)]
    #[inline]
    pub fn is_foreign(&self, lease: &Lease) -> bool {
        lease.0.is_some() && self.owner_of(lease) != Some(self.me())
    }

    /// `None` for a lease of another scheduler.
    #[inline]
    fn owner_of(&self, lease: &Lease) -> Option<ActorRef> {
        let (terms, own) = lease.0.as_ref().zip(self.leases.last_dropped.as_ref())?;
        Arc::ptr_eq(own, &terms.last_dropped).then_some(terms.owner)
    }

    /// Moves a message that is deferred under another actor's lease to this actor. One that cannot
    /// move stays there, or has gone the way of an ended actor's mail.
    #[doc(hidden)]
    pub fn take_over(&mut self, deferred: &Deferred, from: &Lease, to: &Lease) -> Option<Deferred> {
        let owner = self.owner_of(from).filter(|_| self.transaction.is_none() && self.is_active());
        let entry = self.find_deferred_of(self.records.find(owner?)?, deferred)?;
        Some(self.move_deferred(entry, to.scope()))
    }

    #[inline(always)]
    pub(crate) fn has_dropped_leases(&self) -> bool {
        self.leases.last_dropped.as_ref().is_some_and(|last| last.load(Relaxed) != END)
    }

    #[inline(never)]
    pub(crate) fn end_dropped_leases(&mut self) {
        while let Some(terms) = self.leases.take_dropped() {
            let Some((slot, _)) = self.records.find_active(terms.owner) else { continue };
            let execution = *self.closing.get_or_insert_with(|| self.executions.hold_fresh());
            let as_owner = Acting::outside_turn(slot, terms.owner.address(), execution);
            let acting = mem::replace(&mut self.acting, as_owner);
            terms.scopes.clone().for_each(|scope| self.end_leased_scope(scope));
            self.acting = acting;
        }
    }

    fn end_leased_scope(&mut self, scope: u64) {
        let (owner, mut held) = (self.acting.slot, Vec::new());
        while let Some(id) = self.pending.find_in_scope(&self.records[owner], owner, scope) {
            match self.pending[id].awaited {
                Awaited::Deferred { arrival, .. } => {
                    held.push((arrival, self.move_deferred(id, None)))
                }
                _ => drop(self.cancel_for_owner(id)),
            }
        }
        held.sort_unstable_by_key(|&(arrival, _)| arrival);
        for (_, deferred) in held {
            let recalled = self.recall(deferred, |turn, message| {
                Ok::<_, Error>(message.map(|message| turn.unhandled(message)))
            });
            recalled.expect("it has just been deferred");
        }
    }
}
