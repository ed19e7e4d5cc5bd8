//! Machines that an actor keeps, and gives its turn.

use xactor::{NoAnswer, Signal, Status};

use crate::support::*;

struct Egg(Calls);

#[state_machine(message = Msg)]
impl Egg {
    states! { initial Raw, Boiling, final Eaten }
    transitions! {
        Raw + Go => Boiling,
        Boiling + after(100) / { self.0.push("boiled") } => Eaten,
        Boiling + Job / defer,
        _ + every(70) / { self.0.push("tick") },
    }
}

struct Cook(Machine<Egg>);

#[actor(message = Msg)]
impl Cook {
    fn any(&mut self, on: On<Msg>) -> Handled {
        self.0.dispatch_in(on.turn, on.event)
    }

    #[signal]
    fn pass_on(&mut self, turn: &mut Turn<Msg>, signal: Signal) -> Handled {
        self.0.signal(turn, signal)
    }
}

fn cooking() -> Run {
    let (mut system, calls) = (Scheduler::default(), Calls::default());
    let actor = system.spawn(Cook(Machine::new(Egg(calls.clone())))).untyped();
    let mut run = Run { system, actor, calls };
    run.send(Go);
    run
}

#[test]
fn its_timeouts_fire_and_its_end_is_not_the_actors() {
    let mut run = cooking();
    let calls = run.calls.clone();
    let told = move |outcome| calls.push(matches!(outcome, Err(NoAnswer::Unhandled)));
    run.system.ask(run.actor, |_| Job(1), 5000, told);
    assert_eq!([99, 100].map(|now| run.advance(now)), ["tick", "boiled true"]);
    assert_eq!(
        (run.system.status_of(run.actor), run.system.pending_timers()),
        (Ok(Status::Active), 0)
    );
}

struct Careless(Machine<Egg>);

#[actor(message = Msg)]
impl Careless {
    #[start]
    fn begin(&mut self, turn: &mut Turn<Msg>) -> Handled {
        ActorLogic::start(&mut self.0, turn)
    }
}

struct CarelessChart(Machine<Egg>);

#[state_machine(message = Msg)]
impl CarelessChart {
    states! { initial Only }
    transitions! { Only + entry / begin }

    fn begin(&mut self, turn: &mut Turn<Msg>) -> Handled {
        ActorLogic::start(&mut self.0, turn)
    }
}

#[test]
fn a_timeout_that_nothing_passes_on_fails_the_actor() {
    let (mut system, egg) = (Scheduler::default(), || Machine::new(Egg(Calls::default())));
    let actor = system.spawn(Careless(egg())).untyped();
    let chart = system.spawn(Machine::new(CarelessChart(egg()))).untyped();
    system.run_until(70);
    for keeper in [actor, chart] {
        assert!(system.error_of(keeper).unwrap().to_string().contains("`#[signal]`"));
    }
}
