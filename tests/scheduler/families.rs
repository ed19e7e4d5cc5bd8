//! Parents, children, and stopping them together.

use crate::support::*;

/// `1 { 2 { 4, 6 }, 3 { 5 } }`
fn family() -> System {
    let (mut system, [_]) = stage(10);
    for parent in [1, 1, 2, 3, 2] {
        system.child_of(at(parent));
    }
    system
}

#[test]
fn guarantee_25_the_host_stops_a_family_from_the_leaves_up() {
    let mut system = family();
    system.act(at(3), |turn| turn.finish(Note(0))).unwrap();
    assert_eq!(system.stop(at(1)).unwrap(), [4, 6, 2, 5, 1].map(at));
    assert_eq!(system.status_of(at(3)), Ok(Status::Done));
    assert_eq!(system.stop(at(1)), Ok(vec![]));
}

#[test]
fn guarantee_30_an_actor_knows_itself_and_its_parent() {
    let mut system = family();
    for (me, parent) in [(1, None), (3, Some(1)), (6, Some(2))] {
        let known = system.act(at(me), |turn| (turn.me(), turn.parent()));
        assert_eq!(known, (at(me), parent.map(at)));
    }
}

#[test]
fn guarantee_31_a_parent_stops_a_childs_family_and_no_other() {
    let mut system = family();
    system.act(at(4), |turn| turn.wake_at(1, Note(0))).unwrap();
    system.act(at(1), |turn| {
        for stranger in [1, 4, 0, 99] {
            let refusal = turn.stop_child(at(stranger)).unwrap_err();
            assert_eq!(refusal.kind(), ErrorKind::InvalidArgument);
        }
        turn.send(at(6), Note(0)).unwrap();
        assert_eq!(turn.stop_child(at(2)).unwrap(), [4, 6, 2].map(at));
    });
    assert_eq!((system.is_idle(), system.pending_timers()), (true, 0));
    assert_eq!(system.stop(at(1)).unwrap(), [5, 3, 1].map(at));
}
