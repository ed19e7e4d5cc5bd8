//! The page that a failing search writes.

use std::fs;
use std::path::Path;

use xactor::prelude::*;
use xactor::sim::{Failure, Simulation, Trace};

use crate::turnstile::Msg;

fn failure(invariant: &str) -> Failure {
    let simulation = Simulation::<Msg>::one_node(|world| {
        world.node("n", |_| ());
        world.at_end(invariant, |_| false);
    });
    simulation.search(4..5).unwrap_err()
}

fn folder() -> std::path::PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("xactor").join("sim")
}

#[test]
fn each_failure_has_a_page_and_prints_its_path() {
    let failures = ["first", "second", "first"].map(failure);
    for (failure, end) in failures.iter().zip(["html", "2.html", "html"]) {
        let name = format!("pages-files-each_failure_has_a_page_and_prints_its_path-seed-4.{end}");
        let path = folder().join(name);
        assert_eq!(failure.page(), Some(&*path));
        assert!(failure.to_string().contains(path.to_str().unwrap()), "{failure}");
        assert!(fs::read_to_string(path).unwrap() == failure.trace().html());
    }
}

#[test]
fn a_page_that_cannot_be_written_hides_no_failure() {
    fs::create_dir_all(folder().join("blocked-seed-4.html")).unwrap();
    let search = std::thread::Builder::new().name("blocked".into()).spawn(|| failure("never"));
    let failure = search.unwrap().join().unwrap();
    assert_eq!(failure.page(), None);
    let lines = ["\"never\" does not hold", "was not written", "blocked-seed-4.html"];
    super::assert_tells(&failure.to_string(), &lines);
}

#[test]
fn a_run_that_never_rests_is_not_written_unasked() {
    struct Spinner;

    impl ActorLogic<Msg> for Spinner {
        fn start(&mut self, turn: &mut Turn<Msg>) -> Handled {
            Ok(turn.send(turn.me(), Msg::Push)?)
        }

        fn handle(&mut self, turn: &mut Turn<Msg>, _: Envelope<Msg>) -> Handled {
            self.start(turn)
        }
    }

    let simulation = Simulation::one_node(|world| _ = world.node("n", |node| node.spawn(Spinner)));
    let failure = simulation.step_limit(200_001).search(0..1).unwrap_err();
    assert_eq!(failure.page(), None);
    super::assert_tells(&failure.to_string(), &["over 200000 steps", "write_page"]);
}

#[test]
fn a_name_cannot_leave_the_folder() {
    let write = |name: &str| Trace::default().write_page(name).unwrap();
    assert_eq!(write("../../a b"), folder().join("a-b.html"));
    assert_eq!(write(".."), folder().join("run.html"));
    assert_eq!(write(&"é".repeat(500)), folder().join("é".repeat(100) + ".html"));
}
