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
        A + Push [else] => B,
        A + Push [in A] => A,
        A + Coin => B,
        A + Coin [else] => A,
        B + every(5) => A,
        B + every(5) / {},
    }
}

struct Gaps;
#[state_machine(message = Msg, exhaustive)]
impl Gaps {
    states! { initial A, B }
    transitions! {
        A + Push [in A] => B,
        A + Push [else] / ignore,
        A + Coin [in A] => B,
        B + Push | Coin => A,
    }
}

struct Shapes;
#[state_machine(message = Msg)]
impl Shapes {
    states! { initial A }
    transitions! {
        A + every(0) / {},
        A + entry [else] / {},
        A + Push / invoke(work),
    }
    fn work(&self) {}
}

struct Unparsed;
#[state_machine(message = Msg)]
impl Unparsed {
    states! { initial A }
    transitions! {
        A + Push [else && in A] / {},
        A + Push [self.count > 0] / {},
        A + Push [count > 0] / {},
        A + every() / {},
        A + entry / invoke(work, work),
        A + Push / work(1 2),
        A + Push => A &,
    }
    fn work(&self) {}
}

struct Invokes;
#[state_machine(message = Msg)]
impl Invokes {
    states! { initial A(u8) }
    transitions! { A + entry / invoke(work) }
    fn work(&mut self, a: &mut u8, _: &mut Agenda<Msg>) {}
}

struct InvokesAlone;
#[state_machine(message = Msg, context = String)]
impl InvokesAlone {
    states! { initial A }
    transitions! { A + entry / invoke(work) }
    fn work(&self) {}
}

struct Names;
#[state_machine(message = Msg)]
impl Names {
    states! { initial Idle, Busy(u32) }
    transitions! {
        Idle + Push [{ *busy > 0 }] => Busy,
        Idle + Coin / { *busy = 1 } => Busy,
        Busy + entry / { *busy = event.cents },
        Busy + Push | Coin [{ event.cents > 0 }] => Idle,
        Busy + exit / work(1, 2),
    }
    fn work(_: u32) {}
}

fn main() {}
