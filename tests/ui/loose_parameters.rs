// A parameter that only an option uses adds no error to a mistake.
use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Push,
}

trait Led {
    type Fault;
    fn light(&mut self) -> Result<(), Self::Fault>;
}

impl Led for u8 {
    type Fault = ();
    fn light(&mut self) -> Result<(), ()> { Ok(()) }
}

struct InTable;
#[state_machine(message = Msg, context = L, error = L::Fault)]
impl<L: Led> InTable {
    states! { initial Off, Lit }
    transitions! { Off + Push / light => Lot }
    fn light(led: &mut L) -> Result<(), L::Fault> { led.light() }
}

struct BeforeContext;
#[state_machine(message = Msg, error = L::Fault, exhaustiv, context = L)]
impl<L: Led> BeforeContext {
    states! { initial Off }
    transitions! { Off + Push / light }
    fn light(led: &mut L) -> Result<(), L::Fault> { led.light() }
}

struct Chart;
#[state_machine(mesage = M)]
impl<M> Chart {
    states! { initial Off }
    transitions! { Off + Push / ignore }
}

struct Actor;
#[actor(mesage = M)]
impl<M> Actor {
    fn push(&mut self, _: &mut Turn<M>) {}
}

fn main() {
    _ = Machine::new(InTable).dispatch_with(&mut 1_u8, Push);
    _ = Machine::new(BeforeContext).dispatch_with(&mut 1_u8, Push);
}
