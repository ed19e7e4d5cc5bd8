//! What a restored machine does before its first message.

use crate::versions::*;

version!(Holding {
    states! { initial Open }
    transitions! { Open + Add / defer }
});

version!(Taking {
    states! { initial Open }
    transitions! { Open + Go / defer, Open + Add / note(event.cents) }
});

version!(Hurrying {
    states! { initial Open, Shut }
    transitions! { Open + always / note(9) => Shut, Shut + Add / note(event.cents), Shut + Go / defer }
});

version!(NeverHolding {
    states! { initial Open }
    transitions! { Open + Add / note(event.cents) }
});

fn holding() -> Machine<Holding> {
    let mut machine = Machine::new(Holding::default());
    machine.dispatch(Add { cents: 1 }).unwrap();
    machine
}

#[test]
fn a_held_message_that_is_no_longer_deferred_comes_first() {
    let mut alone: Machine<Taking> = carried(&holding());
    let mut system = Scheduler::<Msg>::default();
    // Saving it again must not make it seem settled.
    let actor = system.spawn(carried::<Machine<Taking>>(&alone));
    assert_eq!(system.logic::<Taking>(actor).unwrap().0, [1]);
    alone.dispatch(Add { cents: 2 }).unwrap();
    assert_eq!(alone.data().0, [1, 2]);
}

#[test]
fn a_new_always_row_fires_before_held_messages() {
    let mut machine: Machine<Hurrying> = carried(&holding());
    machine.advance(0).unwrap();
    assert_eq!(machine.data().0, [9, 1]);
}

#[test]
fn held_messages_are_refused_by_a_chart_that_never_defers() {
    let saved = serde_json::to_value(holding()).unwrap();
    let error = serde_json::from_value::<Machine<NeverHolding>>(saved).unwrap_err();
    assert!(error.to_string().contains("no row defers any"));
}

version!(Guarded {
    states! { initial Job { initial Busy, final Over }, Left }
    transitions! {
        Busy + Go => Over,
        Job + done [{ !self.0.is_empty() }] => Left,
        Job + always [{ self.0 == [2] }] => Left,
    }
});

version!(Unguarded {
    states! { initial Job { initial Busy, final Over } }
    transitions! { Busy + Go => Over, Job + done / note(5) }
});

version!(Unfinished {
    states! { initial Job { initial Busy, Over } }
    transitions! { Busy + Go => Over }
});

#[test]
fn the_same_chart_tries_no_row_that_the_first_would_not() {
    let mut first = Machine::new(Guarded::default());
    first.dispatch(Go).unwrap();
    first.data_mut().0.push(2);
    let mut restored: Machine<Guarded> = carried(&first);
    restored.start().unwrap();
    assert_eq!(restored.state(), GuardedState::Over);
}

#[test]
fn a_done_is_raised_once_whatever_has_changed() {
    let (mut tried, mut untried) =
        (Machine::new(Guarded::default()), Machine::new(Unfinished::default()));
    tried.dispatch(Go).unwrap();
    untried.dispatch(Go).unwrap();
    let notes = |machine: Machine<Unguarded>| {
        let mut machine: Machine<Unguarded> = carried(&machine);
        machine.start().unwrap();
        machine.into_data().0
    };
    assert_eq!([notes(carried(&tried)), notes(carried(&untried))], [vec![], vec![5]]);
}

version!(Before {
    states! { initial chart Inner(Unfinished) }
    transitions! { Inner + Pause / note(0) }
});

version!(After {
    states! { initial chart Inner(Unguarded) }
    transitions! { Inner + Pause / note(0) }
});

#[test]
fn a_machine_settles_if_only_a_sub_chart_has_changed() {
    let mut first = Machine::new(Before::default());
    first.dispatch(Go).unwrap();
    let mut restored: Machine<After> = carried(&first);
    restored.start().unwrap();
    assert_eq!(restored.state_data().inner().unwrap().data().0, [5]);
}
