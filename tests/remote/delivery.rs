//! Mail arrives once and in order.

use xactor::remote::{NodeIncident, Settings};
use xactor::{Budgets, Requests};

use crate::rig::*;

fn stormy_run(seed: u64) -> Net {
    let mut net = Net::with(Settings::default().frame_bytes(1024), Budgets::default(), &["a", "b"]);
    net.rng.seed(seed);
    (net.loss, net.repeats, net.longest_delay) =
        (net.rng.u8(..50), net.rng.u8(..50), net.rng.u64(..2000));
    let (client, _server) = (net.at("a").probe(), net.at("b").serve("server"));
    let far = net.at("a").import("b", "server");
    let mut sent = 0;
    for _ in 0..30 {
        let burst = sent..sent + net.rng.u64(..100);
        sent = burst.end;
        net.at("a").run(&client, move |turn| {
            burst.into_iter().try_for_each(|number| turn.send(far, Msg::Echo(number)))
        });
        let pause = net.rng.u64(..100);
        net.pass(pause);
    }
    net.settle();
    assert_eq!(client.messages(), numbers(0..sent), "seed {seed}");
    net
}

#[test]
fn through_loss_repeats_and_reordering() {
    for seed in 0..40 {
        let mut net = stormy_run(seed);
        for name in ["a", "b"] {
            let is_gap = |incident: &_| matches!(incident, NodeIncident::Gap { .. });
            assert!(net.at(name).incidents.iter().all(is_gap), "seed {seed}");
        }
    }
}

#[test]
fn the_same_calls_give_the_same_frames() {
    assert_eq!(stormy_run(7).history, stormy_run(7).history);
}

#[test]
fn mail_waits_for_a_node_that_has_not_started() {
    let mut net = Net::with(Settings::default().give_up_after(5000), Budgets::default(), &["a"]);
    let far = net.at("a").import("b", "server");
    net.at("a").send(far, numbers(0..100));
    net.pass(20_000);
    let server = net.start("b").serve("server");
    net.settle();
    assert_eq!(server.messages(), numbers(0..100));
    assert_eq!(net.at("a").incidents, [unreachable("b"), reachable("b")]);
}

#[test]
fn mail_waits_for_a_name_and_that_is_reported_once() {
    let mut net = Net::new(&["a", "b"]);
    let far = net.at("a").import("b", "late");
    for number in 0..3 {
        net.at("a").send(far, [Msg::Number(number)]);
        net.settle();
    }
    let report = NodeIncident::NotExported { node: "b".into(), name: "late".into() };
    assert_eq!(net.at("a").incidents, [report]);
    let late = net.at("b").serve("late");
    net.settle();
    assert_eq!(late.messages(), numbers(0..3));
}

#[test]
fn a_gap_is_filled_and_reported() {
    let (mut net, _, server, far) = pair();
    net.loss = 100;
    for number in 0..200 {
        net.at("a").send(far, [Msg::Number(number)]);
        net.pass(300);
    }
    net.loss = 0;
    net.settle();
    assert_eq!(server.messages(), numbers(0..200));
    assert_eq!(
        net.at("b").incidents,
        [unreachable("a"), reachable("a"), NodeIncident::Gap { node: "a".into() }]
    );
}

#[test]
fn small_messages_share_frames() {
    let (mut net, _, server, far) = pair();
    net.history.clear();
    net.at("a").send(far, numbers(0..10_000));
    net.settle();
    assert_eq!(server.messages(), numbers(0..10_000));
    assert!(net.history.len() < 20, "{} frames", net.history.len());
}

#[test]
fn the_end_of_one_request_travels_with_the_next() {
    let (mut net, client, _, far) = pair();
    net.history.clear();
    for number in 0..100 {
        net.at("a")
            .run(&client, move |turn| turn.request(far, Msg::Echo(number), 999, Msg::Unanswered));
        (0..3).for_each(|_| net.exchange());
    }
    assert_eq!(client.messages(), numbers(0..100));
    assert_eq!(net.history.len(), 200);
    assert_eq!(net.at("b").node.proxies(), 1);
    assert_eq!(net.at("a").node.next_deadline(), Some(net.now + 1));
    net.pass(2 * TICK);
    assert_eq!(net.at("b").node.proxies(), 0);
}

#[test]
fn a_stream_fills_its_frames_once_many_are_under_way() {
    let (mut net, _, server, far) = pair();
    net.history.clear();
    net.longest_delay = 100;
    for number in 0..100 {
        net.at("a").send(far, [Msg::Number(number)]);
        net.exchange();
    }
    assert_eq!(net.history.len(), 8);
    net.settle();
    assert_eq!(server.messages(), numbers(0..100));
}
