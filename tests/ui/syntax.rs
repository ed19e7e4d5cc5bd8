use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

struct Rows;
#[state_machine(message = Msg)]
impl Rows {
    states! { initial A, B }
    transitions! {
        A => B,
        A +,
        A + Push -> B,
        A + Push => B / act,
        A + Coin { cents } => B,
        A + Coin / act(1 2),
        A + Coin [self.cents > 1],
        A + Coin [ready == true],
        A + after,
        A + Coin / raise,
        A + Coin /,
        A | _ + Coin,
        #[inline] A + Push,
    }
}

struct States;
#[state_machine(message = Msg)]
impl States {
    states! { initial A B, C(u8, u8), parallel initial D, deep E, start F, 7 }
    transitions! { A + Push }
}

struct NoTables;
#[state_machine(message = Msg)]
impl NoTables {}

struct Extras;
#[state_machine(message = Msg)]
impl Extras {
    states! { initial A, B }
    transitions! { A + Push => B }
    states! { C }
    #[start]
    fn start(&mut self) {}
}

struct Misspelt;
#[state_machine(message = Msg)]
impl Misspelt {
    states! { initial A }
    transition! { A + Push }
}

fn main() {}
