use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

struct Unknown;
#[state_machine(message = Msg)]
impl Unknown {
    states! { initial A, B }
    transitions! { A + Coin [enuogh] / take => B }
    fn enough(&self) -> bool { true }
}

struct WrongEvent;
#[state_machine(message = Msg)]
impl WrongEvent {
    states! { initial A, B }
    transitions! {
        A + Push / take => B,
        B + _ / take,
        B + entry / take,
    }
    fn take(&mut self, _: On<Coin>) {}
}

struct Guards;
#[state_machine(message = Msg)]
impl Guards {
    states! { initial A, B }
    transitions! { A + Coin [mutates && owns && silent] => B }
    fn mutates(&mut self) -> bool { true }
    fn owns(&self, _: Coin) -> bool { true }
    fn silent(&self) {}
}

struct Parameters;
#[state_machine(message = Msg)]
impl Parameters {
    states! { initial A, B }
    transitions! { A + Coin / extra / twice / changes / owns_turn => B }
    fn extra(&mut self, _: &Coin, _count: u32) {}
    fn twice(&mut self, _: On<&Coin>, _: &mut Turn<Msg>) {}
    fn changes(&mut self, _: &mut Coin) {}
    fn owns_turn(&mut self, _: Turn<Msg>) {}
}

struct TwoOwners;
#[state_machine(message = Msg)]
impl TwoOwners {
    states! { initial A, B }
    transitions! { A + Coin / first / second => B }
    fn first(&mut self, _: Coin) {}
    fn second(&mut self, _: On<Coin>) {}
}

struct OwnersInRegions;
#[state_machine(message = Msg)]
impl OwnersInRegions {
    states! { initial parallel P { A, B } }
    transitions! {
        A + Coin / first,
        B + Coin / second,
    }
    fn first(&mut self, _: Coin) {}
    fn second(&mut self, _: Coin) {}
}

struct TurnAndContext;
#[state_machine(message = Msg, context = String)]
impl TurnAndContext {
    states! { initial A, B }
    transitions! { A + Coin / take => B }
    fn take(&mut self, _: On<Coin>) {}
}

struct Data;
#[state_machine(message = Msg)]
impl Data {
    states! { initial A(u8), B(u16) }
    transitions! {
        A + Push / read => B,
        B + Push / consume,
        A + Coin / read,
        A + after(*b) / ignore,
    }
    fn read(&mut self, _b: &u16) {}
    fn consume(&mut self, _b: u16) {}
}

struct DataInRegions;
#[state_machine(message = Msg)]
impl DataInRegions {
    states! { initial parallel P { L { initial A(u8), C }, B } }
    transitions! {
        A + Coin => C,
        B + Push / read,
    }
    fn read(&mut self, _a: &u8) {}
}

struct Forgetful;
#[state_machine(message = Msg)]
impl Forgetful {
    states! { initial A }
    transitions! { A + Push / log }
    fn log(_: &mut String) {}
}

struct MisspeltData;
#[state_machine(message = Msg)]
impl MisspeltData {
    states! { initial Busy(u32), Idle }
    transitions! { Busy + Push / count / count_push => Idle }
    fn count(bussy: &mut u32) { *bussy += 1 }
    fn count_push(_: Push, total: &u32) { _ = total }
}

fn main() {}
