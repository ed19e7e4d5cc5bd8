use xactor::prelude::*;

struct Coin;
struct Push;
enum Msg {
    Coin(Coin),
    Push(Push),
}

struct Gate;
#[state_machine(message = Msg)]
impl Gate {
    states! { initial A, B }
    transitions! {
        A + Push => B,
        B + Coin => A,
    }
}

struct Host;
#[actor(message = Msg)]
impl Host {
    fn push(&mut self, _: On<Push>) {}
}

fn main() {}
