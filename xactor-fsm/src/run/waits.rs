//! Beginning and ending what states wait for.

use xactor_core::{Result, next_tick};

use super::frame::Frame;
use super::host::Host;
use crate::chart::Chart;
use crate::info::WaitKind;
use crate::store::clock::{Clock, NO_WORK, Timing, Wait};
#[cfg(feature = "alloc")]
use crate::{chart::Part, store::held::Work};

const HAS_CLOCK: &str = "a chart that waits has a clock";

impl<T: Chart, M, H: Host<M>, C: ?Sized> Frame<'_, T, M, H, C> {
    #[inline(always)]
    fn clock_and_host(&mut self) -> (&mut Clock, &mut H) {
        (self.core.clock.get_mut().expect(HAS_CLOCK), self.host)
    }

    /// Arms an `after` or an `every`, unless its delay is never.
    #[inline]
    pub fn arm(&mut self, id: u32, delay: Option<u64>) -> Result<()> {
        let Some(delay) = delay else { return Ok(()) };
        // With no time between its ticks, nothing else would ever run.
        let period =
            if T::INFO.waits[id as usize].kind == WaitKind::Every { delay.max(1) } else { 0 };
        let (whole_id, delay) = (self.first_id + id, delay.max(period));
        let (clock, host) = self.clock_and_host();
        clock.arm(id, clock.time.now.saturating_add(delay), period);
        host.wake(&mut clock.time, whole_id, delay)
    }

    #[inline]
    pub fn invoke<R>(&mut self, id: u32, work: impl FnOnce(&mut Frame<'_, T, M, H, C>) -> R) -> R {
        let (clock, _) = self.clock_and_host();
        clock.time.last_order += 1;
        let (time, wait) = (clock.time, &mut clock.waits[id as usize]);
        let mut serial = if let Wait::Invoked { serial, .. } = *wait { serial } else { 0 };
        let Self { core, host, context, agenda, input, index, inspected, steps, first_id } = self;
        let result = host.in_wait(time, *first_id + id, &mut serial, |host| {
            let (index, inspected, steps, first_id) = (*index, *inspected, *steps, *first_id);
            work(&mut Frame {
                core,
                host,
                context,
                agenda,
                input,
                index,
                inspected,
                steps,
                first_id,
            })
        });
        self.clock_and_host().0.waits[id as usize] =
            Wait::Invoked { order: time.last_order, serial };
        result
    }

    /// Says which work the input that is offered next is an outcome of.
    #[inline(always)]
    pub(crate) fn set_outcome_of(&mut self, id: Option<u32>) {
        if const { T::INFO.invokes() } {
            self.clock_and_host().0.time.outcome_of = id.unwrap_or(NO_WORK);
        }
    }

    /// The work that the frame's input is an outcome of.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(crate) fn outcome_of(&self) -> Option<Work> {
        let clock = self.core.clock.get().filter(|_| const { T::INFO.invokes() })?;
        let id = clock.time.outcome_of;
        Some(Work { id, order: self.core.invoked(id)? })
    }

    /// Ends a wait of a state that is left.
    #[inline]
    pub fn cancel(&mut self, id: u32) {
        let whole_id = self.first_id + id;
        let (clock, host) = self.clock_and_host();
        if !matches!(clock.waits[id as usize], Wait::Idle) {
            clock.waits[id as usize] = Wait::Idle;
            host.cancel(&mut clock.time, whole_id);
        }
    }

    /// Spends a timeout, or arms its next tick. Says whether it was due.
    #[inline]
    pub(crate) fn take_due(&mut self, id: u32) -> Result<bool> {
        let whole_id = self.first_id + id;
        let (clock, host) = self.clock_and_host();
        let (Wait::Armed(timer), now) = (clock.waits[id as usize], clock.time.now) else {
            return Ok(false);
        };
        if timer.deadline > now {
            // Time has gone back, or the signal was another machine's.
            host.cancel(&mut clock.time, whole_id);
            return host.wake(&mut clock.time, whole_id, timer.deadline - now).map(|()| false);
        }
        clock.waits[id as usize] = Wait::Idle;
        if timer.period > 0
            && let Some(next) = next_tick(timer.deadline, timer.period, now)
        {
            clock.arm(id, next, timer.period);
            host.wake(&mut clock.time, whole_id, next - now)?;
        }
        Ok(!host.skips_timeouts())
    }

    /// Whether a wait has to begin, as a machine comes back, and if so whether it never has before.
    pub(crate) fn take_unbegun(&mut self, id: u32) -> Option<bool> {
        let (whole_id, kind) = (self.first_id + id, T::INFO.waits[id as usize].kind);
        let (clock, host) = self.clock_and_host();
        let wait = &mut clock.waits[id as usize];
        match *wait {
            Wait::Invoked { serial, .. } if host.continues_work(&clock.time, whole_id, serial) => {
                None
            }
            _ if kind == WaitKind::Invoke && host.pauses_work() => None,
            Wait::Invoked { serial, .. } if serial == 0 || !host.has_ended(serial) => Some(false),
            Wait::New => {
                *wait = Wait::Idle;
                Some(true)
            }
            // An entity's work that has ended stays listed, so that a rename cannot repeat it.
            Wait::Invoked { .. } | Wait::Idle | Wait::Armed(_) => None,
        }
    }
}
