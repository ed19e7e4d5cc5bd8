use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

struct NoInitial;
#[state_machine(message = Msg)]
impl NoInitial {
    states! { A, B }
    transitions! { A + Push => B }
}

struct TwoInitials;
#[state_machine(message = Msg)]
impl TwoInitials {
    states! { initial A, initial B }
    transitions! { A + Push / ignore }
}

struct NoInnerInitial;
#[state_machine(message = Msg)]
impl NoInnerInitial {
    states! { initial A { B, C } }
    transitions! { B + Push => C }
}

struct Duplicate;
#[state_machine(message = Msg)]
impl Duplicate {
    states! { initial A, B, B }
    transitions! { A + Push => B }
}

struct Unreachable;
#[state_machine(message = Msg)]
impl Unreachable {
    states! { initial A, B, C }
    transitions! {
        A + Push => B,
        C + Push => A,
    }
}

struct Regions;
#[state_machine(message = Msg)]
impl Regions {
    states! { initial parallel P { initial A, final B }, parallel Q }
    transitions! { P + Push => Q }
}

struct FullFinal;
#[state_machine(message = Msg)]
impl FullFinal {
    states! { initial A, final B { initial C } }
    transitions! { A + Push => B }
}

struct Histories;
#[state_machine(message = Msg)]
impl Histories {
    states! { initial A { initial C, history H => B }, B }
    transitions! {
        A + Push => B,
        H + Coin => A,
    }
}

struct InitialHistory;
#[state_machine(message = Msg)]
impl InitialHistory {
    states! { initial A { B, initial history H } }
    transitions! { A + Push => H }
}

fn main() {}
