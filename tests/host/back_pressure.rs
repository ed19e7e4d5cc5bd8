//! What is slow holds up those who feed it, and nobody else.

use std::pin::pin;
use std::time::Duration;

use futures_lite::future::{block_on, poll_once};
use xactor::prelude::*;
use xactor::{Handle, HostBuilder, Name, Next, NoAnswer, Restart, Strategy, Supervisor};

use crate::offload::Shelf;
use crate::rig::*;

/// The backlog, the inbox, and the batch that the host has taken from that.
const MOST_ACCEPTED: usize = 3 * 1024 + 256;

/// Sends for as long as the host lets it, with a step after each try. Says how many it took.
fn flood(rig: &mut Rig, handle: &Handle<Msg>, to: ActorRef<Puppet>, message: &Do) -> usize {
    let mut accepted = 0;
    for _ in 0..50 {
        accepted += (0..).take_while(|_| handle.try_send(to, message.clone()).is_ok()).count();
        _ = rig.step(0);
    }
    accepted
}

fn assert_answers_at_once(rig: &mut Rig, handle: &Handle<Msg>) {
    let idle = rig.host.spawn(Puppet::default());
    let mut ask = pin!(handle.ask(idle, order(|turn| Ok(turn.reply(Number(7))?)), PATIENCE));
    // A step may end after one turn, if the machine is slow.
    let answer = (0..8).find_map(|_| {
        _ = rig.step(0);
        block_on(poll_once(&mut ask))
    });
    assert_eq!(number(answer.and_then(Result::ok)), Some(7));
}

#[test]
fn an_idle_actor_answers_while_another_has_a_huge_backlog() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    let burst = order(|turn| Ok((0..900_000).try_for_each(|_| turn.send(turn.me(), Number(0)))?));
    handle.try_send(rig.puppet, burst).unwrap();
    (0..2).for_each(|_| assert_eq!(rig.step(0), Next::Now));
    (0..3).for_each(|_| assert_answers_at_once(&mut rig, &handle));
    assert!(handle.try_send(rig.puppet, Number(1)).is_err(), "its own senders wait");
}

#[test]
fn an_idle_actor_answers_while_a_producer_that_yields_outruns_its_consumer() {
    fn produce(sink: ActorRef<Puppet>) -> Do {
        order(move |turn| {
            (0..1000).try_for_each(|_| turn.send(sink, Number(0)))?;
            Ok(turn.wake_after(0, produce(sink))?)
        })
    }
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    let sink = rig.host.spawn(Puppet::default());
    handle.try_send(rig.puppet, produce(sink)).unwrap();
    for _ in 0..5 {
        (0..20).for_each(|_| assert_eq!(rig.step(0), Next::Now));
        assert_answers_at_once(&mut rig, &handle);
    }
}

#[test]
fn those_who_feed_a_busy_actor_through_another_wait_too() {
    let (mut rig, handle) = Rig::new(HostBuilder::new().turns_per_step(64));
    let busy = rig.host.spawn(Puppet::default());
    let forward = order(move |turn| Ok((0..20).try_for_each(|_| turn.send(busy, Number(0)))?));
    let front = rig.puppet;
    assert!(flood(&mut rig, &handle, front, &forward) <= MOST_ACCEPTED);
    assert_eq!(rig.settle(0), Next::WhenWoken);
    assert!(handle.try_send(front, forward).is_ok());
}

#[test]
fn long_chains_are_no_backlog() {
    let (mut rig, handle) = Rig::new(HostBuilder::new().backlog(4));
    (0..8).for_each(|_| handle.try_send(rig.puppet, Spin).unwrap());
    assert!((0..10_000).any(|now| {
        _ = rig.step(now);
        now > 0 && handle.try_send(rig.puppet, Number(1)).is_ok()
    }));
}

#[test]
fn slow_jobs_hold_up_the_inputs_that_start_them() {
    let ((mut rig, handle), shelf) = (Rig::new(HostBuilder::new()), Shelf::default());
    rig.host.set_executor(shelf.clone());
    let (start, employer) = (order(|turn| Ok(turn.run_blocking(|| Number(1))?)), rig.puppet);
    let accepted = flood(&mut rig, &handle, employer, &start);
    assert!((1024..=MOST_ACCEPTED).contains(&accepted), "{accepted}");
    _ = rig.settle(1);
    assert_answers_at_once(&mut rig, &handle);

    let mut send = pin!(handle.send(employer, Number(2)));
    assert!(block_on(poll_once(&mut send)).is_none());
    shelf.run();
    assert_eq!((rig.settle(2), rig.numbers.take().len()), (Next::WhenWoken, accepted));
    assert!(block_on(send).is_ok());
}

#[test]
fn jobs_that_are_spread_over_many_actors_are_bounded_too() {
    let ((mut rig, handle), shelf) = (Rig::new(HostBuilder::new().backlog(4)), Shelf::default());
    rig.host.set_executor(shelf);
    let start = order(|turn| Ok(turn.run_blocking(|| Number(1))?));
    let accepted = (0..1000).take_while(|&now| {
        let employer = rig.host.spawn(Puppet::default());
        _ = rig.settle(now);
        handle.try_send(employer, start.clone()).is_ok()
    });
    assert_eq!(accepted.count(), 4 * 64);
}

#[test]
fn bad_jobs_for_a_supervised_actor_hold_up_only_its_senders() {
    let ((mut rig, handle), name) = (Rig::new(HostBuilder::new()), Name::new());
    let (child, supervisor) = (name.clone(), || Supervisor::new(Strategy::OneForOne));
    rig.spawn(move |host| {
        host.spawn(supervisor().named_child(&child, Restart::Always, Puppet::default))
    });
    let (bad, mut accepted) = (order(|_| Err("bad".into())), 0);
    for now in 0..200 {
        accepted += (0..).take_while(|_| handle.try_send(&name, bad.clone()).is_ok()).count();
        _ = rig.settle(now);
    }
    assert!(accepted <= MOST_ACCEPTED, "{accepted}");
    assert_answers_at_once(&mut rig, &handle);
}

#[test]
fn an_asks_timeout_covers_its_wait_for_room() {
    let (mut rig, handle) = Rig::new(HostBuilder::new().inbox(1));
    handle.try_send(rig.puppet, Number(1)).unwrap();
    let outcome = block_on(handle.ask(rig.puppet, Number(2), Duration::from_millis(5)));
    assert_eq!(outcome.err(), Some(NoAnswer::Timeout.into()));
    assert_eq!((rig.settle(0), rig.numbers.take()), (Next::WhenWoken, vec![1]));

    let mut ask = pin!(handle.ask(rig.puppet, Number(3), Duration::from_millis(20)));
    assert!(block_on(poll_once(&mut ask)).is_none());
    std::thread::sleep(Duration::from_millis(20));
    assert_eq!(rig.settle(0), Next::At(1), "its time ran out in the inbox");
}

fn burst(to: ActorRef, count: u32) -> Do {
    order(move |turn| Ok((0..count).try_for_each(|sent| turn.send(to, Number(sent)))?))
}

#[test]
fn a_burst_reaches_a_reader_that_keeps_reading() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    let outlet = rig.host.outlet(64);
    handle.try_send(rig.puppet, burst(outlet.address(), 1000)).unwrap();
    for sent in 0..1000 {
        _ = rig.settle(u64::from(sent) * 10);
        assert_eq!(number(outlet.try_recv()), Some(sent));
    }
    assert_eq!((rig.settle(20_000), outlet.is_cut_off()), (Next::WhenWoken, false));
}

#[test]
fn a_reader_that_stays_behind_holds_up_its_feeders_and_is_then_cut_off_and_can_tell() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    let (outlet, feeder) = (rig.host.outlet(64), rig.puppet);
    let accepted = flood(&mut rig, &handle, feeder, &burst(outlet.address(), 1));
    _ = rig.settle(1);
    assert!(accepted <= 2 * MOST_ACCEPTED && handle.try_send(feeder, Spin).is_err(), "{accepted}");
    assert_answers_at_once(&mut rig, &handle);
    _ = rig.settle(4999);
    assert!(!outlet.is_cut_off());
    _ = rig.settle(5001);
    assert_eq!(std::iter::from_fn(|| outlet.blocking_recv()).count(), accepted);
    assert!(outlet.is_cut_off() && handle.try_send(feeder, Number(0)).is_ok());
    let incidents = rig.incidents.take();
    assert!(
        matches!(&incidents[..], [only] if only.contains("reader fell behind")),
        "{incidents:?}"
    );
}

#[test]
fn a_job_can_send_to_an_actor_that_is_held_for_its_jobs() {
    let ((mut rig, handle), shelf) = (Rig::new(HostBuilder::new().backlog(4)), Shelf::default());
    rig.host.set_executor(shelf.clone());
    let (own, employer) = (handle.clone(), rig.puppet);
    let start = order(move |turn| {
        let own = own.clone();
        Ok(turn.run_blocking(move || Number(own.try_send(employer, Number(7)).is_ok().into()))?)
    });
    (0..4).for_each(|_| handle.try_send(employer, start.clone()).unwrap());
    _ = [0, 1].map(|now| rig.settle(now));
    assert!(handle.try_send(employer, Spin).is_err());
    shelf.run();
    _ = rig.settle(2);
    assert_eq!(rig.numbers.take(), [1, 1, 1, 1, 7, 7, 7, 7]);
}

#[test]
fn a_reader_that_is_behind_can_answer_the_actor_that_feeds_it() {
    let (mut rig, handle) = Rig::new(HostBuilder::new());
    let outlet = rig.host.outlet(64);
    handle.try_send(rig.puppet, burst(outlet.address(), 2000)).unwrap();
    _ = [0, 1].map(|now| rig.settle(now));
    assert!(handle.try_send(rig.puppet, Spin).is_err());
    while let Some(Msg::Number(read)) = outlet.try_recv() {
        handle.try_send(rig.puppet, Number(read)).unwrap();
        _ = rig.settle(2);
    }
    assert_eq!(rig.numbers.take().len(), 2000);
}
