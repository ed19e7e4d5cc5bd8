//! A machine's time, and what its states wait for.
//!
//! The machine has all of this even as an actor, where the scheduler's timers only wake it. So a
//! clone or a snapshot misses nothing.

use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[cfg(feature = "alloc")]
use xactor_core::Lease;

/// How one `after`, `every` or `invoke` stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    /// Its state is not active, or it is spent.
    Idle,
    /// Its state was restored without it, and it has yet to begin.
    New,
    Armed(Timer),
    /// With its place in the order of arming, which tells one visit's work from the next's.
    Invoked {
        order: u64,
        /// An entity's number for it, which outlasts a restore; otherwise 0.
        serial: u64,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Timer {
    pub deadline: u64,
    /// Its place in the order of arming.
    pub order: u64,
    /// 0 for an `after`.
    pub period: u64,
}

pub const NO_WORK: u32 = u32::MAX;

/// What a chart shares with its sub-charts.
#[derive(Clone, Copy)]
pub struct Time {
    pub now: u64,
    pub last_order: u64,
    /// The address of the actor that has the waits in its scheduler, or 0.
    pub owner: u64,
    /// Each wait has a scope there, counted from this.
    pub first_scope: u64,
    /// The number of the `invoke` whose outcome is being offered, or [`NO_WORK`].
    pub outcome_of: u32,
    /// Whether the scheduler has them as they are now, and no call without a turn has changed one.
    pub is_shared: bool,
    /// Whether `now` is only a count from a restore, until the real time is given.
    pub is_relative: bool,
}

pub struct Clock<Waits: ?Sized = [Wait]> {
    pub time: Time,
    /// How far past `now` a scheduler was when it showed the machine, through `&`.
    idle_for: AtomicUsize,
    /// Of its scopes, while an actor keeps the machine.
    #[cfg(feature = "alloc")]
    pub lease: Lease,
    pub waits: Waits,
}

impl Clock {
    /// The latest time that the machine has been told.
    pub fn present(&self) -> u64 {
        self.time.now.saturating_add(self.idle_for.load(Relaxed) as u64)
    }

    pub fn note_time(&self, now: u64) {
        let idle_for = now.saturating_sub(self.time.now).try_into().unwrap_or(usize::MAX);
        self.idle_for.store(idle_for, Relaxed);
    }

    #[inline]
    pub fn set_now(&mut self, now: u64) {
        (self.time.now, *self.idle_for.get_mut()) = (now, 0);
    }

    #[inline]
    pub fn arm(&mut self, id: u32, deadline: u64, period: u64) {
        self.time.last_order += 1;
        self.waits[id as usize] =
            Wait::Armed(Timer { deadline, order: self.time.last_order, period });
    }

    pub fn postpone(&mut self, by: u64) {
        for wait in &mut self.waits {
            if let Wait::Armed(timer) = wait {
                timer.deadline = timer.deadline.saturating_add(by);
            }
        }
    }
}

/// A [`Clock`], or `()` for a chart that waits for nothing.
pub trait Timing: Clone {
    const NEW: Self;

    #[inline(always)]
    fn get(&self) -> Option<&Clock> {
        None
    }

    #[inline(always)]
    fn get_mut(&mut self) -> Option<&mut Clock> {
        None
    }
}

impl Timing for () {
    const NEW: Self = ();
}

const START: Time = Time {
    now: 0,
    last_order: 0,
    owner: 0,
    first_scope: 0,
    outcome_of: NO_WORK,
    is_shared: false,
    is_relative: false,
};

impl<const N: usize> Clock<[Wait; N]> {
    const fn new(time: Time, waits: [Wait; N]) -> Self {
        Self {
            time,
            idle_for: AtomicUsize::new(0),
            #[cfg(feature = "alloc")]
            lease: Lease::NONE,
            waits,
        }
    }
}

impl<const N: usize> Timing for Clock<[Wait; N]> {
    const NEW: Self = Self::new(START, [Wait::Idle; N]);

    #[inline(always)]
    fn get(&self) -> Option<&Clock> {
        Some(self)
    }

    #[inline(always)]
    fn get_mut(&mut self) -> Option<&mut Clock> {
        Some(self)
    }
}

/// No scheduler knows of the clone.
impl<const N: usize> Clone for Clock<[Wait; N]> {
    fn clone(&self) -> Self {
        let Time { last_order, is_relative, .. } = self.time;
        let time = Time { now: Clock::present(self), last_order, is_relative, ..START };
        Self::new(time, self.waits)
    }
}
