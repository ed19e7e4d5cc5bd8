//! `start`, which runs inside a spawn.

use xactor::MAX_START_DEPTH;

use crate::support::*;

#[test]
fn the_hosts_spawn_starts_the_actor_in_a_fresh_execution() {
    let (mut system, [a]) = stage(10);
    system.spawn(puppet().starting(move |turn| {
        assert_eq!((turn.me(), turn.sender(), turn.parent()), (at(2), None, None));
        assert_eq!(turn.reply(Note(0)), Ok(()));
        Ok(turn.send(a, Note(1))?)
    }));
    assert_eq!(lines(&system.run_logged()), ["#1 Note to 1 from 2, execution fresh-2, fuel 8"]);
    assert_eq!(system.dead_letter_count(), 1);
}

#[test]
fn the_spawning_turn_pays_for_a_start_and_then_goes_on() {
    let (mut system, [a, b]) = stage(10);
    let child = puppet().starting(move |turn| {
        assert_eq!((turn.me(), turn.sender(), turn.parent()), (at(3), None, Some(b)));
        Ok(turn.spend(4)?)
    });
    let spawn = script(move |turn| {
        turn.spawn_child(child)?;
        assert_eq!((turn.me(), turn.sender(), turn.fuel()), (b, Some(a), 5));
        Ok(turn.reply(Note(1))?)
    });
    system.act(a, move |turn| turn.send(b, spawn)).unwrap();
    assert_eq!(system.run_notes(), [(1, 1)]);
}

#[test]
fn a_failing_start_ends_the_new_actor_alone() {
    let (mut system, [a]) = stage(10);
    let failing = puppet().starting(|turn| {
        turn.send(turn.me(), Note(0))?;
        turn.wake_at(1, Note(0))?;
        turn.spawn_child(puppet())?;
        Err("no start".into())
    });
    let child = system.act(a, |turn| turn.spawn_child(failing)).unwrap();
    assert_eq!(system.error_of(child).unwrap().to_string(), "no start");
    assert_eq!((system.is_idle(), system.pending_timers()), (true, 0));
    assert_eq!(system.stop(a).unwrap(), [at(3), a]);
}

#[test]
fn starts_nest_to_the_stated_depth() {
    fn nesting() -> Puppet {
        puppet().starting(|turn| Ok(turn.spawn_child(nesting()).map(drop)?))
    }
    let mut system = System::default();
    for round in 1..=2 {
        let root = system.spawn(nesting());
        let deepest = at(u64::from(MAX_START_DEPTH) * round);
        let error = system.error_of(deepest).unwrap().downcast_ref::<Error>().unwrap();
        assert_eq!((*error, error.kind()), (Error::StartDepth(64), ErrorKind::ResourceLimit));
        assert_eq!(system.stop(root).unwrap().len(), 63);
    }
}
