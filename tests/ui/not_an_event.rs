use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

struct Stranger;

struct Gate;
#[state_machine(message = Msg)]
impl Gate {
    states! { initial A, B }
    transitions! {
        A + Stranger / greet => B,
        B + Stranger [known] => A,
    }
    fn greet(&mut self, _: On<Stranger>) {}
    fn known(&self, _: &Stranger) -> bool { true }
}

struct Host;
#[actor(message = Msg)]
impl Host {
    fn greet(&mut self, _: On<Stranger>) {}
}

mod other {
    pub struct Push;
}

struct Namesakes;
#[state_machine(message = Msg)]
impl Namesakes {
    states! { initial A, B }
    transitions! {
        A + Push => B,
        B + other::Push => A,
    }
}

struct Raiser;
#[state_machine(message = Msg)]
impl Raiser {
    states! { initial A }
    transitions! { A + Push / raise(Stranger) }
}

mod shop {
    pub struct Money;
}

#[derive(Message)]
enum Till {
    Coin(shop::Money),
}

struct TakesField;
#[state_machine(message = Till)]
impl TakesField {
    states! { initial A, B }
    transitions! { A + shop::Money / count => B }
    fn count(_: shop::Money) {}
}

struct Pong;

struct RepliesUnbounded;
#[actor(message = M)]
impl<M> RepliesUnbounded where Push: xactor::Event<M> {
    fn push(&mut self, on: On<Push>) -> Handled { Ok(on.turn.reply(Pong)?) }
}

struct RaisesUnbounded;
#[state_machine(message = M)]
impl<M> RaisesUnbounded {
    states! { initial A }
    transitions! { A + Push / raise(Pong) }
}

fn main() {}
