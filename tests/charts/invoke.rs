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
