//! The turn. It is the whole of a scheduler but the logics, so a logic can borrow it mutably.

mod cause;
mod delivery;
mod ending;
mod pace;
mod post;
mod prepaid;
mod spawn;
mod time;
mod watch;

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::fmt;

pub use cause::{Cause, RawCause};
pub use ending::Outcome;
pub use prepaid::Prepaid;
pub use spawn::MAX_START_DEPTH;

use crate::arena::Nurseries;
use crate::store::directory::Directory;
use crate::store::executions::{ExecutionId, Executions};
use crate::store::family::Families;
use crate::store::links::Links;
use crate::store::mail::Mailboxes;
use crate::store::slab::Slab;
use crate::store::timers::Timers;
use crate::store::{NONE, Slot};
use crate::{ActorRef, Budgets, CorrelationId, Error, Message, Notice, Result};

/// Everything that an actor can do while it handles one message.
///
/// A call that fails changes nothing. What a call costs is paid by the execution of the message.
pub struct Turn<M> {
    pub(crate) acting: Acting,
    pub(crate) pace: pace::Pace,
    pub(crate) mail: Mailboxes<M>,
    pub(crate) records: Directory,
    pub(crate) executions: Executions,
    pub(crate) timers: Timers<M>,
    now: u64,
    families: Families,
    links: Links,
    pub(crate) nurseries: Nurseries<M>,
    start_depth: u32,
    pub(crate) start_shield: Option<fn(&mut dyn FnMut())>,
    pub(crate) endings: ending::Endings,
    outcomes: Slab<Outcome<M>>,
    /// What ended actors had waiting. Dropped last, so a `Drop` that panics breaks nothing.
    pub(crate) discarded: VecDeque<M>,
    abandoned_causes: cause::Abandoned,
    pub(crate) notices: Option<Vec<Notice>>,
    /// `M`'s side of [`Message`], so that generic code can use a turn without naming the trait.
    catalogue: Catalogue<M>,
}

/// Whose turn it is, and under which cause.
#[derive(Clone, Copy)]
pub(crate) struct Acting {
    pub slot: Slot,
    pub execution: ExecutionId,
    pub address: u64,
    /// 0 for none.
    pub sender: u64,
}

struct Catalogue<M> {
    index: fn(&M) -> usize,
    signal_index: fn(&crate::Signal) -> usize,
}

impl<M> Turn<M> {
    pub(crate) fn new(budgets: Budgets) -> Self
    where
        M: Message,
    {
        Self {
            acting: Acting { slot: NONE, execution: NONE, address: 0, sender: 0 },
            pace: pace::Pace::default(),
            mail: Mailboxes::new(),
            records: Directory::new(),
            executions: Executions::new(budgets.fuel),
            timers: Timers::new(),
            now: 0,
            families: Families::new(),
            links: Links::new(),
            nurseries: Nurseries::new(),
            start_depth: 0,
            start_shield: None,
            endings: ending::Endings::default(),
            outcomes: Slab::new(),
            discarded: VecDeque::new(),
            abandoned_causes: cause::Abandoned::default(),
            notices: None,
            catalogue: Catalogue { index: M::index, signal_index: crate::Signal::index::<M> },
        }
    }

    /// This actor.
    #[inline]
    pub fn me(&self) -> ActorRef {
        ActorRef::from_address(self.acting.address)
    }

    /// The actor that spawned this one; `None` if the host did.
    #[inline]
    pub fn parent(&self) -> Option<ActorRef> {
        self.families.parent(self.acting.slot).map(|slot| self.records.actor(slot))
    }

    /// Who sent the message; `None` for the host, and during `start`.
    #[inline]
    pub fn sender(&self) -> Option<ActorRef> {
        sender_at(self.acting.sender)
    }

    /// Whether this actor has not ended yet. The rest of its turn runs either way.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.records[self.acting.slot].life.is_active()
    }

    /// Whether the address names an actor that has not ended.
    #[inline]
    pub fn is_alive<P>(&self, actor: ActorRef<P>) -> bool {
        self.records.find(actor.untyped()).is_some_and(|slot| self.records[slot].life.is_active())
    }

    /// The execution that pays for this turn.
    #[inline]
    pub fn correlation(&self) -> CorrelationId {
        self.executions.name(self.acting.execution)
    }

    /// The fuel that the execution has left.
    #[inline]
    pub fn fuel(&self) -> u32 {
        self.executions.get(self.acting.execution).fuel()
    }

    /// Pays for work that the actor does itself.
    ///
    /// # Errors
    /// The execution has less than `units`. Nothing is paid.
    #[inline]
    pub fn spend(&mut self, units: u32) -> Result<()> {
        self.executions.get_mut(self.acting.execution).pay(units)
    }

    /// Whether [`notify`](Self::notify) does anything.
    #[doc(hidden)]
    #[inline]
    pub fn records_notices(&self) -> bool {
        self.notices.is_some()
    }

    /// Records the notice that `make` gives, if the scheduler records notices.
    ///
    /// This is how a logic reports an unhandled message or a transition.
    #[inline]
    pub fn notify(&mut self, make: impl FnOnce(&Self) -> Notice) {
        if self.notices.is_some() {
            self.record_notice(make);
        }
    }

    #[cold]
    #[inline(never)]
    fn record_notice(&mut self, make: impl FnOnce(&Self) -> Notice) {
        let notice = make(self);
        self.notices.get_or_insert_default().push(notice);
    }

    #[inline]
    fn require_active(&self) -> Result<()> {
        if self.is_active() { Ok(()) } else { Err(Error::AlreadyEnded(self.me())) }
    }

    /// The actor's slot; `None` if its record has been reaped.
    #[inline]
    pub(crate) fn locate(&self, actor: ActorRef) -> Result<Option<Slot>> {
        match self.records.find(actor) {
            None if !self.records.was_issued(actor) => Err(Error::UnknownActor(actor)),
            slot => Ok(slot),
        }
    }
}

#[inline]
fn sender_at(address: u64) -> Option<ActorRef> {
    (address != 0).then_some(ActorRef::from_address(address))
}

impl<M> fmt::Debug for Turn<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Turn")
            .field("me", &self.me())
            .field("sender", &self.sender())
            .field("correlation", &self.correlation())
            .field("now", &self.now)
            .finish_non_exhaustive()
    }
}
