//! Telling who sends, so that a job or an outlet's reader never waits for itself.

use std::cell::Cell;

use crate::runtime::Sender;

/// How many messages a reader may send for each that it reads.
const ANSWERS: u8 = 8;

thread_local! {
    static IS_IN_JOB: Cell<bool> = const { Cell::new(false) };
    static ANSWERS_LEFT: Cell<u8> = const { Cell::new(0) };
}

/// Who is sending on this thread.
pub fn current() -> Sender {
    match (IS_IN_JOB.get(), ANSWERS_LEFT.replace(ANSWERS_LEFT.get().saturating_sub(1))) {
        (true, _) => Sender::Job,
        (false, 1..) => Sender::Reader,
        (false, 0) => Sender::Other,
    }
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
