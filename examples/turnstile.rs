//! A turnstile as a transition table, and a visitor who tries it.

use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
    Alarm,
    Refund { cents: u32 },
    Visit { gate: ActorRef<Turnstile> },
}

#[derive(Default)]
struct Turnstile {
    takings: u32,
}

#[state_machine(message = Msg)]
impl Turnstile {
    states! { initial Locked, Unlocked }

    transitions! {
        Locked   + entry         / show_locked,
        Unlocked + entry         / show_unlocked,
        Locked   + Coin [enough] / take => Unlocked,
        Locked   + Push          / sound_alarm,
        Unlocked + Push                 => Locked,
        _        + Coin          / refund,
    }

    fn show_locked() {
        println!("turnstile: locked");
    }

    fn show_unlocked() {
        println!("turnstile: unlocked");
    }

    fn enough(&self, coin: &Coin) -> bool {
        coin.cents >= 25
    }

    fn take(&mut self, on: On<Coin>) {
        self.takings += on.event.cents;
    }

    fn sound_alarm(&mut self, on: On<Push>) -> xactor::Result<()> {
        on.turn.reply(Alarm)
    }

    fn refund(&mut self, on: On<Coin>) -> xactor::Result<()> {
        on.turn.reply(Refund { cents: on.event.cents })
    }
}

struct Visitor;

#[actor(message = Msg)]
impl Visitor {
    /// Pays and goes through, pushes without paying, then pays twice.
    fn visit(&mut self, on: On<Visit>) -> xactor::Result<()> {
        let gate = on.event.gate;
        on.turn.send(gate, Coin { cents: 25 })?;
        on.turn.send(gate, Push)?;
        on.turn.send(gate, Push)?;
        on.turn.send(gate, Coin { cents: 25 })?;
        on.turn.send(gate, Coin { cents: 25 })
    }

    fn hear_alarm(&mut self, _: On<Alarm>) {
        println!("visitor: alarm");
    }

    fn pocket_refund(&mut self, _: On<Refund>) {
        println!("visitor: refund");
    }
}

fn main() -> xactor::Result<()> {
    let mut system = Scheduler::<Msg>::default();
    let gate = system.spawn(Machine::new(Turnstile::default()));
    let visitor = system.spawn(Visitor);
    system.send(visitor, Visit { gate })?;
    system.run_until_idle();
    Ok(())
}
