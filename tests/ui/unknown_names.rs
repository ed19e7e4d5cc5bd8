use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

struct Gate;
#[state_machine(message = Msg)]
impl Gate {
    states! { initial A, B }
    transitions! {
        A + Pusj => B,
        B + Pusj => A,
    }
}

struct Bank;
#[actor(message = Msg)]
impl Bank {
    fn coin(&mut self, _: On<Coim>) {}
}

struct Typo;
#[state_machine(message = Mesg)]
impl Typo {
    states! { initial A, B }
    transitions! { A + Push => B }
}

struct Data;
#[state_machine(message = Msg)]
impl Data {
    states! { initial A(Countre) }
    transitions! { A + Push / ignore }
}

fn main() {}
