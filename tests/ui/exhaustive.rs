use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin,
    Push,
}

#[derive(Default)]
struct Gate;
#[state_machine(message = Msg)]
impl Gate {
    states! { initial Locked, Open, final Passed }
    transitions! { Locked + Coin => Open, Open + Coin / ignore, Open + Push => Passed }
}

struct SomeStates;
#[state_machine(message = Msg, exhaustive)]
impl SomeStates {
    states! { initial chart A(Gate: Coin | Push), B }
    transitions! { A + done => B, B + Coin | Push => A }
}

struct Finishes;
#[state_machine(message = Msg, exhaustive)]
impl Finishes {
    states! { initial chart A(Gate: Coin), B }
    transitions! { A + Push => B, B + Coin | Push => A }
}

struct Unlisted;
#[state_machine(message = Msg, exhaustive)]
impl Unlisted {
    states! { initial chart A(Gate), B }
    transitions! { A + done => B, B + Coin => A }
}

// A mistake in a sub-chart is not reported again for the chart around it.
#[derive(Default)]
struct Misspelt;
#[state_machine(message = Msg)]
impl Misspelt {
    states! { initial Open }
    transitions! { Open + Coin => Opne }
}

struct AroundMistake;
#[state_machine(message = Msg, exhaustive)]
impl AroundMistake {
    states! { initial chart A(Misspelt: Coin), B }
    transitions! { A + Push => B, B + Coin | Push => A }
}

fn main() {}
