//! Two ways to test actors. In your own crate, each would be a `#[test]`.

use msg::*;
use xactor::prelude::*;
use xactor::{EnvelopeLog, FifoDriver, TestDriver};

#[derive(Message)]
enum Msg {
    Start(u32),
    Ask(u32),
    Answer(u32),
}

struct Echo;

#[actor(message = Msg)]
impl Echo {
    fn answer(&mut self, on: On<Ask>) -> xactor::Result<()> {
        on.turn.reply(Answer(on.event.0))
    }
}

struct Client {
    echo: ActorRef<Echo>,
    answers: Vec<u32>,
}

#[actor(message = Msg)]
impl Client {
    fn ask(&mut self, on: On<Start>) -> xactor::Result<()> {
        on.turn.send(self.echo, Ask(on.event.0))
    }

    fn remember(&mut self, on: On<Answer>) {
        self.answers.push(on.event.0);
    }
}

fn set_up() -> (Scheduler<Msg>, ActorRef<Client>) {
    let mut system = Scheduler::new(Budgets::fuel(10));
    let echo = system.spawn(Echo);
    let client = system.spawn(Client { echo, answers: Vec::new() });
    (system, client)
}

/// Steps through a run, and reads the scheduler after each message.
fn each_step_has_its_effect() -> xactor::Result<()> {
    let (mut system, client) = set_up();
    let execution = CorrelationId::new(1);
    system.deliver(client, Start(7), execution)?;

    let mut driver = TestDriver::new(&mut system);
    // The client asks, the echo answers, and the client remembers.
    for (fuel, answers) in [(9, vec![]), (8, vec![]), (8, vec![7])] {
        assert!(driver.step(&mut ()));
        let system = driver.scheduler();
        assert_eq!(system.fuel_of(execution), fuel);
        assert_eq!(system.logic::<Client>(client).expect("it is active").answers, answers);
    }
    assert!(!driver.step(&mut ()));
    Ok(())
}

fn record(numbers: &[u32]) -> xactor::Result<EnvelopeLog> {
    let (mut system, client) = set_up();
    for &number in numbers {
        system.send(client, Start(number))?;
    }
    let mut log = EnvelopeLog::default();
    FifoDriver::new(&mut system).run_until_idle(&mut log);
    Ok(log)
}

/// Catches an actor that lets a clock, a hash map's order or chance decide what it sends.
fn a_run_repeats() -> xactor::Result<()> {
    let (first, second) = (record(&[1, 2, 3])?, record(&[1, 2, 3])?);
    assert_eq!(first.entries().len(), 9);
    if let Some(difference) = first.first_difference(&second) {
        panic!("{difference}");
    }
    Ok(())
}

fn main() -> xactor::Result<()> {
    each_step_has_its_effect()?;
    a_run_repeats()?;
    eprintln!("No errors detected.");
    Ok(())
}
