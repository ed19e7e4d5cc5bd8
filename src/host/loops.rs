//! Loops around [`Host::step`].

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use super::Host;
use super::clock::{wait, whole_milliseconds};
use crate::{Next, ShutdownReport};

/// These loops step again at little cost, so their time is never more stale than this.
const LONGEST_STEP: Duration = Duration::from_micros(100);

/// About two microseconds, which is far less than waking a thread takes.
const SPINS: usize = 48;

impl<M: 'static> Host<M> {
    fn is_keeping_up(&self) -> bool {
        self.scheduler().is_idle() && !self.inbox.requests.has_batch()
    }

    /// Steps on this thread until the host ends, sleeping whenever it is idle.
    pub fn run(&mut self) -> ShutdownReport {
        let (parker, unparker) = parking::pair();
        let (waker, clock) = (Waker::from(unparker), self.clock());
        loop {
            let instant = Instant::now();
            let now = whole_milliseconds(clock.elapsed_at(instant));
            match self.step_within(now, instant, LONGEST_STEP, &waker) {
                // Another thread is sending. A moment's wait makes a batch of what it sends.
                Next::Now if self.is_keeping_up() => {
                    (0..SPINS).for_each(|_| std::hint::spin_loop())
                }
                Next::Now => {}
                Next::At(deadline) => _ = parker.park_timeout(clock.until(deadline)),
                Next::WhenWoken => parker.park(),
                Next::Never => return self.end.report(),
            }
        }
    }

    /// Steps until the host ends, on any executor. `sleep` is that executor's timer.
    ///
    /// The future is not `Send`. It yields after each step, and can be dropped between any two.
    pub async fn run_async<F: Future>(
        &mut self,
        sleep: impl FnMut(Duration) -> F,
    ) -> ShutdownReport {
        let clock = self.clock();
        self.run_by(|instant| clock.elapsed_at(instant), sleep, |_| ()).await
    }

    /// `elapsed` is given the present instant, and `stepped` is called after each step.
    pub(super) async fn run_by<F: Future>(
        &mut self,
        elapsed: impl Fn(Instant) -> Duration,
        mut sleep: impl FnMut(Duration) -> F,
        mut stepped: impl FnMut(&Self),
    ) -> ShutdownReport {
        let (mut timer, mut rings_at): (Pin<&mut Option<F>>, u64) = (pin!(None), 0);
        poll_fn(|context| {
            let instant = Instant::now();
            let now = whole_milliseconds(elapsed(instant));
            let next = self.step_within(now, instant, LONGEST_STEP, context.waker());
            stepped(self);
            match next {
                Next::Never => return Poll::Ready(self.end.report()),
                Next::WhenWoken => {}
                Next::Now => context.waker().wake_by_ref(),
                Next::At(deadline) => {
                    // A timer that rings early costs one step, which is cheaper than moving it.
                    if timer.is_none() || deadline < rings_at {
                        timer.set(Some(sleep(wait(elapsed(Instant::now()), deadline))));
                        rings_at = deadline;
                    }
                    if timer.as_mut().as_pin_mut().is_some_and(|it| it.poll(context).is_ready()) {
                        timer.set(None);
                        context.waker().wake_by_ref();
                    }
                }
            }
            Poll::Pending
        })
        .await
    }
}
