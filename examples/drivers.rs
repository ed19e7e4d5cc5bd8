//! One rally under two drivers, which record the same log.

use msg::*;
use xactor::prelude::*;
use xactor::{EnvelopeLog, FifoDriver, TestDriver};

#[derive(Message)]
enum Msg {
    Serve { to: ActorRef<Player> },
    Ball { hits: u32 },
}

struct Player;

#[actor(message = Msg)]
impl Player {
    fn serve(&mut self, on: On<Serve>) -> xactor::Result<()> {
        on.turn.send(on.event.to, Ball { hits: 1 })
    }

    fn hit(&mut self, on: On<Ball>) -> xactor::Result<()> {
        match on.event.hits {
            4.. => Ok(()),
            hits => on.turn.reply(Ball { hits: hits + 1 }),
        }
    }
}

fn rally() -> xactor::Result<Scheduler<Msg>> {
    let mut system = Scheduler::new(Budgets::fuel(100));
    let server = system.spawn(Player);
    let to = system.spawn(Player);
    system.send(server, Serve { to })?;
    Ok(system)
}

fn one_step_at_a_time() -> xactor::Result<EnvelopeLog> {
    let (mut system, mut log) = (rally()?, EnvelopeLog::default());
    let mut driver = TestDriver::new(&mut system);
    let mut steps = 0;
    while driver.step(&mut log) {
        steps += 1;
    }
    println!("test_driver: {steps} steps");
    for entry in log.entries() {
        let from = entry.from.map_or(0, ActorRef::address);
        println!(
            "  #{} to {} from {from}, fuel {}",
            entry.sequence, entry.to, entry.remaining_fuel
        );
    }
    Ok(log)
}

fn in_two_parts() -> xactor::Result<EnvelopeLog> {
    let (mut system, mut log) = (rally()?, EnvelopeLog::default());
    let mut driver = FifoDriver::new(&mut system);
    let first = driver.run_turn(2, &mut log);
    println!("fifo_driver: run_turn(2) delivered {first}, idle {}", driver.scheduler().is_idle());
    let rest = driver.run_until_idle(&mut log);
    println!("fifo_driver: run_until_idle delivered {rest}, idle {}", system.is_idle());
    Ok(log)
}

fn main() -> xactor::Result<()> {
    let equal = one_step_at_a_time()? == in_two_parts()?;
    println!("the two logs are equal: {equal}");
    Ok(())
}
