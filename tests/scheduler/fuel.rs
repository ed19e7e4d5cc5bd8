//! Executions, and what they pay for.

use crate::support::*;

#[test]
fn guarantee_06_a_name_is_one_execution_and_is_never_refilled() {
    let (mut system, [a]) = stage(10);
    assert_eq!(system.act_in(1, a, |turn| (turn.fuel(), turn.spend(4))), (10, Ok(())));
    assert_eq!(system.act_in(2, a, |turn| turn.fuel()), 10);
    assert_eq!(system.act_in(1, a, |turn| turn.fuel()), 6);
}

#[test]
fn guarantee_07_each_call_has_its_price() {
    type Call = fn(&mut Turn<Msg>) -> xactor::Result<()>;
    let prices: [(u32, Call); 14] = [
        (1, |turn| turn.send(turn.me(), Note(0))),
        (1, |turn| turn.reply(Note(0))),
        (1, |turn| turn.wake_at(1, Note(0))),
        (1, |turn| turn.wake_at_keyed(1, Note(0), "key")),
        (1, |turn| turn.wake_after(1, Note(0))),
        (1, |turn| turn.wake_after_keyed(1, Note(0), 7)),
        (1, |turn| turn.watch(at(1))),
        (1, |turn| turn.couple(at(1))),
        (5, |turn| turn.spend(5)),
        (0, |turn| turn.spawn_child(puppet()).and_then(|child| turn.stop_child(child)).map(drop)),
        (0, |turn| turn.spawn_coupled(puppet()).map(drop)),
        (0, |turn| turn.stop()),
        (0, |turn| turn.finish(Note(0))),
        (0, |turn| {
            turn.cancel_timer("key");
            turn.unwatch(at(1));
            _ = (turn.me(), turn.parent(), turn.now(), turn.fuel(), turn.keep());
            Ok(())
        }),
    ];
    for (row, (price, call)) in prices.into_iter().enumerate() {
        let (mut system, [a, b]) = stage(10);
        system.act(a, move |turn| turn.send(b, script(move |turn| Ok(call(turn)?)))).unwrap();
        system.run_until_idle();
        assert!(system.error_of(b).is_none(), "row {row}");
        assert_eq!(system.fuel_of(named(1)), 9 - price, "row {row}");
    }
}

#[test]
fn guarantee_08_what_cannot_be_paid_changes_nothing() {
    let (mut system, [a]) = stage(3);
    system.act(a, move |turn| {
        turn.wake_at_keyed(5, Note(1), "key").unwrap();
        assert_eq!(turn.spend(3), Err(Error::OutOfFuel { needed: 3, left: 2 }));
        turn.spend(2).unwrap();
        let dry = Err(Error::OutOfFuel { needed: 1, left: 0 });
        assert_eq!(turn.send(a, Note(2)), dry);
        assert_eq!(turn.wake_at(1, Note(3)), dry);
        assert_eq!(turn.wake_at_keyed(1, Note(4), "key"), dry);
    });
    assert_eq!((system.is_idle(), system.next_deadline()), (true, Some(5)));
    system.advance(5);
    assert_eq!(system.run_notes(), [(1, 1)]);
}

#[test]
fn guarantee_09_fuel_reads_the_same_inside_and_outside() {
    let (mut system, [a]) = stage(10);
    assert_eq!(system.act(a, |turn| turn.spend(3).map(|()| turn.fuel())), Ok(7));
    assert_eq!([1, 2].map(|name| system.fuel_of(named(name))), [7, 10]);
    assert_eq!(system.limits(), Budgets::fuel(10));
    assert_eq!(System::default().limits().fuel, u32::MAX);
}

#[test]
fn guarantee_10_a_reply_goes_to_the_sender_in_its_execution() {
    let (mut system, [a, b]) = stage(10);
    system.act_in(7, a, move |turn| {
        assert_eq!(turn.reply(Note(0)), Err(Error::NoSender));
        assert_eq!(turn.send(at(3), Note(0)), Err(Error::UnknownActor(at(3))));
        turn.send(b, script(|turn| Ok(turn.reply(Note(1))?))).unwrap();
    });
    assert_eq!(
        lines(&system.run_logged()),
        ["#2 Script to 2 from 1, execution 7, fuel 9", "#3 Note to 1 from 2, execution 7, fuel 8"]
    );
}

#[test]
fn guarantee_20_a_refusal_is_a_value_that_says_what_happened() {
    let (mut system, [a]) = stage(1);
    let refusals = system.act(a, move |turn| {
        [turn.send(at(9), Note(0)), turn.stop_child(a).map(drop), turn.stop().and(turn.stop())]
    });
    assert_eq!(
        refusals.map(Result::unwrap_err).map(|error| format!("{}: {error}", error.kind())),
        [
            "invalid_argument: address 9 names no actor",
            "invalid_argument: address 1 does not name a child of this actor",
            "invalid_argument: actor 1 has already ended",
        ]
    );
}

#[test]
fn running_out_names_both_remedies() {
    let (mut system, [a]) = stage(1);
    let error = system.act(a, |turn| turn.spend(2)).unwrap_err();
    assert_eq!(error.kind().to_string(), "resource_limit");
    for words in ["needs 2", "has 1 left", "Budgets::fuel", "Budgets::default()"] {
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_fresh_execution_never_shares_a_name_with_the_hosts() {
    let (mut system, [a]) = stage(10);
    system.send(a, script(|turn| Ok(turn.spend(4)?))).unwrap();
    let fresh = system.run_logged().entries()[0].correlation;
    assert_eq!((fresh.to_string(), named(2).to_string()), ("fresh-2".into(), "2".into()));
    assert_ne!(fresh, named(fresh.number()));
    assert_eq!(system.fuel_of(named(fresh.number())), 10);
}

#[test]
fn a_fresh_execution_is_freed_with_its_last_message() {
    let (mut system, [a]) = stage(10);
    system.send(a, script(move |turn| Ok(turn.send(a, Note(0))?))).unwrap();
    let mut log = EnvelopeLog::default();
    system.run_one(&mut log);
    let fresh = log.entries()[0].correlation;
    assert_eq!(system.fuel_of(fresh), 9);
    system.run_one(&mut log);
    assert_eq!(system.fuel_of(fresh), 10);
}
