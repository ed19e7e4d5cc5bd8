//! Letting time pass with no clock.

use crate::Scheduler;

/// Virtual time, for tests. The prelude brings this method to [`Scheduler`].
pub trait VirtualTime {
    /// Runs until idle, and again at each deadline up to `end`, which is then the time. Says how
    /// many messages that was. Time never moves back, and never passes a chain of timers that have
    /// no delay.
    ///
    /// # Panics
    /// As [`Scheduler::run_one`].
    fn run_until(&mut self, end: u64) -> usize;
}

impl<M> VirtualTime for Scheduler<M> {
    fn run_until(&mut self, end: u64) -> usize {
        let mut count = self.run_until_idle();
        while let Some(deadline) = self.next_deadline().filter(|&deadline| deadline <= end) {
            self.advance(deadline.max(self.now()));
            count += self.run_until_idle();
        }
        self.advance(end.max(self.now()));
        count
    }
}
