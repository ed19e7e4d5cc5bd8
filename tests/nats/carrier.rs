//! Hosts in this process, and a server that misbehaves.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use async_nats::jetstream;
use futures_lite::StreamExt;
use futures_lite::future::poll_once;
use tokio::net::{TcpListener, TcpStream};
use xactor::remote::{NodeError, nats};

use crate::office::*;
use crate::rig::Rig;

#[test]
fn mail_waits_for_a_node_that_has_not_started() {
    let rig = Rig::new();
    let a = rig.office("a");
    a.send_notes(a.clerk_of("b"), 0..1000);
    rig.office("b").assert_notes(0..1000);
}

#[test]
fn mail_arrives_once_and_in_order_while_the_server_is_killed_and_restarted() {
    let mut rig = Rig::new();
    let (a, b) = (rig.office("a"), rig.office("b"));
    let clerk = a.clerk_of("b");
    a.assert_echoes(clerk);
    for round in 0..2 {
        let first = round * 20_000;
        a.send_notes(clerk, first..first + 10_000);
        rig.server.kill();
        a.send_notes(clerk, first + 10_000..first + 20_000);
        rig.server.revive();
    }
    b.assert_notes(0..40_000);
    a.assert_echoes(clerk);
    assert!(b.noted.try_recv().is_err());
}

#[test]
fn a_server_that_loses_its_store_causes_a_gap_that_is_filled_and_reported() {
    let mut rig = Rig::new();
    let (a, b) = (rig.office("a"), rig.office("b"));
    let clerk = a.clerk_of("b");
    a.assert_echoes(clerk);
    rig.server.kill();
    std::fs::remove_dir_all(&rig.server.store).unwrap();
    a.await_incident("out of reach");
    a.send_notes(clerk, 0..100);
    rig.server.revive();
    b.assert_notes(0..100);
    b.await_incident("a gap in the frames from node `a`");
    assert!(matches!(rig.connect("test", "b"), Err(NodeError::NameTaken(_))));
}

#[test]
fn mail_arrives_once_and_in_order_through_lost_connections() {
    let rig = Rig::new();
    let client = rig.client();
    let b = Office::open(rig.runtime.block_on(nats::connect(client.clone(), "test", "b")).unwrap());
    let a = rig.office("a");
    let clerk = a.clerk_of("b");
    for round in 0..10 {
        a.send_notes(clerk, round * 2000..(round + 1) * 2000);
        rig.runtime.block_on(client.force_reconnect()).unwrap();
    }
    b.assert_notes(0..20_000);
    a.assert_echoes(clerk);
    assert!(b.noted.try_recv().is_err());
}

#[test]
fn repeated_frames_and_garbage_do_no_harm() {
    let rig = Rig::new();
    let (a, b, client) = (rig.office("a"), rig.office("b"), rig.client());
    let (clerk, subject) = (a.clerk_of("b"), "xactor.test.mail.b");
    a.assert_echoes(clerk);
    let mut copies = rig.runtime.block_on(client.subscribe(subject)).unwrap();
    let stream = rig.runtime.block_on(async { jetstream::new(client) });
    let publish = |frame| async { stream.publish(subject, frame).await.unwrap().await.unwrap() };
    rig.runtime.block_on(publish("garbage".into()));
    b.await_incident("the frame is malformed");

    a.send_notes(clerk, 0..1);
    b.assert_notes(0..1);
    rig.runtime.block_on(async {
        loop {
            let copy = copies.next().await.unwrap().payload;
            if copy.windows(4).any(|word| word == b"Note") {
                break publish(copy).await;
            }
        }
    });
    a.send_notes(clerk, 1..2);
    b.assert_notes(1..2);
}

#[test]
fn frames_that_the_server_redelivers_do_no_harm() {
    let rig = Rig::new();
    let (a, b, client) = (rig.office("a"), rig.office("b"), rig.client());
    let clerk = a.clerk_of("b");
    a.assert_echoes(clerk);
    let mut deliveries = rig.runtime.block_on(async {
        let stream = jetstream::new(client.clone()).get_stream("xactor-mail-test").await.unwrap();
        let config = stream.consumer_info("b").await.unwrap().config;
        let deliveries = client.subscribe(config.deliver_subject.clone().unwrap()).await.unwrap();
        // Shorter than the node waits before it acknowledges.
        let ack_wait = Duration::from_millis(1);
        stream.create_consumer(jetstream::consumer::Config { ack_wait, ..config }).await.unwrap();
        deliveries
    });
    let context = rig.runtime.block_on(async { jetstream::new(client) });
    let (mut sent, mut redelivered, start) = (0, 0, Instant::now());
    while redelivered < 20 {
        assert!(start.elapsed() < PATIENCE, "the server redelivered too little");
        a.send_notes(clerk, sent..sent + 10);
        b.assert_notes(sent..sent + 10);
        sent += 10;
        while let Some(Some(message)) = rig.runtime.block_on(poll_once(deliveries.next())) {
            let message = jetstream::Message { message, context: context.clone() };
            let has_mail = message.payload.windows(4).any(|word| word == b"Note");
            redelivered += u32::from(has_mail && message.info().unwrap().delivered > 1);
        }
    }
    a.assert_echoes(clerk);
    assert!(b.noted.try_recv().is_err());
}

#[test]
fn every_frame_is_acknowledged_and_leaves_the_store() {
    let rig = Rig::new();
    let (a, b, client) = (rig.office("a"), rig.office("b"), rig.client());
    a.send_notes(a.clerk_of("b"), 0..1000);
    b.assert_notes(0..1000);
    let emptied = async {
        let mut stream = jetstream::new(client).get_stream("xactor-mail-test").await.unwrap();
        while stream.info().await.unwrap().state.messages > 0 {}
    };
    rig.runtime.block_on(async { tokio::time::timeout(PATIENCE, emptied).await }).unwrap();
}

#[test]
fn a_full_stream_is_reported_and_mail_waits() {
    let rig = Rig::new();
    let (a, b, client) = (rig.office("a"), rig.office("b"), rig.client());
    let clerk = a.clerk_of("b");
    a.assert_echoes(clerk);
    let limit_to = |max_bytes| {
        rig.runtime.block_on(async {
            let context = jetstream::new(client.clone());
            let stream = context.get_stream("xactor-mail-test").await.unwrap();
            let config =
                jetstream::stream::Config { max_bytes, ..stream.cached_info().config.clone() };
            context.update_stream(config).await.unwrap();
        })
    };
    limit_to(10_000);
    let large = || Call::Text("x".repeat(900_000));
    a.handle.blocking_send(clerk, large()).unwrap();
    a.await_incident("the NATS server refused a frame");
    limit_to(10 << 20);
    assert!(b.noted.recv_timeout(PATIENCE) == Ok(large()));
}

#[test]
fn one_live_node_has_a_name_on_each_network() {
    let rig = Rig::new();
    let claims = (0..6).map(|_| rig.runtime.spawn(nats::connect(rig.client(), "test", "a")));
    let claims = Vec::from_iter(claims).into_iter().map(|it| rig.runtime.block_on(it).unwrap());
    let (mut won, lost): (Vec<_>, Vec<_>) = claims.partition(Result::is_ok);
    assert_eq!(won.len(), 1, "{lost:?}");
    assert!(lost.iter().all(|claim| matches!(claim, Err(NodeError::NameTaken(_)))), "{lost:?}");
    assert!(rig.connect("other", "a").is_ok());

    let closed = won.remove(0).unwrap().closed();
    rig.runtime.block_on(closed);
    assert!(rig.connect("test", "a").is_ok());
}

#[test]
fn a_name_cannot_reach_into_a_subject() {
    let rig = Rig::new();
    for (network, name) in [("test", "*"), ("test", "a.b"), (">", "a"), ("a b", "a")] {
        assert!(matches!(rig.connect(network, name), Err(NodeError::InvalidName(_))));
    }
}

/// Passes connections on to `server`, and cuts them all while `is_cut`.
async fn proxy(listener: TcpListener, server: String, is_cut: Arc<AtomicBool>) {
    while let Ok((mut near, _)) = listener.accept().await {
        let mut far = TcpStream::connect(&server).await.unwrap();
        let cut = async {
            while !is_cut.load(Ordering::SeqCst) {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::select! {
            biased;
            () = cut => {}
            _ = tokio::io::copy_bidirectional(&mut near, &mut far) => {}
        }
    }
}

#[test]
fn a_node_whose_name_was_taken_while_it_was_cut_off_leaves() {
    let rig = Rig::new();
    let listener = rig.runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let (address, is_cut) = (listener.local_addr().unwrap(), Arc::new(AtomicBool::new(false)));
    rig.runtime.spawn(proxy(listener, rig.server.address.clone(), is_cut.clone()));
    let connection = nats::connect(rig.client_at(&address.to_string()), "test", "b");
    let (a, old) = (rig.office("a"), Office::open(rig.runtime.block_on(connection).unwrap()));
    a.assert_echoes(a.clerk_of("b"));

    is_cut.store(true, Ordering::SeqCst);
    old.await_incident("out of reach");
    let new = rig.office("b");
    is_cut.store(false, Ordering::SeqCst);
    old.await_incident("another node has taken this node's name");
    a.await_incident("node `b` has restarted");
    a.send_notes(a.clerk_of("b"), 0..10);
    new.assert_notes(0..10);
    assert!(old.noted.try_recv().is_err());
}

#[test]
fn a_farewell_outlasts_an_outage() {
    let mut rig = Rig::new();
    let connection = rig.connect("test", "b").unwrap();
    let (closed, a, b) = (connection.closed(), rig.office("a"), Office::open(connection));
    let clerk = a.clerk_of("b");
    a.assert_echoes(clerk);
    rig.server.kill();
    b.await_incident("out of reach");
    drop(b);
    rig.server.revive();
    rig.runtime.block_on(closed);
    let _b = rig.office("b");
    assert_eq!(a.handle.blocking_wait(clerk).unwrap().status, Some(xactor::Status::Stopped));
}
