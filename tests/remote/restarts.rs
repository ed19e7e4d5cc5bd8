//! A node that restarts is another node.

use xactor::prelude::*;
use xactor::remote::{Loss, NodeIncident, Settings};
use xactor::{Name, NoAnswer};

use crate::rig::*;

fn lost(why: Loss, unconfirmed: usize) -> NodeIncident {
    NodeIncident::Lost { node: "b".into(), why, unconfirmed }
}

#[test]
fn old_mail_never_reaches_new_actors_and_everyone_is_told() {
    let (mut net, client, old, far) = pair();
    net.at("a").send(far, numbers(0..5));
    net.settle();
    net.crash("b");
    net.at("a").run(&client, move |turn| {
        turn.watch(far).and(turn.request(far, Msg::Echo(1), 600_000, Msg::Unanswered))
    });
    net.pass(100);
    let new = net.start("b").serve("server");
    assert_eq!(new.at, old.at);
    net.replay_history();
    net.settle();

    assert_eq!(new.take(), []);
    let seen = client.take();
    assert_eq!(seen[0], Seen::End(far, Some(Status::Error)));
    let unanswered = Msg::Unanswered(NoAnswer::Ended(Some(Status::Error)));
    assert!(matches!(&seen[1..], [Seen::Mail(_, outcome)] if *outcome == unanswered));
    assert_eq!(net.at("a").incidents, [lost(Loss::Restarted, 1)]);

    let again = net.at("a").import("b", "server");
    net.at("a").send(far, [Msg::Number(1)]);
    net.at("a").send(again, [Msg::Number(2)]);
    net.replay_history();
    net.settle();
    assert_eq!(new.messages(), [Msg::Number(2)]);
}

#[test]
fn an_idle_node_notices_and_a_followed_name_resolves_again() {
    let (mut net, _, _, far) = pair();
    let Site { node, scheduler, .. } = net.at("a");
    let followed: Name = node.follow(scheduler, "b", "server").unwrap();
    assert_eq!(followed.get(), Some(far));
    let new = net.start("b").serve("server");
    net.pass(1100);
    net.at("a").send(followed.get().unwrap(), [Msg::Number(1)]);
    net.settle();
    assert_eq!(new.messages(), [Msg::Number(1)]);
}

#[test]
fn the_frames_of_a_dead_node_do_not_capture_waiting_mail() {
    let (mut net, ..) = pair();
    net.crash("b");
    let far = net.start("a").import("b", "server");
    net.at("a").send(far, [Msg::Number(1)]);
    net.replay_history();
    net.pass(3000);
    let new = net.start("b").serve("server");
    net.settle();
    assert_eq!(new.messages(), [Msg::Number(1)]);
}

#[test]
fn a_node_that_leaves_delivers_its_last_mail_and_its_actors_stop() {
    let (mut net, client, server, far) = pair();
    net.at("a").run(&client, move |turn| turn.watch(far).and(turn.send(far, Msg::Meet(turn.me()))));
    net.settle();
    let Site { node, scheduler, .. } = net.at("b");
    scheduler.send(server.met(), Msg::Number(1)).unwrap();
    scheduler.run_until_idle();
    node.leave(scheduler);
    net.settle();
    let seen = [Seen::Mail(None, Msg::Number(1)), Seen::End(far, Some(Status::Stopped))];
    assert_eq!(client.take(), seen);
    assert_eq!(net.at("a").incidents, []);
    assert_eq!(net.at("a").node.next_deadline(), None);
}

#[test]
fn a_node_that_is_silent_too_long_is_given_up_and_can_be_met_again() {
    let settings = Settings::default().give_up_after(10_000);
    let (mut net, client, server, far) =
        pair_in(Net::with(settings, Budgets::default(), &["a", "b"]));
    net.pass(30_000);
    net.loss = 100;
    net.at("a").run(&client, move |turn| turn.watch(far).and(turn.send(far, Msg::Number(1))));
    net.pass(11_000);
    assert_eq!(client.take(), [Seen::End(far, Some(Status::Error))]);
    assert_eq!(net.at("a").incidents, [unreachable("b"), lost(Loss::Silent, 1)]);

    net.loss = 0;
    let again = net.at("a").import("b", "server");
    net.at("a").send(again, [Msg::Number(2)]);
    net.replay_history();
    net.settle();
    assert_eq!(server.messages(), [Msg::Number(2)]);
}

/// Each number goes to one incarnation at most, and each incarnation gets a run with no hole.
#[test]
fn through_restarts_on_a_bad_wire() {
    for seed in 0..40 {
        let mut net = Net::new(&["a", "b"]);
        net.rng.seed(seed);
        (net.loss, net.repeats, net.longest_delay) = (20, 30, 400);
        let Site { node, scheduler, .. } = net.at("a");
        let followed: Name = node.follow(scheduler, "b", "server").unwrap();
        let mut servers = vec![net.at("b").serve("server")];
        for number in 0..200 {
            net.at("a").send(followed.get().unwrap(), [Msg::Number(number)]);
            net.pass(100);
            if net.rng.u8(..30) == 0 {
                servers.push(net.start("b").serve("server"));
            }
        }
        net.pass(20_000);
        net.at("a").send(followed.get().unwrap(), [Msg::Number(200)]);
        net.settle();

        let (mut next, mut arrived) = (0, 0);
        for run in servers.iter().map(Probe::messages) {
            let Some(&Msg::Number(first)) = run.first() else { continue };
            assert!(first >= next, "seed {seed}");
            next = first + run.len() as u64;
            assert_eq!(run, numbers(first..next), "seed {seed}");
            arrived += run.len();
        }
        let reported = net.at("a").incidents.iter().map(|incident| match incident {
            NodeIncident::Lost { unconfirmed, .. } => *unconfirmed,
            _ => 0,
        });
        assert_eq!(next, 201, "seed {seed}");
        assert!(arrived + reported.sum::<usize>() >= 201, "seed {seed}");
    }
}
