//! Every buffer has a bound.

use xactor::prelude::*;
use xactor::remote::{NodeError, NodeIncident, Refusal, Settings};

use crate::rig::*;

fn pair_with(settings: Settings) -> (Net, Probe, Probe, ActorRef) {
    pair_in(Net::with(settings, Budgets::default(), &["a", "b"]))
}

fn overflow(proxy: ActorRef, dropped: usize) -> NodeIncident {
    NodeIncident::Overflow { node: "b".into(), proxy, dropped }
}

#[test]
fn a_full_buffer_fails_the_proxy_and_what_was_accepted_arrives() {
    let (mut net, client, server, far) = pair_with(Settings::default().buffer_bytes(1000));
    net.at("a").run(&client, move |turn| turn.watch(far));
    net.at("a").send(far, numbers(0..1000));
    net.settle();
    let arrived = server.messages();
    assert!((10..100).contains(&arrived.len()));
    assert_eq!(arrived, numbers(0..arrived.len() as u64));
    assert_eq!(client.take(), [Seen::End(far, Some(Status::Error))]);
    assert_eq!(net.at("a").incidents, [overflow(far, 1000 - arrived.len())]);
    let dead = net.at("a").dead_letters().into_iter().map(|(_, message)| message);
    assert_eq!(Vec::from_iter(dead), numbers(arrived.len() as u64..1000));
}

#[test]
fn an_overflow_counts_the_mail_that_the_proxy_had_yet_to_handle() {
    let (mut net, _, server, far) = pair_with(Settings::default().buffer_bytes(1000));
    net.at("a").pace = 300;
    net.at("a").send(far, numbers(0..1000));
    net.settle();
    assert_eq!(net.at("a").incidents, [overflow(far, 1000 - server.take().len())]);
}

#[test]
fn mail_for_an_absent_node_is_bounded_too() {
    let mut net = Net::with(Settings::default().buffer_bytes(1000), Budgets::default(), &["a"]);
    let far = net.at("a").import("b", "server");
    net.at("a").send(far, numbers(0..1000));
    net.tick();
    assert_eq!(net.at("a").incidents, [overflow(far, 1000)]);
}

#[test]
fn stopping_an_import_reports_the_mail_that_waited() {
    for (count, words) in [(1, "1 message"), (2, "2 messages")] {
        let mut net = Net::new(&["a"]);
        let far = net.at("a").import("b", "server");
        net.at("a").send(far, numbers(0..count));
        net.tick();
        net.at("a").scheduler.stop(far).unwrap();
        net.tick();
        let [incident] = &net.at("a").incidents[..] else { panic!("one incident") };
        let text = format!("proxy {far} ended while it waited for node `b`, and dropped {words}");
        assert_eq!(incident.to_string(), text);
    }
}

#[test]
fn a_slow_receiver_holds_the_sender_back() {
    let (mut net, _, server, far) = pair_with(Settings::default().buffer_bytes(4 << 20));
    net.at("b").pace = 0;
    net.at("a").send(far, numbers(0..50_000));
    net.pass(20_000);
    assert!(net.at("b").scheduler.waiting() < 5000);
    assert!(net.at("a").node.is_congested());
    net.at("b").pace = 500;
    net.settle();
    assert_eq!(server.messages(), numbers(0..50_000));
    assert!(!net.at("a").node.is_congested());
    assert_eq!(net.at("b").incidents, []);
}

#[test]
fn every_message_either_fits_a_frame_or_is_reported() {
    let (mut net, _, server, far) = pair_with(Settings::default().frame_bytes(1024));
    net.at("a").send(far, (600..1100).map(|length| Msg::Text("x".repeat(length))));
    net.settle();
    assert!(net.history.iter().all(|frame| frame.bytes.len() <= 1024));
    let (arrived, refused) = (server.take().len(), net.at("a").dead_letters());
    assert!(arrived > 0 && arrived + refused.len() == 500);
    assert!(refused.iter().all(|it| it.0.to_string().contains("a frame has room for 704")));
    assert!(matches!(
        net.at("a").incidents[..],
        [NodeIncident::Unsendable { variant: "Text", .. }]
    ));
}

#[test]
fn one_node_too_many_is_refused() {
    let (mut net, ..) = pair_with(Settings::default().peers(1));
    let Site { node, scheduler, .. } = net.at("a");
    assert!(matches!(node.import::<()>(scheduler, "c", "x"), Err(NodeError::TooManyPeers(1))));
    net.start("c").import("a", "x");
    net.pass(5000);
    let refusal = NodeIncident::Refused { node: Some("c".into()), why: Refusal::TooManyPeers };
    assert_eq!(net.at("a").incidents, [refusal]);
}

#[test]
fn nodes_with_different_frame_sizes_use_the_less() {
    let mut net = Net::new(&["a"]);
    net.settings = Settings::default().frame_bytes(1024);
    net.start("b");
    let (mut net, _, server, far) = pair_in(net);
    net.at("a").send(far, numbers(0..5000));
    net.settle();
    assert_eq!(server.messages(), numbers(0..5000));
}

#[test]
fn an_actors_burst_of_a_hundred_megabytes_reaches_a_live_node() {
    let (mut net, client, server, far) = pair();
    net.at("a").run(&client, move |turn| {
        (0..200).try_for_each(|_| turn.send(far, Msg::Text("x".repeat(500_000))))
    });
    net.settle();
    assert_eq!((server.take().len(), &net.at("a").incidents[..]), (200, &[][..]));
}

/// Passes each text on, one shorter, until it has this length.
struct Relay(ActorRef, usize, ActorRef);

impl ActorLogic<Msg> for Relay {
    fn handle(&mut self, turn: &mut Turn<Msg>, cause: Envelope<Msg>) -> Handled {
        let Msg::Text(mut text) = cause.payload else { return Err("not a text".into()) };
        text.pop();
        Ok(turn.send(if text.len() > self.1 { self.0 } else { self.2 }, Msg::Text(text))?)
    }
}

fn relay(net: &mut Net, [name, next]: [&str; 2]) -> (ActorRef, Probe) {
    let (site, buffer) = (net.at(name), 10_000);
    let (next, end) = (site.import(next, "relay"), site.probe());
    let relay = site.scheduler.spawn(Relay(next, buffer, end.at));
    site.node.export(&mut site.scheduler, "relay", relay).unwrap();
    (relay, end)
}

#[test]
fn mail_that_is_passed_on_to_an_absent_node_waits_with_its_first_sender() {
    let mut net = Net::new(&["a", "b"]);
    let [(first, _), _] = [["a", "b"], ["b", "c"]].map(|names| relay(&mut net, names));
    net.pass(100);
    net.at("a").send(first, (0..200).map(|_| Msg::Text("x".repeat(500_000))));
    net.pass(20_000);
    assert!(net.at("a").node.is_congested());
    let end = net.start("c").serve("relay");
    net.settle();
    assert_eq!(end.take().len(), 200);
}

#[test]
fn a_ring_of_half_full_buffers_goes_on() {
    let mut net =
        Net::with(Settings::default().buffer_bytes(12 << 20), Budgets::default(), &["a", "b", "c"]);
    let relays =
        [["a", "b"], ["b", "c"], ["c", "a"]].map(|names| (names[0], relay(&mut net, names)));
    net.settle();
    for (name, (relay, _)) in &relays {
        net.at(name).send(*relay, (0..800).map(|_| Msg::Text("x".repeat(10_004))));
    }
    net.settle();
    assert_eq!(relays.map(|(_, (_, end))| end.take().len()), [800; 3]);
}
