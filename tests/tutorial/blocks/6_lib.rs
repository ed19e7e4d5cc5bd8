use std::time::Duration;

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::{Entity, Reply};

pub use self::msg::*;

#[derive(Debug, Message, Serialize, Deserialize)]
pub enum Msg {
    #[message(reply = Granted)]
    Hold {
        buyer: String,
    },
    #[message(reply = Granted)]
    Pay {
        buyer: String,
    },
    Granted(bool),
}

#[derive(Serialize, Deserialize)]
pub struct Seat;

impl Entity for Seat {
    const KIND: &str = "seat";
}

#[state_machine(message = Msg, serde)]
impl Seat {
    states! { initial Free, Held(String), Sold(String) }

    transitions! {
        Free + Hold / answer(true) / hold                           => Held,
        Held + Pay [{ *held == event.buyer }] / answer(true) / sell => Sold,
        Held + after(Duration::from_mins(10))                       => Free,
        _    + Hold | Pay / answer(false),
    }

    fn answer(turn: &mut Turn<Msg>, reply: Reply<Granted>, yes: bool) -> xactor::Result<()> {
        reply.send(turn, Granted(yes))
    }

    fn hold(hold: Hold) -> String {
        hold.buyer
    }

    fn sell(held: String) -> String {
        held
    }
}
