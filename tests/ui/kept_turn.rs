use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

struct Keeper {
    turn: Option<&'static mut Turn<Msg>>,
}

#[actor(message = Msg)]
impl Keeper {
    fn push(&mut self, on: On<Push>) {
        self.turn = Some(on.turn);
    }
}

fn main() {}
