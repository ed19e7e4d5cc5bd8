use std::time::Duration;

use xactor::Reply;
use xactor::prelude::*;

pub use self::msg::*;

#[derive(Debug, Message)]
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

pub struct Seat;

#[state_machine(message = Msg)]
impl Seat {
    states! { initial Free, Held(String), Sold(String) }

    transitions! {
        Free + Hold / answer(true) / hold     => Held,
        Held + Pay / answer(true) / sell      => Sold,
        Held + after(Duration::from_mins(10)) => Free,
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
