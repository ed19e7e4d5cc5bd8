//! Mail for a followed name outlasts its actor, and its node.

use xactor::prelude::*;
use xactor::{Name, NoAnswer, Restart, Strategy, Supervisor, Undelivered};

use crate::rig::*;

#[test]
fn a_failure_costs_only_its_own_message() {
    for seed in 0..30 {
        let (mut net, name, server) = (Net::new(&["a", "b"]), Name::new(), Probe::unplaced());
        net.rng.seed(seed);
        (net.loss, net.longest_delay) = (net.rng.u8(..10), net.rng.u64(..300));
        let logic = server.clone();
        let supervisor = Supervisor::new(Strategy::OneForOne);
        net.at("b")
            .scheduler
            .spawn(supervisor.named_child(&name, Restart::Always, move || logic.clone()));
        net.at("b").node.export_name("server", name).unwrap();
        let (client, followed) = (net.at("a").probe(), net.at("a").follow("b", "server"));
        net.at("a").pace = net.rng.usize(3..10);
        let mut expected = Vec::new();
        for number in 0..100 {
            let is_poison = net.rng.u8(..10) == 0;
            let question = if is_poison { Msg::Poison } else { Msg::Echo(number) };
            expected.extend((!is_poison).then_some(number));
            net.at("a").ask(&client, followed.clone(), question);
            net.at("a").scheduler.send(&followed, Msg::Number(number)).unwrap();
            if net.rng.bool() {
                net.tick();
            }
        }
        net.pass(20_000);
        assert_eq!(server.messages(), numbers(0..100), "seed {seed}");
        let (answers, failures): (Vec<_>, Vec<_>) =
            client.messages().into_iter().partition(|it| matches!(it, Msg::Number(_)));
        assert_eq!(failures.len(), 100 - expected.len(), "seed {seed}");
        assert!(
            failures.iter().all(|it| *it == Msg::Unanswered(NoAnswer::Ended(Some(Status::Error))))
        );
        assert_eq!(answers, Vec::from_iter(expected.into_iter().map(Msg::Number)), "seed {seed}");
        assert!(
            ["a", "b"].iter().all(|name| net.at(name).dead_letters().is_empty()),
            "seed {seed}"
        );
        assert_eq!([net.at("a").node.proxies(), net.at("b").node.proxies()], [1, 0]);
    }
}

fn leave(net: &mut Net, name: &str) {
    let Site { node, scheduler, .. } = net.at(name);
    node.leave(scheduler);
}

#[test]
fn what_a_node_that_leaves_has_not_taken_goes_to_its_next_life() {
    let (mut net, client, old, _) = pair();
    let followed = net.at("a").follow("b", "server");
    net.at("a").send(followed.get().unwrap(), numbers(0..10));
    net.settle();
    leave(&mut net, "b");
    net.at("a").ask(&client, followed.clone(), Msg::Echo(7));
    net.at("a").send(followed.get().unwrap(), numbers(10..100));
    net.at("a").pace = 30;
    net.pass(1000);
    let new = net.start("b").serve("server");
    net.settle();
    assert_eq!([old.messages(), new.messages()], [numbers(0..10), numbers(10..100)]);
    assert_eq!(client.messages(), [Msg::Number(7)]);
    assert_eq!(net.at("a").incidents, []);
}

#[test]
fn that_of_a_plain_import_is_dead_letters() {
    let (mut net, _, _, far) = pair();
    leave(&mut net, "b");
    net.at("a").send(far, numbers(0..100));
    net.at("a").pace = 30;
    net.settle();
    let dead = numbers(0..100).into_iter().map(|message| (Undelivered::Ended, message));
    assert_eq!(net.at("a").dead_letters(), Vec::from_iter(dead));
}
