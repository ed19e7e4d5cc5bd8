//! `always`, `done`, raised events, final states and unhandled messages.

use xactor::{Agenda, Error, ErrorKind, Notice};

use crate::support::*;

#[test]
fn guarded_always_rows_that_cycle_run_out_of_fuel() {
    struct Subject;
    #[state_machine(message = Msg)]
    impl Subject {
        states! { initial Idle, A, B }
        transitions! { Idle + Go => A, A + always [in A] => B, B + always [in B] => A }
    }
    let mut run = Run::of(|_| Subject);
    run.send(Go);
    assert_eq!(run.error().map(|error| error.kind()), Some(ErrorKind::ResourceLimit));
}

#[test]
fn raised_events_come_oldest_first_and_cost_one_unit_each() {
    chart!(Subject {
        states! { initial A }
        transitions! { A + Go / fan_out / raise(Back), A + Job / job }

        fn fan_out(agenda: &mut Agenda<Msg>) {
            (0..40).for_each(|number| agenda.raise(Job(number)));
        }

        fn job(&self, on: On<Job>) {
            self.0.push(format!("{}:{}", on.event.0, on.turn.fuel()));
        }
    });
    let calls = Run::of(Subject).send(Go);
    let expected = Vec::from_iter((0..40).map(|number| format!("{number}:{}", 999 - number)));
    assert_eq!(calls, expected.join(" "));
}

#[test]
fn a_parallel_state_is_done_when_every_region_is() {
    chart!(Subject {
        states! {
            initial parallel P { L { initial A, final LeftDone }, R { initial B, final RightDone } },
            final End,
        }
        transitions! {
            A + Go => LeftDone,
            B + Next => RightDone,
            L + done / left,
            P + done / both => End,
        }
    } left: "left", both: "both");
    let mut run = Run::of(Subject);
    assert_eq!([run.send(Go), run.send(Next)], ["left", "both"]);
    assert_eq!(run.system.status_of(run.actor), Ok(Status::Stopped));
}

#[test]
fn done_is_void_once_its_state_is_left() {
    chart!(Subject {
        states! { initial P { initial A, final F } }
        transitions! { A + Go / raise(Back) => F, P + Back / again => A, P + done / done }
    } again: "again", done: "done");
    assert_eq!(Run::of(Subject).send(Go), "again");
}

#[test]
fn an_action_can_finish_the_actor_with_an_output() {
    struct Subject;
    #[state_machine(message = Msg)]
    impl Subject {
        states! { initial A, final End }
        transitions! { A + Job / finish => End }

        fn finish(on: On<Job>) -> xactor::Result<()> {
            on.turn.finish(Answer(on.event.0))
        }
    }
    let mut run = Run::of(|_| Subject);
    run.send(Job(4));
    assert_eq!(run.system.status_of(run.actor), Ok(Status::Done));
    assert!(matches!(run.system.output_of(run.actor), Some(Msg::Answer(4))));
}

#[test]
fn an_error_ends_the_step_and_the_actor() {
    chart!(Subject {
        states! { initial A, B }
        transitions! { A + Go / before / fail / after_it => B, B + entry / after_it }

        fn fail() -> Handled {
            Err("no".into())
        }
    } before: "before", after_it: "after");
    let mut run = Run::of(Subject);
    assert_eq!(run.send(Go), "before");
    assert_eq!(run.system.error_of(run.actor).unwrap().to_string(), "no");
}

#[test]
fn an_unhandled_message_is_noticed() {
    chart!(Subject {
        states! { initial A }
        transitions! { A + Go / act }
    } act: "act");
    let mut run = Run::of(Subject);
    assert_eq!([run.send(Back), run.send(Go)], ["", "act"]);
    let notice = Notice::Unhandled { actor: run.actor, payload_index: 1 };
    assert!(run.system.take_notices().contains(&notice));
}

#[test]
fn unhandled_can_fail_but_not_for_ignored_or_raised_events() {
    struct Subject;
    #[state_machine(message = Msg, unhandled = fail)]
    impl Subject {
        states! { initial A }
        transitions! { A + Go / raise(Back), A + Next / ignore }
    }
    let mut run = Run::of(|_| Subject);
    run.send(Go);
    run.send(Next);
    assert_eq!(run.error(), None);
    run.send(Back);
    assert_eq!(run.error(), Some(Error::Unhandled("Back")));
    assert_eq!(Machine::new(Subject).dispatch(Back), Err(Error::Unhandled("Back")));
}

#[cfg(panic = "unwind")]
#[test]
fn a_panic_in_a_replayed_message_ends_only_its_actor() {
    struct Subject;
    #[state_machine(message = Msg)]
    impl Subject {
        states! { initial A, B }
        transitions! { A + Job / defer, A + Go => B, B + Job / explode }

        fn explode() {
            panic!("on purpose");
        }
    }
    let mut run = Run::of(|_| Subject);
    run.send(Job(1));
    run.send(Job(2));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run.send(Go))).is_err());
    run.system.run_until_idle();
    assert_eq!(run.system.status_of(run.actor), Ok(Status::Error));
    let notices = run.system.take_notices();
    assert_eq!(notices.iter().filter(|n| matches!(n, Notice::Dropped { .. })).count(), 1);
}
