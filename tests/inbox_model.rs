//! The host's inbox under loom, with up to two preemptions. A lost wake-up shows as a deadlock.

#[expect(dead_code, reason = "`is_closed` only reads")]
#[path = "../src/host/batch_queue.rs"]
mod batch_queue;

use std::future::poll_fn;
use std::task::{Context, Waker};

use batch_queue::{Receiver, Refused, Sender, bounded};
use loom::future::block_on;
use loom::sync::{Mutex, MutexGuard};
use loom::thread::{JoinHandle, spawn};

/// What a host does: it takes all that there is, and sleeps until there is more.
fn receive_all(mut receiver: Receiver<u8>) -> Vec<u8> {
    let mut received = Vec::new();
    while block_on(poll_fn(|context| receiver.poll_waiting(context.waker()))) {
        received.extend(receiver.take());
    }
    received
}

/// Gives the items that were accepted.
fn send_elsewhere(sender: Sender<u8>, items: &'static [u8]) -> JoinHandle<Vec<u8>> {
    spawn(move || {
        items.iter().copied().filter(|&item| block_on(sender.send(item)).is_ok()).collect()
    })
}

fn model(check: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(2);
    builder.check(check);
}

#[test]
fn senders_that_wait_all_get_through() {
    model(|| {
        let (sender, receiver) = bounded(1);
        assert!(sender.try_send_with(|| 0).is_ok());
        let senders = [send_elsewhere(sender.clone(), &[1]), send_elsewhere(sender, &[2])];
        let mut received = receive_all(receiver);
        received[1..].sort_unstable();
        assert_eq!(received, [0, 1, 2]);
        assert_eq!(senders.map(|sender| sender.join().unwrap()), [[1], [2]]);
    });
}

#[test]
fn exactly_what_was_accepted_before_a_close_arrives() {
    model(|| {
        let (sender, receiver) = bounded(1);
        let sending = send_elsewhere(sender.clone(), &[1, 2]);
        let closing = spawn(move || sender.close());
        assert_eq!(receive_all(receiver), sending.join().unwrap());
        closing.join().unwrap();
    });
}

#[test]
fn the_receivers_close_releases_a_sender_that_waits() {
    model(|| {
        let (sender, mut receiver) = bounded(1);
        let sending = send_elsewhere(sender, &[1, 2]);
        assert_eq!(receiver.close(), sending.join().unwrap());
    });
}

#[test]
fn a_sender_that_gives_up_passes_its_room_on() {
    model(|| {
        let (sender, receiver) = bounded(1);
        assert!(sender.try_send(1).is_ok());
        assert!(matches!(sender.try_send(2), Err(Refused::Full(2))));
        let quitter = sender.clone();
        let quitting = spawn(move || {
            let mut send = Box::pin(quitter.send(3));
            send.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready()
        });
        let patient = send_elsewhere(sender, &[4]);
        let mut received = receive_all(receiver);
        received.sort_unstable();
        let expected: &[u8] = if quitting.join().unwrap() { &[1, 3, 4] } else { &[1, 4] };
        assert_eq!((&received[..], patient.join().unwrap()), (expected, vec![4]));
    });
}
