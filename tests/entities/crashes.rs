//! The simulator crashes a host at every point of a commit, and fails commits.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use xactor::prelude::*;
use xactor::sim::{AskId, NodeId, Simulation, View, Violation, World};

use crate::charts::{self, Order, order};
use crate::script::Op::*;
use crate::script::{self, Msg, Script, ops, script};

fn add_faults(world: &mut World<Msg>, node: NodeId) {
    (0..3).for_each(|_| world.may_crash_in_commit(node, 0..=150, 1..=20));
    world.may_crash(node, 0..=150, 1..=20);
    world.may_shut_down(node, 0..=150, 1..=20);
    world.may_fail_commits(node, 0..=150, 1..=50);
}

fn stored(view: &View<Msg>, node: NodeId, key: &str) -> Vec<u32> {
    view.stored::<Script>(node, &script(key)).unwrap_or_default().log
}

/// Clients ask twice with each key. Each ask goes on through a second entity, by way of a timer to a
/// third, and to a chart that defers it.
fn relay(world: &mut World<Msg>) {
    let (node, ()) = world.node("host", |node| {
        node.open_store();
        node.add_kind(script::kind().idle_after(Duration::from_millis(8)));
        node.add_kind(charts::kind().idle_after(Duration::from_millis(8)));
    });
    let mut asks: Vec<(u32, AskId)> = Vec::new();
    for number in (1..=6).chain(1..=6) {
        let later = After(15, vec![Mail("c".into(), vec![Add(number)])]);
        let onwards = vec![Add(number), later, Item("a".into(), number)];
        let message = ops([Add(number), Mail("b".into(), onwards), Answer]);
        asks.push((
            number,
            world.ask(0..=150, node, script("a").idempotent(number.to_string()), message, 500),
        ));
    }
    add_faults(world, node);
    world.invariant("an answer is on disk, and the same for a retry", move |view| {
        let first = stored(view, node, "a");
        asks.iter().all(|&(number, ask)| match view.answer(ask) {
            Some(Ok(Msg::Log(log))) => log.last() == Some(&number) && first.starts_with(log),
            _ => true,
        })
    });
    world.at_end("each key has one effect, and all mail arrives once and in order", move |view| {
        let [a, b, c] = ["a", "b", "c"].map(|key| stored(view, node, key));
        let items = view.stored::<Machine<Order>>(node, &order("a")).map(|it| it.into_data().items);
        BTreeSet::from_iter(&a).len() == a.len()
            && [b, c, items.unwrap_or_default()].iter().all(|it| *it == a)
    });
}

#[test]
fn the_promises_hold_through_crashes_and_failed_commits() {
    Simulation::one_node(relay).search(0..150).unwrap();
}

#[test]
fn a_run_with_entities_is_deterministic() {
    Simulation::one_node(relay).check_determinism(0..10).unwrap();
}

#[test]
fn commits_are_cut_short_in_every_way() {
    let simulation = Simulation::one_node(relay);
    let stories = Vec::from_iter((0..20).map(|seed| simulation.trace(seed).to_string())).concat();
    for line in ["is not written", "is written, and reported as failed", "host crashes"] {
        assert!(stories.contains(line), "no run has \"{line}\"");
    }
}

#[test]
fn an_answer_that_skips_the_gate_is_found() {
    let simulation = Simulation::one_node(|world| {
        let answers = Rc::new(RefCell::new(0));
        let lent = answers.clone();
        let (node, ()) = world.node("host", move |node| {
            node.open_store();
            node.add_kind(script::kind().lend(lent.clone()).invokes("tell", |state, turn| {
                *turn.lent::<Rc<RefCell<usize>>>()?.borrow_mut() = state.log.len();
                Ok(())
            }));
        });
        world.send(0..=10, node, script("a"), ops([Add(1), Invoke("tell".into())]));
        world.may_crash_in_commit(node, 0..=10, 1..=5);
        world.at_end("what was answered is kept", move |view| {
            *answers.borrow() <= stored(view, node, "a").len()
        });
    });
    let failure = simulation.search(0..100).unwrap_err();
    assert!(matches!(failure.violation(), Violation::Invariant(_)), "{failure}");
    assert!(failure.to_string().contains("a commit of host is not written"), "{failure}");
}

/// Sends its parent a result, and stops.
struct Courier;

impl ActorLogic<Msg> for Courier {
    fn start(&mut self, turn: &mut Turn<Msg>) -> Handled {
        turn.send(turn.parent().unwrap(), script::Note(7))?;
        Ok(turn.stop()?)
    }

    fn handle(&mut self, _: &mut Turn<Msg>, _: Envelope<Msg>) -> Handled {
        Ok(())
    }
}

#[test]
fn the_last_message_of_an_invoked_child_is_not_lost() {
    let simulation = Simulation::one_node(|world| {
        let (node, ()) = world.node("host", |node| {
            node.open_store();
            node.add_kind(
                script::kind()
                    .invokes("send", |_, turn| Ok(turn.spawn_child(Courier).map(drop)?)),
            );
        });
        // The mail arrives just before the child's, and so has a turn after the child has ended.
        let message = ops([Add(1), Mail("a".into(), vec![Add(2)]), Invoke("send".into())]);
        world.send(0..=0, node, script("a"), message);
        (0..2).for_each(|_| world.may_crash_in_commit(node, 0..=15, 1..=5));
        world.at_end("the result has come", move |view| {
            let log = stored(view, node, "a");
            log.contains(&1) == log.contains(&7)
        });
    });
    simulation.search(0..300).unwrap();
}

#[test]
fn a_turn_that_fails_fails_the_run() {
    let simulation = || {
        Simulation::one_node(|world| {
            let (node, ()) = world.node("host", |node| node.add_kind(script::kind()));
            world.send(0..=0, node, script("a"), ops([Fail]));
        })
    };
    let failure = simulation().search(0..1).unwrap_err();
    assert_eq!(
        failure.violation().to_string(),
        r#"a turn of script "a" of node `host` failed: told to fail"#
    );
    simulation().allow_errors().search(0..1).unwrap();
}
