use std::pin::pin;
use std::time::Duration;

use futures_lite::future::{block_on, poll_once};
use xactor::prelude::*;
use xactor::{
    AskError, HostBuilder, Name, Next, Restart, SendError, ShutdownReport, Strategy, Supervisor,
};

use crate::offload::Shelf;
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

/// Does `act` every ten milliseconds.
fn ticker(act: Do) -> Do {
    order(move |turn| {
        act.0.run(turn)?;
        Ok(turn.wake_after(10, ticker(act.clone()))?)
    })
}

#[test]
fn a_shutdown_waits_for_the_jobs_begun_so_far_and_not_for_a_tickers_later_ones() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    let [early, late] = <[Shelf; 2]>::default();
    rig.host.set_executor(early.clone());
    handle
        .try_send(rig.puppet, ticker(order(|turn| Ok(turn.run_blocking(|| Number(1))?))))
        .unwrap();
    assert_eq!([0, 10].map(|now| rig.settle(now)), [Next::At(10), Next::At(20)]);
    handle.shutdown();
    rig.host.set_executor(late);
    assert_eq!([15, 20, 30].map(|now| rig.settle(now)), [20, 30, 40].map(Next::At));
    early.run();
    assert_eq!((rig.settle(35), rig.numbers.take()), (Next::Never, vec![1, 1]));
    assert_eq!(handle.blocking_join().cancelled_jobs, 2);
}

#[test]
fn a_ticker_that_feeds_a_failing_child_holds_up_no_shutdown() {
    let ((mut rig, handle), name) = (Rig::new(HostBuilder::new()), Name::new());
    let child = name.clone();
    let supervisor = || Supervisor::new(Strategy::OneForOne);
    rig.spawn(move |host| {
        host.spawn(supervisor().named_child(&child, Restart::Always, Puppet::default))
    });
    let bad_jobs = order(move |turn| {
        Ok((0..2).try_for_each(|_| turn.send(&name, order(|_| Err("bad".into()))))?)
    });
    handle.try_send(rig.puppet, ticker(bad_jobs)).unwrap();
    (0..100).for_each(|now| _ = rig.settle(now));
    handle.shutdown();
    assert!((100..300).any(|now| rig.settle(now) == Next::Never));
}

#[test]
fn a_shutdown_that_has_waited_ten_seconds_says_what_for_and_waits_on() {
    let ((mut rig, handle), shelf) = (Rig::new(HostBuilder::new()), Shelf::default());
    rig.host.set_executor(shelf.clone());
    handle.try_send(rig.puppet, order(|turn| Ok(turn.run_blocking(|| Number(1))?))).unwrap();
    handle.shutdown();
    assert_eq!([0, 9999].map(|now| rig.settle(now)), [Next::At(10_000); 2]);
    assert!(rig.incidents.take().is_empty());
    assert_eq!(rig.settle(10_000), Next::At(20_000));
    assert_eq!(rig.incidents.take(), ["the shutdown has waited 10 s, for offloaded jobs (1)"]);
    shelf.run();
    assert_eq!((rig.settle(15_000), rig.numbers.take()), (Next::Never, vec![1]));
}

#[test]
fn what_a_stop_method_sends_to_an_outlet_gets_out() {
    struct Polite(ActorRef);
    #[actor(message = Msg)]
    impl Polite {
        #[stop]
        fn stop(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
            turn.send(self.0, Number(7))
        }
    }
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    let outlet = rig.host.outlet(1);
    let to = outlet.address();
    rig.spawn(move |host| host.spawn(Polite(to)));
    handle.shutdown();
    assert_eq!(rig.host.run(), ShutdownReport::default());
    assert_eq!([outlet.try_recv(), outlet.blocking_recv()].map(number), [Some(7), None]);
}

#[test]
fn tickers_that_keep_a_host_busy_hold_up_no_shutdown() {
    let (mut rig, handle) = Rig::new(HostBuilder::new().turns_per_step(1));
    (0..3).for_each(|_| rig.host.send(rig.puppet, ticker(order(|_| Ok(())))).unwrap());
    (0..20).for_each(|step| assert_eq!(rig.step(step * 10), Next::Now));
    handle.shutdown();
    assert!((20..30).any(|step| rig.step(step * 10) == Next::Never));
    assert_eq!(handle.blocking_join().dropped, []);
}

#[test]
fn a_shutdown_sees_a_chain_of_timers_with_no_delay_through() {
    fn count_down(left: u32) -> Do {
        order(move |turn| match left {
            0 => Ok(turn.send(turn.me(), Number(0))?),
            _ => Ok(turn.wake_after(0, count_down(left - 1))?),
        })
    }
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    handle.try_send(rig.puppet, count_down(10)).unwrap();
    handle.shutdown();
    assert!((0..50).any(|now| rig.step(now * 7) == Next::Never));
    assert_eq!(rig.numbers.take(), [0]);
}
