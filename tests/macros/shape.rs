//! The program that introduces the library builds with no warning.

use xactor::prelude::*;
use msg::*; // one event type per variant, declared by the derive

#[derive(Message)]
enum Msg {
    Coin { cents: u32 },
    Push,
    Alarm,
    Refund { cents: u32 },
}

#[derive(Default)]
struct Turnstile {
    takings: u32,
}

#[state_machine(message = Msg)]
impl Turnstile {
    states! { initial Locked, Unlocked }

    transitions! {
        Locked   + Coin [enough] / take => Unlocked,
        Locked   + Push          / sound_alarm,
        Unlocked + Push                 => Locked,
        _        + Coin          / refund,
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

fn main() -> xactor::Result<()> {
    let mut system = Scheduler::<Msg>::default();
    let gate = system.spawn(Machine::new(Turnstile::default()));
    system.send(gate, Coin { cents: 25 })?;
    // system.send(gate, Alarm)?;   does not compile: `Turnstile` does not handle `Alarm`
    system.run_until_idle();

    let machine = system.logic::<Machine<Turnstile>>(gate).expect("the gate is active");
    assert!(machine.is_in(TurnstileState::Unlocked));
    assert_eq!(machine.data().takings, 25);
    Ok(())
}

#[test]
fn it_runs() {
    assert_eq!(main(), Ok(()));
}
