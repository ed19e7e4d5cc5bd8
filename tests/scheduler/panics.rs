//! A panic passes through, and leaves the scheduler whole.

use std::panic::{AssertUnwindSafe, catch_unwind};

use xactor::{LogEntry, MAX_START_DEPTH, Observer, Panicked};

use crate::causes::kept;
use crate::drops::{LOAD, laden};
use crate::support::*;

const BUDGET: u32 = 20;

#[track_caller]
fn assert_panics<T>(call: impl FnOnce() -> T) {
    let Err(panic) = catch_unwind(AssertUnwindSafe(call)) else { panic!("nothing panicked") };
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap();
    assert!(text.contains("as planned"), "{text}");
}

#[track_caller]
fn assert_panicked(system: &System, actor: ActorRef) {
    assert_eq!(system.status_of(actor), Ok(Status::Error));
    assert!(system.error_of(actor).unwrap().is::<Panicked>());
}

/// The system still runs, starts may nest as deep as ever, and no execution is left open.
#[track_caller]
fn assert_whole(mut system: System) {
    fn nesting(levels: u32) -> Puppet {
        puppet().starting(move |turn| match levels {
            1 => Ok(turn.send(turn.me(), Note(99))?),
            _ => Ok(turn.spawn_child(nesting(levels - 1)).map(drop)?),
        })
    }
    system.run_until_idle();
    let deepest = system.spawn(nesting(MAX_START_DEPTH)).address() + 63;
    assert_eq!(system.run_notes(), [(deepest, 99)]);
    system.reap();
    assert_eq!([1, 7].map(|name| system.fuel_of(named(name))), [BUDGET; 2]);
}

fn explode(turn: &mut Turn<Msg>) -> Handled {
    turn.spend(1)?;
    panic!("as planned")
}

#[test]
fn in_handle() {
    let (mut system, [bystander]) = stage(BUDGET);
    let ledger = Ledger::default();
    let actor = laden(&mut system, &ledger, script(explode));
    system.send(bystander, Note(1)).unwrap();
    assert_panics(|| system.run_until_idle());
    assert_panicked(&system, actor);
    assert_eq!(ledger.dropped_sorted(), LOAD);
    assert_eq!(system.run_notes(), [(1, 1)]);
    assert_whole(system);
}

#[test]
fn after_finish_and_after_a_spawn() {
    let (mut system, [a]) = stage(BUDGET);
    assert_panics(|| {
        system.act(a, |turn| {
            turn.spawn_child(puppet())?;
            turn.send(at(2), Note(1))?;
            turn.finish(Note(0))?;
            explode(turn)
        })
    });
    assert_eq!(system.status_of(a), Ok(Status::Done));
    assert_eq!(system.run_notes(), [(2, 1)]);
    assert_whole(system);
}

#[test]
fn in_a_start_under_the_host() {
    let (mut system, []) = stage(BUDGET);
    let (ledger, execution) = (Ledger::default(), std::rc::Rc::new(std::cell::Cell::new(named(0))));
    let place = execution.clone();
    let logic = puppet().holding(ledger.token("logic")).starting(move |turn| {
        place.set(turn.correlation());
        explode(turn)
    });
    assert_panics(|| system.spawn(logic));
    assert_panicked(&system, at(1));
    assert_eq!(ledger.dropped(), ["logic"]);
    assert!(execution.get().is_fresh());
    assert_eq!(system.fuel_of(execution.get()), BUDGET);
    assert_whole(system);
}

#[test]
fn in_a_nested_start_it_ends_every_actor_that_it_unwinds() {
    let (mut system, [a]) = stage(BUDGET);
    let ledger = Ledger::default();
    let sibling = puppet().holding(ledger.token("sibling"));
    let inner = puppet().holding(ledger.token("inner")).starting(explode);
    let outer = puppet().holding(ledger.token("outer")).starting(|turn| {
        turn.spawn_child(sibling)?;
        Ok(turn.spawn_child(inner).map(drop)?)
    });
    assert_panics(|| system.act(a, |turn| turn.spawn_child(outer)));
    [1, 2, 4].into_iter().for_each(|address| assert_panicked(&system, at(address)));
    assert_eq!(ledger.dropped(), ["inner", "outer"]);
    assert_eq!(system.stop(a), Ok(vec![at(3)]));
    assert_eq!(ledger.dropped(), ["sibling"]);
    assert_whole(system);
}

#[test]
fn in_signal() {
    let (mut system, [watched]) = stage(BUDGET);
    let ledger = Ledger::default();
    let watcher = system.spawn(puppet().holding(ledger.token("logic")).on_signal(explode));
    system.act(watcher, move |turn| turn.watch(watched)).unwrap();
    system.act(watched, |turn| turn.stop()).unwrap();
    assert_panics(|| system.run_one(&mut ()));
    assert_panicked(&system, watcher);
    assert_eq!(ledger.dropped(), ["logic"]);
    assert_whole(system);
}

#[test]
fn under_a_resumed_cause() {
    let (mut system, [client, server]) = stage(BUDGET);
    let cause = kept(&mut system, client, server);
    assert_panics(|| {
        system.act(server, |turn| turn.spend(1).map(|()| turn.resume(cause, explode)))
    });
    assert_panicked(&system, server);
    assert_eq!([1, 7].map(|name| system.fuel_of(named(name))), [BUDGET - 1, BUDGET - 2]);
    assert_whole(system);
}

#[test]
fn watchers_and_couples_learn_of_it() {
    let (mut system, [a, watcher, follower]) = stage(BUDGET);
    system.act(watcher, move |turn| turn.watch(a)).unwrap();
    system.act(follower, move |turn| turn.couple(a)).unwrap();
    assert_panics(|| system.act(a, explode));
    assert_eq!(system.status_of(follower), Ok(Status::Stopped));
    system.advance(0);
    system.run_until_idle();
    assert_eq!(system.puppet(watcher).signals.len(), 1);
    assert_whole(system);
}

#[test]
fn in_a_logics_drop_the_next_run_drops_the_rest() {
    for observed in [false, true] {
        let (mut system, []) = stage(BUDGET);
        let ledger = Ledger::default();
        let parent = system.spawn(puppet().holding(ledger.token("parent")));
        let child = puppet().holding(ledger.token("bomb"));
        system.act(parent, |turn| turn.spawn_child(child)).unwrap();
        assert_panics(|| system.stop(parent));
        assert_eq!(system.status_of(parent), Ok(Status::Stopped));
        assert_eq!(ledger.dropped(), ["bomb"]);
        match observed {
            true => assert!(!system.run_one(&mut EnvelopeLog::default())),
            false => assert!(!system.run_one(&mut ())),
        }
        assert_eq!(ledger.dropped(), ["parent"]);
        assert_whole(system);
    }
}

#[test]
fn in_the_drop_of_mail_that_an_ending_discards() {
    let (mut system, []) = stage(BUDGET);
    let ledger = Ledger::default();
    let bombs = [ledger.token("bomb"), ledger.token("bomb")];
    let first = script(|turn| {
        bombs.into_iter().try_for_each(|bomb| turn.send(turn.me(), bomb))?;
        Ok(turn.stop()?)
    });
    let actor = laden(&mut system, &ledger, first);
    assert_panics(|| system.run_one(&mut ()));
    assert_eq!(system.status_of(actor), Ok(Status::Stopped));
    assert_panics(|| system.reap());
    system.reap();
    assert_eq!(ledger.dropped_sorted(), [&["bomb"; 2][..], &LOAD].concat());
    assert_whole(system);
}

#[test]
fn in_the_drop_of_a_replaced_timer() {
    for is_released in [false, true] {
        let (mut system, [a]) = stage(BUDGET);
        let ledger = Ledger::default();
        let (bomb, next) = (ledger.token("bomb"), ledger.token("next"));
        system.act(a, |turn| turn.wake_at_keyed(1, bomb, "key")).unwrap();
        system.send(a, script(|turn| Ok(turn.wake_at_keyed(5, next, "key")?))).unwrap();
        system.clock_tick(0, named(7));
        system.advance(is_released.into());
        assert_panics(|| system.run_one(&mut ()));
        assert_panicked(&system, a);
        assert_eq!((ledger.dropped(), system.pending_timers()), (vec!["bomb", "next"], 0));
        assert_whole(system);
    }
}

#[test]
fn in_the_drop_of_a_reaped_output_or_of_the_hosts_dead_letter() {
    let (mut system, [a, b]) = stage(BUDGET);
    let ledger = Ledger::default();
    for (actor, output) in [(a, ledger.token("bomb")), (b, ledger.token("output"))] {
        system.act(actor, |turn| turn.spend(1).and(turn.finish(output))).unwrap();
    }
    assert_panics(|| system.deliver(a, ledger.token("bomb"), named(1)));
    assert_panics(|| system.reap());
    assert_whole(system);
    assert_eq!(ledger.dropped(), ["bomb", "bomb", "output"]);
}

#[test]
fn in_an_observer_it_leaves_the_message_waiting() {
    struct Faulty;

    impl Observer<Msg> for Faulty {
        fn delivered(&mut self, _: &LogEntry, _: Option<&Msg>) {
            panic!("as planned")
        }
    }

    let (mut system, [a]) = stage(BUDGET);
    system.send(a, Note(1)).unwrap();
    assert_panics(|| system.run_one(&mut Faulty));
    assert_eq!(system.run_notes(), [(1, 1)]);
    assert_whole(system);
}
