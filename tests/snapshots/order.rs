//! A chart that has something of all that a snapshot keeps.

pub use msg::*;
pub use serde::{Deserialize, Serialize};
pub use xactor::prelude::*;

#[derive(Message, Clone, Debug, Serialize, Deserialize)]
pub enum Msg {
    Go,
    Pause,
    Add { cents: u32 },
}

/// What [`paused_once`] gave in the first release that had snapshots. It must always load.
pub const FORMAT_1: &str = include_str!("format-1.json");

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Payment {
    pub tries: u32,
}

#[state_machine(message = Msg, serde)]
impl Payment {
    states! { initial Charging(u32), final Paid }
    transitions! {
        Charging + after(100) / { self.tries += 1 } => Charging,
        Charging + Add / defer,
        Charging + Go => Paid,
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Order {
    pub ticks: u32,
}

#[state_machine(message = Msg, serde)]
impl Order {
    states! {
        initial parallel Open(Vec<u32>) {
            Money { initial Cart, chart Paying(Payment), Settled },
            Shipping { initial Moving { initial Packing, Sent, deep history Where }, Halted },
        },
    }
    transitions! {
        Open + every(30) / { self.ticks += 1 },
        Open + after(5) / { open.push(0) },
        Open + Add / { open.push(event.cents) },
        Cart + Go => Paying,
        Paying + done => Settled,
        Packing + Go => Sent,
        Moving + Pause => Halted,
        Halted + Pause => Where,
    }
}

pub fn paused_once() -> Machine<Order> {
    let mut order = Machine::new(Order::default());
    for event in [Msg::Add { cents: 1 }, Msg::Go, Msg::Add { cents: 2 }, Msg::Pause] {
        order.dispatch(event).unwrap();
    }
    order.advance(40).unwrap();
    order
}
