//! Machines inside an entity's state.

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::{Entity, EntityError, EntityKind, EntityRef};

use crate::rig::{Rig, refused};
use crate::script::{Go, Item, Log, Msg, Note};

#[derive(Serialize, Deserialize)]
struct Timed;

#[state_machine(message = Msg, serde)]
impl Timed {
    states! { initial Waiting, Late }
    transitions! { Waiting + after(10) => Late }
}

#[derive(Serialize, Deserialize)]
struct Deferring;

#[state_machine(message = Msg, serde)]
impl Deferring {
    states! { initial Shut }
    transitions! { Shut + Item / defer }
}

#[derive(Serialize, Deserialize)]
struct Plain;

#[state_machine(message = Msg, serde)]
impl Plain {
    states! { initial Asking }
    transitions! { Asking + Note / answer }

    fn answer(on: On<Note>) -> xactor::Result<()> {
        on.turn.reply(Log(vec![on.event.0]))
    }
}

#[derive(Serialize, Deserialize)]
struct Keeper(Machine<Timed>, Machine<Deferring>, Machine<Plain>);

impl Entity for Keeper {
    const KIND: &str = "keeper";
}

#[actor(message = Msg)]
impl Keeper {
    fn go(&mut self, on: On<Go>) -> Handled {
        self.0.start_in(on.turn)
    }

    fn item(&mut self, on: On<Item>) -> Handled {
        self.1.dispatch_in(on.turn, on.event)
    }

    fn note(&mut self, on: On<Note>) -> Handled {
        self.2.dispatch_in(on.turn, on.event)
    }
}

#[test]
fn only_one_that_waits_for_nothing_can_have_the_turn() {
    let new = |_: &str| Keeper(Machine::new(Timed), Machine::new(Deferring), Machine::new(Plain));
    let mut rig = Rig::new(None, |host| host.add_kind(EntityKind::actor(new)));
    let keeper = || EntityRef::<Keeper>::new("a");
    assert_eq!(rig.ask(keeper(), Go), refused(EntityError::TurnFailed));
    assert!(rig.take_incidents().contains("an entity cannot keep a machine"));
    assert_eq!(rig.ask(keeper(), Item(1)), refused(EntityError::TurnFailed));
    assert!(rig.take_incidents().contains("an entity cannot keep a machine"));
    assert_eq!(rig.ask(keeper(), Note(7)), Ok(Msg::Log(vec![7])));
}
