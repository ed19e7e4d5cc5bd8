//! Every payload and logic is dropped once, and when it should be.

use crate::support::*;

/// An actor with a token in its logic, in its first letter and its backlog, and in each kind of
/// timer. `first` is ahead of that mail.
pub fn laden(system: &mut System, ledger: &Ledger, first: Script) -> ActorRef {
    let actor = system.spawn(puppet().holding(ledger.token("logic")));
    let ledger = ledger.clone();
    system.act(actor, move |turn| {
        turn.send(actor, first).unwrap();
        turn.send(actor, ledger.token("mail")).unwrap();
        turn.send(actor, ledger.token("mail")).unwrap();
        turn.wake_at(9, ledger.token("plain")).unwrap();
        turn.wake_at_keyed(0, ledger.token("released"), "due").unwrap();
        // More keys than an actor has at hand.
        (0..5).for_each(|key| turn.wake_at_keyed(9, ledger.token("keyed"), key).unwrap());
    });
    system.advance(0);
    actor
}

pub const LOAD: [&str; 10] =
    ["keyed", "keyed", "keyed", "keyed", "keyed", "logic", "mail", "mail", "plain", "released"];

#[test]
fn an_actor_drops_all_it_has_in_the_turn_that_ends_it() {
    let endings: [fn(&mut Turn<Msg>) -> Handled; 3] =
        [|turn| Ok(turn.stop()?), |turn| Ok(turn.finish(Note(0))?), |_| Err("broken".into())];
    for ending in endings {
        let (mut system, ledger) = (System::default(), Ledger::default());
        laden(&mut system, &ledger, script(ending));
        assert!(system.run_one(&mut ()));
        assert_eq!(ledger.dropped_sorted(), LOAD);
        drop(system);
        assert!(ledger.dropped().is_empty());
    }
}

#[test]
fn a_stop_or_the_schedulers_drop_takes_everything() {
    let (mut system, ledger) = (System::default(), Ledger::default());
    let actor = laden(&mut system, &ledger, script(|_| Ok(())));
    system.stop(actor).unwrap();
    assert_eq!(ledger.dropped_sorted(), LOAD);
    laden(&mut system, &ledger, script(|_| Ok(())));
    drop(system);
    assert_eq!(ledger.dropped_sorted(), LOAD);
}

#[test]
fn a_three_level_family_is_dropped_children_first() {
    let (mut system, ledger) = (System::default(), Ledger::default());
    let root = system.spawn(puppet().holding(ledger.token("root")));
    let mut add = |parent, name| {
        let child = puppet().holding(ledger.token(name));
        system.act(parent, |turn| turn.spawn_child(child)).unwrap()
    };
    let (elder, younger) = (add(root, "elder"), add(root, "younger"));
    add(younger, "younger's");
    add(elder, "elder's");
    system.stop(root).unwrap();
    assert_eq!(ledger.dropped(), ["elder's", "elder", "younger's", "younger", "root"]);
}

#[test]
fn what_is_refused_replaced_or_cancelled_is_dropped_at_once() {
    let (mut system, [a, ended]) = stage(4);
    system.stop(ended).unwrap();
    let ledger = Ledger::default();
    system.send(at(9), ledger.token("unknown")).unwrap_err();
    system.send(ended, ledger.token("ended")).unwrap();
    assert_eq!(ledger.dropped(), ["unknown", "ended"]);
    system.act(a, move |turn| {
        turn.send(at(9), ledger.token("unknown")).unwrap_err();
        turn.send(ended, ledger.token("ended")).unwrap();
        turn.wake_at_keyed(1, ledger.token("replaced"), "key").unwrap();
        turn.wake_at_keyed(2, ledger.token("cancelled"), "key").unwrap();
        turn.cancel_timer("key");
        assert_eq!(ledger.dropped(), ["unknown", "ended", "replaced", "cancelled"]);
        turn.spend(1).unwrap();
        turn.send(a, ledger.token("unpaid")).unwrap_err();
        turn.stop().unwrap();
        turn.finish(ledger.token("output")).unwrap_err();
        turn.spawn_child(puppet().holding(ledger.token("unborn"))).unwrap_err();
        assert_eq!(ledger.dropped(), ["unpaid", "output", "unborn"]);
    });
}

#[test]
fn an_output_lives_until_it_is_reaped() {
    let (mut system, [a]) = stage(10);
    let ledger = Ledger::default();
    let output = ledger.token("output");
    system.act(a, |turn| turn.finish(output)).unwrap();
    assert!(ledger.dropped().is_empty());
    system.reap();
    assert_eq!(ledger.dropped(), ["output"]);
}

#[test]
fn an_actor_that_ends_in_the_turn_that_spawned_it_is_dropped_by_its_end() {
    let (mut system, [a]) = stage(10);
    let ledger = Ledger::default();
    let brief = puppet().holding(ledger.token("brief")).starting(|turn| Ok(turn.stop()?));
    let stopped = puppet().holding(ledger.token("stopped"));
    system.act(a, |turn| {
        turn.spawn_child(brief).unwrap();
        turn.spawn_child(stopped).and_then(|child| turn.stop_child(child)).unwrap();
    });
    assert_eq!(ledger.dropped(), ["brief", "stopped"]);
}
