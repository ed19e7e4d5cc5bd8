//! A bound for the peers' unbounded queues: the sender waits while the receiver is behind.

use std::sync::atomic::{AtomicU64, Ordering};

/// What may wait for a host: its inbox, the batch that it has taken, and the actor's backlog.
const BOUND: u64 = 3 * 1024;

/// The two threads touch the count once for this many messages.
const STRIDE: u64 = 256;

/// Each lap has a process of its own.
static HANDLED: AtomicU64 = AtomicU64::new(0);

/// Called with each number from 0, before it is sent.
#[inline]
pub fn wait_for_room(number: u64) {
    while number.is_multiple_of(STRIDE) && number - HANDLED.load(Ordering::Relaxed) >= BOUND {
        std::thread::yield_now();
    }
}

#[inline]
pub fn note_handled(number: u64) {
    if number.is_multiple_of(STRIDE) {
        HANDLED.store(number, Ordering::Relaxed);
    }
}
