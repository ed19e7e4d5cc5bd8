//! Runs of every sort. Their stories are checked here, and their pages in a browser, by `.ci/page`.

mod files;
mod rover;
mod shop;

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use xactor::prelude::*;
use xactor::sim::{Simulation, Trace};

use crate::turnstile::*;

/// Leaves the page where `page/tests` looks for it, and gives the story.
pub fn keep(name: &str, trace: &Trace) -> String {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pages");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(format!("{name}.html")), trace.html()).unwrap();
    trace.to_string()
}

#[track_caller]
fn assert_tells(story: &str, lines: &[&str]) {
    lines.iter().for_each(|line| assert!(story.contains(line), "no `{line}` in\n{story}"));
}

#[test]
fn a_short_run() {
    let trace = trace_of(2, [Msg::Coin(25), Msg::Coin(30), Msg::Push, Msg::Scrap]);
    assert_eq!(keep("short", &trace).lines().count(), 4);
}

#[test]
fn a_long_run() {
    let messages =
        (0..50_000).map(|turn| if turn / 5 % 2 == 0 { Msg::Coin(25) } else { Msg::Push });
    assert_eq!(keep("long", &trace_of(5, messages)).lines().count(), 50_000);
}

#[test]
fn a_run_of_many_actors() {
    let trace = trace_of(5000, (0..5000).map(|_| Msg::Coin(25)));
    assert_tells(&keep("crowd", &trace), &["outside -> Gate#5000: Coin(25)"]);
}

#[test]
fn hostile_text_ends_no_element() {
    const TEXT: &str =
        "</script><!--<script><img src=x onerror=alert(1)> &lt; \"{run}\" \u{2028}\0 é";
    let simulation = Simulation::one_node(|world| {
        let (node, gate) = world.node("<img src=x>", |node| node.spawn(Machine::new(Gate)));
        for (time, text) in [(1, TEXT.into()), (2, "x".repeat(1 << 20)), (3, "🦀".repeat(9999))] {
            world.send(time..=time, node, gate.untyped(), Msg::Say(Raw(text)));
        }
        world.at_end(&TEXT.repeat(100), |_| false);
    });
    let trace = simulation.trace(0);
    keep("hostile", &trace);
    let ends = |trace: &Trace| trace.html().matches("</script").count();
    assert_eq!(ends(&trace), ends(&Trace::default()));
}

#[test]
fn a_set_up_that_panics_has_no_step() {
    let failure = Simulation::<Msg>::one_node(|_| panic!("no world")).search(0..1).unwrap_err();
    assert_eq!(keep("no_steps", failure.trace()), "");
}

#[test]
fn a_panic_on_a_bare_scheduler_keeps_its_turn() {
    struct Bomb;

    impl ActorLogic<Msg> for Bomb {
        fn handle(&mut self, _: &mut Turn<Msg>, _: Envelope<Msg>) -> Handled {
            panic!("it went off")
        }
    }

    let (mut system, mut trace) = (Scheduler::<Msg>::default(), Trace::default());
    let bomb = system.spawn(Bomb);
    system.send(bomb, Push).unwrap();
    catch_unwind(AssertUnwindSafe(|| trace.run(&mut system))).unwrap_err();
    assert_tells(&keep("bare_panic", &trace), &["outside -> Bomb#1: Push  [ended: error"]);
}
