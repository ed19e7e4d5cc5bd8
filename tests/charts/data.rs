//! State data.

use crate::support::*;

thread_local! {
    static CALLS: Calls = Calls::default();
}

fn note(call: impl ToString) {
    CALLS.with(|calls| calls.push(call));
}

/// Notes when it is built by default, and when it is dropped.
struct Tag<const NAME: char>(u32);

impl<const NAME: char> Default for Tag<NAME> {
    fn default() -> Self {
        note(format!("new({NAME})"));
        Self(0)
    }
}

impl<const NAME: char> Drop for Tag<NAME> {
    fn drop(&mut self) {
        note(format!("drop({NAME}{})", self.0));
    }
}

/// The calls that an event leads to in a started machine.
macro_rules! step {
    ($machine:ident, $event:expr) => {{
        $machine.start().unwrap();
        CALLS.with(Calls::take);
        $machine.dispatch($event).unwrap();
        CALLS.with(Calls::take)
    }};
}

struct Nested;

#[state_machine(message = Msg)]
impl Nested {
    states! { initial P(Tag<'p'>) { initial A(Tag<'a'>), history Again }, B(Tag<'b'>) }
    transitions! {
        A + exit  / leave,
        B + entry / enter,
        A + Next  / count,
        A + Go    / count => B,
        A + Back  / count => A,
        A + Job   / give  => B,
        B + Back          => Again,
    }

    fn leave(a: &Tag<'a'>) {
        note(format!("-a{}", a.0));
    }

    fn enter(b: &Tag<'b'>) {
        note(format!("+b{}", b.0));
    }

    fn count(a: &mut Tag<'a'>, p: &mut Tag<'p'>) {
        a.0 += 1;
        p.0 += 1;
        note("act");
    }

    fn give(job: &Job) -> xactor::Result<Tag<'b'>> {
        Ok(Tag(job.0))
    }
}

#[test]
fn data_is_dropped_after_the_actions_and_built_before_the_entries() {
    let mut machine = Machine::new(Nested);
    assert_eq!(step!(machine, Next), "act");
    assert_eq!(step!(machine, Go), "-a1 act drop(a2) drop(p2) new(b) +b0");
}

#[test]
fn reentering_builds_data_anew_and_keeps_the_parents() {
    let mut machine = Machine::new(Nested);
    assert_eq!(step!(machine, Back), "-a0 act drop(a1) new(a)");
    assert_eq!(step!(machine, Job(7)), "-a0 drop(a0) drop(p1) +b7");
}

#[test]
fn a_history_restores_states_and_not_their_data() {
    let mut machine = Machine::new(Nested);
    step!(machine, Go);
    assert_eq!(step!(machine, Back), "drop(b0) new(p) new(a)");
}

#[test]
fn the_data_of_an_ended_machine_is_dropped_innermost_first() {
    let mut run = Run::of(|_| Nested);
    CALLS.with(Calls::take);
    run.system.stop(run.actor).unwrap();
    assert_eq!(CALLS.with(Calls::take), "drop(a0) drop(p0)");
}

#[test]
fn data_moves_to_the_next_state_with_no_default_or_clone() {
    struct Socket(u32);
    struct Session(Socket);
    struct Subject;
    #[state_machine(message = Msg)]
    impl Subject {
        states! { initial Idle, Dialing(Socket), Online(Session) }
        transitions! {
            Idle    + Job / dial    => Dialing,
            Dialing + Go  / upgrade => Online,
            Online  + Go  / renew   => Online,
        }

        fn dial(job: Job) -> Socket {
            Socket(job.0)
        }

        fn upgrade(dialing: Socket) -> Session {
            Session(dialing)
        }

        fn renew(online: Session) -> Session {
            note(online.0.0);
            Session(Socket(online.0.0 + 1))
        }
    }
    let mut machine = Machine::new(Subject);
    let calls = [Msg::Job(7), Msg::Go, Msg::Go, Msg::Go].map(|event| step!(machine, event));
    assert_eq!(calls, ["", "", "7", "8"]);
}

#[test]
fn regions_see_each_others_data_until_all_have_acted() {
    struct Subject;
    #[state_machine(message = Msg)]
    impl Subject {
        states! {
            initial parallel P { L { initial A(Tag<'a'>), C(Tag<'c'>) }, R { initial B(Tag<'b'>) } },
        }
        transitions! {
            A + Job / left => C,
            B + Job [in A] / right => B,
        }

        fn left(job: &Job, a: &mut Tag<'a'>) -> Tag<'c'> {
            a.0 = job.0;
            Tag(9)
        }

        fn right(job: Job, a: &Tag<'a'>) {
            note(job.0 + a.0);
        }
    }
    let mut machine = Machine::new(Subject);
    assert_eq!(step!(machine, Job(2)), "4 drop(b0) drop(a2) new(b)");
    assert_eq!(step!(machine, Job(2)), "");
}

#[test]
fn a_machine_is_cloned_with_its_state_data() {
    #[derive(Clone)]
    struct Subject;
    #[state_machine(message = Msg)]
    impl Subject {
        states! { initial A(u32) }
        transitions! { A + Go / count }

        fn count(a: &mut u32) {
            *a += 1;
            note(a);
        }
    }
    let mut machine = Machine::new(Subject);
    step!(machine, Go);
    let mut copy = machine.clone();
    assert_eq!([step!(machine, Go), step!(copy, Go)], ["2", "2"]);
}
