//! Telling who sends, so that a job or an outlet's reader never waits for itself.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;

use crate::runtime::Sender;

/// How many messages a reader may send for each that it reads.
const ANSWERS: u8 = 8;

thread_local! {
    static IS_IN_JOB: Cell<bool> = const { Cell::new(false) };
    static ANSWERS_LEFT: Cell<u8> = const { Cell::new(0) };
}

/// Who is sending on this thread.
pub fn current() -> Sender {
    match (IS_IN_JOB.get(), ANSWERS_LEFT.get()) {
        (true, _) => Sender::Job,
        (false, 1..) => Sender::Reader,
        (false, 0) => Sender::Other,
    }
}

/// Notes that the gate has let a message of this thread's into the inbox.
pub fn has_sent() {
    ANSWERS_LEFT.update(|left| left.saturating_sub(1));
}

/// Has a reader's send that waits take its answer along. It may go on on another thread, or after
/// other tasks have used up this one's.
pub async fn as_same_sender<F: Future>(mut send: Pin<&mut F>) -> F::Output {
    let mut own = ANSWERS_LEFT.get().min(1);
    ANSWERS_LEFT.update(|left| left - own);
    poll_fn(|context| {
        let others = ANSWERS_LEFT.replace(own);
        let poll = send.as_mut().poll(context);
        own = ANSWERS_LEFT.replace(others);
        poll
    })
    .await
}

pub fn as_job<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_IN_JOB.set(self.0);
        }
    }
    let _restore = Restore(IS_IN_JOB.replace(true));
    work()
}

/// Notes that this thread has read from an outlet.
pub fn has_read<M>(_: &M) {
    ANSWERS_LEFT.set(ANSWERS);
}
