//! Two actors that would message themselves for ever, on a budget of three units.

use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Hop,
}

/// Takes a refusal in its stride, and stays active.
struct Relay;

#[actor(message = Msg)]
impl Relay {
    fn hop(&mut self, on: On<Hop>, me: ActorRef<Self>) {
        println!("relay: fuel {}", on.turn.fuel());
        if let Err(refusal) = on.turn.send(me, Hop) {
            println!("relay: refused, {}", refusal.kind());
        }
    }
}

/// Pays for its own work too, and returns a refusal, which ends it.
struct Worker;

#[actor(message = Msg)]
impl Worker {
    fn hop(&mut self, on: On<Hop>, me: ActorRef<Self>) -> xactor::Result<()> {
        on.turn.spend(2)?;
        on.turn.send(me, Hop)
    }
}

fn main() -> xactor::Result<()> {
    let mut system = Scheduler::new(Budgets::fuel(3));
    let [first, second, third] = [1, 2, 3].map(CorrelationId::new);

    let relay = system.spawn(Relay);
    system.deliver(relay, Hop, first)?;
    let delivered = system.run_until_idle();
    println!("delivered {delivered}, relay is {}", system.status_of(relay)?);

    // Another execution has fuel of its own. The first is never refilled.
    system.deliver(relay, Hop, second)?;
    system.run_until_idle();
    let [first_left, second_left] = [first, second].map(|execution| system.fuel_of(execution));
    println!("execution {first} has {first_left} left, execution {second} has {second_left} left");

    let worker = system.spawn(Worker);
    system.deliver(worker, Hop, third)?;
    system.run_until_idle();
    if let Some(error) = system.error_of(worker).and_then(|e| e.downcast_ref::<xactor::Error>()) {
        let (status, left) = (system.status_of(worker)?, system.fuel_of(third));
        println!("worker is {status} ({}), execution {third} has {left} left", error.kind());
    }
    Ok(())
}
