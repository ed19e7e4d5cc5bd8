//! Charts with no scheduler.

use xactor::{Error, STEP_LIMIT};

use crate::support::*;

chart!(Short {
    states! { initial A, B, final End }
    transitions! { A + entry / enter, A + Go => B, B + Go => End, B + after(5) / ring => B }
} enter: "+A", ring: "ring");

#[test]
fn dispatch_starts_the_machine_and_says_what_was_handled() {
    let mut machine = Machine::new(Short(Calls::default()));
    assert_eq!((machine.state(), machine.data().0.take().as_str()), (ShortState::A, ""));
    let handled = [Msg::Back, Msg::Go, Msg::Go, Msg::Go].map(|event| machine.dispatch(event));
    assert_eq!(handled, [Ok(false), Ok(true), Ok(true), Ok(false)]);
    assert!(machine.is_finished());
    assert_eq!(machine.into_data().0.take(), "+A");
}

#[test]
fn the_caller_drives_time() {
    let mut machine = Machine::new(Short(Calls::default()));
    machine.advance(100).unwrap();
    assert_eq!(machine.next_deadline(), None);
    machine.dispatch(Go).unwrap();
    machine.advance(104).unwrap();
    assert_eq!((machine.next_deadline(), machine.data().0.take().as_str()), (Some(105), "+A"));
    machine.advance(200).unwrap();
    assert_eq!((machine.next_deadline(), machine.data().0.take().as_str()), (Some(205), "ring"));
    machine.dispatch(Go).unwrap();
    assert_eq!(machine.next_deadline(), None);
}

#[test]
fn a_started_machine_brings_its_timeouts_to_a_scheduler() {
    let mut run = Run::of(Short);
    let mut machine = Machine::new(Short(run.calls.clone()));
    machine.dispatch(Go).unwrap();
    run.system.spawn(machine);
    assert_eq!(run.advance(5), "+A ring");
}

#[derive(Debug, PartialEq)]
struct Odd(u32);

type Log = Vec<u32>;

struct Evens;

#[state_machine(message = Msg, context = Log, error = Odd)]
impl Evens {
    states! { initial Open }
    transitions! {
        Open + entry | after(5) / mark,
        Open + Job [is_new] / write,
    }

    fn mark(out: &mut Log) {
        out.push(0);
    }

    fn is_new(out: &Log, job: &Job) -> bool {
        !out.contains(&job.0)
    }

    fn write(job: Job, out: &mut Log) -> Result<(), Odd> {
        if job.0 % 2 == 1 {
            return Err(Odd(job.0));
        }
        out.push(job.0);
        Ok(())
    }
}

#[test]
fn a_context_is_lent_to_every_kind_of_row() {
    let (mut machine, mut out) = (Machine::new(Evens), Vec::new());
    let handled = [2, 2].map(|number| machine.dispatch_with(&mut out, Job(number)));
    machine.advance_with(&mut out, 5).unwrap();
    assert_eq!((handled, out), ([Ok(true), Ok(false)], vec![0, 2, 0]));
}

#[test]
#[should_panic = "test `has_failed()` first"]
fn a_failed_machine_whose_error_type_cannot_say_so_never_gives_ok() {
    let (mut machine, mut out) = (Machine::new(Evens), Vec::new());
    assert_eq!(machine.dispatch_with(&mut out, Job(1)), Err(Odd(1)));
    assert_eq!((machine.has_failed(), machine.next_deadline()), (true, None));
    _ = machine.dispatch_with(&mut out, Job(2));
}

#[derive(Debug, PartialEq, thiserror::Error)]
enum Fault {
    #[error("not a number")]
    Number(#[from] std::num::ParseIntError),
    #[error(transparent)]
    Chart(#[from] Error),
}

#[derive(Message)]
enum Text<'a> {
    Line(&'a str),
}

struct Sum(u32);

#[state_machine(message = Text<'_>, error = Fault)]
impl Sum {
    states! { initial Reading }
    transitions! { Reading + text::Line / add }

    fn add(&mut self, line: text::Line<'_>) -> Result<(), std::num::ParseIntError> {
        self.0 += line.0.parse::<u32>()?;
        Ok(())
    }
}

#[test]
fn an_error_type_that_can_say_so_reports_the_refusal() {
    let mut machine = Machine::new(Sum(0));
    let mut read = |line: &str| machine.dispatch(text::Line(&String::from(line)));
    assert_eq!(read("3"), Ok(true));
    assert!(matches!(read("x"), Err(Fault::Number(_))));
    assert_eq!(read("4"), Err(Fault::Chart(Error::MachineFailed)));
    assert_eq!(machine.data().0, 3);
}

#[test]
fn errors_are_boxed_by_default() {
    struct Subject;
    #[state_machine(message = Msg)]
    impl Subject {
        states! { initial A }
        transitions! { A + Go / fail }

        fn fail() -> Result<(), std::fmt::Error> {
            Err(std::fmt::Error)
        }
    }
    let mut machine = Machine::new(Subject);
    assert!(machine.dispatch(Go).unwrap_err().is::<std::fmt::Error>());
    assert_eq!(machine.dispatch(Go).unwrap_err().downcast_ref(), Some(&Error::MachineFailed));
}

#[test]
fn the_step_limit_is_for_each_event() {
    struct Countdown(u32);
    #[state_machine(message = Msg)]
    impl Countdown {
        states! { initial A }
        transitions! { A + Job / set, A + always [is_positive] / count }

        fn set(&mut self, job: Job) {
            self.0 = job.0;
        }

        fn is_positive(&self) -> bool {
            self.0 > 0
        }

        fn count(&mut self) {
            self.0 -= 1;
        }
    }
    let mut machine = Machine::new(Countdown(0));
    let results = [STEP_LIMIT, 1, STEP_LIMIT + 1, 0].map(|steps| machine.dispatch(Job(steps)));
    let limit = Error::StepLimit(STEP_LIMIT);
    assert_eq!(results, [Ok(true), Ok(true), Err(limit), Err(Error::MachineFailed)]);
}

#[test]
#[cfg(panic = "unwind")]
fn a_panic_in_a_step_fails_the_machine() {
    struct Fuse;
    #[state_machine(message = Msg)]
    impl Fuse {
        states! { initial Lit, Spent }
        transitions! { Lit + Go / blow => Spent, Lit + after(5) / blow => Spent }

        fn blow() {
            panic!("bang");
        }
    }
    let calls: [fn(&mut Machine<Fuse>); 2] = [|it| _ = it.dispatch(Go), |it| _ = it.advance(5)];
    for call in calls {
        let mut machine = Machine::new(Fuse);
        machine.start().unwrap();
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| call(&mut machine))).unwrap_err();
        assert_eq!((machine.has_failed(), machine.dispatch(Go)), (true, Err(Error::MachineFailed)));
    }
}

#[test]
#[cfg(panic = "unwind")]
fn a_panic_fails_each_chart_that_it_could_leave_half_done() {
    macro_rules! after_a_panic {
        ($($table:tt)*) => {{
            struct Subject;
            #[state_machine(message = Msg)]
            impl Subject {
                $($table)*

                fn blow() {
                    panic!("bang");
                }
            }
            let mut machine = Machine::new(Subject);
            let dispatch = std::panic::AssertUnwindSafe(|| machine.dispatch(Go));
            std::panic::catch_unwind(dispatch).unwrap_err();
            (machine.has_failed(), machine.is_in(SubjectState::A))
        }};
    }
    let half_done = [
        after_a_panic!(states! { initial A, B } transitions! { A + Go => B, B + entry / blow }),
        after_a_panic!(states! { initial A, B } transitions! { A + Go => B, A + exit / blow }),
        after_a_panic!(states! { initial A, B(u8) } transitions! { A + Go / blow => B }),
        after_a_panic! {
            states! { initial parallel P { L { initial A }, R { initial B } }, C }
            transitions! { P + Go / blow => C }
        },
    ];
    assert_eq!(half_done.map(|it| it.0), [true; 4]);
    let whole = after_a_panic!(states! { initial A, B } transitions! { A + Go / blow => B });
    assert_eq!(whole, (false, true));
}
