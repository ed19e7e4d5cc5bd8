//! The ends of every range, and addresses that nobody issued.

use crate::support::*;

#[test]
fn deadlines_at_both_ends_of_time() {
    let (mut system, [a]) = stage(10);
    system.advance(5);
    system.act(a, |turn| {
        turn.wake_at(u64::MAX, Note(2)).unwrap();
        turn.wake_after(u64::MAX, Note(3)).unwrap();
        turn.wake_after_keyed(u64::MAX, Note(4), u64::MAX).unwrap();
        turn.wake_at(0, Note(1)).unwrap();
    });
    assert_eq!(system.next_deadline(), Some(0));
    system.advance(u64::MAX - 1);
    assert_eq!((system.run_notes(), system.next_deadline()), (vec![(1, 1)], Some(u64::MAX)));
    system.advance(u64::MAX);
    assert_eq!(system.run_notes(), [(1, 2), (1, 3), (1, 4)]);
}

#[test]
fn a_budget_of_nothing_still_delivers_the_hosts_mail() {
    let (mut system, [a]) = stage(0);
    let answers = system.act(a, move |turn| [turn.spend(0), turn.send(a, Note(0))]);
    assert_eq!(answers, [Ok(()), Err(Error::OutOfFuel { needed: 1, left: 0 })]);
    assert_eq!(system.child_of(a), at(2));
}

#[test]
fn the_largest_budget_is_spent_to_the_last_unit() {
    let (mut system, [a]) = stage(u32::MAX);
    assert_eq!(system.act_in(u64::MAX, a, |turn| turn.spend(u32::MAX)), Ok(()));
    assert_eq!(system.fuel_of(named(u64::MAX)), 0);
    system.act(a, move |turn| turn.send(a, Note(1)).and(turn.spend(u32::MAX - 1))).unwrap();
    system.reap();
    assert_eq!(system.fuel_of(named(1)), 0);
    assert_eq!(system.run_notes(), [(1, 1)]);
    system.reap();
    assert_eq!(system.fuel_of(named(1)), u32::MAX);
}

#[test]
fn a_forged_address_is_refused_by_every_call() {
    // With a vacant record and a reused one, each way of finding an address is tried.
    let (mut system, [a, b, c]) = stage(10);
    system.stop(b).and(system.stop(c)).unwrap();
    system.reap();
    system.child_of(a);
    for forged in [0, 5, 1 << 32, (1 << 32) + 1, (1 << 32) + 4, 1 << 63, u64::MAX].map(at) {
        let unknown = Err(Error::UnknownActor(forged));
        assert_eq!(system.send(forged, Note(0)), unknown);
        assert_eq!(system.deliver(forged, Note(0), named(1)), unknown);
        assert_eq!(system.stop(forged).map(drop), unknown);
        assert_eq!(system.status_of(forged).map(drop), unknown);
        assert!(system.output_of(forged).is_none() && system.error_of(forged).is_none());
        assert!(system.logic::<Puppet>(forged).is_none());
        system.act(a, move |turn| {
            turn.unwatch(forged);
            assert_eq!(turn.send(forged, Note(0)), unknown);
            assert_eq!(turn.stop_child(forged).map(drop), unknown);
            assert_eq!([turn.watch(forged), turn.couple(forged)], [unknown; 2]);
            assert_eq!(turn.fuel(), 10);
        });
    }
}
