use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

struct Mutates(u32);
#[state_machine(message = Msg)]
impl Mutates {
    states! { initial A, B }
    transitions! { A + Push [{ self.0 += 1; self.0 > 3 }] => B }
}

struct Assigns(u32);
#[state_machine(message = Msg)]
impl Assigns {
    states! { initial A }
    transitions! { A + Push [{ self.0 = 3 }] / {} }
}

struct MutatesData;
#[state_machine(message = Msg)]
impl MutatesData {
    states! { initial Busy(u32) }
    transitions! { Busy + Push [{ *busy += 1; true }] / {} }
}

struct MutatesByCall;
#[state_machine(message = Msg)]
impl MutatesByCall {
    states! { initial A }
    transitions! { A + Push [is_big(self.next())] / {} }
    fn next(&mut self) -> u32 { 0 }
    fn is_big(_: u32) -> bool { true }
}

struct NoBool;
#[state_machine(message = Msg)]
impl NoBool {
    states! { initial A }
    transitions! { A + Coin [{ event.cents }] / {} }
}

struct Fails(u32);
#[state_machine(message = Msg)]
impl Fails {
    states! { initial A }
    transitions! { A + Coin / { self.0 = "1".parse()?; } }
}

struct Gives;
#[state_machine(message = Msg)]
impl Gives {
    states! { initial A, B(u32) }
    transitions! { A + Coin / { event.cents } => B }
}

struct WrongType;
#[state_machine(message = Msg)]
impl WrongType {
    states! { initial A, B }
    transitions! { A | B + Coin / add("ten") => B }
    fn add(&mut self, _: u32) {}
}

struct Forgets;
#[state_machine(message = Msg)]
impl Forgets {
    states! { initial A }
    transitions! { A + Coin / add }
    fn add(&mut self, amount: u32) { _ = amount }
}

struct Misspells(u32);
#[state_machine(message = Msg)]
impl Misspells {
    states! { initial A, B }
    transitions! { A | B + Coin / { self.0 = event.cent } => B }
}

struct Moves;
#[state_machine(message = Msg)]
impl Moves {
    states! { initial A }
    transitions! { A + Coin / keep(event) }
    fn keep(_: Coin) {}
}

struct NoPeriod;
#[state_machine(message = Msg)]
impl NoPeriod {
    states! { initial A }
    transitions! { A + every("often") / {} }
}

// No mistakes: these fail or change something that is their own, or never end.
struct Allowed(std::cell::RefCell<u32>);
#[state_machine(message = Msg)]
impl Allowed {
    states! { initial A }
    transitions! {
        A + Push [{ *self.0.borrow_mut() += 1; true }] / { _ = || Some(u8::checked_add(1, 2)?) },
        A + Coin / { _ = stringify!(a?); unreachable!() },
    }
}

fn main() {}
