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
    states! { initial Locked, Unlocked }
    transitions! {
        Locked + Coin => Unlokced,
        Unlocked + Push => Locked,
        Broken + Push => Locked,
    }
}

fn main() {
    let mut system = Scheduler::<Msg>::default();
    let gate = system.spawn(Machine::new(Gate));
    system.send(gate, Push).unwrap();
    let mut machine = Machine::new(Gate);
    machine.dispatch(Coin { cents: 1 }).unwrap();
    assert!(machine.is_in(GateState::Locked) && machine.state() == GateState::Locked);
}
