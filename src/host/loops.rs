//! Loops around [`Host::step`].

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Poll, Waker};
use std::time::Duration;

use super::clock::{wait, whole_milliseconds};
use super::{Host, Next, ShutdownReport};
use crate::Message;

impl<M: Message + 'static> Host<M> {
    /// Steps on this thread until the host ends, sleeping whenever it is idle.
    pub fn run(&mut self) -> ShutdownReport {
        let (parker, unparker) = parking::pair();
        let waker = Waker::from(unparker);
        loop {
            match self.step(self.clock.now(), &waker) {
                Next::Now => {}
                Next::At(deadline) => _ = parker.park_timeout(self.clock.until(deadline)),
                Next::WhenWoken => parker.park(),
                Next::Never => return self.finale.report(),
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
        let clock = self.clock;
        self.run_by(|| clock.elapsed(), sleep).await
    }

    /// [`run_async`](Self::run_async) on tokio's timer and clock, which a test can pause.
    #[cfg(feature = "tokio")]
    pub async fn run_tokio(&mut self) -> ShutdownReport {
        let before = self.clock.elapsed().max(Duration::from_millis(self.scheduler.now()));
        let start = tokio::time::Instant::now();
        self.run_by(|| before + start.elapsed(), tokio::time::sleep).await
    }

    async fn run_by<F: Future>(
        &mut self,
        elapsed: impl Fn() -> Duration,
        mut sleep: impl FnMut(Duration) -> F,
    ) -> ShutdownReport {
        let (mut timer, mut rings_at): (Pin<&mut Option<F>>, u64) = (pin!(None), 0);
        poll_fn(|context| {
            match self.step(whole_milliseconds(elapsed()), context.waker()) {
                Next::Never => return Poll::Ready(self.finale.report()),
                Next::WhenWoken => {}
                Next::Now => context.waker().wake_by_ref(),
                Next::At(deadline) => {
                    // A timer that rings early costs one step, which is cheaper than moving it.
                    if timer.is_none() || deadline < rings_at {
                        timer.set(Some(sleep(wait(elapsed(), deadline))));
                        rings_at = deadline;
                    }
                    if timer
                        .as_mut()
                        .as_pin_mut()
                        .is_some_and(|timer| timer.poll(context).is_ready())
                    {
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
