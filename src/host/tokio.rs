//! A host on tokio.

use std::any::Any;
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::time::Instant;

use super::{Executor, Host, Work};
use crate::ShutdownReport;

impl Executor for Handle {
    fn spawn(&self, work: Work) {
        Self::spawn(self, work);
    }

    fn spawn_blocking(&self, work: Box<dyn FnOnce() + Send>) {
        Self::spawn_blocking(self, work);
    }
}

/// The future of [`Host::run_tokio`]. It is not `Send`: await it in `main`, in a test or on a
/// `LocalSet`, or use [`Host::on_thread`].
#[must_use = "a host does nothing until this is awaited"]
pub struct RunTokio<'a>(Pin<Box<dyn AwaitThisInMainOrOnALocalSetOrUseHostOnThread + 'a>>);

/// `tokio::spawn` then gives one error, with this name in it, and not one for each of a host's parts.
trait AwaitThisInMainOrOnALocalSetOrUseHostOnThread: Future<Output = ShutdownReport> {}

impl<F: Future<Output = ShutdownReport>> AwaitThisInMainOrOnALocalSetOrUseHostOnThread for F {}

impl Future for RunTokio<'_> {
    type Output = ShutdownReport;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<ShutdownReport> {
        self.0.as_mut().poll(context)
    }
}

impl fmt::Debug for RunTokio<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunTokio").finish_non_exhaustive()
    }
}

/// One moment, on tokio's clock and on the host's.
#[derive(Clone, Copy)]
struct Anchor(Instant, Duration);

impl<M: 'static> Host<M> {
    /// [`run_async`](Self::run_async) on tokio's timer and clock, which a test can pause. Unless the
    /// host has an [executor](Self::set_executor), this runtime becomes that.
    pub fn run_tokio(&mut self) -> RunTokio<'_> {
        RunTokio(Box::pin(async {
            self.jobs.executor.get_or_insert_with(|| Box::new(Handle::current()));
            let Anchor(start, before) = self.anchor();
            // A paused clock jumps ahead whenever tokio is idle, but not while it has blocking work.
            let mut blocker = None;
            let follow_thread_pool = |host: &Self| match host.jobs.on_thread_pool {
                0 => blocker = None,
                _ => _ = blocker.get_or_insert_with(block_until_dropped),
            };
            self.run_by(|_| before + start.elapsed(), tokio::time::sleep, follow_thread_pool).await
        }))
    }

    /// It is kept from run to run, since tokio's clock may be far from the real one.
    fn anchor(&mut self) -> Anchor {
        let now = Duration::from_millis(self.scheduler().now().saturating_sub(self.pace.offset));
        let kept = self.pace.anchor.as_deref().and_then(<dyn Any>::downcast_ref::<Anchor>).copied();
        let anchor = kept
            .filter(|Anchor(start, before)| *before + start.elapsed() >= now)
            .unwrap_or_else(|| Anchor(Instant::now(), self.clock().elapsed().max(now)));
        self.pace.anchor = Some(Box::new(anchor));
        anchor
    }
}

fn block_until_dropped() -> oneshot::Sender<()> {
    let (sender, receiver) = oneshot::channel();
    tokio::task::spawn_blocking(|| receiver.recv());
    sender
}
