//! Blocking for a host, on any thread but its own.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

const NEVER_ENDS: &str = "this `blocking_` call is on the host's own thread, so the host cannot \
    run while it waits; await the call of the same name, use the turn inside an actor, or start \
    the host with `Host::on_thread`";

#[derive(Clone, Copy)]
pub struct HostThread(ThreadId);

impl HostThread {
    pub fn current() -> Self {
        Self(thread::current().id())
    }

    fn is_current(self) -> bool {
        thread::current().id() == self.0
    }

    #[track_caller]
    pub fn block_on<T>(self, call: impl Future<Output = T>) -> T {
        let mut call = pin!(call);
        let result =
            futures_lite::future::block_on(poll_fn(|context| match call.as_mut().poll(context) {
                Poll::Pending if self.is_current() => Poll::Ready(None),
                poll => poll.map(Some),
            }));
        result.expect(NEVER_ENDS)
    }

    /// `None` after the timeout.
    #[track_caller]
    pub fn block_for<T>(self, timeout: Duration, call: impl Future<Output = T>) -> Option<T> {
        let (mut call, start) = (pin!(call), Instant::now());
        let (parker, unparker) = parking::pair();
        let waker = Waker::from(unparker);
        loop {
            if let Poll::Ready(result) = call.as_mut().poll(&mut Context::from_waker(&waker)) {
                return Some(result);
            }
            assert!(!self.is_current(), "{NEVER_ENDS}");
            parker.park_timeout(timeout.checked_sub(start.elapsed())?);
        }
    }
}
