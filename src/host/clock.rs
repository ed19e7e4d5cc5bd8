use std::time::{Duration, Instant};

/// Turns real time into a host's: whole milliseconds since the clock started.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    start: Instant,
}

/// Some timers overflow on a wait of centuries, and waking once a year costs nothing.
pub const LONGEST_WAIT: Duration = Duration::from_secs(365 * 24 * 3600);

impl Clock {
    /// A clock at 0.
    pub fn start() -> Self {
        Self { start: Instant::now() }
    }

    /// The time to give [`Host::step`](crate::Host::step).
    #[inline]
    pub fn now(self) -> u64 {
        whole_milliseconds(self.elapsed())
    }

    /// How long to wait for a [`Next::At`](crate::Next::At); at most a year.
    pub fn until(self, deadline: u64) -> Duration {
        wait(self.elapsed(), deadline)
    }

    #[inline]
    pub(super) fn elapsed(self) -> Duration {
        self.start.elapsed()
    }

    #[inline]
    pub(super) fn elapsed_at(self, instant: Instant) -> Duration {
        instant.saturating_duration_since(self.start)
    }
}

#[inline]
pub fn whole_milliseconds(elapsed: Duration) -> u64 {
    elapsed.as_secs() * 1000 + u64::from(elapsed.subsec_millis())
}

pub fn wait(elapsed: Duration, deadline: u64) -> Duration {
    Duration::from_millis(deadline).saturating_sub(elapsed).min(LONGEST_WAIT)
}
