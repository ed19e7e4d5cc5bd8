//! Charts with `async fn` actions.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use xactor::Error;

use crate::support::*;

async fn yield_once() {
    let mut has_waited = false;
    std::future::poll_fn(|_| {
        if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

/// Its output, and how often it waited.
fn finish<T>(future: impl Future<Output = T> + Send) -> (T, usize) {
    let (mut future, mut context) = (pin!(future), Context::from_waker(Waker::noop()));
    let outputs = (0..).map(|waits| (future.as_mut().poll(&mut context), waits));
    outputs
        .filter_map(
            |(poll, waits)| if let Poll::Ready(it) = poll { Some((it, waits)) } else { None },
        )
        .next()
        .unwrap()
}

struct Driver;

#[state_machine(message = Msg, context = Vec<u32>)]
impl Driver {
    states! { initial Booting, parallel Up { L { initial Idle(u32), final Off }, R { initial final Fine } }, final Down }
    transitions! {
        Booting + entry / write(0),
        Booting + Job / defer,
        Booting + after(5) / probe => Idle,
        Idle + Job [{ event.0 > 0 }] / write(event.0 + *idle),
        Idle + Back => Off,
        Up + done / write(9) => Down,
    }

    async fn write(bus: &mut Vec<u32>, word: u32) {
        yield_once().await;
        bus.push(word);
    }

    async fn probe(&mut self) -> u32 {
        yield_once().await;
        100
    }
}

#[test]
fn each_call_waits_for_its_actions() {
    let (mut driver, mut bus) = (Machine::new(Driver), Vec::new());
    assert_eq!(finish(driver.dispatch_with(&mut bus, Job(1))), (Ok(true), 1));
    assert_eq!(finish(driver.advance_with(&mut bus, 5)), (Ok(()), 2));
    assert_eq!(finish(driver.dispatch_with(&mut bus, Job(0))), (Ok(false), 0));
    assert_eq!(finish(driver.dispatch_with(&mut bus, Back)), (Ok(true), 1));
    assert_eq!((bus, driver.is_finished()), (vec![0, 101, 9], true));
}

#[test]
fn dropping_an_unfinished_call_fails_the_machine() {
    struct Subject;
    #[state_machine(message = Msg)]
    impl Subject {
        states! { initial A, B }
        transitions! { A + Go / wait => B }
        async fn wait() {
            yield_once().await;
        }
    }
    let mut machine = Machine::new(Subject);
    drop(machine.dispatch(Go));
    assert!(!machine.has_failed());
    assert!(pin!(machine.dispatch(Go)).poll(&mut Context::from_waker(Waker::noop())).is_pending());
    assert_eq!(finish(machine.dispatch(Go)).0, Err(Error::MachineFailed));
}
