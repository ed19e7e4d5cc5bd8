//! What the core does not use, and does not ask for.

use std::rc::Rc;

use xactor::prelude::*;

/// A clock, a file, a socket, a lock and a thread are each reached through `std`, through a
/// dependency, or through `unsafe`.
fn assert_the_core_has_no_way_out() {
    let root = include_str!("../../xactor-core/src/lib.rs");
    assert!(root.contains("\n#![no_std]\n") && root.contains("\n#![forbid(unsafe_code)]\n"));
    assert!(!root.contains("extern crate std"));
    let unwind = include_str!("../../xactor-core/src/unwind.rs");
    let uses = Vec::from_iter(unwind.lines().filter(|line| line.contains("std::")));
    assert_eq!(uses, ["use std::panic::{AssertUnwindSafe, catch_unwind};"]);
    let manifest = include_str!("../../xactor-core/Cargo.toml");
    let table = manifest.split("[dependencies]\n").nth(1).unwrap();
    for dependency in table.lines().take_while(|line| !line.is_empty()) {
        assert!(["hashbrown", "serde", "slab"].iter().any(|name| dependency.starts_with(name)));
    }
}

#[test]
fn guarantee_18_the_core_cannot_read_the_world() {
    assert_the_core_has_no_way_out();
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn only_the_catching_of_panics_links_std() {
    let mut paths = vec![std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("xactor-core/src")];
    let mut found = Vec::new();
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if std::fs::read_to_string(&path).unwrap().contains("extern crate std") {
            found.push(path.file_name().unwrap().to_owned());
        }
    }
    assert_eq!(found, ["unwind.rs"]);
}

/// No `Clone`, `Debug`, `Send` or `Default`.
struct Bare(Rc<u8>);

#[derive(Message)]
enum Msg {
    Bare(Bare),
}

struct Sleeper;

#[actor(message = Msg)]
impl Sleeper {
    fn sleep(&mut self, on: On<Bare>) -> xactor::Result<()> {
        match on.turn.sender() {
            None => on.turn.wake_at(u64::MAX, on.event),
            Some(_) => on.turn.finish(on.event),
        }
    }
}

fn asleep() -> (Scheduler<Msg>, ActorRef<Sleeper>) {
    let mut system = Scheduler::default();
    let sleeper = system.spawn(Sleeper);
    system.send(sleeper, Bare(Rc::new(7))).unwrap();
    system.run_until_idle();
    (system, sleeper)
}

#[test]
fn guarantee_19_a_run_waits_for_nothing() {
    assert_the_core_has_no_way_out();
    let (mut system, _) = asleep();
    assert_eq!((system.run_one(&mut ()), system.pending_timers()), (false, 1));
}

#[test]
fn guarantee_28_a_message_needs_no_other_trait() {
    let (mut system, sleeper) = asleep();
    system.advance(u64::MAX);
    system.run_until_idle();
    assert!(matches!(system.output_of(sleeper), Some(Msg::Bare(Bare(value))) if **value == 7));
}
