//! A counter asks an echo for 1, 2 and 3, and finishes with their sum.

use msg::*;
use xactor::prelude::*;

#[derive(Message)]
enum Msg {
    Start,
    Ask(u32),
    Answer(u32),
    Total(u32),
}

struct Echo;

#[actor(message = Msg)]
impl Echo {
    fn answer(&mut self, on: On<Ask>) -> xactor::Result<()> {
        on.turn.reply(Answer(on.event.0))
    }
}

struct Counter {
    echo: ActorRef<Echo>,
    awaited: u32,
    sum: u32,
}

#[actor(message = Msg)]
impl Counter {
    fn ask(&mut self, on: On<Start>) -> xactor::Result<()> {
        (1..=self.awaited).try_for_each(|number| on.turn.send(self.echo, Ask(number)))
    }

    fn add(&mut self, on: On<Answer>) -> xactor::Result<()> {
        self.sum += on.event.0;
        self.awaited -= 1;
        if self.awaited == 0 {
            on.turn.finish(Total(self.sum))?;
        }
        Ok(())
    }
}

fn main() -> xactor::Result<()> {
    let mut system = Scheduler::default();
    let echo = system.spawn(Echo);
    let counter = system.spawn(Counter { echo, awaited: 3, sum: 0 });

    system.send(counter, Start)?;
    println!("delivered {} messages", system.run_until_idle());

    if let Some(Msg::Total(total)) = system.output_of(counter) {
        println!("total {total}");
    }
    Ok(())
}
