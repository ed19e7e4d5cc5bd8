//! What can be seen of a chart from outside.

use xactor::{Chart, Notice, RowInfo, StateKind};

use crate::support::*;

struct Door;

const FIRST_ROW: u32 = line!() + 6;

#[state_machine(message = Msg)]
impl Door {
    states! { initial Shut(Vec<u8>) { initial Latched, history Again => Latched }, Open, Ajar }
    transitions! {
        Latched | Ajar + Go | msg::Next [!in Ajar] / raise(Back) => Open,
        Open + after(5) => Ajar,
        Ajar + always => Again,
        _ + _ / ignore,
    }
}

#[test]
fn info_has_the_states_and_rows() {
    let info = Door::INFO;
    let states = Vec::from_iter(info.states.iter().map(|state| (state.name, state.parent)));
    let inside = Some(0);
    assert_eq!(
        states,
        [("Shut", None), ("Latched", inside), ("Open", None), ("Ajar", None), ("Again", inside)]
    );
    assert_eq!((info.name, info.file, info.states[0].data), ("Door", file!(), Some("Vec<u8>")));
    assert_eq!((info.states[4].kind, info.states[4].default), (StateKind::History, Some(1)));
    let RowInfo { sources, triggers, guard, actions, target, line, .. } = info.rows[0];
    assert_eq!((sources, target, line), (&[1, 3][..], Some(2), FIRST_ROW));
    assert_eq!((triggers, actions), (&["Go", "Next"][..], &["raise(Back)"][..]));
    assert_eq!((guard, info.rows[3].sources.len()), (Some("!in Ajar"), 0));
}

#[test]
fn an_observer_sees_every_row_that_fires() {
    let mut run = Run::of(|_| Door);
    run.send(Next);
    run.advance(5);
    let seen = run.system.take_notices().into_iter().filter_map(|notice| match notice {
        Notice::Transition(t) if (t.actor, t.chart) == (run.actor, "Door") => {
            Some((t.source, t.trigger, t.row, t.target))
        }
        _ => None,
    });
    let expected = [
        ("Latched", "Next", 0, Some("Open")),
        ("_", "Back", 3, None),
        ("Open", "after(5)", 1, Some("Ajar")),
        ("Ajar", "always", 2, Some("Again")),
    ];
    assert_eq!(Vec::from_iter(seen), expected);
}

#[test]
fn entry_exit_and_defer_rows_are_reported_apart_from_transitions() {
    struct Subject;
    #[state_machine(message = Msg)]
    impl Subject {
        states! { initial A, parallel P { L, R } }
        transitions! {
            A + entry / nothing,
            A + exit [never] / nothing,
            A + exit / nothing,
            A + Next / defer,
            A + Go => P,
            L + Next / nothing,
            R + Next / defer,
            R + entry / nothing,
        }
        fn nothing() {}
        fn never() -> bool {
            false
        }
    }
    let mut system = Scheduler::<Msg>::default();
    system.record_notices(true);
    let subject = system.spawn(Machine::new(Subject));
    system.send(subject, Next).unwrap();
    system.send(subject, Go).unwrap();
    system.run_until_idle();
    let seen = system.take_notices().into_iter().filter_map(|notice| match notice {
        Notice::Transition(transition) => Some(("transition", transition.row)),
        Notice::AuxiliaryRow { row, .. } => Some(("auxiliary", row)),
        _ => None,
    });
    let expected = [
        ("auxiliary", 0),
        ("auxiliary", 3),
        ("transition", 4),
        ("auxiliary", 2),
        ("auxiliary", 7),
        ("auxiliary", 6),
    ];
    assert_eq!(Vec::from_iter(seen), expected);
}

#[test]
fn a_machine_stores_only_what_its_chart_uses() {
    struct Flat;
    #[state_machine(message = Msg)]
    impl Flat {
        states! { initial A, P { initial B } }
        transitions! { A + Go => P, B + Go => A }
    }
    struct Regions;
    #[state_machine(message = Msg)]
    impl Regions {
        states! { initial parallel P { L { initial A, B }, R } }
        transitions! { A + Go => B }
    }
    assert_eq!((size_of::<Machine<Flat>>(), size_of::<Machine<Regions>>()), (1, 3));
}

#[test]
fn a_machine_is_send_if_its_data_is() {
    struct Subject;
    #[state_machine(message = Msg)]
    impl Subject {
        states! { initial A(String) }
        transitions! { A + Go / defer }
    }
    let mut boxed: Box<dyn std::any::Any + Send + Sync> = Box::new(Machine::new(Subject));
    assert_eq!(boxed.downcast_mut::<Machine<Subject>>().unwrap().dispatch(Go), Ok(true));
}

#[test]
fn a_charts_data_can_be_read_by_its_own_type() {
    let run = Run::of(|_| Door);
    assert!(run.system.logic::<Door>(run.actor).is_some());
    assert!(run.system.logic::<u8>(run.actor).is_none());
}
