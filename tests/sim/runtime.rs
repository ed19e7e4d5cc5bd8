//! The runtime itself, under shutdowns, full inboxes, slow readers, strikes and restarts.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use xactor::prelude::*;
use xactor::sim::{Simulation, View};
use xactor::{
    AskError, Incident, Name, NoAnswer, OutletFull, Restart, SlowPolicy, Strategy, Supervisor,
};

use crate::support::*;

/// Counts the runs in which something happened, so that a test can tell that it was tried.
#[derive(Clone, Default)]
struct Tally(Rc<Cell<u32>>);

impl Tally {
    fn count(&self, happened: bool) -> bool {
        self.0.update(|count| count + u32::from(happened));
        true
    }
}

fn numbers(mail: &[Msg]) -> Vec<u64> {
    Vec::from_iter(
        mail.iter().filter_map(|it| if let Msg::Number(n) = it { Some(*n) } else { None }),
    )
}

/// Runs a job for each number, and passes the result on.
fn worker(results: ActorRef) -> impl ActorLogic<Msg> {
    does(move |turn, message| match message {
        Msg::Number(0) => Err("a bad job".into()),
        Msg::Number(number) => Ok(turn.run_blocking(move || Msg::Failed(number))?),
        Msg::Failed(number) => {
            turn.send(results, Msg::Number(number))?;
            Ok(turn.reply(Msg::Number(number))?)
        }
        _ => Ok(()),
    })
}

#[test]
fn whatever_was_accepted_is_done_exactly_once_through_shutdowns_and_back_pressure() {
    let [shut_down, refused] = <[Tally; 2]>::default();
    let simulation = Simulation::one_node(|world| {
        let (node, (worker, results)) = world.node("node", |node| {
            let results = node.slow_outlet(1, 1..=8);
            (node.spawn(worker(results)), results)
        });
        world.may_shut_down(node, 0..=40, 1..=10);
        world.may_fill_inbox(node, 0..=40, 1..=20);
        let tries = [1, 2, 3, 4].map(|n| (n, world.try_send(0..=40, node, worker, Msg::Number(n))));
        let asks = [5, 6, 7].map(|n| (n, world.ask(0..=40, node, worker, Msg::Number(n), 1000)));
        (8..12).for_each(|n| world.send(0..=40, node, worker, Msg::Number(n)));
        let (shut_down, refused) = (shut_down.clone(), refused.clone());
        world.at_end("each once", move |view| {
            let accepted = tries.iter().filter(|it| view.was_accepted(it.1) == Some(true));
            let expected = Vec::from_iter(accepted.map(|it| it.0).chain(5..12));
            let mut done = numbers(view.outlet(node, results));
            done.sort_unstable();
            assert_eq!(done, expected);
            for (number, ask) in asks {
                assert!(matches!(view.answer(ask), Some(Ok(&Msg::Number(n))) if n == number));
            }
            assert!(view.shutdowns(node).iter().all(|report| *report == Default::default()));
            shut_down.count(!view.shutdowns(node).is_empty()) && refused.count(expected.len() < 11)
        });
    });
    simulation.backlog(2).search(0..500).unwrap();
    assert!(shut_down.0.get() > 100 && refused.0.get() > 100);
}

#[test]
fn a_shutdown_of_one_node_delivers_what_it_sent_to_another() {
    let simulation = Simulation::new(|world| {
        let ((_, _, log), (near, relay)) = (sink(world, "far"), relay(world, "near", "far"));
        world.may_shut_down(near, 0..=20, 1..=10);
        (1..=4).for_each(|n| world.send(0..=20, near, relay, Msg::Number(n)));
        world.at_end("all arrive", move |_| log.borrow().len() == 4);
    });
    simulation.search(0..200).unwrap();
}

#[test]
fn an_ask_that_waits_for_room_times_out_in_time() {
    let expired = Tally::default();
    let simulation = Simulation::one_node(|world| {
        let (node, echo) =
            world.node("node", |node| node.spawn(does(|turn, it| Ok(turn.reply(it)?))));
        world.may_fill_inbox(node, 0..=0, 100..=100);
        let (ask, expired) = (world.ask(5..=5, node, echo, Msg::Go, 10), expired.clone());
        world.at_end("it has an outcome", move |view| match view.answer(ask) {
            Some(Err(error)) => expired.count(true) && error == AskError::from(NoAnswer::Timeout),
            answer => answer.is_some(),
        });
    });
    simulation.search(0..20).unwrap();
    assert!((1..20).contains(&expired.0.get()));
}

#[test]
fn a_reader_that_is_far_too_slow_is_cut_off_and_reads_what_it_was_sent() {
    let simulation = Simulation::one_node(|world| {
        let (node, (source, outlet)) = world.node("node", |node| {
            let outlet = node.slow_outlet(2, 2000..=3000);
            let burst = move |turn: &mut Turn<Msg>| {
                (0..40).try_for_each(|n| turn.send(outlet, Msg::Number(n)))
            };
            (node.spawn(does(move |turn, _| Ok(burst(turn)?))), outlet)
        });
        world.send(0..=0, node, source, Msg::Go);
        world.at_end("cut off", move |view| {
            view.scheduler(node).unwrap().error_of(outlet).is_some()
                && view.outlet(node, outlet).len() == 40
        });
    });
    simulation.allow_errors_if(|error| error.is::<OutletFull>()).search(0..10).unwrap();
}

#[test]
fn asks_by_name_wait_through_bad_jobs_and_strikes() {
    let struck = Tally::default();
    let simulation = Simulation::one_node(|world| {
        let name = Name::new();
        let child = name.clone();
        let (node, first) = world.node("node", move |node| {
            let echo = || {
                does(|turn, message| match message {
                    Msg::Number(0) => Err("a bad job".into()),
                    other => Ok(turn.reply(other)?),
                })
            };
            node.set_default_slow_policy(SlowPolicy::stop(Duration::from_millis(50), 1));
            node.spawn(Supervisor::new(Strategy::OneForOne).named_child(
                &child,
                Restart::Always,
                echo,
            ));
            child.get().unwrap()
        });
        world.may_be_slow(node, first, 0..=20, 1..=100);
        world.may_shut_down(node, 0..=30, 1..=10);
        world.send(0..=30, node, &name, Msg::Number(0));
        let asks = [1, 2, 3].map(|n| world.ask(0..=30, node, &name, Msg::Number(n), 1000));
        let struck = struck.clone();
        world.at_end("all are answered", move |view: &View<Msg>| {
            struck.count(
                view.host_incidents(node).iter().any(|it| matches!(it, Incident::Slow { .. })),
            ) && asks.iter().all(|&ask| matches!(view.answer(ask), Some(Ok(_))))
        });
    });
    simulation.allow_errors().search(0..300).unwrap();
    assert!((30..150).contains(&struck.0.get()));
}

#[test]
fn the_wall_clock_moves_with_time_and_can_jump() {
    let simulation = Simulation::one_node(|world| {
        let (node, (reader, outlet)) = world.node("node", |node| {
            let outlet = node.outlet();
            (
                node.spawn(does(move |turn, _| {
                    Ok(turn.send(outlet, Msg::Number(turn.unix_time()))?)
                })),
                outlet,
            )
        });
        world.send(5..=5, node, reader, Msg::Go);
        world.set_unix_time(10..=10, node, 1000);
        world.send(15..=15, node, reader, Msg::Go);
        world.at_end("it jumped", move |view| {
            numbers(view.outlet(node, outlet)) == [1_893_456_000_005, 1005]
        });
    });
    simulation.search(0..1).unwrap();
}

/// A node that sends a number to the other's echo every few milliseconds, and echoes too.
fn chatter(
    world: &mut xactor::sim::World<Msg>,
    name: &str,
    other: &'static str,
) -> xactor::sim::NodeId {
    let (node, ticker) = world.node(name, move |node| {
        let echo = node.spawn(does(|turn, _| Ok(turn.reply(Msg::Failed(0))?)));
        node.export("echo", echo);
        let far: Name = node.follow(other, "echo");
        node.spawn(does(move |turn, message| {
            if let (Msg::Go, Some(far)) = (message, far.get()) {
                turn.send(far, Msg::Number(0))?;
                turn.wake_after(3, Msg::Go)?;
            }
            Ok(())
        }))
    });
    world.send(0..=0, node, ticker, Msg::Go);
    node
}

#[test]
fn a_shutdown_ends_though_tickers_here_and_elsewhere_keep_a_link_busy() {
    let ended = Tally::default();
    let simulation = Simulation::new(|world| {
        let nodes = [chatter(world, "a", "b"), chatter(world, "b", "a")];
        world.links(xactor::sim::Link::reliable(10..=20));
        nodes.iter().for_each(|&node| world.may_shut_down(node, 20..=30, 9000..=9000));
        let ended = ended.clone();
        world.at_end("counted", move |view| {
            nodes.iter().all(|&it| ended.count(view.shutdowns(it).len() == 1))
        });
    });
    // The last to go waits ten heartbeats for the other's return.
    let settings = xactor::remote::Settings::default().heartbeat(100);
    let summary = simulation.settings(settings).run_for(2500).search(0..12).unwrap();
    assert!(summary.faults > 5 && u64::from(ended.0.get()) == summary.faults, "{summary}");
}

#[test]
fn slow_jobs_on_one_node_hold_back_the_mail_from_another() {
    let simulation = Simulation::new(|world| {
        let (far, results) = world.node("far", |node| {
            node.set_job_time(500..=500);
            let results = node.outlet();
            let worker = node.spawn(worker(results));
            node.export("sink", worker);
            results
        });
        let (near, source) = world.node("near", |node| {
            let worker: ActorRef = node.import("far", "sink");
            node.spawn(does(move |turn, it| {
                if let Msg::Go = it { Ok(turn.send(worker, Msg::Number(1))?) } else { Ok(()) }
            }))
        });
        (1..=40).for_each(|n| world.send(n * 20..=n * 20, near, source, Msg::Go));
        world.invariant("few jobs until the first is back", move |view| {
            view.now() >= 500 || view.scheduler(far).unwrap().pending_jobs() <= 6
        });
        world.at_end("all are done", move |view| view.outlet(far, results).len() == 40);
    });
    simulation.backlog(4).search(0..5).unwrap();
}
