use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

struct Forks;
#[state_machine(message = Msg)]
impl Forks {
    states! { initial Out, parallel P { L { initial L1, L2 }, R { initial R1, R2 } } }
    transitions! {
        Out + Push => L1 & L2,
        Out + Coin => L & L2,
        L1 + Push => R2 & Out,
        L1 + Coin => L2 & R2,
        R1 + Coin => R2 & R2,
    }
}

struct ForkedPast;
#[state_machine(message = Msg)]
impl ForkedPast {
    states! { initial Out, parallel P { L { initial L1, L2 }, R { initial R1, R2 } } }
    transitions! { Out + Push => L2 & R2 }
}

struct StartsPast;
#[state_machine(message = Msg)]
impl StartsPast {
    states! { initial A { A1, A2 { initial Skipped, Wanted } } }
    transitions! { A + initial => Wanted }
}

struct InitialRows;
#[state_machine(message = Msg)]
impl InitialRows {
    states! { initial A { A1, A2 }, B { initial B1, B2 }, parallel C { C1, C2 }, D { D1 }, Leaf }
    transitions! {
        A + initial => A1,
        A + initial => A2,
        B + initial => B2,
        C + initial => C1,
        D + initial => A1,
        Leaf + initial => A1,
        A + Push => B,
        B + Push => C,
        C + Push => D,
        D + Push => Leaf,
    }
}

struct InitialShapes;
#[state_machine(message = Msg)]
impl InitialShapes {
    states! { initial A { A1 }, B { B1 }, C { C1 }, D { D1 } }
    transitions! {
        A + initial | Push => A1,
        B + initial / {},
        C + initial [in A] => C1,
        D + initial => reenter D1,
        A + Coin => B,
        B + Coin => C,
        C + Coin => D,
    }
}

struct Histories;
#[state_machine(message = Msg)]
impl Histories {
    states! { initial A { history H, A1 }, B { history G => B1, B1 }, C { history F, initial C1 } }
    transitions! {
        A + initial => H,
        A + Push => A1,
        B + initial => B1,
        G + initial => B1,
        F + initial => A,
        A + Coin => G,
        B + Coin => F,
    }
}

fn main() {}
