//! What a host with a real clock needs.

use alloc::vec::Vec;
use core::ops::Range;

use super::Scheduler;
use crate::ActorRef;

impl<M> Scheduler<M> {
    /// Says what the wall clock reads now, in milliseconds since 1970. It then moves with time.
    pub fn set_unix_time(&mut self, unix_time: u64) {
        self.turn.epoch = unix_time.wrapping_sub(self.now());
    }

    /// The wall clock, as [`Turn::unix_time`](crate::Turn::unix_time) gives it.
    pub fn unix_time(&self) -> u64 {
        self.turn.unix_time()
    }

    /// From now on, `advance` releases only the timers that are due already or are armed with no
    /// delay. A host that shuts down can so finish its work without beginning more.
    pub fn hold_timers(&mut self) {
        let now = self.now();
        self.turn.timers.held = Some((now, now));
    }

    /// Releases the timers that have come due in spite of [`hold_timers`](Self::hold_timers).
    pub fn release_held_timers(&mut self) {
        let held = self.turn.timers.held.take();
        while self.turn.release_timer(self.now(), None) {}
        self.turn.timers.held = held;
    }

    /// Gives each message from outside and each timer this [origin](crate::Turn::origin), until it
    /// is called with `None`.
    pub fn set_origin(&mut self, origin: Option<ActorRef>) {
        self.turn.fixed_origin = origin.map_or(0, ActorRef::address);
    }

    /// From now on, counts the timers that are armed with a delay, until the next `advance`.
    ///
    /// Real time goes on while turns run. A host that finds that some began later than
    /// [`now`](Self::now) can so [postpone](Self::postpone_delays) what they armed.
    pub fn count_delays(&mut self) {
        self.turn.timers.delays.get_or_insert_default();
    }

    /// How many timers have been armed with a delay since the last `advance`, if they are counted.
    #[inline]
    pub fn delays(&self) -> usize {
        self.turn.timers.delays.as_ref().map_or(0, Vec::len)
    }

    /// Adds to the deadlines of some of the [`delays`](Self::delays), in the order they were armed.
    pub fn postpone_delays(&mut self, delays: Range<usize>, by: u64) {
        let crate::Turn { timers, records, pending, .. } = &mut self.turn;
        timers.postpone((records, pending), delays, by);
    }
}
