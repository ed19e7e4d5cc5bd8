//! An address means the same actor on every node.

use xactor::prelude::*;
use xactor::remote::{Node, NodeError, NodeIncident, Settings};

use crate::rig::*;

#[test]
fn a_reply_comes_from_the_imported_address() {
    let (mut net, client, _, far) = pair();
    net.at("a").run(&client, move |turn| turn.send(far, Msg::Echo(7)));
    net.settle();
    assert_eq!(client.take(), [Seen::Mail(Some(far), Msg::Number(7))]);
    assert_eq!(net.at("a").import("b", "server"), far);
}

#[test]
fn an_address_never_means_the_local_actor_with_its_number() {
    let (mut net, client, server, far) = pair();
    assert_eq!(client.at.address(), server.at.address());
    net.at("a").send(far, [Msg::Meet(client.at)]);
    net.settle();
    let met = server.met();
    net.at("b").send(met, [Msg::Number(1)]);
    net.settle();
    assert_eq!(client.take(), [Seen::Mail(None, Msg::Number(1))]);
    assert_eq!(server.take(), []);
}

#[test]
fn an_address_that_comes_home_is_itself_even_after_its_end() {
    let (mut net, client, server, far) = pair();
    let third = net.at("a").probe().at;
    net.at("a").send(far, [Msg::Meet(client.at), Msg::Meet(third), Msg::Meet(far)]);
    net.settle();
    let [Msg::Meet(home), Msg::Meet(other), Msg::Meet(own)] = server.messages()[..] else {
        panic!("three addresses were sent")
    };
    assert_eq!(own, server.at);
    net.at("a").scheduler.stop(third).unwrap();
    net.at("b").send(home, [Msg::Meet(home), Msg::Meet(other)]);
    net.settle();
    assert_eq!(client.messages(), [Msg::Meet(client.at), Msg::Meet(third)]);
}

#[test]
fn a_third_node_reaches_an_actor_through_the_node_that_handed_it_on() {
    let (mut net, _, server, far) = pair();
    let stranger = net.start("c").serve("stranger");
    let to_stranger = net.at("a").import("c", "stranger");
    net.at("a").send(to_stranger, [Msg::Meet(far)]);
    net.settle();
    let met = stranger.met();
    net.at("c").run(&stranger, move |turn| turn.watch(met).and(turn.send(met, Msg::Echo(3))));
    net.settle();
    net.at("b").run(&server, |turn| turn.finish(Msg::Split));
    net.settle();
    let seen = [Seen::Mail(Some(met), Msg::Number(3)), Seen::End(met, Some(Status::Done))];
    assert_eq!(stranger.take(), seen);
}

#[test]
fn proxies_are_freed_when_their_actors_end() {
    let (mut net, client, _, far) = pair();
    for number in 0..500 {
        net.at("a").run(&client, move |turn| {
            turn.request(far, Msg::Echo(number), 60_000, Msg::Unanswered)
        });
    }
    net.settle();
    assert_eq!(client.messages(), numbers(0..500));
    assert_eq!([net.at("a").node.proxies(), net.at("b").node.proxies()], [1, 0]);
}

#[test]
fn stopping_a_proxy_leaves_its_actor_alone() {
    let (mut net, _, server, far) = pair();
    net.at("a").scheduler.stop(far).unwrap();
    let again = net.at("a").import("b", "server");
    net.at("a").send(again, [Msg::Number(1)]);
    net.settle();
    assert_eq!(server.messages(), [Msg::Number(1)]);
    assert_eq!(net.at("a").node.proxies(), 1);
}

#[test]
fn a_local_variant_or_an_unknown_address_is_reported_and_the_rest_arrives() {
    let (mut net, _, server, far) = pair();
    let local = Msg::Unanswered(xactor::NoAnswer::Timeout);
    net.at("a").send(far, [local, Msg::Meet(ActorRef::from_address(999)), Msg::Number(1)]);
    net.settle();
    assert_eq!(server.messages(), [Msg::Number(1)]);
    let [NodeIncident::Unsendable { variant: "Unanswered", .. }, unknown] =
        &net.at("a").incidents[..]
    else {
        panic!("both are reported")
    };
    assert_eq!(unknown.to_string(), "`Meet` was not sent to node `b`: address 999 names no actor");
}

#[test]
fn bad_names_and_dead_actors_are_refused() {
    let (mut net, client, ..) = pair();
    let Site { node, scheduler, .. } = net.at("a");
    for name in ["", "a.b", "*", ">", "a b", "é", &"x".repeat(65)] {
        let errors = [
            Node::<Msg>::new(name, 1, Settings::default()).err(),
            node.export(scheduler, name, client.at).err(),
            node.import::<()>(scheduler, name, "server").err(),
            node.import::<()>(scheduler, "b", name).err(),
        ];
        assert!(errors.iter().all(|it| matches!(it, Some(NodeError::InvalidName(_)))), "{name}");
    }
    assert!(matches!(node.import::<()>(scheduler, "a", "x"), Err(NodeError::OwnName(_))));
    scheduler.stop(client.at).unwrap();
    assert!(matches!(node.export(scheduler, "x", client.at), Err(NodeError::NotActive(_))));
}

#[test]
fn an_address_that_is_passed_round_makes_one_proxy_a_node_and_comes_home_as_itself() {
    for names in [&["a", "b", "c"][..], &["a", "b", "c", "d", "e"]] {
        let mut net = Net::new(names);
        let probes = Vec::from_iter(names.iter().map(|name| net.at(name).serve("probe")));
        let next = |at: usize| (at + 1) % names.len();
        let links = Vec::from_iter(
            (0..names.len()).map(|at| net.at(names[at]).import(names[next(at)], "probe")),
        );
        let own = net.at("a").probe();
        let mut token = own.at;
        for _ in 0..20 {
            for at in 0..names.len() {
                net.at(names[at]).send(links[at], [Msg::Meet(token)]);
                net.settle();
                token = probes[next(at)].met();
                net.at(names[next(at)]).send(token, [Msg::Number(1)]);
            }
            assert_eq!(token, own.at);
        }
        net.settle();
        assert_eq!(own.take().len(), 20 * names.len());
        // The token, and the exports of its two neighbours at most.
        assert!(names.iter().all(|name| net.at(name).node.proxies() <= 2));
    }
}
