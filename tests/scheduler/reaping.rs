//! What `reap` forgets, and what it must not.

use xactor::Outcome;

use crate::support::*;

#[test]
fn a_record_stays_until_it_is_reaped() {
    let (mut system, [a]) = stage(10);
    system.act(a, |turn| turn.finish(Note(1))).unwrap();
    assert!(system.output_of(a).is_some());
    system.reap();
    assert_eq!(system.status_of(a), Err(Error::Forgotten(a)));
    assert!(system.output_of(a).is_none());
    assert_eq!(system.spawn(puppet()), at(2));
}

#[test]
fn a_forgotten_actor_takes_mail_and_stops_like_an_ended_one() {
    let (mut system, [a]) = stage(10);
    let gone = system.child_of(a);
    system.stop(gone).unwrap();
    system.reap();
    // It takes the forgotten actor's place in memory, and must get none of its mail.
    let heir = system.child_of(a);
    assert_eq!(system.send(gone, Note(0)), Ok(()));
    assert_eq!(system.stop(gone), Ok(vec![]));
    let answers = system.act(a, move |turn| (turn.send(gone, Note(0)), turn.stop_child(gone)));
    assert_eq!(answers, (Ok(()), Ok(vec![])));
    assert_eq!((system.fuel_of(named(1)), system.is_idle()), (9, true));
    assert_eq!(system.status_of(heir), Ok(Status::Active));
}

#[test]
fn living_descendants_keep_their_links() {
    let (mut system, [root]) = stage(10);
    let mut line = vec![root];
    for generation in 0..8 {
        line.push(system.child_of(line[generation]));
    }
    for &between in &line[1..8] {
        system.act(between, |turn| turn.stop()).unwrap();
    }
    system.reap();
    assert_eq!(system.act(line[8], |turn| turn.parent()), Some(line[7]));
    let child = line[1];
    assert_eq!(system.act(root, move |turn| turn.stop_child(child)), Ok(vec![line[8]]));
}

#[test]
fn a_named_execution_is_forgotten_only_when_idle() {
    let (mut system, [a]) = stage(10);
    system.act(a, move |turn| turn.send(a, Note(0))).unwrap();
    system.reap();
    assert_eq!(system.fuel_of(named(1)), 9);
    system.run_until_idle();
    assert_eq!(system.fuel_of(named(1)), 9);
    system.reap();
    assert_eq!(system.fuel_of(named(1)), 10);
}

#[test]
fn a_revoked_signal_does_not_keep_its_execution_open() {
    let (mut system, [watcher, watched]) = stage(10);
    system.act(watcher, move |turn| turn.watch(watched)).unwrap();
    let spend_and_stop = script(|turn| Ok(turn.spend(3).and(turn.stop())?));
    system.deliver(watched, spend_and_stop, named(2)).unwrap();
    let unwatch = script(move |turn| {
        turn.unwatch(watched);
        Ok(())
    });
    system.send(watcher, unwatch).unwrap();
    system.send(watcher, Note(0)).unwrap();
    assert_eq!(FifoDriver::new(&mut system).run_turn(2, &mut ()), 2);
    system.reap();
    assert_eq!(system.fuel_of(named(2)), 10);
    assert_eq!(system.run_until_idle(), 1);
}

#[test]
fn reap_with_hands_over_outcomes_in_the_order_of_ending() {
    let (mut system, [watcher, done, noticed, unnoticed, stopped]) = stage(10);
    system.act(watcher, move |turn| turn.watch(noticed)).unwrap();
    system.stop(stopped).unwrap();
    system.make_fail(unnoticed);
    system.make_fail(noticed);
    system.act(done, |turn| turn.finish(Note(7))).unwrap();
    let mut told = Vec::new();
    system.reap_with(|actor, outcome| {
        told.push(match outcome {
            Outcome::Error { error, watched, .. } => {
                format!("{actor}: {error}, {watched}")
            }
            other => format!("{actor}: {other:?}"),
        });
    });
    assert_eq!(
        told,
        ["5: Stopped", "4: told to fail, false", "3: told to fail, true", "2: Done(Note(7))"]
    );
}
