//! A checkout that uses one sub-chart twice, cancels a payment, and survives a restart.
//!
//! `cargo run --example checkout --features serde`

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::{Name, NoAnswer, Reply};

use self::msg::*;

#[derive(Message, Clone, Serialize, Deserialize)]
enum Msg {
    Buy {
        cents: u32,
    },
    Cancel,
    Shipped,
    #[message(reply = Charged)]
    Charge {
        cents: u32,
    },
    Charged,
    Declined(NoAnswer),
    Approve(Reply<Charged>),
}

thread_local! {
    /// A snapshot outlives every address, so the chart finds the bank by its name.
    static BANK: Name<Bank> = Name::new();
}

/// It takes 300 ms over each charge.
struct Bank;

#[actor(message = Msg)]
impl Bank {
    fn charge(on: On<Charge>, reply: Reply<Charged>, me: ActorRef<Self>) -> xactor::Result<()> {
        println!("bank: asked for {}", on.event.cents);
        me.wake_after(on.turn, 300, Approve(reply))
    }

    fn approve(on: On<Approve>) -> xactor::Result<()> {
        on.event.0.send(on.turn, Charged)
    }
}

#[derive(Serialize, Deserialize)]
struct Payment {
    cents: u32,
}

#[state_machine(message = Msg, serde)]
impl Payment {
    states! { initial Charging, Waiting, final Paid }

    transitions! {
        Charging + entry / invoke(charge),
        Charging + Charged / { println!("paid {}", self.cents) } => Paid,
        Charging + Declined                                      => Waiting,
        Waiting  + after(1000)                                   => Charging,
    }

    /// A restore asks again, so a real bank would be given a key that tells it so.
    fn charge(&self, turn: &mut Turn<Msg>, me: ActorRef<Self>) -> xactor::Result<()> {
        BANK.with(|bank| me.request(turn, bank, Charge { cents: self.cents }, 5000, Declined))
    }
}

#[derive(Serialize, Deserialize)]
struct Checkout;

#[state_machine(message = Msg, serde)]
impl Checkout {
    states! {
        initial Browsing,
        Ordered(u32) { initial chart Deposit(Payment), Packing, chart Balance(Payment) },
        Complete,
    }

    transitions! {
        Browsing + Buy / price(event.cents) / share(event.cents / 5) => Ordered,
        Deposit  + Cancel / { println!("cancelled") }                => Browsing,
        Deposit  + Shipped / defer,
        Deposit  + done                                              => Packing,
        Packing  + Shipped / share(*ordered - *ordered / 5)          => Balance,
        Balance  + done                                              => Complete,
    }

    fn price(cents: u32) -> u32 {
        cents
    }

    fn share(cents: u32) -> Payment {
        Payment { cents }
    }
}

fn boot(checkout: Machine<Checkout>) -> (Scheduler<Msg>, ActorRef<Checkout>) {
    let mut system = Scheduler::default();
    let bank = system.spawn(Bank);
    BANK.with(|name| name.set(Some(bank)));
    let checkout = system.spawn(checkout);
    (system, checkout)
}

fn main() -> Result<(), xactor::BoxError> {
    let (mut system, checkout) = boot(Machine::new(Checkout));
    system.send(checkout, Buy { cents: 1000 })?;
    system.run_until(100);
    // Leaving `Deposit` cancels its request, so the bank's answer pays for nothing.
    system.send(checkout, Cancel)?;
    system.send(checkout, Buy { cents: 5000 })?;
    system.send(checkout, Shipped)?;
    system.run_until(350);

    let machine = system.logic::<Machine<Checkout>>(checkout).ok_or("it has ended")?;
    let saved = serde_json::to_string(machine)?;
    println!("saved in {}, holding {}", machine.state().name(), machine.held());
    drop(system);

    let (mut system, checkout) = boot(serde_json::from_str(&saved)?);
    system.run_until(1000);
    let machine = system.logic::<Machine<Checkout>>(checkout).ok_or("it has ended")?;
    println!("{}", machine.state().name());
    Ok(())
}
