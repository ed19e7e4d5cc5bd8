use std::pin::pin;
use std::time::Duration;

use futures_lite::future::{block_on, poll_once};
use xactor::prelude::*;
use xactor::{AskError, HostBuilder, Next, SendError, ShutdownReport};

use crate::rig::*;

#[test]
fn a_graceful_shutdown_handles_what_was_accepted_and_no_more() {
    let (mut rig, handle) = Rig::new(HostBuilder::new().turns_per_step(1));
    (1..=3).for_each(|sent| handle.try_send(rig.puppet, Number(sent)).unwrap());
    handle.shutdown();
    assert!(matches!(
        handle.blocking_send(rig.puppet, Number(4)),
        Err(SendError::Closed(Msg::Number(4)))
    ));
    assert_eq!(rig.host.run(), ShutdownReport::default());
    assert_eq!(rig.numbers.take(), [1, 2, 3]);
}

#[test]
fn a_graceful_shutdown_waits_for_an_ask_and_not_for_other_timers() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    let later = order(|turn| {
        let asker = turn.sender().unwrap();
        turn.wake_at(30, order(move |turn| Ok(turn.send(asker, Number(9))?)))?;
        Ok(turn.wake_at(1000, Number(1))?)
    });
    let mut ask = pin!(handle.ask(rig.puppet, later, PATIENCE));
    assert!(block_on(poll_once(&mut ask)).is_none());
    handle.shutdown();
    assert_eq!([0, 30].map(|now| rig.settle(now)), [Next::At(30), Next::Never]);
    assert_eq!(number(block_on(ask).ok()), Some(9));
    assert_eq!(handle.blocking_join().cancelled_timers, 1);
}

#[test]
fn an_immediate_shutdown_reports_what_it_dropped() {
    let (mut rig, handle) = Rig::new(HostBuilder::new().turns_per_step(1));
    let fill_mailbox = order(|turn| Ok(turn.send(turn.me(), Spin).and(turn.wake_at(9, Spin))?));
    handle.try_send(rig.puppet, fill_mailbox).unwrap();
    assert_eq!(rig.step(0), Next::Now);
    handle.try_send(rig.puppet, Number(1)).unwrap();
    let (mut ask, mut call) =
        (pin!(handle.ask(rig.puppet, order(|_| Ok(())), PATIENCE)), pin!(handle.call(|_| ())));
    assert!(block_on(poll_once(&mut ask)).is_none() && block_on(poll_once(&mut call)).is_none());

    handle.shutdown_now();
    assert_eq!(rig.step(0), Next::Never);
    let report = handle.blocking_join();
    assert_eq!(report.dropped, ["Spin", "Number", "Do"].map(|name| (rig.puppet.untyped(), name)));
    assert_eq!((report.dropped_calls, report.cancelled_timers), (1, 1));
    assert_eq!(
        (block_on(ask).err(), block_on(call).err()),
        (Some(AskError::Closed), Some(xactor::Closed))
    );
}

#[test]
fn a_grace_period_ends_work_that_would_not() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    handle.try_send(rig.puppet, Spin).unwrap();
    handle.shutdown_within(Duration::from_millis(100));
    assert_eq!([5, 104, 105].map(|now| rig.step(now)), [Next::Now, Next::Now, Next::Never]);
    assert_eq!(handle.blocking_join().dropped.len(), 1);
}

#[test]
fn dropping_a_host_releases_all_who_wait() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    let (mut wait, outlet) = (pin!(handle.wait(rig.puppet)), rig.host.outlet(1));
    assert!(block_on(poll_once(&mut wait)).is_none());
    assert_eq!(rig.settle(0), Next::WhenWoken);
    drop(rig);
    assert_eq!(block_on(wait).unwrap().status, Some(Status::Stopped));
    assert!(outlet.blocking_recv().is_none());
    assert_eq!(handle.blocking_join(), ShutdownReport::default());
}

#[test]
fn an_ask_that_its_caller_gave_up_is_delivered_and_holds_up_no_shutdown() {
    for is_taken_in in [false, true] {
        let (mut rig, handle) = Rig::new(HostBuilder::new());
        {
            let mut plain = pin!(handle.ask(rig.puppet, Number(1), Duration::MAX));
            let mut addressed = pin!(handle.ask_with(rig.puppet, |_| Number(2), Duration::MAX));
            assert!(block_on(poll_once(&mut plain)).is_none());
            assert!(block_on(poll_once(&mut addressed)).is_none());
            if is_taken_in {
                assert_eq!(rig.settle(0), Next::At(u64::MAX));
            }
        }
        assert_eq!(rig.settle(0), Next::WhenWoken, "no timer is left");
        handle.shutdown();
        assert_eq!(rig.settle(0), Next::Never);
        assert_eq!(rig.numbers.take(), [1, 2]);
    }
}

#[test]
fn unhandled_input_that_panics_when_dropped_does_not_cost_the_report() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    for bomb in [explosive(), explosive()] {
        handle.try_send(rig.puppet, bomb).unwrap();
    }
    handle.shutdown_now();
    assert_eq!(rig.step(0), Next::Never);
    assert_eq!(handle.blocking_join().dropped.len(), 2);
}
