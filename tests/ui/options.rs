use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

struct NoMessage;
#[state_machine]
impl NoMessage {
    states! { initial Locked }
    transitions! { Locked + Push / ignore }
}

struct Unknown;
#[state_machine(message = Msg, exhaustve)]
impl Unknown {
    states! { initial A, B }
    transitions! { A + Push => B }
}

struct Twice;
#[state_machine(message = Msg, message = Msg)]
impl Twice {
    states! { initial A, B }
    transitions! { A + Push => B }
}

struct Policy;
#[state_machine(message = Msg, unhandled = panic)]
impl Policy {
    states! { initial A, B }
    transitions! { A + Push => B }
}

struct Valued;
#[state_machine(message = Msg, exhaustive = true)]
impl Valued {
    states! { initial A, B }
    transitions! { A + Push => B }
}

struct ChartOption;
#[actor(message = Msg, exhaustive)]
impl ChartOption {
    fn push(&mut self, _: On<Push>) {}
}

struct Bare;
#[actor]
impl Bare {
    fn push(&mut self, _: On<Push>) {}
}

struct Unnamed;
#[actor(Msg)]
impl Unnamed {
    fn push(&mut self, _: On<Push>) {}
}

#[state_machine(message = Msg)]
struct OnStruct;

struct OnTrait;
#[actor(message = Msg)]
impl Default for OnTrait {
    fn default() -> Self {
        Self
    }
}

fn main() {
    let _ = (OnStruct, OnTrait::default());
    let mut system = Scheduler::<Msg>::default();
    let gate = system.spawn(Machine::new(NoMessage));
    system.send(gate, Push).unwrap();
    let mut machine = Machine::new(NoMessage);
    machine.dispatch(Coin { cents: 1 }).unwrap();
    assert!(machine.is_in(NoMessageState::Locked) && machine.state() == NoMessageState::Locked);
    system.spawn(Bare);
}
