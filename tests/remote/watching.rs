//! Watchers and requests learn of a remote actor's end.

use xactor::prelude::*;
use xactor::{Name, NoAnswer};

use crate::rig::*;

#[test]
fn a_watcher_learns_the_status() {
    for status in [Status::Done, Status::Error, Status::Stopped] {
        let (mut net, client, server, far) = pair();
        net.at("a").run(&client, move |turn| turn.watch(far));
        net.at("b").run(&server, move |turn| match status {
            Status::Done => turn.finish(Msg::Split),
            Status::Stopped => turn.stop(),
            _ => Err(xactor::Error::NoSender),
        });
        net.settle();
        assert_eq!(client.take(), [Seen::End(far, Some(status))]);
        assert_eq!(net.at("a").node.proxies(), 0);
    }
}

#[test]
fn a_node_that_leaves_first_tells_the_ends_that_were_waiting_for_company() {
    let (mut net, client, server, far) = pair();
    net.at("a").run(&client, move |turn| turn.watch(far));
    net.at("b").run(&server, |turn| turn.finish(Msg::Split));
    net.exchange();
    let Site { node, scheduler, .. } = net.at("b");
    node.leave(scheduler);
    net.settle();
    assert_eq!(client.take(), [Seen::End(far, Some(Status::Done))]);
}

#[test]
fn the_end_comes_after_all_that_the_actor_sent() {
    let (mut net, client, server, far) = pair();
    net.at("a").run(&client, move |turn| turn.watch(far).and(turn.send(far, Msg::Meet(turn.me()))));
    net.settle();
    let met = server.met();
    net.at("b").pace = 3;
    net.at("b").run(&server, move |turn| {
        numbers(0..100).into_iter().try_for_each(|number| turn.send(met, number)).and(turn.stop())
    });
    net.settle();
    let mail = numbers(0..100).into_iter().map(|number| Seen::Mail(Some(far), number));
    assert_eq!(client.take(), Vec::from_iter(mail.chain([Seen::End(far, Some(Status::Stopped))])));
}

#[test]
fn an_actor_that_was_reaped_before_it_was_handed_over_ends_without_a_status() {
    let (mut net, client, server, far) = pair();
    net.at("a").scheduler.stop(client.at).unwrap();
    net.settle();
    net.at("a").send(far, [Msg::Meet(client.at)]);
    net.pass(2 * TICK);
    let met = server.met();
    net.at("b").run(&server, move |turn| turn.watch(met));
    net.settle();
    assert_eq!(server.take(), [Seen::End(met, None)]);
    assert_eq!(net.at("b").node.proxies(), 0);
}

#[test]
fn a_request_learns_that_its_target_ended() {
    let (mut net, client, server, far) = pair();
    net.at("a")
        .run(&client, move |turn| turn.request(far, Msg::Number(1), 60_000, Msg::Unanswered));
    net.settle();
    net.at("b").scheduler.stop(server.at).unwrap();
    net.settle();
    assert_eq!(client.messages(), [Msg::Unanswered(NoAnswer::Ended(Some(Status::Stopped)))]);
}

#[test]
fn a_followed_name_moves_with_an_exported_one() {
    let mut net = Net::new(&["a", "b"]);
    let source = Name::new();
    net.at("b").node.export_name("server", source.clone()).unwrap();
    let Site { node, scheduler, .. } = net.at("a");
    let followed: Name = node.follow(scheduler, "b", "server").unwrap();
    for number in 0..3 {
        net.at("a").send(followed.get().unwrap(), [Msg::Number(number)]);
        let server = net.at("b").probe();
        source.set(Some(server.at));
        net.settle();
        assert_eq!(server.messages(), [Msg::Number(number)]);
        net.at("b").scheduler.stop(server.at).unwrap();
        net.settle();
    }
}
