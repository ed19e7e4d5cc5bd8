//! Keeping a runtime's time true while turns run.
//!
//! Reading the clock costs several turns, so turns run in batches that grow while they are quick.
//! A step ends once its time is stale. Timers that were armed by then are postponed at the next.

use std::any::Any;
use std::ops::Range;
use std::time::{Duration, Instant, SystemTime};

use super::Clock;
use super::clock::whole_milliseconds;
use crate::runtime::{Input, Runtime};

const MILLISECOND: Duration = Duration::from_millis(1);

/// A batch grows to this, for as long as its turns take less than [`QUICK_TURN`] each.
const LONGEST_BATCH: usize = 16;
const QUICK_TURN: Duration = Duration::from_micros(5);

pub struct Pace {
    pub clock: Clock,
    /// Where a loop that has a clock of its own keeps that clock's offset.
    #[cfg_attr(not(feature = "tokio"), expect(dead_code, reason = "only tokio has one"))]
    pub anchor: Option<Box<dyn Any>>,
    /// How far the runtime's time is ahead of the clock. With a store it counts from 1970.
    pub offset: u64,
    /// With a store: the furthest that the wall clock has been ahead of the clock.
    wall_lead: Option<u64>,
    /// When the runtime was last given the time.
    pub since: Instant,
    /// How many of the scheduler's delays have been accounted for.
    marked: usize,
    /// Those that were armed a millisecond or more after `since`, and how much later at most.
    late: Vec<(Range<usize>, Duration)>,
}

impl Pace {
    pub fn new<M>(runtime: &mut Runtime<M>) -> Self {
        runtime.scheduler_mut().count_delays();
        set_wall_clock(runtime);
        Self {
            clock: Clock::start(),
            anchor: None,
            offset: 0,
            wall_lead: None,
            since: Instant::now(),
            marked: 0,
            late: Vec::new(),
        }
    }

    /// Starts the clock anew, with the runtime's time at `time`.
    #[cfg(feature = "entities")]
    pub fn count_from<M>(&mut self, runtime: &mut Runtime<M>, time: u64) {
        (self.clock, self.offset, self.wall_lead) = (Clock::start(), time, Some(wall_clock()));
        runtime.give(Input::Time(time));
    }

    /// The clock stands still while the machine is suspended, and stored deadlines do not.
    fn follow_wall_clock(&mut self) {
        if let Some(lead) = &mut self.wall_lead
            && let gain @ 1000.. =
                wall_clock().saturating_sub(self.clock.now()).saturating_sub(*lead)
        {
            *lead += gain;
            self.offset += gain;
        }
    }

    /// Gives the runtime the time `now`, which was read at `instant`.
    pub fn advance<M>(&mut self, runtime: &mut Runtime<M>, now: u64, instant: Instant) {
        if self.wall_lead.is_some() && instant.saturating_duration_since(self.since) >= MILLISECOND
        {
            self.follow_wall_clock();
        }
        let (since, now) = (self.since, now.saturating_add(self.offset));
        let real = || instant.saturating_duration_since(since);
        let passed = now.saturating_sub(runtime.scheduler().now());
        self.mark(runtime, real);
        // A test's time has nothing to do with how long anything took.
        let is_real = || passed.abs_diff(whole_milliseconds(real())) <= 1 + passed / 16;
        for (delays, after) in self.late.drain(..).filter(|_| passed > 0 && is_real()) {
            runtime.give(Input::Postpone { delays, by: passed.min(whole_milliseconds(after) + 1) });
        }
        (self.since, self.marked) = (instant, 0);
        runtime.give_inline(|| Input::Time(now));
        if passed > 0 {
            set_wall_clock(runtime);
        }
    }

    #[inline]
    pub fn elapsed(&self) -> Duration {
        self.since.elapsed()
    }

    /// Notes that the timers since the last mark were armed no later than `after` the time was given.
    #[inline]
    pub fn mark<M>(&mut self, runtime: &Runtime<M>, after: impl FnOnce() -> Duration) {
        let delays = self.marked..runtime.scheduler().delays();
        self.marked = delays.end;
        if let Some(after) = (!delays.is_empty()).then(after).filter(|&it| it >= MILLISECOND) {
            self.late.push((delays, after));
        }
    }

    pub fn mark_now<M>(&mut self, runtime: &Runtime<M>) {
        let since = self.since;
        self.mark(runtime, || since.elapsed());
    }

    /// Whether some deadlines are too early until the next step.
    pub fn owes_postponement(&self) -> bool {
        !self.late.is_empty()
    }
}

#[inline]
pub fn next_batch(turns: usize, took: Duration) -> usize {
    if took <= QUICK_TURN * turns as u32 { (turns * 4).clamp(1, LONGEST_BATCH) } else { 1 }
}

pub fn wall_clock() -> u64 {
    whole_milliseconds(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

/// The two clocks are rounded apart, so a difference of one is no news.
fn set_wall_clock<M>(runtime: &mut Runtime<M>) {
    let time = wall_clock();
    if time.abs_diff(runtime.scheduler().unix_time()) > 1 {
        runtime.give(Input::UnixTime(time));
    }
}
