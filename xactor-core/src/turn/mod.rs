//! The turn. It is the whole of a scheduler but the logics, so a logic can borrow it mutably.

mod cause;
mod checked;
mod dead_letter;
mod defer;
mod delivery;
mod durable;
mod ending;
mod entries;
mod failure;
mod job;
#[cfg_attr(not(target_has_atomic = "ptr"), path = "no_lease.rs")]
mod lease;
mod limits;
mod memory;
mod pace;
mod post;
mod prepaid;
mod reply;
mod request;
mod spawn;
mod succession;
mod time;
mod transaction;
mod undo;
mod watch;

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::any::Any;
use core::fmt;

pub use cause::Cause;
pub use dead_letter::{DeadLetter, Undelivered};
pub use defer::Deferred;
pub use delivery::{AtHead, Next};
pub use durable::ATTEND;
pub use ending::Outcome;
pub use failure::FailureContext;
pub use job::{Job, JobChange};
pub use lease::Lease;
pub use limits::Purpose;
pub use prepaid::Prepaid;
pub use reply::{Forwarded, Reply};
pub use request::{NoAnswer, Requests};
use slab::Slab;
pub use spawn::MAX_START_DEPTH;
pub use transaction::{Effect, Invocation, Transaction};
pub use undo::{Changes, HeldMail};

use crate::arena::Staging;
use crate::store::directory::Directory;
use crate::store::executions::{ExecutionId, Executions};
use crate::store::family::Families;
use crate::store::mail::{Mailboxes, OWN};
use crate::store::parked::Parked;
use crate::store::pending::{Awaited, Callback, Pending};
use crate::store::timers::Timers;
use crate::store::{NONE, Slot};
use crate::{ActorRef, Budgets, CorrelationId, Error, Message, Notice, Result};

/// Everything that an actor can do while it handles one message.
///
/// A call that fails has no effect on any actor. Under [`Budgets::fuel`], what a call costs is paid
/// by the execution of the message.
pub struct Turn<M> {
    pub(crate) acting: Acting,
    pub(crate) pace: pace::Pace,
    pub(crate) limits: limits::Limits,
    scope: Option<u64>,
    next_fresh_scope: u64,
    /// The number of the last turn that was for a pending entry, and that entry's scope.
    outcome_scope: (u64, Option<u64>),
    recalled: Option<defer::Recalled>,
    start_depth: u32,
    /// The address of the successor whose `start` is running, or 0.
    successor: u64,
    now: u64,
    /// The wall clock when `now` was 0, wrapping.
    pub(crate) epoch: u64,
    /// The origin that the host has set for all inputs, or 0.
    pub(crate) fixed_origin: u64,

    pub(crate) mail: Mailboxes<M>,
    pub(crate) parked: Parked<M>,
    pub(crate) records: Directory,
    pub(crate) executions: Executions,
    pub(crate) pending: Pending<M>,
    pub(crate) timers: Timers<M>,
    families: Families,
    outcomes: Slab<Outcome<M>>,
    memory: memory::Memory,
    pub(crate) open_asks: usize,
    pub(crate) open_jobs: usize,
    pub(crate) open_requests: usize,
    /// How many deferred messages are [queued](Self::queue).
    pub(crate) queued: usize,
    pub(crate) restarts: u64,
    last_job: u64,
    /// The jobs that have been started or cancelled since the host looked.
    job_changes: VecDeque<Job>,
    /// The proxies whose requests have failed since the host looked.
    pub(crate) failed_proxies: Vec<(ActorRef, NoAnswer)>,
    pub(crate) extensions: Vec<Box<dyn Any>>,
    transaction: Option<Transaction<M>>,
    pub(crate) durables: durable::Durables<M>,

    // What waits for cleanup, where users' code can run with no turn open.
    /// The execution of the turn that is being cleaned up after.
    pub(crate) closing: Option<ExecutionId>,
    pub(crate) staging: Staging<M>,
    pub(crate) endings: ending::Endings,
    pub(crate) answered_asks: VecDeque<(Callback<M>, Result<M, NoAnswer>)>,
    pub(crate) discarded: VecDeque<Awaited<M>>,
    pub(crate) dead_letters: dead_letter::DeadLetters<M>,
    abandoned_causes: cause::Abandoned,
    leases: lease::Leases,

    /// Runs each `start` and `on_stop`.
    pub(crate) shield: Option<Shield>,
    pub(crate) notices: Option<Vec<Notice>>,
    /// `M`'s side of [`Message`], so that generic code can use a turn without naming the trait.
    pub(crate) catalogue: Catalogue<M>,
}

type Shield = fn(&mut dyn FnMut());

/// Whose turn it is, and under which cause.
#[derive(Clone, Copy)]
pub(crate) struct Acting {
    pub slot: Slot,
    pub execution: ExecutionId,
    pub address: u64,
    /// The `from` of its letter.
    pub sender: u64,
    pub payload_index: u32,
    pub row: Option<&'static (&'static str, u32)>,
}

impl Acting {
    /// With no message: in a start, in a stop, or as the host.
    #[inline]
    pub const fn outside_turn(slot: Slot, address: u64, execution: ExecutionId) -> Self {
        Self { slot, execution, address, sender: 0, payload_index: NONE, row: None }
    }
}

pub(crate) struct Catalogue<M> {
    names: &'static [&'static str],
    pub index: fn(&M) -> usize,
    signal_index: fn(&crate::Signal) -> usize,
}

impl<M> Turn<M> {
    pub(crate) fn new(budgets: Budgets) -> Self
    where
        M: Message,
    {
        Self {
            acting: Acting::outside_turn(NONE, 0, NONE),
            pace: pace::Pace::default(),
            limits: limits::Limits::new(budgets),
            scope: None,
            next_fresh_scope: 1 << 63,
            outcome_scope: (0, None),
            recalled: None,
            start_depth: 0,
            successor: 0,
            now: 0,
            epoch: 0,
            fixed_origin: 0,
            mail: Mailboxes::new(),
            parked: Parked::new(),
            records: Directory::new(),
            executions: Executions::new(budgets.is_metered().then_some(budgets.fuel)),
            pending: Pending::new(),
            timers: Timers::new(),
            families: Families::new(),
            outcomes: Slab::new(),
            memory: memory::Memory::default(),
            open_asks: 0,
            open_jobs: 0,
            open_requests: 0,
            queued: 0,
            restarts: 0,
            last_job: 0,
            job_changes: VecDeque::new(),
            failed_proxies: Vec::new(),
            extensions: Vec::new(),
            transaction: None,
            durables: durable::Durables::new(),
            closing: None,
            staging: Staging::new(),
            endings: ending::Endings::default(),
            answered_asks: VecDeque::new(),
            discarded: VecDeque::new(),
            dead_letters: dead_letter::DeadLetters {
                letters: VecDeque::new(),
                are_kept: false,
                count: 0,
            },
            abandoned_causes: cause::Abandoned::default(),
            leases: lease::Leases::default(),
            shield: None,
            notices: None,
            catalogue: Catalogue {
                names: M::NAMES,
                index: M::index,
                signal_index: crate::Signal::index::<M>,
            },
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

    /// Whether the address names an actor that has not ended, or a request that still waits.
    #[inline]
    pub fn is_alive<P>(&self, actor: ActorRef<P>) -> bool {
        self.records.find(actor.untyped()).is_some_and(|slot| self.records[slot].life.is_alive())
    }

    /// The execution that this turn belongs to.
    #[inline]
    pub fn correlation(&self) -> CorrelationId {
        self.executions.name(self.acting.execution)
    }

    /// The actor that this execution's input was sent to. A timer's execution has none, and the
    /// result of a job has that of the turn that started the job.
    #[inline]
    pub fn origin(&self) -> Option<ActorRef> {
        origin_at(self.executions.get(self.acting.execution).origin)
    }

    /// The fuel that the execution has left; `u32::MAX` under the default budgets.
    #[inline]
    pub fn fuel(&self) -> u32 {
        self.executions.get(self.acting.execution).fuel()
    }

    /// Whether this execution can run out of fuel.
    #[inline]
    pub fn is_metered(&self) -> bool {
        self.executions.get(self.acting.execution).is_metered()
    }

    /// Pays for work that the actor does itself. Under the default budgets it always succeeds.
    ///
    /// # Errors
    /// The execution has less than `units`. Nothing is paid.
    #[inline]
    pub fn spend(&mut self, units: u32) -> Result<()> {
        self.executions.get_mut(self.acting.execution).pay(units)
    }

    /// Whether [`notify`](Self::notify) does anything.
    #[inline]
    pub fn records_notices(&self) -> bool {
        self.notices.is_some()
    }

    /// Records the notice that `make` gives, if the scheduler records notices.
    ///
    /// This is how a logic reports a transition.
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

    #[inline(always)]
    pub(crate) fn note_dropped_leases(&mut self) {
        if self.has_dropped_leases() {
            core::hint::cold_path();
            self.pace.request_cleanup();
        }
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
pub(crate) fn origin_at(address: u64) -> Option<ActorRef> {
    (address != 0).then_some(ActorRef::from_address(address))
}

#[inline]
fn sender_at(from: u64) -> Option<ActorRef> {
    origin_at(from & !OWN)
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
