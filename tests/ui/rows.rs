use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

struct Hidden;
#[state_machine(message = Msg)]
impl Hidden {
    states! { initial A, B }
    transitions! {
        A + Push => B,
        A + Push [ready] => A,
        B + _ => A,
        B + Coin / ignore,
    }
    fn ready(&self) -> bool { true }
}

struct OutOfFinal;
#[state_machine(message = Msg)]
impl OutOfFinal {
    states! { initial A { initial C, final D }, final B }
    transitions! {
        C + Push => D,
        D + Push => C,
        A + done => B,
        B + Push => A,
    }
}

struct AcrossRegions;
#[state_machine(message = Msg)]
impl AcrossRegions {
    states! { initial parallel P { L { initial A }, R { initial B, C } } }
    transitions! { A + Push => C }
}

struct Cycle;
#[state_machine(message = Msg)]
impl Cycle {
    states! { initial A, B }
    transitions! {
        A + always => B,
        B + always => A,
    }
}

struct NeverDone;
#[state_machine(message = Msg)]
impl NeverDone {
    states! { initial A, parallel P { L { initial final F }, R } }
    transitions! {
        A + done => P,
        P + done => A,
        _ + exit / ignore,
    }
}

struct Combinations;
#[state_machine(message = Msg)]
impl Combinations {
    states! { initial A, B }
    transitions! {
        A + Push / defer => B,
        A + Coin / ignore => B,
        A + always / defer,
        B + entry => A,
        B + exit [else] / ignore,
    }
}

struct Gaps;
#[state_machine(message = Msg, exhaustive)]
impl Gaps {
    states! { initial A { initial C, D }, B }
    transitions! {
        A + Push => B,
        C + Coin => D,
        D + Coin [in A] => C,
    }
}

#[derive(Message)]
enum Input<'a> {
    Bytes(&'a [u8]),
}

struct Borrowed;
#[state_machine(message = Input<'a>)]
impl<'a> Borrowed {
    states! { initial A }
    transitions! { A + input::Bytes<'a> / defer }
}

fn main() {}
