//! Mailboxes, the ready queue and the drivers.

use crate::support::*;

#[test]
fn guarantee_01_a_mailbox_keeps_its_order() {
    let (mut system, [a]) = stage(10);
    (0..1000).for_each(|note| system.send(a, Note(note)).unwrap());
    system.run_until_idle();
    assert_eq!(system.puppet(a).notes, Vec::from_iter(0..1000));
}

#[test]
fn guarantee_02_actors_take_turns() {
    let (mut system, [a, b, c]) = stage(10);
    for (to, note) in [(a, 1), (a, 2), (a, 3), (b, 4), (b, 5), (c, 6)] {
        system.send(to, Note(note)).unwrap();
    }
    assert_eq!(system.run_notes(), [(1, 1), (2, 4), (3, 6), (1, 2), (2, 5), (1, 3)]);
}

#[test]
fn guarantee_02_an_actor_with_more_mail_is_queued_before_its_handler_runs() {
    let (mut system, [a, b]) = stage(10);
    system.send(a, script(move |turn| Ok(turn.send(b, Note(2))?))).unwrap();
    system.send(a, Note(1)).unwrap();
    assert_eq!(system.run_notes(), [(1, 1), (2, 2)]);
}

#[test]
fn guarantee_03_an_actor_is_queued_once() {
    let (mut system, [a, b]) = stage(10);
    system.act(a, move |turn| [a, a, a, b].map(|to| turn.send(to, Note(0)).unwrap()));
    assert_eq!(system.run_notes(), [(1, 0), (2, 0), (1, 0), (1, 0)]);
}

#[test]
fn guarantee_04_run_one_delivers_one_message_even_if_its_handler_fails() {
    let (mut system, [a, b]) = stage(10);
    system.send(a, script(|_| Err("broken".into()))).unwrap();
    system.send(b, Note(1)).unwrap();
    assert!(system.run_one(&mut ()));
    assert_eq!(system.status_of(a), Ok(Status::Error));
    assert_eq!(system.error_of(a).unwrap().to_string(), "broken");
    assert_eq!(system.puppet(b).notes, [0; 0]);
    assert!(system.run_one(&mut ()));
    assert_eq!(system.puppet(b).notes, [1]);
    assert!(!system.run_one(&mut ()));
}

#[test]
fn guarantee_05_every_kind_of_mail_queues_its_receiver() {
    let (mut system, [a, b]) = stage(10);
    system.act(a, move |turn| {
        turn.wake_at(5, Note(2)).unwrap();
        turn.send(b, script(|turn| Ok(turn.reply(Note(1))?))).unwrap();
    });
    assert_eq!(system.run_notes(), [(1, 1)]);
    system.advance(5);
    assert_eq!(system.run_notes(), [(1, 2)]);
    system.deliver(b, Note(3), named(2)).unwrap();
    assert_eq!(system.run_notes(), [(2, 3)]);
}

#[test]
fn guarantee_14_a_driver_runs_until_idle_or_to_its_limit() {
    let (mut system, [a]) = stage(10);
    (0..5).for_each(|note| system.send(a, Note(note)).unwrap());
    let mut driver = FifoDriver::new(&mut system);
    assert_eq!(driver.run_turn(0, &mut ()), 0);
    assert_eq!(driver.run_turn(2, &mut ()), 2);
    assert_eq!(driver.scheduler().puppet(a).notes, [0, 1]);
    assert_eq!(driver.run_until_idle(&mut ()), 3);
    assert!(driver.scheduler().is_idle());
    assert_eq!(driver.run_turn(2, &mut ()), 0);
}

/// Three actors pass a ball that splits at every hit, until the fuel is gone.
fn rally() -> System {
    fn ball() -> Script {
        script(|turn| {
            for step in [0, 1] {
                _ = turn.send(at((turn.me().address() + step) % 3 + 1), ball());
            }
            Ok(())
        })
    }
    let (mut system, [a, b, _]) = stage(50);
    system.send(a, ball()).unwrap();
    system.deliver(b, ball(), named(1)).unwrap();
    system
}

#[test]
fn guarantee_15_every_driver_records_the_same_log() {
    let whole = rally().run_logged();
    assert_eq!(whole.entries().len(), 102);

    let (mut system, mut stepped) = (rally(), EnvelopeLog::default());
    let mut driver = TestDriver::new(&mut system);
    while driver.step(&mut stepped) {}
    assert_eq!(stepped, whole);

    let (mut system, mut sliced) = (rally(), EnvelopeLog::default());
    while FifoDriver::new(&mut system).run_turn(7, &mut sliced) > 0 {}
    assert_eq!(sliced, whole);
}

#[test]
fn guarantee_17_the_same_input_gives_the_same_log() {
    let first = rally().run_logged();
    assert_eq!(first.entries().len(), 102);
    assert_eq!(first, rally().run_logged());
}

#[test]
fn guarantee_21_schedulers_are_independent() {
    let (mut systems, mut logs) = ([rally(), rally()], <[EnvelopeLog; 2]>::default());
    while systems[0].run_one(&mut logs[0]) | systems[1].run_one(&mut logs[1]) {}
    assert_eq!(logs, [rally().run_logged(), rally().run_logged()]);
}

#[test]
fn guarantee_22_a_step_is_one_message() {
    let (mut system, [a]) = stage(10);
    (0..2).for_each(|note| system.send(a, Note(note)).unwrap());
    let mut driver = TestDriver::new(&mut system);
    for expected in [&[0][..], &[0, 1]] {
        assert!(driver.step(&mut ()));
        assert_eq!(driver.scheduler().puppet(a).notes, expected);
    }
    assert!(!driver.step(&mut ()));
}

#[test]
fn a_dropped_message_takes_no_sequence_number() {
    let (mut system, [a, b]) = stage(10);
    system.stop(b).unwrap();
    [a, b, a].into_iter().for_each(|to| system.send(to, Note(0)).unwrap());
    let log = system.run_logged();
    assert_eq!(Vec::from_iter(log.entries().iter().map(|entry| entry.sequence)), [1, 2]);
}
