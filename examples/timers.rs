//! A kettle with a plain timer, and a keyed one that can be moved or cancelled.

use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Start,
    Delay,
    Cancel,
    Boiled,
    Whistle,
}

const BOIL: &str = "boil";

struct Kettle;

#[actor(message = Msg)]
impl Kettle {
    fn switch_on(&mut self, on: On<Start>) -> xactor::Result<()> {
        on.turn.wake_after_keyed(100, Boiled, BOIL)?;
        on.turn.wake_after(120, Whistle)
    }

    /// Arming a key again replaces its timer.
    fn delay(&mut self, on: On<Delay>) -> xactor::Result<()> {
        on.turn.wake_after_keyed(150, Boiled, BOIL)
    }

    fn cancel(&mut self, on: On<Cancel>) {
        on.turn.cancel_timer(BOIL);
    }

    fn boil(&mut self, on: On<Boiled>) {
        println!("boiled at {}", on.turn.now());
    }

    fn whistle(&mut self, on: On<Whistle>) {
        println!("whistle at {}", on.turn.now());
    }
}

fn run_and_report(system: &mut Scheduler<Msg>) {
    system.run_until_idle();
    let next = system.next_deadline().map_or("none".to_owned(), |deadline| deadline.to_string());
    println!("timers {}, next deadline {next}", system.pending_timers());
}

fn main() -> xactor::Result<()> {
    let mut system = Scheduler::default();
    let kettle = system.spawn(Kettle);

    system.send(kettle, Start)?;
    run_and_report(&mut system);
    system.send(kettle, Delay)?;
    run_and_report(&mut system);

    // Every timer that is due, in one execution.
    system.clock_tick(130, CorrelationId::new(1));
    run_and_report(&mut system);

    // Only the first that is due.
    system.release_next(200, CorrelationId::new(2));
    run_and_report(&mut system);

    system.send(kettle, Start)?;
    system.send(kettle, Cancel)?;
    run_and_report(&mut system);

    // Every timer that is due, each in a fresh execution: what most hosts want.
    system.advance(400);
    run_and_report(&mut system);
    Ok(())
}
