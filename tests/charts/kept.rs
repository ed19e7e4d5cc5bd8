//! Machines that an actor keeps, and gives its turn.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use xactor::{EnvelopeLog, FifoDriver, NoAnswer, Signal, Status};

use crate::support::*;

#[derive(Clone)]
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

struct Order(Calls);

#[state_machine(message = Msg)]
impl Order {
    states! { initial Open }
    transitions! {
        Open + entry / invoke(work),
        Open + after(100) / { self.0.push("late") },
        Open + Answer / { self.0.push("answered") },
        Open + Job / defer,
    }

    fn work(&self, turn: &mut Turn<Msg>) -> Handled {
        turn.spawn_child(Helper(turn.me()))?;
        Ok(turn.wake_after(50, Answer(0))?)
    }
}

struct Helper(ActorRef);

#[actor(message = Msg)]
impl Helper {
    #[stop]
    fn stop(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.send(self.0, Next)
    }

    fn go(&mut self, _: On<Go>) {}
}

struct Shop(Option<Machine<Order>>, Calls);

#[actor(message = Msg)]
impl Shop {
    fn replace(&mut self, on: On<Go>) -> Handled {
        self.0.insert(Machine::new(Order(self.1.clone()))).start_in(on.turn)
    }

    fn remove(&mut self, _: On<Back>) {
        self.0 = None;
    }

    fn helper_has_stopped(&mut self, _: On<Next>) {
        self.1.push("stopped");
    }

    fn other(&mut self, on: On<Msg>) -> Handled {
        let order = self.0.as_mut().ok_or("there is no order")?;
        order.dispatch_in(on.turn, on.event)
    }

    #[signal]
    fn pass_on(&mut self, turn: &mut Turn<Msg>, signal: Signal) -> Handled {
        self.0.as_mut().ok_or("there is no order")?.signal(turn, signal)
    }
}

fn shop() -> Run {
    let (mut system, calls) = (Scheduler::default(), Calls::default());
    let actor = system.spawn(Shop(None, calls.clone())).untyped();
    let mut run = Run { system, actor, calls };
    run.send(Go);
    run
}

#[test]
fn one_that_is_dropped_leaves_no_work_timeout_or_held_message() {
    let mut run = shop();
    let calls = run.calls.clone();
    let told = move |outcome| calls.push(matches!(outcome, Err(NoAnswer::Unhandled)));
    run.system.ask(run.actor, |_| Job(1), 5000, told);
    run.system.send(run.actor, Back).unwrap();
    // Its timer and its timeout are in the mailbox, behind the message that drops it.
    assert_eq!(run.advance(100), "true stopped");
    assert_eq!(run.system.status_of(run.actor), Ok(Status::Active));
    assert_eq!((run.system.waiting_anywhere(), run.system.dead_letter_count()), (0, 1));
}

#[test]
fn what_a_dropped_one_held_is_given_up_oldest_first() {
    let mut run = shop();
    run.system.keep_dead_letters(true);
    (0..10).for_each(|job| _ = run.send(Job(job)));
    run.send(Back);
    let dead = std::iter::from_fn(|| run.system.next_dead_letter());
    let jobs = dead.map(|it| if let Msg::Job(job) = it.payload { Some(job) } else { None });
    assert_eq!(Vec::from_iter(jobs.flatten()), Vec::from_iter(0..10));
}

#[test]
fn one_that_replaces_another_gets_only_its_own_outcomes() {
    let mut run = shop();
    run.advance(30);
    assert_eq!(run.send(Go), "stopped");
    assert_eq!([79, 80, 129, 130].map(|now| run.advance(now)), ["", "answered", "", "late"]);
}

#[test]
fn dropping_a_clone_cancels_nothing() {
    struct Copier(Machine<Egg>);

    #[actor(message = Msg)]
    impl Copier {
        fn any(&mut self, on: On<Msg>) -> Handled {
            drop(self.0.clone());
            self.0.dispatch_in(on.turn, on.event)
        }
    }

    let mut system = Scheduler::default();
    let copier = system.spawn(Copier(Machine::new(Egg(Calls::default()))));
    for message in [Msg::Go, Msg::Job(1), Msg::Job(2)] {
        system.send(copier, message).unwrap();
    }
    system.run_until_idle();
    assert_eq!((system.pending_timers(), system.dead_letter_count()), (2, 0));
}

#[test]
fn a_drop_takes_effect_before_the_next_turn_whether_or_not_the_run_is_observed() {
    for is_observed in [false, true] {
        let mut run = shop();
        let helper = ActorRef::from_address(run.actor.address() + 1);
        run.system.send(run.actor, Back).unwrap();
        run.system.send(helper, Go).unwrap();
        let mut driver = FifoDriver::new(&mut run.system);
        let turns = match is_observed {
            true => driver.run_until_idle(&mut EnvelopeLog::default()),
            false => driver.run_until_idle(&mut ()),
        };
        assert_eq!((turns, run.system.dead_letter_count()), (2, 1));
    }
}

struct Finder(u32, Calls);

#[state_machine(message = Msg)]
impl Finder {
    states! { initial Asking, Idle }
    transitions! {
        Asking + entry / invoke(find),
        Asking + Answer / { self.1.push(format!("{}:{}", self.0, event.0)) } => Idle,
        _ + Next / { self.1.push(format!("{}:next", self.0)) },
    }

    fn find(&self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.wake_after(self.0.into(), Answer(self.0))
    }
}

struct Finders([Machine<Finder>; 2]);

#[actor(message = Msg)]
impl Finders {
    #[start]
    fn begin(&mut self, turn: &mut Turn<Msg>) -> Handled {
        self.0.iter_mut().try_for_each(|finder| finder.start_in(turn))
    }

    fn answer(&mut self, on: On<Answer>) -> Handled {
        for finder in &mut self.0 {
            finder.dispatch_in(on.turn, Answer(on.event.0))?;
            finder.dispatch_in(on.turn, Next)?;
        }
        Ok(())
    }
}

#[test]
fn each_passes_over_the_outcomes_of_the_others_and_nothing_else() {
    let (mut system, calls) = (Scheduler::default(), Calls::default());
    system.spawn(Finders([1, 2].map(|number| Machine::new(Finder(number, calls.clone())))));
    system.run_until(2);
    assert_eq!(calls.take(), "1:1 1:next 2:next 1:next 2:2 2:next");
    assert_eq!(system.dead_letter_count(), 0);
}

struct Shutter;

#[state_machine(message = Msg)]
impl Shutter {
    states! { initial Shut, Open }
    transitions! { Shut + Job / defer, Shut + Go => Open, Open + Job / answer }

    fn answer(on: On<Job>) -> xactor::Result<()> {
        on.turn.reply(Answer(on.event.0))
    }
}

/// Takes the machine from a shelf for each message, so that several can have it in turn.
struct Borrower(Shelf);

type Shelf = Rc<Cell<Option<Machine<Shutter>>>>;

#[actor(message = Msg)]
impl Borrower {
    fn spawn_it(&mut self, on: On<Next>) -> xactor::Result<()> {
        let child = on.turn.spawn_child(self.0.take().unwrap())?;
        on.turn.send(child, Go)
    }

    fn other(&mut self, on: On<Msg>) -> Handled {
        let mut machine = self.0.take().unwrap_or(Machine::new(Shutter));
        machine.dispatch_in(on.turn, on.event)?;
        self.0.set(Some(machine));
        Ok(())
    }
}

/// A borrower whose machine holds a question, and whose calls will have the outcome of that.
fn holding(shelf: &Shelf) -> Run {
    let (mut system, calls) = (Scheduler::default(), Calls::default());
    let (actor, told) = (system.spawn(Borrower(shelf.clone())).untyped(), calls.clone());
    system.ask(
        actor,
        |_| Job(7),
        5000,
        move |outcome| match outcome {
            Ok(answer) => told.push(matches!(answer, Msg::Answer(7))),
            Err(why) => told.push(format!("{why:?}")),
        },
    );
    system.run_until_idle();
    Run { system, actor, calls }
}

#[test]
fn one_that_is_spawned_takes_its_held_messages_along() {
    assert_eq!(holding(&Shelf::default()).send(Next), "true");
}

#[test]
fn held_messages_that_have_moved_outlast_their_first_keeper() {
    let shelf = Shelf::default();
    let mut run = holding(&shelf);
    let first = std::mem::replace(&mut run.actor, run.system.spawn(Borrower(shelf)).untyped());
    run.send(Job(8));
    run.system.stop(first).unwrap();
    assert_eq!(run.send(Go), "true");
}

#[test]
fn held_messages_do_not_follow_to_another_scheduler_and_are_unhandled() {
    let (shelf, other_shelf) = (Shelf::default(), Shelf::default());
    let (mut run, mut other) = (holding(&shelf), holding(&other_shelf));
    let _own = other_shelf.replace(shelf.take());
    assert_eq!(other.send(Go), "");
    assert_eq!(run.send(Go), "Unhandled");
    assert_eq!([&run, &other].map(|it| it.system.dead_letter_count()), [1, 0]);
}

/// Keeps the egg while that is on its shelf, and goes on with it at each message.
struct Sharer(Rc<RefCell<Option<Machine<Egg>>>>);

#[actor(message = Msg)]
impl Sharer {
    fn go(&mut self, on: On<Go>) -> Handled {
        self.0.borrow_mut().as_mut().ok_or("no egg")?.dispatch_in(on.turn, Go)
    }

    fn go_on(&mut self, on: On<Back>) -> Handled {
        self.0.borrow_mut().as_mut().ok_or("no egg")?.start_in(on.turn)
    }

    #[signal]
    fn pass_on(&mut self, turn: &mut Turn<Msg>, signal: Signal) -> Handled {
        self.0.borrow_mut().as_mut().map_or(Ok(()), |egg| egg.signal(turn, signal))
    }
}

#[test]
fn timeouts_fire_after_it_was_away_or_in_an_actor_of_the_same_number_elsewhere() {
    for is_elsewhere in [false, true] {
        let calls = Calls::default();
        let shelf = Rc::new(RefCell::new(Some(Machine::new(Egg(calls.clone())))));
        let new_run = || {
            let mut system = Scheduler::default();
            let actor = system.spawn(Sharer(shelf.clone())).untyped();
            Run { system, actor, calls: calls.clone() }
        };
        let mut run = new_run();
        run.send(Go);
        let egg = shelf.take();
        match is_elsewhere {
            true => run = new_run(),
            false => assert_eq!(run.advance(70), ""),
        }
        shelf.replace(egg);
        run.send(Back);
        assert_eq!([70, 99, 100].map(|now| run.advance(now)), ["tick", "", "boiled"]);
    }
}
