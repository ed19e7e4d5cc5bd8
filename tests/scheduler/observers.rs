//! Observers, the envelope log and notices.

use xactor::{LogEntry, Observer};

use crate::support::*;

#[derive(Default)]
struct Diary(Vec<String>);

impl Observer<Msg> for Diary {
    fn delivered(&mut self, entry: &LogEntry, payload: Option<&Msg>) {
        self.0.push(format!("{} gets {payload:?}", entry.to));
    }

    fn noticed(&mut self, notice: &Notice) {
        self.0.push(match notice {
            Notice::Spawned { actor, .. } => format!("{actor} is spawned"),
            Notice::Ended { actor, status } => format!("{actor} is {status}"),
            other => format!("{other:?}"),
        });
    }
}

#[test]
fn guarantee_16_the_log_has_each_delivery_as_it_began() {
    let (mut system, [a, b]) = stage(10);
    let send_and_stop = script(move |turn| {
        turn.send(b, Note(0))?;
        turn.send(a, Note(0))?;
        Ok(turn.stop()?)
    });
    system.deliver(a, send_and_stop, named(7)).unwrap();
    let entry = |sequence, to, from, remaining_fuel, payload_index| {
        let correlation = named(7);
        LogEntry { sequence, to, from, correlation, remaining_fuel, payload_index }
    };
    assert_eq!(
        system.run_logged().entries(),
        [entry(1, a, None, 10, 1), entry(2, b, Some(a), 8, 0)]
    );
}

fn log_of(messages: Vec<Msg>) -> EnvelopeLog {
    let (mut system, [a]) = stage(10);
    messages.into_iter().for_each(|message| system.deliver(a, message, named(7)).unwrap());
    system.run_logged()
}

#[test]
fn the_first_difference_reads_with_variant_names() {
    let notes = log_of(vec![Msg::Note(1), Msg::Note(2)]);
    assert_eq!(notes.first_difference(&notes.clone()), None);
    let other = log_of(vec![Msg::Note(1), script(|_| Ok(())).into()]);
    assert_ne!(notes, other);
    assert_eq!(
        notes.first_difference(&other).unwrap().to_string(),
        "the logs differ at entry 1:\n  \
         left:  #2 Note to 1 from the host, execution 7, fuel 10\n  \
         right: #2 Script to 1 from the host, execution 7, fuel 10"
    );
    assert_eq!(
        EnvelopeLog::default().first_difference(&notes).unwrap().to_string(),
        "the logs differ at entry 0:\n  \
         left:  the log ends here\n  \
         right: #1 Note to 1 from the host, execution 7, fuel 10"
    );
}

#[test]
fn an_observer_sees_payloads_and_notices_in_order() {
    let mut system = System::default();
    system.record_notices(true);
    let a = system.spawn(puppet());
    let b = system.spawn(puppet().starting(move |turn| Ok(turn.watch(a)?)));
    system.send(a, script(|turn| Ok(turn.stop()?))).unwrap();
    system.send(b, Note(1)).unwrap();
    let mut both = (Diary::default(), EnvelopeLog::default());
    let observer: &mut dyn Observer<Msg> = &mut both;
    assert_eq!(FifoDriver::new(&mut system).run_until_idle(observer), 3);
    assert_eq!(
        both.0.0,
        [
            "1 is spawned",
            "2 is spawned",
            "1 gets Some(Script(Script))",
            "1 is stopped",
            "2 gets Some(Note(1))",
            "2 gets None"
        ]
    );
    assert_eq!(both.1.entries().len(), 3);
    assert_eq!(system.take_notices(), []);
}

#[test]
fn notices_are_kept_only_while_switched_on() {
    let (mut system, [a]) = stage(10);
    assert_eq!(system.take_notices(), []);
    system.record_notices(true);
    let child = system.child_of(a);
    system.record_notices(true);
    system.run_logged();
    assert_eq!(system.take_notices(), [Notice::Spawned { actor: child, parent: Some(a) }]);
    system.stop(a).unwrap();
    system.record_notices(false);
    assert_eq!(system.take_notices(), []);
}

#[test]
fn mail_behind_a_failure_is_reported_as_dropped_once_each() {
    let (mut system, [a]) = stage(10);
    system.record_notices(true);
    system.deliver(a, script(|_| Err("broken".into())), named(1)).unwrap();
    system.deliver(a, Note(2), named(2)).unwrap();
    system.deliver(a, Note(3), named(3)).unwrap();
    assert_eq!(system.run_until_idle(), 1);
    system.reap();
    let dropped =
        |mail| Notice::Dropped { to: a, from: None, correlation: named(mail), payload_index: 0 };
    assert_eq!(
        system.take_notices(),
        [Notice::Ended { actor: a, status: Status::Error }, dropped(2), dropped(3)]
    );
}

#[test]
fn an_unhandled_message_is_ignored_and_noticed() {
    struct Deaf;

    #[actor(message = Msg)]
    impl Deaf {}

    let mut system = System::default();
    let actor = system.spawn(Deaf).untyped();
    system.record_notices(true);
    system.send(actor, Note(0)).unwrap();
    system.run_until_idle();
    assert_eq!(system.take_notices(), [Notice::Unhandled { actor, payload_index: 0 }]);
}
