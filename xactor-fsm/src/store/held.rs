//! The order of deferred messages.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use xactor_core::{Deferred, Lease};

/// How many deferred messages a machine may hold, unless `with_held_limit` says otherwise.
pub const HELD_LIMIT: usize = 1_000_000;

/// How many places a machine keeps once it holds nothing.
pub(super) const KEPT_ROOM: usize = 16_384;

/// Why a machine that is an actor may lack the payloads that it holds.
pub(crate) const NOT_COPIED: &str = "the machine is an actor and holds deferred messages, which it \
    can copy only if they are `Clone`; derive that, or add the bound to the chart's impl";

/// The deferred messages, in a queue for each variant, so that one look rules a variant out. The
/// outcomes of each piece of invoked work have queues of their own, since other rows may take them.
#[derive(Clone)]
pub struct Held {
    queues: Vec<Queue>,
    arrivals: u64,
    /// Without the one that is being offered.
    pub(crate) count: usize,
    pub(crate) limit: usize,
    /// Of their scope, while an actor keeps the machine.
    pub(crate) lease: Lease,
}

/// One call of an `invoke`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Work {
    /// Its wait's number in the whole machine.
    pub id: u32,
    pub order: u64,
}

#[derive(Clone)]
struct Queue {
    index: usize,
    work: Option<Work>,
    tickets: VecDeque<Ticket>,
    /// How many of them the current search has found to be still deferred.
    passed: usize,
}

/// Where a held input is. The scheduler has an actor's message, so that it is not lost if the actor
/// ends, and the machine then has at most a copy.
pub(crate) struct Ticket {
    pub(crate) arrival: u64,
    /// The payload's place in the chart's memory.
    pub parked: Option<usize>,
    pub deferred: Option<Deferred>,
    pub raised: bool,
}

/// Only the original answers the message's sender.
impl Clone for Ticket {
    fn clone(&self) -> Self {
        Self { parked: Some(self.parked.expect(NOT_COPIED)), deferred: None, ..*self }
    }
}

impl Held {
    pub(super) const EMPTY: Self =
        Self { queues: Vec::new(), count: 0, arrivals: 0, limit: HELD_LIMIT, lease: Lease::NONE };

    /// Adds the ticket of an input with this payload index, which may be an outcome of some work.
    #[inline]
    pub(crate) fn push(
        &mut self,
        (index, work): (usize, Option<Work>),
        ticket: (Option<usize>, Option<Deferred>),
        raised: bool,
    ) {
        let queue = self
            .queues
            .iter()
            .position(|queue| (queue.index, queue.work) == (index, work))
            .unwrap_or_else(|| {
                self.queues.push(Queue { index, work, tickets: VecDeque::new(), passed: 0 });
                self.queues.len() - 1
            });
        (self.arrivals, self.count) = (self.arrivals + 1, self.count + 1);
        let (arrival, (parked, deferred)) = (self.arrivals, ticket);
        self.queues[queue].tickets.push_back(Ticket { arrival, parked, deferred, raised });
    }

    /// The work whose outcomes have queues.
    #[inline]
    pub(crate) fn works(&self) -> impl Iterator<Item = Work> {
        self.queues.iter().filter_map(|queue| queue.work)
    }

    #[inline]
    pub(crate) fn work_of(&self, queue: usize) -> Option<Work> {
        self.queues[queue].work
    }

    /// Removes the queues of this work, so the others may move.
    pub(crate) fn take_outcomes(&mut self, work: Work) -> Vec<Ticket> {
        let queues = self.queues.extract_if(.., |queue| queue.work == Some(work));
        let tickets = Vec::from_iter(queues.flat_map(|queue| queue.tickets));
        self.count -= tickets.len();
        tickets
    }

    /// Removes the tickets that pass a test, which has their payload index too. Oldest first.
    pub(crate) fn take_if(&mut self, test: impl Fn(usize, &Ticket) -> bool) -> Vec<Ticket> {
        let mut taken = Vec::new();
        for Queue { index, tickets, .. } in &mut self.queues {
            let (gone, kept): (VecDeque<_>, _) = tickets.drain(..).partition(|it| test(*index, it));
            taken.extend(gone);
            *tickets = kept;
        }
        self.count -= taken.len();
        taken.sort_by_key(|ticket| ticket.arrival);
        taken
    }

    /// The tickets that go with the machine to another actor, oldest first. Outcomes do not, since
    /// their work is invoked again there.
    #[cfg(feature = "serde")]
    pub(crate) fn in_order(&self) -> Vec<&Ticket> {
        let queues = self.queues.iter().filter(|queue| queue.work.is_none());
        let mut all = Vec::from_iter(queues.flat_map(|queue| &queue.tickets));
        all.sort_by_key(|ticket| ticket.arrival);
        all
    }

    pub(crate) fn tickets_mut(&mut self) -> (impl Iterator<Item = &mut Ticket>, &Lease) {
        (self.queues.iter_mut().flat_map(|queue| &mut queue.tickets), &self.lease)
    }

    pub(crate) fn in_order_mut(&mut self) -> (Vec<&mut Ticket>, &Lease) {
        let queues = self.queues.iter_mut().filter(|queue| queue.work.is_none());
        let mut all = Vec::from_iter(queues.flat_map(|queue| &mut queue.tickets));
        all.sort_by_key(|ticket| ticket.arrival);
        (all, &self.lease)
    }

    #[inline]
    pub(crate) fn restart_search(&mut self) {
        self.queues.iter_mut().for_each(|queue| queue.passed = 0);
    }

    /// Has the search pass the newest message, if no older one of its variant waits.
    #[inline]
    pub(crate) fn pass_newest(&mut self) {
        let is_it = |queue: &&mut Queue| {
            queue.tickets.front().is_some_and(|ticket| ticket.arrival == self.arrivals)
        };
        self.queues.iter_mut().filter(is_it).for_each(|queue| queue.passed = 1);
    }

    /// The queue with the oldest message that the search has not passed.
    #[inline]
    pub(crate) fn next_in_search(&self) -> Option<usize> {
        let queues = self.queues.iter().enumerate();
        let next =
            queues.filter_map(|(at, queue)| Some((queue.tickets.get(queue.passed)?.arrival, at)));
        next.min().map(|(_, at)| at)
    }

    /// The ticket that the search has come to in a queue.
    #[inline]
    pub(crate) fn current(&mut self, queue: usize) -> &mut Ticket {
        let queue = &mut self.queues[queue];
        &mut queue.tickets[queue.passed]
    }

    /// Moves the search past the current ticket alone, or past its whole queue.
    #[inline]
    pub(crate) fn pass(&mut self, queue: usize, alone: bool) {
        let queue = &mut self.queues[queue];
        queue.passed = if alone { queue.passed + 1 } else { queue.tickets.len() };
    }

    /// Removes the current ticket, and gives the place of its copy, if it has one.
    #[inline]
    pub(crate) fn remove(&mut self, queue: usize) -> Option<usize> {
        let queue = &mut self.queues[queue];
        queue.tickets.remove(queue.passed)?.parked
    }

    #[inline]
    pub(crate) fn shrink_if_empty(&mut self) {
        if self.count == 0 {
            self.queues.iter_mut().for_each(|queue| queue.tickets.shrink_to(KEPT_ROOM));
        }
    }
}
