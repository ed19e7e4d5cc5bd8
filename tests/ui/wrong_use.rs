use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
}

struct Gate;
#[state_machine(message = Msg)]
impl Gate {
    states! { initial A, B }
    transitions! { A + Push / push => B }
    fn push(&mut self, _: On<Push>) {}
}

struct Bank;
#[actor(message = Msg)]
impl Bank {
    fn coin(&mut self, _: On<Coin>) {}
}

struct Lamp;
#[state_machine(message = Msg, context = String)]
impl Lamp {
    states! { initial parallel P { A, B } }
    transitions! { A + Push / ignore }
}

fn main() {
    let mut system = Scheduler::<Msg>::default();
    let gate = system.spawn(Machine::new(Gate));
    let bank = system.spawn(Bank);
    system.send(gate, Coin { cents: 1 });
    system.send(bank, Push);
    system.send(bank.only::<Coin>(), Push);
    system.spawn(Gate);
    system.spawn(Machine::new(Lamp));
    Machine::new(Gate).dispatch(Push);
    Machine::new(Lamp).dispatch(Push);
    Machine::new(Lamp).state();
}
