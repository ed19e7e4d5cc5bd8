//! Work that belongs to a state.

use crate::support::*;

struct Echo;

#[actor(message = Msg)]
impl Echo {
    fn job(on: On<Job>) -> xactor::Result<()> {
        on.turn.reply(Answer(on.event.0))
    }
}

#[derive(Clone)]
struct Payer {
    calls: Calls,
    bank: ActorRef,
    attempt: u32,
}

#[state_machine(message = Msg)]
impl Payer {
    states! { initial Idle, Paying }
    transitions! {
        Idle | Paying + Go / { self.attempt += 1 } => Paying,
        Paying + entry [{ self.attempt < 9 }] / invoke(pay(50)),
        Paying + Answer / { self.calls.push(event.0) },
        Paying + Next / { self.calls.push("reminder") },
        Paying + Job / { self.attempt = event.0 },
        Paying + Back => Idle,
    }

    fn pay(&self, turn: &mut Turn<Msg>, patience: u64) -> xactor::Result<()> {
        turn.spawn_child(Echo)?;
        turn.wake_after(10, Next)?;
        turn.request(self.bank, Job(self.attempt), patience, |_| Back)
    }
}

fn payer(attempt: u32) -> Run {
    let mut run = Run::of(|calls| Payer { calls, bank: ActorRef::from_address(2), attempt });
    run.system.spawn(Echo);
    run
}

#[test]
fn leaving_cancels_the_work_and_its_answer_in_the_mailbox() {
    let mut run = payer(0);
    run.system.send(run.actor, Go).unwrap();
    // The first answer comes to wait behind this.
    assert_eq!([run.send(Go), run.advance(10)], ["2", "reminder"]);
    run.send(Go);
    run.send(Back);
    let notices = run.system.take_notices();
    let stopped = notices.iter().filter(|it| matches!(it, xactor::Notice::Ended { .. }));
    assert_eq!((stopped.count(), run.system.pending_timers()), (3, 0));
}

#[test]
fn a_clone_invokes_again_just_what_had_been() {
    for (attempt, expected) in [(0, "20"), (9, "")] {
        let mut run = payer(attempt);
        run.send(Go);
        run.send(Job(if attempt == 0 { 20 } else { 0 }));
        let clone = run.machine::<Payer>().clone();
        run.system.spawn(clone);
        run.system.run_until_idle();
        assert_eq!(run.calls.take(), expected);
    }
}

#[test]
fn a_machine_at_a_state_invokes_as_it_is_spawned() {
    let mut run = payer(0);
    let data = Payer { attempt: 4, ..run.machine::<Payer>().data().clone() };
    run.system.spawn(Machine::at(data, [PayerState::Paying]).unwrap());
    run.system.run_until_idle();
    assert_eq!(run.calls.take(), "4");
}

/// Waits for its key, from an echo or else from a timer.
#[derive(Clone)]
struct Fetch(Calls, Option<ActorRef>, u32);

#[state_machine(message = Msg)]
impl Fetch {
    states! { initial Waiting { initial Ready, Busy }, final Got }
    transitions! {
        Waiting + entry / invoke(fetch),
        Ready + Answer / { self.0.push(format!("{}:{}", self.2, event.0)) } => Got,
        Ready + Job [{ event.0 == self.2 }] => Busy,
        Busy + Answer / defer,
        Busy + Next => Ready,
        Waiting + Back / { self.2 += 10 } => Waiting,
    }

    fn fetch(&self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        match self.1 {
            Some(echo) => turn.request(echo, Job(self.2), 50, |_| Go),
            None => turn.wake_after(self.2.into(), Answer(self.2)),
        }
    }
}

struct Both(Calls, Option<ActorRef>);

#[state_machine(message = Msg)]
impl Both {
    states! {
        initial Idle,
        parallel Fetching { chart First(Fetch), chart Second(Fetch), Beside { initial Counting } },
    }
    transitions! {
        Idle + Go / fetch(1) / fetch(2) => Fetching,
        Counting + Answer / { self.0.push("outer") },
    }

    fn fetch(&self, key: u32) -> Fetch {
        Fetch(self.0.clone(), self.1, key)
    }
}

#[test]
fn an_answer_goes_to_the_sub_chart_that_asked_and_to_the_chart_around_it() {
    let mut run = Run::of(|calls| Both(calls, Some(ActorRef::from_address(2))));
    run.system.spawn(Echo);
    assert_eq!(run.send(Go), "1:1 outer 2:2 outer");
}

#[test]
fn a_timer_goes_to_its_own_sub_chart_also_after_it_was_held() {
    let mut run = Run::of(|calls| Both(calls, None));
    run.send(Go);
    run.send(Job(1));
    assert_eq!([run.advance(1), run.advance(2), run.send(Next)], ["", "2:2 outer", "1:1 outer"]);
}

#[test]
fn other_mail_goes_to_every_sub_chart() {
    let mut run = Run::of(|calls| Both(calls, None));
    run.send(Go);
    assert_eq!(run.send(Answer(7)), "1:7 2:7 outer");
}

#[test]
fn leaving_voids_a_held_outcome_and_no_other_held_message() {
    let mut run = Run::of(|calls| Fetch(calls, None, 1));
    run.system.keep_dead_letters(true);
    run.send(Job(1));
    run.advance(1);
    run.send(Answer(7));
    assert_eq!((run.machine::<Fetch>().held(), run.send(Back)), (2, "11:7".into()));
    let dead = run.system.next_dead_letter().unwrap();
    assert!(matches!(
        (dead.payload, dead.reason),
        (Msg::Answer(1), xactor::Undelivered::Cancelled)
    ));
}

#[test]
fn leaving_a_sub_charts_state_voids_its_held_outcome() {
    let mut run = Run::of(|calls| Both(calls, None));
    run.send(Go);
    run.send(Job(1));
    run.advance(1);
    assert_eq!([run.send(Back), run.advance(12)], ["", "11:11 outer"]);
}

#[test]
fn a_clone_that_invokes_again_drops_the_held_outcome_of_the_first_call() {
    let mut run = Run::of(|calls| Fetch(calls, None, 1));
    run.send(Job(1));
    run.advance(1);
    run.actor = run.system.spawn(run.machine::<Fetch>().clone()).untyped();
    assert_eq!([run.send(Next), run.advance(2)], ["", "1:1"]);
}
