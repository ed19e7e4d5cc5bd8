//! A small chart, for the tests that need no simulation.

pub use msg::*;
use xactor::prelude::*;
use xactor::sim::Trace;

#[derive(Debug, Message)]
pub enum Msg {
    Coin(u32),
    Push,
    Say(Raw),
    Scrap,
}

/// Prints with nothing escaped, as a hand-written `Debug` may.
pub struct Raw(pub String);

impl std::fmt::Debug for Raw {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

pub struct Gate;

pub const FIRST_ROW: u32 = line!() + 7;

#[state_machine(message = Msg)]
impl Gate {
    states! { initial Locked, Open, final Scrapped }

    transitions! {
        Locked + Coin [enough] => Open,
        Open + Push            => Locked,
        Open + after(30)       => Locked,
        Open + entry / chime,
        Open + Coin / defer,
        _ + Scrap              => Scrapped,
    }

    fn enough(coin: &Coin) -> bool {
        coin.0 >= 25
    }

    fn chime() {}
}

/// Gives `gates` gates the messages in turn, a millisecond apart.
pub fn trace_of(gates: usize, messages: impl IntoIterator<Item = Msg>) -> Trace {
    let (mut system, mut trace) = (Scheduler::new(Budgets::fuel(50)), Trace::default());
    let gates = Vec::from_iter((0..gates).map(|_| system.spawn(Machine::new(Gate)).untyped()));
    for ((now, message), &gate) in (1..).zip(messages).zip(gates.iter().cycle()) {
        system.advance(now);
        system.send(gate, message).unwrap();
        trace.run(&mut system);
    }
    trace
}
