//! A parent with a child that finishes, one that fails and one that waits; then all are stopped.

use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Start,
    Work(u32),
    Answer(u32),
}

struct Doubler;

#[actor(message = Msg)]
impl Doubler {
    fn work(&mut self, on: On<Work>) -> xactor::Result<()> {
        on.turn.finish(Answer(on.event.0 * 2))
    }
}

struct Confused;

#[actor(message = Msg)]
impl Confused {
    /// Fails, since it has no child to stop.
    fn work(&mut self, on: On<Work>, me: ActorRef<Self>) -> xactor::Result<()> {
        on.turn.stop_child(me)?;
        Ok(())
    }
}

struct Idler;

#[actor(message = Msg)]
impl Idler {
    fn work(&mut self, _: On<Work>) {}
}

struct Parent;

#[actor(message = Msg)]
impl Parent {
    fn delegate(&mut self, on: On<Start>) -> xactor::Result<()> {
        // `only` gives three different actors one type of address.
        let children = [
            on.turn.spawn_child(Doubler)?.only::<Work>(),
            on.turn.spawn_child(Confused)?.only(),
            on.turn.spawn_child(Idler)?.only(),
        ];
        children.into_iter().try_for_each(|child| on.turn.send(child, Work(21)))
    }
}

fn report(system: &Scheduler<Msg>, actors: &[ActorRef]) -> xactor::Result<()> {
    for &actor in actors {
        println!("actor {actor}: {}", system.status_of(actor)?);
    }
    Ok(())
}

fn main() -> xactor::Result<()> {
    let mut system = Scheduler::default();
    let parent = system.spawn(Parent);
    system.send(parent, Start)?;
    system.run_until_idle();

    // Addresses count up in spawn order.
    let family @ [_, doubler, confused, _] = [1, 2, 3, 4].map(ActorRef::from_address);
    report(&system, &family)?;
    if let Some(Msg::Answer(answer)) = system.output_of(doubler) {
        println!("actor {doubler} finished with {answer}");
    }
    if let Some(error) = system.error_of(confused).and_then(|e| e.downcast_ref::<xactor::Error>()) {
        println!("actor {confused} failed with {}", error.kind());
    }

    let stopped = Vec::from_iter(system.stop(parent)?.iter().map(ActorRef::to_string));
    println!("stopped: {}", stopped.join(" "));
    report(&system, &family)?;

    system.send(parent, Start)?;
    println!("delivered to a stopped actor: {}", system.run_until_idle());
    Ok(())
}
