//! A host inside calloop's event loop.

use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Duration;

use calloop::{EventLoop, LoopSignal};
use xactor::Next;

struct WakeLoop(LoopSignal);

impl Wake for WakeLoop {
    fn wake(self: Arc<Self>) {
        self.0.wakeup();
    }
}

fn main() -> calloop::Result<()> {
    let mut event_loop = EventLoop::<()>::try_new()?;
    let waker = Waker::from(Arc::new(WakeLoop(event_loop.get_signal())));
    let (mut host, _) = xactor_loops::host();
    loop {
        let timeout = match host.step(host.clock().now(), &waker) {
            Next::Now => Some(Duration::ZERO),
            Next::At(deadline) => Some(host.clock().until(deadline)),
            Next::WhenWoken => None,
            Next::Never => return Ok(()),
        };
        event_loop.dispatch(timeout, &mut ())?;
    }
}
