use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::{Entity, EntityKind};

#[derive(Message, Serialize, Deserialize)]
enum Msg {
    Go,
}

#[derive(Serialize, Deserialize)]
struct Door;

impl Entity for Door {
    const KIND: &str = "door";
}

#[state_machine(message = Msg, serde)]
impl Door {
    states! { initial Shut }
    transitions! { Shut + msg::Go => Shut }
}

#[derive(Serialize, Deserialize)]
struct Bell;

impl Entity for Bell {
    const KIND: &str = "bell";
}

#[actor(message = Msg)]
impl Bell {
    fn ring(_: On<msg::Go>) {}
}

fn main() {
    let _: EntityKind<Msg, _> = EntityKind::actor(|_| Door);
    let _: EntityKind<Msg, _> = EntityKind::chart(|_| Bell);
}
