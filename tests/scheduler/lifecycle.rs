//! How one actor ends.

use crate::support::*;

/// Actors 1 to 4 are active, done, in error and stopped.
fn one_of_each() -> (System, [ActorRef; 4]) {
    let (mut system, actors) = stage(10);
    system.act(actors[1], |turn| turn.finish(Note(42))).unwrap();
    system.make_fail(actors[2]);
    system.stop(actors[3]).unwrap();
    (system, actors)
}

#[test]
fn guarantee_04_an_error_after_the_end_changes_nothing() {
    let (mut system, [a]) = stage(10);
    let finish_then_fail = script(|turn| {
        turn.finish(Note(1))?;
        Err("too late".into())
    });
    system.send(a, finish_then_fail).unwrap();
    assert!(system.run_one(&mut ()));
    assert_eq!(system.status_of(a), Ok(Status::Done));
    assert!(system.error_of(a).is_none());
}

#[test]
fn guarantee_23_mail_for_an_ended_actor_is_paid_and_dropped() {
    let (mut system, [active, ended @ ..]) = one_of_each();
    for to in ended {
        assert_eq!(system.send(to, Note(0)), Ok(()));
        assert_eq!(system.act(active, move |turn| turn.send(to, Note(0))), Ok(()));
    }
    assert_eq!(system.fuel_of(named(1)), 7);
    system.send(active, Note(0)).unwrap();
    system.stop(active).unwrap();
    assert_eq!(system.run_logged().entries(), []);
}

#[test]
fn guarantee_24_an_actor_finishes_once() {
    let (mut system, [a, b]) = stage(10);
    let twice = system.act(a, |turn| [turn.finish(Note(1)), turn.finish(Note(2))]);
    assert_eq!(twice, [Ok(()), Err(Error::AlreadyEnded(a))]);
    assert!(matches!(system.output_of(a), Some(Msg::Note(1))));
    let late = system.act(b, |turn| [turn.stop(), turn.finish(Note(2))]);
    assert_eq!(late, [Ok(()), Err(Error::AlreadyEnded(b))]);
    assert_eq!(system.status_of(b), Ok(Status::Stopped));
}

#[test]
fn guarantee_26_only_done_has_an_output_and_only_error_an_error() {
    let (system, actors) = one_of_each();
    assert_eq!(actors.map(|a| system.output_of(a).is_some()), [false, true, false, false]);
    assert_eq!(actors.map(|a| system.error_of(a).is_some()), [false, false, true, false]);
    assert_eq!(actors.map(|a| system.logic::<Puppet>(a).is_some()), [true, false, false, false]);
    assert!(system.logic::<String>(actors[0]).is_none());
}

#[test]
fn guarantee_27_statuses_keep_their_numbers() {
    let (system, actors) = one_of_each();
    let statuses = actors.map(|actor| system.status_of(actor).unwrap());
    assert_eq!(statuses.map(|status| status as u8), [1, 2, 3, 4]);
    assert_eq!(statuses.map(|status| status.to_string()), ["active", "done", "error", "stopped"]);
}

#[test]
fn guarantee_29_spawning_gives_the_next_address() {
    let (mut system, [a, b]) = stage(10);
    let child = system.child_of(a);
    assert_eq!([a, b, child], [at(1), at(2), at(3)]);
    assert_eq!(system.status_of(child), Ok(Status::Active));
    let unborn = puppet().starting(|_| panic!("a refused child must not start"));
    let refused = system.act(a, |turn| turn.stop().and_then(|()| turn.spawn_child(unborn)));
    assert_eq!(refused, Err(Error::AlreadyEnded(a)));
    assert_eq!(system.spawn(puppet()), at(4));
}

#[test]
fn guarantee_33_an_ended_actor_can_only_send() {
    let (mut system, [a, b]) = stage(10);
    system.act(a, move |turn| {
        turn.wake_at(1, Note(0)).unwrap();
        turn.wake_at_keyed(1, Note(0), "key").unwrap();
        turn.finish(Note(0)).unwrap();
        let ended = Err(Error::AlreadyEnded(a));
        assert_eq!(turn.wake_at(1, Note(0)), ended);
        assert_eq!(turn.wake_at_keyed(1, Note(0), "key"), ended);
        assert_eq!(turn.spawn_child(puppet()).map(drop), ended);
        assert_eq!(turn.fuel(), 8);
        turn.send(b, Note(1)).unwrap();
    });
    assert_eq!((system.pending_timers(), system.next_deadline()), (0, None));
    assert_eq!(system.run_notes(), [(2, 1)]);
}

#[test]
fn guarantee_35_an_actor_stops_alone() {
    let (mut system, [a]) = stage(10);
    let child = system.child_of(a);
    let twice = system.act(a, |turn| [turn.stop(), turn.stop()]);
    assert_eq!(twice, [Ok(()), Err(Error::AlreadyEnded(a))]);
    assert_eq!([a, child].map(|x| system.status_of(x)), [Ok(Status::Stopped), Ok(Status::Active)]);
}
