//! Held messages.

use std::cell::Cell;

use xactor::{Agenda, Error, Notice};

use crate::support::*;

chart!(Worker {
    states! { initial Busy, Free, final End }
    transitions! {
        Busy + Job | Answer / defer,
        Busy + Next   / count,
        Busy + Go             => Free,
        Busy + Back           => End,
        Free + Job    / work,
        Free + Answer / other,
    }

    fn work(&self, on: On<Job>) -> xactor::Result<()> {
        self.0.push(format!("{}@{}", on.event.0, on.turn.correlation()));
        on.turn.spend(10)?;
        on.turn.sender().map_or(Ok(()), |_| on.turn.reply(Answer(on.event.0)))
    }

    fn count(&self, agenda: &Agenda<Msg>) {
        self.0.push(agenda.held());
    }
} other: "other");

struct Client(ActorRef, Calls);

#[actor(message = Msg)]
impl Client {
    fn job(&mut self, on: On<Job>) -> xactor::Result<()> {
        on.turn.send(self.0, on.event)
    }

    fn answer(&mut self, on: On<Answer>) {
        self.1.push(format!("answer{}@{}", on.event.0, on.turn.correlation()));
    }
}

#[test]
fn a_held_message_keeps_its_sender_and_its_execution() {
    let mut run = Run::of(Worker);
    let client = run.system.spawn(Client(run.actor, run.calls.clone()));
    let (first, second) = (CorrelationId::new(7), CorrelationId::new(8));
    run.system.deliver(client, Job(1), first).unwrap();
    run.system.run_until_idle();
    let before = run.system.fuel_of(first);
    run.system.deliver(run.actor, Go, second).unwrap();
    let other = run.system.fuel_of(second);
    run.system.run_until_idle();
    assert_eq!(run.calls.take(), "1@7 answer1@7");
    assert_eq!((run.system.fuel_of(first), run.system.fuel_of(second)), (before - 11, other));
}

#[test]
fn held_messages_replay_oldest_first_across_variants() {
    let mut run = Run::of(Worker);
    for message in [Msg::Job(1), Msg::Answer(0), Msg::Job(2)] {
        run.system.deliver(run.actor, message, CorrelationId::new(5)).unwrap();
    }
    assert_eq!(run.send(Next), "3");
    assert_eq!(run.send(Go), "1@5 other 2@5");
    assert_eq!(run.machine::<Worker>().held(), 0);
}

#[test]
fn messages_held_at_the_end_are_reported_as_dropped() {
    for ends_itself in [true, false] {
        let mut run = Run::of(Worker);
        run.send(Answer(1));
        run.send(Job(2));
        if ends_itself {
            run.send(Back);
        } else {
            run.system.stop(run.actor).unwrap();
        }
        let dropped = run.system.take_notices().into_iter().filter_map(|notice| match notice {
            Notice::Dropped { to, payload_index, .. } => Some((to, Msg::NAMES[payload_index])),
            _ => None,
        });
        assert_eq!(Vec::from_iter(dropped), [(run.actor, "Answer"), (run.actor, "Job")]);
    }
}

#[test]
fn one_message_past_the_limit_ends_the_actor() {
    let mut run = Run::of(Worker);
    let machine = Machine::new(Worker(Calls::default())).with_held_limit(2);
    run.actor = run.system.spawn(machine).untyped();
    let errors = [1, 2, 3].map(|number| (run.send(Job(number)), run.error()).1);
    assert_eq!(errors, [None, None, Some(Error::HeldLimit(2))]);
}

#[test]
fn one_region_defers_for_all() {
    chart!(Subject {
        states! { initial parallel P { Taker, R { initial Holding, Open } } }
        transitions! {
            Taker + Job / left,
            Holding + Job / defer,
            Holding + Go => Open,
            Open + Job / right,
        }
    } left: "left", right: "right");
    let mut run = Run::of(Subject);
    assert_eq!([run.send(Job(1)), run.send(Go), run.send(Go)], ["", "left right", ""]);
}

#[test]
fn a_guard_can_release_messages_out_of_order() {
    struct Reorder(u32);
    #[state_machine(message = Msg)]
    impl Reorder {
        states! { initial Open }
        transitions! { Open + Job [is_next] / take, Open + _ / defer }

        fn is_next(&self, job: &Job) -> bool {
            job.0 == self.0
        }

        fn take(&mut self) {
            self.0 += 1;
        }
    }
    let mut machine = Machine::new(Reorder(0));
    for number in [3, 5, 1, 2, 0] {
        assert_eq!(machine.dispatch(Job(number)), Ok(true));
    }
    assert_eq!((machine.data().0, machine.held()), (4, 1));
}

#[derive(Default)]
struct OneAtATime {
    looks: Cell<u32>,
    done: u32,
}

#[state_machine(message = Msg)]
impl OneAtATime {
    states! { initial Busy, Free }
    transitions! {
        Busy + Job [looked] / defer,
        Busy + Go                 => Free,
        Free + Job / work         => Busy,
    }

    fn looked(&self) -> bool {
        self.looks.set(self.looks.get() + 1);
        true
    }

    fn work(&mut self, job: Job) {
        assert_eq!(job.0, self.done);
        self.done += 1;
    }
}

#[test]
fn a_backlog_builds_and_drains_in_linear_time() {
    const JOBS: u32 = 5000;
    let mut machine = Machine::new(OneAtATime::default());
    (0..JOBS).for_each(|number| _ = machine.dispatch(Job(number)).unwrap());
    (0..JOBS).for_each(|_| _ = machine.dispatch(Go).unwrap());
    assert_eq!(machine.data().done, JOBS);
    assert!(machine.data().looks.get() <= 3 * JOBS);
}
