//! Giving back the memory that a burst took.

use super::Turn;
use crate::store::pending::Stage;
use crate::store::{Moves, NONE, Renumbering, Usage};

/// A store with room for no more than this is left as it is.
const SMALL: usize = 16_384;

/// A store is shrunk once it has been mostly empty at this many reviews in a row, or for this long.
/// Otherwise a system with regular bursts would shrink and grow for each one.
const QUIET_REVIEWS: u64 = 64;
const QUIET_TIME: u64 = 1000;

#[derive(Default)]
pub struct Memory {
    /// Since when a store has been mostly empty, and at how many reviews.
    quiet: Option<(u64, u64)>,
    /// How often in a row shrinking has not helped. Each doubles the wait.
    vain_attempts: u32,
    /// How much was in use at the last of those. Once that has halved, another may help.
    used_then: usize,
}

impl<M> Turn<M> {
    #[inline]
    fn usages(&self) -> [Usage; 5] {
        let Self { mail, records, executions, timers, pending, .. } = self;
        [mail.usage(), records.usage(), executions.usage(), timers.usage(), pending.usage()]
    }

    fn used(&self) -> usize {
        self.usages().iter().map(|usage| usage.used).sum()
    }

    #[inline]
    fn has_spare_memory(&self) -> bool {
        self.usages().iter().any(|usage| usage.capacity > SMALL && usage.used < usage.capacity / 8)
    }

    /// Called at checkpoints, which a system that is never idle reaches too.
    pub(super) fn note_growth(&mut self) {
        if self.review_memory() {
            self.pace.request_cleanup();
        }
    }

    /// Says whether it is time to [`shrink`](Self::shrink).
    #[inline]
    pub(crate) fn review_memory(&mut self) -> bool {
        let is_small = self.usages().iter().all(|usage| usage.capacity <= SMALL);
        !(is_small && self.memory.quiet.is_none()) && self.review_large_memory()
    }

    #[inline(never)]
    fn review_large_memory(&mut self) -> bool {
        if !self.has_spare_memory() {
            (self.memory.quiet, self.memory.vain_attempts) = (None, 0);
            return false;
        }
        if self.used() < self.memory.used_then / 2 {
            (self.memory.vain_attempts, self.memory.used_then) = (0, 0);
        }
        self.memory.quiet.get_or_insert((self.now, 0)).1 += 1;
        self.is_shrink_due()
    }

    #[inline]
    pub(crate) fn is_shrink_due(&self) -> bool {
        // Timers that the host may yet postpone must not move.
        let can_move = || self.timers.delays.as_ref().is_none_or(|delays| delays.is_empty());
        self.memory.quiet.filter(|_| can_move()).is_some_and(|(_, reviews)| {
            reviews >= QUIET_REVIEWS << self.memory.vain_attempts
                || self.next_shrink().is_some_and(|time| time <= self.now)
        })
    }

    pub(crate) fn next_shrink(&self) -> Option<u64> {
        let (since, _) = self.memory.quiet?;
        Some(since.saturating_add(QUIET_TIME << self.memory.vain_attempts))
    }

    /// Closes up every store, or one survivor in a late place would hold a burst's memory. No turn
    /// may be open, and no slot or entry that was found before is valid.
    #[cold]
    pub(crate) fn shrink(&mut self) -> Renumbering {
        let moves = Moves {
            slots: Renumbering::new(self.records.slots()),
            entries: Renumbering::new(self.pending.ids()),
        };
        self.acting.slot = NONE;
        self.records.shrink(&moves);
        self.mail.shrink(&mut self.records, &moves);
        self.timers.shrink(&mut self.records, &self.pending, &moves);
        self.pending.shrink(&moves);
        for (entry, letter) in self.mail.posted() {
            self.pending[entry].stage = Stage::Posted(letter);
        }
        self.executions.shrink();
        self.leases.shrink();
        self.families.shrink(&moves.slots);
        self.endings.shrink(&moves.slots);
        self.outcomes.shrink_to_fit();
        self.job_changes.shrink_to_fit();
        self.discarded.shrink_to_fit();
        self.answered_asks.shrink_to_fit();
        self.abandoned_causes.borrow_mut().shrink_to_fit();
        self.limits.forget_findings();
        let attempts = if self.has_spare_memory() { self.memory.vain_attempts + 1 } else { 0 };
        (self.memory.quiet, self.memory.vain_attempts) = (None, attempts.min(32));
        self.memory.used_then = self.used();
        moves.slots
    }
}
