//! What happens at the inbox's lock and its gate.

use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Wake, Waker};
use std::thread;

use futures_lite::future::{block_on, poll_once};
use xactor::prelude::*;
use xactor::{Handle, Host, HostBuilder, Outlet};

use crate::rig::*;

/// Fails, and does not hang, if `act` waits for itself.
fn on_own_thread<T: Send + 'static>(act: impl FnOnce() -> T + Send + 'static) -> T {
    let (done, result) = mpsc::channel();
    thread::spawn(move || done.send(act()));
    result.recv_timeout(PATIENCE).expect("it returns")
}

#[test]
fn a_conversion_can_use_the_handle() {
    struct Second<'a>(&'a Handle<Msg>, ActorRef, u32);

    impl From<Second<'_>> for Msg {
        fn from(Second(handle, to, first): Second) -> Self {
            handle.clone().try_send(to, Number(first)).unwrap();
            Self::Number(first + 1)
        }
    }

    let numbers = on_own_thread(|| {
        let (mut rig, handle) = Rig::new(HostBuilder::new());
        let to = rig.puppet.untyped();
        for _ in 0..2 {
            handle.try_send(to, Second(&handle, to, 0)).unwrap();
            handle.blocking_send(to, Second(&handle, to, 2)).unwrap();
            block_on(handle.send(to, Second(&handle, to, 4))).unwrap();
        }
        _ = rig.settle(0);
        rig.numbers.take()
    });
    assert_eq!(numbers, [0, 1, 2, 3, 4, 5].repeat(2));
}

/// The last waker of a task, whose future has a handle.
fn task_with(handle: &Handle<Msg>) -> Waker {
    struct Task(#[expect(dead_code, reason = "it is only dropped")] Handle<Msg>);

    #[expect(clippy::manual_noop_waker, reason = "it has to own the handle")]
    impl Wake for Task {
        fn wake(self: Arc<Self>) {}
    }

    Arc::new(Task(handle.clone())).into()
}

#[test]
fn a_waker_that_is_replaced_can_own_a_handle() {
    let is_sent = on_own_thread(|| {
        let (mut host, handle) = HostBuilder::new().inbox(1).build();
        let puppet = Host::spawn(&mut host, Puppet::default());
        (0..3).for_each(|_| _ = host.step(0, &task_with(&handle)));
        handle.try_send(puppet, Number(0)).unwrap();
        let mut send = pin!(handle.send(puppet, Number(1)));
        for _ in 0..3 {
            assert!(send.as_mut().poll(&mut Context::from_waker(&task_with(&handle))).is_pending());
        }
        _ = host.step(0, Waker::noop());
        block_on(send).is_ok()
    });
    assert!(is_sent);
}

/// A full inbox of one place, and a puppet that is held for an outlet, of which one is read.
fn reader_at_a_full_inbox() -> (Rig, Handle<Msg>, Outlet<Msg>) {
    let (mut rig, handle) = Rig::new(HostBuilder::new().inbox(1));
    let (outlet, other) = (rig.host.outlet(1), rig.host.spawn(Puppet::default()));
    let to = outlet.address();
    let burst = order(move |turn| Ok((0..2000).try_for_each(|sent| turn.send(to, Number(sent)))?));
    handle.try_send(rig.puppet, burst).unwrap();
    _ = [0, 1].map(|now| rig.settle(now));
    assert!(handle.try_send(rig.puppet, Spin).is_err());
    handle.try_send(other, Number(0)).unwrap();
    assert!(outlet.try_recv().is_some());
    (rig, handle, outlet)
}

fn answers_left(rig: &mut Rig, handle: &Handle<Msg>) -> usize {
    let accepted = (0..100).take_while(|_| {
        _ = rig.settle(1);
        handle.try_send(rig.puppet, Number(0)).is_ok()
    });
    accepted.count()
}

#[test]
fn only_an_answer_that_is_accepted_counts_against_a_reader() {
    let (mut rig, handle, _outlet) = reader_at_a_full_inbox();
    (0..20).for_each(|_| assert!(handle.try_send(rig.puppet, Spin).is_err()));
    assert_eq!(answers_left(&mut rig, &handle), 8);
}

#[test]
fn an_answer_that_waits_for_room_counts_once_even_if_it_goes_on_on_another_thread() {
    let (mut rig, handle, _outlet) = reader_at_a_full_inbox();
    let mut send = pin!(handle.send(rig.puppet, Number(0)));
    (0..20).for_each(|_| assert!(block_on(poll_once(&mut send)).is_none()));
    _ = rig.settle(1);
    let sent = thread::scope(|scope| scope.spawn(|| block_on(poll_once(send))).join().unwrap());
    assert!(matches!(sent, Some(Ok(()))));

    _ = rig.settle(1);
    handle.try_send(rig.puppet, Number(0)).unwrap();
    let mut ask = pin!(handle.ask(rig.puppet, Number(0), PATIENCE));
    (0..20).for_each(|_| assert!(block_on(poll_once(&mut ask)).is_none()));
    _ = rig.settle(1);
    assert!(block_on(poll_once(&mut ask)).is_none());
    assert_eq!(answers_left(&mut rig, &handle), 5);
    assert_eq!(rig.numbers.take().len(), 8);
}
