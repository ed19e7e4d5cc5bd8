//! Hosts as nodes, between threads.

use std::sync::mpsc;
use std::task::Waker;

use xactor::prelude::*;
use xactor::remote::{Connection, Frame, InProcess, NodeError, Settings};
use xactor::{AskError, Host, Next, SendError};

use crate::office::*;

#[test]
fn mail_waits_for_a_thread_that_starts_later() {
    let network = InProcess::new();
    let a = Office::open(network.connect("a").unwrap());
    let clerk = a.clerk_of("b");
    a.send_notes(clerk, 0..100);
    let b = Office::open(network.connect("b").unwrap());
    a.send_notes(clerk, 100..20_000);
    b.assert_notes(0..20_000);
    a.assert_echoes(clerk);
}

#[test]
fn a_name_is_free_only_when_its_node_is_gone() {
    let network = InProcess::new();
    let [a, b] = ["a", "b"].map(|name| Office::open(network.connect(name).unwrap()));
    assert!(matches!(network.connect("b"), Err(NodeError::NameTaken(_))));
    let old = a.clerk_of("b");
    a.assert_echoes(old);

    drop(b);
    let _b = Office::open(network.connect("b").unwrap());
    assert_eq!(a.handle.blocking_wait(old).unwrap().status, Some(Status::Stopped));
    assert!(matches!(
        a.handle.blocking_ask(old, Call::Echo(1), PATIENCE),
        Err(AskError::NoAnswer(xactor::NoAnswer::Ended(_)))
    ));
    a.assert_echoes(a.clerk_of("b"));
}

#[test]
fn a_graceful_shutdown_delivers_what_was_sent() {
    let network = InProcess::new();
    let [a, b] = ["a", "b"].map(|name| Office::open(network.connect(name).unwrap()));
    a.send_notes(a.clerk_of("b"), 0..20_000);
    a.handle.shutdown();
    a.handle.blocking_join();
    b.assert_notes(0..20_000);
}

#[test]
fn a_shutdown_reports_the_mail_that_it_abandons() {
    let connection = InProcess::new().connect("a").unwrap();
    let a = Office::open(connection.with_settings(Settings::default().heartbeat(1)));
    a.send_notes(a.clerk_of("b"), 0..3);
    a.handle.shutdown();
    a.await_incident("node `b` was left behind; 3 messages");
}

#[test]
fn a_node_that_is_behind_holds_up_only_its_senders_and_nothing_is_lost() {
    let network = InProcess::new();
    let (mut host, handle) = Host::<Call>::new();
    let settings = Settings::default().buffer_bytes(64 << 10);
    host.join(network.connect("a").unwrap().with_settings(settings)).unwrap();
    let clerk: ActorRef = host.import("b", "clerk").unwrap();

    let mut sent = 0;
    while !matches!(handle.try_send(clerk, Call::Note(sent)), Err(SendError::Full(_))) {
        sent += 1;
        assert!((0..5).any(|_| host.step(0, Waker::noop()) != Next::Now), "it must not spin");
        assert!(sent < 2000, "nothing pushed back");
    }
    let bystander = host.outlet(1);
    handle.try_send(bystander.address(), Call::Note(1)).expect("only mail for that node waits");
    let b = Office::open(network.connect("b").unwrap());
    handle.shutdown();
    // Time stands still, so the host never runs out of patience.
    while host.step(0, Waker::noop()) != Next::Never {
        std::thread::yield_now();
    }
    b.assert_notes(0..sent);
}

#[test]
fn a_host_is_one_node_or_none() {
    let (network, (mut host, _)) = (InProcess::new(), Host::<Call>::new());
    assert!(matches!(host.import::<()>("b", "clerk"), Err(NodeError::NotJoined)));
    host.join(network.connect("a").unwrap()).unwrap();
    assert!(matches!(host.join(network.connect("c").unwrap()), Err(NodeError::AlreadyJoined(_))));
    assert_eq!(host.step(0, Waker::noop()), Next::WhenWoken);
}

#[test]
fn a_carrier_of_ones_own_joins_two_hosts() {
    let (sender, frames) = mpsc::channel::<Frame>();
    let [(a, to_a), (b, to_b)] = ["a", "b"].map(|name| {
        let sender = sender.clone();
        Connection::new(name, 1, move |frame| drop(sender.send(frame))).unwrap()
    });
    drop(sender);
    to_a.report("a loose cable");
    let carrier = std::thread::spawn(move || {
        frames.iter().for_each(|it| if &*it.to == "a" { &to_a } else { &to_b }.deliver(it.bytes));
        to_a.is_closed() || to_b.is_closed()
    });
    let [a, b] = [a, b].map(Office::open);
    a.await_incident("a loose cable");
    a.send_notes(a.clerk_of("b"), 0..1000);
    b.assert_notes(0..1000);
    drop((a, b));
    assert!(carrier.join().unwrap());
}

#[test]
fn what_a_handle_has_had_accepted_goes_even_past_the_buffer() {
    let network = InProcess::new();
    let (mut host, handle) = Host::<Call>::new();
    host.join(network.connect("a").unwrap().with_settings(Settings::default().buffer_bytes(1000)))
        .unwrap();
    let clerk: ActorRef = host.import("b", "clerk").unwrap();
    (0..1000).for_each(|sent| handle.try_send(clerk, Call::Note(sent)).unwrap());
    while host.step(0, Waker::noop()) == Next::Now {}
    let b = Office::open(network.connect("b").unwrap());
    handle.shutdown();
    while host.step(0, Waker::noop()) != Next::Never {
        std::thread::yield_now();
    }
    b.assert_notes(0..1000);
}

/// Steps the host at this time until it rests.
fn rest(host: &mut Host<Call>, now: u64) {
    while host.step(now, Waker::noop()) == Next::Now {}
}

#[test]
fn large_messages_for_a_silent_node_hold_up_their_sender_and_all_arrive() {
    let (network, (mut host, handle)) = (InProcess::new(), Host::<Call>::new());
    host.on_incident(drop);
    host.join(network.connect("a").unwrap()).unwrap();
    let clerk: ActorRef = host.import("b", "clerk").unwrap();
    let large = || Call::Text("x".repeat(500_000));
    let mut sent = 0;
    for minute in 0..10 {
        while handle.try_send(clerk, large()).is_ok() {
            sent += 1;
            rest(&mut host, minute * 60_000);
        }
        rest(&mut host, minute * 60_000);
    }
    assert!(sent < 20, "{sent} were accepted");
    let b = Office::open(network.connect("b").unwrap());
    let sender = std::thread::spawn(move || {
        (sent..600).for_each(|_| handle.blocking_send(clerk, large()).unwrap());
        (0..600).for_each(|_| assert!(b.noted.recv_timeout(PATIENCE) == Ok(large())));
    });
    while !sender.is_finished() {
        let now = 600_000 + host.clock().now();
        rest(&mut host, now);
        std::thread::yield_now();
    }
    sender.join().unwrap();
    assert_eq!(host.scheduler().dead_letter_count(), 0);
}
