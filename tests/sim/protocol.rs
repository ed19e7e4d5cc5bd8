//! The node protocol's own promises, under the simulator's faults.

use xactor::prelude::*;
use xactor::remote::{NodeIncident, Settings};
use xactor::sim::{Bound, Link, NodeId, Reach, Simulation, World};
use xactor::{Ended, Name, Signal};

use crate::support::*;

const SEEDS: std::ops::Range<u64> = 0..300;

fn storm(world: &mut World<Msg>, crashing: &[NodeId]) {
    world.links(Link::lossy(1..=40, 30));
    for _ in 0..2 {
        world.may_partition(0..=500, 1..=3000);
        crashing.iter().for_each(|&node| world.may_crash(node, 0..=1500, 0..=1500));
    }
}

/// Sends 0, 1, 2… from `near` to `far`, one for each input. Gives how many were sent, and what came.
fn stream(world: &mut World<Msg>, inputs: u64, gap: u64) -> ([NodeId; 2], Log, Log) {
    let ((far, _, arrived), sent) = (sink(world, "far"), Log::default());
    let written = sent.clone();
    let (near, source) = world.node("near", move |node| {
        let (sink, sent): (Name, _) = (node.follow("far", "sink"), written.clone());
        node.spawn(does(move |turn, _| {
            let number = sent.borrow().len() as u64;
            sent.borrow_mut().push(number);
            Ok(turn.send(sink.get().unwrap(), Msg::Number(number))?)
        }))
    });
    (0..inputs).for_each(|input| world.send(input * gap..=input * gap, near, source, Msg::Go));
    ([near, far], sent, arrived)
}

fn once_and_in_order(world: &mut World<Msg>, sent: Log, arrived: Log) {
    let (so_far, all) = (arrived.clone(), sent.clone());
    world.invariant("once and in order", move |_| all.borrow().starts_with(&so_far.borrow()));
    world.at_end("all of it", move |_| sent == arrived);
}

#[test]
fn mail_between_living_nodes_arrives_once_and_in_order() {
    let simulation = Simulation::new(|world| {
        // More than the protocol's window.
        let (_, sent, arrived) = stream(world, 80, 5);
        storm(world, &[]);
        once_and_in_order(world, sent, arrived);
    });
    assert!(simulation.search(0..150).unwrap().faults > 3000);
}

#[test]
fn it_does_so_under_any_three_mishaps() {
    let simulation = Simulation::new(|world| {
        let (_, sent, arrived) = stream(world, 2, 1);
        world.links(Link::lossy(1..=1, 50));
        once_and_in_order(world, sent, arrived);
    });
    let summary = simulation.explore(Bound::runs(100_000).deviations(3)).unwrap();
    assert_eq!(summary.reach, Reach::Deviations(3));
}

#[test]
fn a_crash_never_repeats_or_reorders_mail_and_never_loses_it_silently() {
    let simulation = Simulation::new(|world| {
        let ([near, far], sent, arrived) = stream(world, 20, 100);
        storm(world, &[near, far]);
        let seen = arrived.clone();
        world.invariant("in order", move |_| seen.borrow().is_sorted_by(|a, b| a < b));
        world.at_end("a survivor is told of any loss", move |view| {
            let is_told =
                view.incidents(near).iter().any(|it| matches!(it, NodeIncident::Lost { .. }));
            sent == arrived || is_told || view.crashes(near) > 0
        });
    });
    simulation.search(SEEDS).unwrap();
}

#[test]
fn giving_up_on_a_silent_node_keeps_the_order_too() {
    let resumptions = std::rc::Rc::new(std::cell::Cell::new(0));
    let simulation = Simulation::new(|world| {
        let ([near, _], sent, arrived) = stream(world, 20, 200);
        storm(world, &[]);
        let (seen, count) = (arrived.clone(), resumptions.clone());
        world.at_end("counted", move |view| {
            let is_lost = |it: &NodeIncident| matches!(it, NodeIncident::Lost { .. });
            let has_resumed = seen.borrow().last() == sent.borrow().last();
            count.update(|it| {
                it + u32::from(has_resumed && view.incidents(near).iter().any(is_lost))
            });
            true
        });
        world.invariant("in order", move |_| arrived.borrow().is_sorted_by(|a, b| a < b));
    });
    simulation
        .settings(Settings::default().heartbeat(200).give_up_after(1000))
        .search(SEEDS)
        .unwrap();
    assert!(resumptions.get() >= 10, "mail went on after a loss in {resumptions:?} runs");
}

struct Watcher {
    target: ActorRef,
    ends: Vec<Ended>,
}

impl ActorLogic<Msg> for Watcher {
    fn start(&mut self, turn: &mut Turn<Msg>) -> Handled {
        Ok(turn.watch(self.target)?)
    }

    fn handle(&mut self, turn: &mut Turn<Msg>, cause: Envelope<Msg>) -> Handled {
        Ok(turn.send(self.target, cause.payload)?)
    }

    fn signal(&mut self, _: &mut Turn<Msg>, signal: Signal) -> Handled {
        if let Signal::Ended(ended) = signal {
            self.ends.push(ended);
        }
        Ok(())
    }
}

#[test]
fn a_watcher_hears_once_of_a_restart_and_its_mail_never_reaches_the_new_life() {
    let simulation = Simulation::new(|world| {
        let (far, _, arrived) = sink(world, "far");
        let (near, watcher) = world.node("near", |node| {
            let target = node.import("far", "sink");
            node.spawn(Watcher { target, ends: Vec::new() })
        });
        (0..10).for_each(|number| world.send(0..=3000, near, watcher, Msg::Number(number)));
        storm(world, &[far]);
        world.invariant("old mail stays out", move |view| {
            arrived.take().is_empty() || view.crashes(far) == 0
        });
        world.at_end("told once", move |view| {
            view.logic::<Watcher>(near, watcher).unwrap().ends.len() as u64
                == view.crashes(far).min(1)
        });
    });
    simulation.search(SEEDS).unwrap();
}

#[test]
fn each_request_has_exactly_one_outcome_and_a_name_resolves_again() {
    let simulation = Simulation::new(|world| {
        let (server, ()) = world.node("server", |node| {
            let echo = node.spawn(does(|turn, message| Ok(turn.reply(message)?)));
            node.export("echo", echo);
        });
        let (asked, outcomes) = (Log::default(), Log::<(u64, bool)>::default());
        let logs = (asked.clone(), outcomes.clone());
        let (client, asker) = world.node("client", move |node| {
            let (echo, (asked, outcomes)): (Name, _) =
                (node.follow("server", "echo"), logs.clone());
            node.spawn(does(move |turn, message| {
                let next = asked.borrow().len() as u64;
                match message {
                    Msg::Number(number) => outcomes.borrow_mut().push((number, true)),
                    Msg::Failed(number) => outcomes.borrow_mut().push((number, false)),
                    _ => {
                        asked.borrow_mut().push(next);
                        let failed = move |_| Msg::Failed(next);
                        turn.request(echo.get().unwrap(), Msg::Number(next), 30_000, failed)?;
                    }
                }
                Ok(())
            }))
        });
        (0..5).for_each(|_| world.send(0..=2000, client, asker, Msg::Go));
        world.send(40_000..=40_000, client, asker, Msg::Go);
        storm(world, &[server]);
        world.at_end("one outcome each, and the last an answer", move |_| {
            let mut outcomes = outcomes.take();
            outcomes.sort_unstable();
            let is_last_answered = asked.borrow().len() < 6 || outcomes.last() == Some(&(5, true));
            is_last_answered && outcomes.iter().map(|it| it.0).eq(asked.take())
        });
    });
    simulation.search(0..150).unwrap();
}

#[test]
fn an_execution_that_doubles_on_every_hop_still_ends() {
    let simulation = Simulation::new(|world| {
        for (name, other) in [("a", "b"), ("b", "a")] {
            let (node, actor) = world.node(name, move |node| {
                let other: ActorRef = node.import(other, "doubler");
                let doubler = node.spawn(does(move |turn, _| {
                    _ = (turn.send(other, Msg::Go), turn.send(other, Msg::Go));
                    Ok(())
                }));
                node.export("doubler", doubler);
                doubler
            });
            world.send(0..=50, node, actor, Msg::Go);
        }
        storm(world, &[]);
    });
    let summary = simulation.budgets(Budgets::fuel(30)).search(0..50).unwrap();
    // Each of two executions may spend its budget on each of two nodes, and a message is two turns.
    assert!((50 * 2 * 30..=50 * (2 + 2 * 2 * 30 * 2)).contains(&summary.turns), "{summary}");
}

#[test]
fn a_followed_import_that_is_stopped_is_imported_again_at_once() {
    let simulation = Simulation::<Msg>::new(|world| {
        let (server, outlet) = world.node("server", |node| {
            let outlet = node.outlet();
            node.export("outlet", outlet);
            outlet
        });
        let (client, (sender, import)) = world.node("client", |node| {
            let name: Name = node.follow("server", "outlet");
            let import = name.get().unwrap();
            let pass =
                move |turn: &mut Turn<Msg>, message| Ok(turn.send(name.get().unwrap(), message)?);
            (node.spawn(does(pass)), import)
        });
        world.stop(200..=200, client, import);
        world.send(201..=201, client, sender, Msg::Go);
        world.at_end("it arrives", move |view| view.outlet(server, outlet).len() == 1);
    });
    simulation.search(0..20).unwrap();
}
