//! Each of these needs the feature `alloc`.

use xactor::prelude::*;

use crate::{Fault, Msg, msg};

struct Defers;

#[state_machine(message = Msg)]
impl Defers {
    states! { initial Busy }
    transitions! { Busy + msg::Lit / defer }
}

struct Boxes;

#[state_machine(message = Msg)]
impl Boxes {
    states! { initial Idle }
    transitions! { Idle + msg::Lit / fail }

    fn fail() -> Result<(), Fault> {
        Err(Fault::TooHard)
    }
}

struct TakesAddress;

#[state_machine(message = Msg)]
impl TakesAddress {
    states! { initial Idle }
    transitions! { Idle + msg::Lit / answer }

    fn answer(&mut self, _: ActorRef<Self>) {}
}

struct Actor;

#[actor(message = Msg)]
impl Actor {
    #[start]
    fn start(&mut self) {}
}
