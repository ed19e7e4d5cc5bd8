//! The thread that makes a host's calls to its store.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::batch_queue::Sender;
use super::inbox::Control;
use crate::entity::{StoreCall, StoreReply};
use crate::runtime::{EntityInput, shielded};
use crate::store::{Opening, Store, StoreError, StoreErrorKind};

const RENEWAL_INTERVAL: Duration = Duration::from_millis(250);

/// How long a host that ends waits for its store to be closed.
const CLOSING_TIME: Duration = Duration::from_secs(5);

pub struct StoreThread {
    calls: Option<mpsc::Sender<StoreCall>>,
    closed: oneshot::Receiver<()>,
}

type Acquire = fn(&mut dyn Store) -> Result<Opening, StoreError>;

impl StoreThread {
    /// Returns once `acquire` has. That too runs on the thread, where no async runtime is in the way.
    pub fn start(
        mut store: impl Store,
        host: Sender<Control>,
        acquire: Acquire,
    ) -> Result<(Self, Opening), StoreError> {
        let ((calls, inbox), (opened, opening)) = (mpsc::channel(), oneshot::channel());
        let (close, closed) = oneshot::channel();
        let serve = move || {
            let opening = acquire(&mut store);
            if let (true, Ok(())) = (opening.is_ok(), opened.send(opening)) {
                serve(&mut store, &inbox, &host);
            }
            drop((store, close));
        };
        let thread = thread::Builder::new().name("xactor-store".into()).spawn(serve);
        thread.map_err(|error| unavailable(&format!("its thread did not start: {error}")))?;
        let opening = opening.recv().unwrap_or_else(|_| Err(unavailable("it panicked")))?;
        Ok((Self { calls: Some(calls), closed }, opening))
    }

    pub fn call(&self, call: StoreCall) {
        // The thread ends only once the host has.
        _ = self.calls.as_ref().map(|calls| calls.send(call));
    }
}

/// So the store is closed and free by the time that the host has ended, unless it hangs.
impl Drop for StoreThread {
    fn drop(&mut self) {
        self.calls = None;
        _ = self.closed.recv_timeout(CLOSING_TIME);
    }
}

fn unavailable(why: &str) -> StoreError {
    StoreError::new(StoreErrorKind::Unavailable, format_args!("the store cannot be used: {why}"))
}

fn serve(store: &mut dyn Store, calls: &Receiver<StoreCall>, host: &Sender<Control>) {
    let tell = |input| host.try_send(Control::Entities(Box::new(input))).is_ok();
    let mut renewal = Instant::now() + RENEWAL_INTERVAL;
    loop {
        let input = match renewal
            .checked_duration_since(Instant::now())
            .map(|left| calls.recv_timeout(left))
        {
            Some(Ok(call)) => {
                let reply = shielded(|| call.make(store));
                EntityInput::Reply(
                    reply.unwrap_or_else(|| StoreReply::Failed(unavailable("it panicked"))),
                )
            }
            Some(Err(RecvTimeoutError::Disconnected)) => return,
            Some(Err(RecvTimeoutError::Timeout)) | None => {
                let renewed = shielded(|| store.renew());
                renewal = Instant::now() + RENEWAL_INTERVAL;
                let Some(Err(error)) = renewed else { continue };
                EntityInput::RenewalFailed(error)
            }
        };
        if !tell(input) {
            return;
        }
    }
}
