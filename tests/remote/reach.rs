//! A node that is out of reach is reported, and so is its return.

use xactor::prelude::*;
use xactor::remote::Settings;

use crate::rig::*;

fn news(probe: &Probe) -> Vec<bool> {
    let read = |message| match message {
        Msg::Reach(news) if news.node == "b" => news.is_reachable,
        other => panic!("{other:?}"),
    };
    probe.messages().into_iter().map(read).collect()
}

#[test]
fn a_partition_is_told_within_seconds_and_ends_nothing() {
    let (mut net, client, server, far) = pair();
    net.at("a").run(&client, move |turn| turn.watch_node(far, Msg::Reach));
    net.pass(10_000);
    net.loss = 100;
    net.at("a").send(far, numbers(0..10));
    net.pass(6000);
    assert_eq!((news(&client), &net.at("a").incidents[..]), (vec![false], &[unreachable("b")][..]));

    let [late, gone] = [(); 2].map(|()| net.at("a").probe());
    net.at("a").run(&late, |turn| turn.watch_node("b", Msg::Reach));
    net.at("a")
        .run(&gone, |turn| turn.watch_node("b", Msg::Reach).map(|()| turn.unwatch_node("b")));
    net.pass(60_000);
    net.loss = 0;
    net.settle();
    assert_eq!([&client, &late, &gone].map(news), [vec![true], vec![false, true], vec![false]]);
    assert_eq!(net.at("a").incidents, [unreachable("b"), reachable("b")]);
    assert_eq!(server.messages(), numbers(0..10));
}

#[test]
fn a_watch_needs_no_import_and_lasts_through_restarts() {
    let mut net = Net::new(&["a"]);
    let client = net.at("a").probe();
    net.at("a").run(&client, |turn| turn.watch_node("b", Msg::Reach));
    for leaves in [false, true, false] {
        net.pass(6100);
        assert_eq!(news(&client), [false]);
        net.start("b");
        net.pass(3000);
        assert_eq!(news(&client), [true]);
        if leaves {
            let Site { node, scheduler, .. } = net.at("b");
            node.leave(scheduler);
            net.tick();
        }
        net.crash("b");
    }
}

#[test]
fn a_node_with_a_slower_heartbeat_is_given_its_time() {
    let mut net = Net::new(&["a"]);
    net.settings = Settings::default().heartbeat(20_000);
    net.start("b");
    let (mut net, ..) = pair_in(net);
    net.pass(100_000);
    assert_eq!(net.at("a").incidents, []);
}

#[test]
fn an_address_that_has_ended_still_undoes_its_watch() {
    let (mut net, client, server, far) = pair();
    net.at("a").run(&client, move |turn| turn.watch_node(far, Msg::Reach));
    net.at("b").scheduler.stop(server.at).unwrap();
    net.settle();
    net.at("a").run(&client, move |turn| {
        turn.unwatch_node(far);
        xactor::Result::<()>::Ok(())
    });
    net.crash("b");
    net.pass(10_000);
    assert_eq!(news(&client), [false; 0]);
}
