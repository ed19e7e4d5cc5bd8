//! Time, and timers with and without a key.

use crate::support::*;

#[test]
fn guarantee_11_timers_fire_by_deadline_then_by_arming() {
    let (mut system, [a]) = stage(10);
    system.act(a, |turn| {
        turn.wake_at_keyed(5, Note(0), "replaced").unwrap();
        turn.wake_at_keyed(1, Note(0), "cancelled").unwrap();
        for (deadline, note) in [(6, 5), (5, 2), (5, 3), (4, 1)] {
            turn.wake_at(deadline, Note(note)).unwrap();
        }
        turn.wake_at_keyed(5, Note(4), "replaced").unwrap();
        turn.cancel_timer("cancelled");
    });
    system.clock_tick(5, named(2));
    system.run_until_idle();
    assert_eq!(system.puppet(a).notes, [1, 2, 3, 4]);
}

#[test]
fn guarantee_12_only_the_host_moves_time() {
    let (mut system, [a]) = stage(10);
    system.act(a, |turn| turn.wake_at(0, Note(1))).unwrap();
    assert_eq!((system.run_until_idle(), system.pending_timers()), (0, 1));
    system.advance(0);
    assert_eq!(system.run_notes(), [(1, 1)]);
}

#[test]
fn guarantee_13_a_timer_comes_from_its_actor_in_the_ticks_execution() {
    let (mut system, [a]) = stage(10);
    system.act(a, |turn| [1, 2, 3, 3].map(|deadline| turn.wake_at(deadline, Note(0)).unwrap()));
    system.clock_tick(1, named(7));
    system.release_next(2, named(8));
    system.advance(3);
    assert_eq!(
        lines(&system.run_logged()),
        [
            "#2 Note to 1 from 1, execution 7, fuel 10",
            "#3 Note to 1 from 1, execution 8, fuel 10",
            "#4 Note to 1 from 1, execution fresh-2, fuel 10",
            "#5 Note to 1 from 1, execution fresh-3, fuel 10",
        ]
    );
}

#[test]
fn guarantee_32_keys_belong_to_their_actor() {
    let (mut system, [a, b, c]) = stage(10);
    for actor in [a, b, c] {
        system.act(actor, |turn| turn.wake_at_keyed(5, Note(1), "key")).unwrap();
    }
    system.act(a, |turn| turn.wake_at_keyed(6, Note(2), String::from("key"))).unwrap();
    system.act(b, |turn| turn.cancel_timer("key"));
    system.advance(9);
    assert_eq!(system.run_notes(), [(3, 1), (1, 2)]);
}

#[test]
fn guarantee_34_time_is_what_the_host_brought_last() {
    let (mut system, [a]) = stage(10);
    assert_eq!((system.now(), system.next_deadline()), (0, None));
    system.clock_tick(100, named(2));
    system.act(a, |turn| turn.wake_after(10, Note(1))).unwrap();
    assert_eq!((system.now(), system.next_deadline()), (100, Some(110)));
    system.clock_tick(50, named(2));
    system.act(a, |turn| turn.wake_after(10, Note(2))).unwrap();
    assert_eq!((system.now(), system.next_deadline()), (50, Some(60)));
    system.advance(60);
    assert_eq!(system.run_notes(), [(1, 2)]);
}

/// Two timers due at 1. The first runs `first`, and the second has the key `later`.
fn two_due(first: Script) -> System {
    let (mut system, [a]) = stage(10);
    system.act(a, |turn| {
        turn.wake_at(1, first).unwrap();
        turn.wake_at_keyed(1, Note(1), "later").unwrap();
    });
    system
}

fn cancel_later() -> Script {
    script(|turn| {
        turn.cancel_timer("later");
        Ok(())
    })
}

#[test]
fn guarantee_36_release_next_lets_one_timer_cancel_the_next() {
    let mut system = two_due(cancel_later());
    assert!(!system.release_next(0, named(2)));
    assert!(system.release_next(1, named(2)));
    assert_eq!(system.run_until_idle(), 1);
    assert!(!system.release_next(1, named(2)));
}

#[test]
fn what_clock_tick_released_cannot_be_cancelled() {
    let mut system = two_due(cancel_later());
    system.clock_tick(1, named(2));
    assert_eq!(system.run_notes(), [(1, 1)]);
}

#[test]
fn what_advance_released_can_be_cancelled_until_its_turn() {
    let mut system = two_due(cancel_later());
    system.advance(1);
    assert_eq!(system.run_until_idle(), 1);
}

#[test]
fn what_advance_released_can_be_replaced_until_its_turn() {
    let mut system = two_due(script(|turn| Ok(turn.wake_at_keyed(2, Note(2), "later")?)));
    system.advance(1);
    assert_eq!(system.run_notes(), []);
    system.advance(2);
    assert_eq!(system.run_notes(), [(1, 2)]);
}

#[test]
fn a_timer_can_be_cancelled_from_behind_other_mail() {
    let (mut system, [a]) = stage(10);
    system.act(a, |turn| turn.wake_at_keyed(1, Note(0), "later")).unwrap();
    system.send(a, cancel_later()).unwrap();
    system.send(a, Note(1)).unwrap();
    system.advance(1);
    system.send(a, Note(2)).unwrap();
    assert_eq!(system.run_notes(), [(1, 1), (1, 2)]);
}

#[test]
fn a_number_is_not_the_key_that_spells_it() {
    let (mut system, [a]) = stage(10);
    system.act(a, |turn| {
        turn.wake_at_keyed(1, Note(1), 7).unwrap();
        turn.wake_at_keyed(1, Note(2), "7").unwrap();
    });
    assert_eq!(system.pending_timers(), 2);
}
