//! Charts inside the states of others.

use std::cell::Cell;

use crate::support::*;

#[derive(Clone, Default)]
struct Payment(Calls);

#[state_machine(message = Msg)]
impl Payment {
    states! { initial Asking { initial Card, final Entered }, Charging, final Paid }
    transitions! {
        Card + Go => Entered,
        Card + Job / defer,
        Asking + done => Charging,
        Charging + Go => Paid,
        Charging + Next / raise(Answer(1)),
        Charging + after(10) / { self.0.push("late") } => Asking,
        Asking | Charging + exit / { self.0.push("-inner") },
        _ + entry / { self.0.push("+payment") },
    }

    #[stop]
    fn stopped(&self) {
        self.0.push("inner stop");
    }
}

#[derive(Clone)]
pub struct Checkout(Calls);

#[state_machine(message = Msg, debug)]
impl Checkout {
    states! { initial Cart, chart Deposit(Payment), chart Rest(Payment), final Over }
    transitions! {
        Cart + Go / pay => Deposit,
        Cart + Job / { self.0.push("job") },
        Deposit + done / pay => Rest,
        Rest + done => Over,
        Deposit + Go | Answer / { self.0.push("outer") },
        Deposit + Back / abandon => Cart,
        Deposit + entry / { deposit.0.push("+Deposit") },
        Deposit + exit / { self.0.push("-Deposit") },
    }

    fn pay(&self) -> Payment {
        Payment(self.0.clone())
    }

    fn abandon(deposit: Payment) {
        deposit.0.push("abandoned");
    }

    #[stop]
    fn stopped(&self) {
        self.0.push("outer stop");
    }
}

impl std::fmt::Debug for Payment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Payment")
    }
}

#[test]
fn its_states_come_first_and_its_end_is_done() {
    let mut run = Run::of(Checkout);
    let calls = [(); 4].map(|()| run.send(Go));
    assert_eq!(calls, ["+Deposit +payment", "-inner", "-inner -Deposit +payment", "-inner"]);
    assert_eq!(run.system.describe(run.actor).unwrap().states, ["Rest", "Charging"]);
    let rest = run.machine::<Checkout>().state_data().rest().unwrap();
    assert_eq!(rest.state(), PaymentState::Charging);
    run.send(Go);
    assert_eq!(
        (run.system.status_of(run.actor), run.system.pending_timers()),
        (Ok(Status::Stopped), 0)
    );
}

#[test]
fn its_timeouts_fire_and_are_void_once_its_state_is_left() {
    let mut run = Run::of(Checkout);
    run.send(Go);
    run.send(Go);
    assert_eq!([run.advance(9), run.advance(10), run.send(Go)], ["", "-inner late", "-inner"]);
    assert_eq!([run.send(Back), run.advance(100)], ["-inner -Deposit abandoned", ""]);
}

#[test]
fn it_runs_alone_with_a_plain_error() {
    let mut machine = Machine::new(Checkout(Calls::default()));
    machine.advance(100).unwrap();
    assert_eq!([machine.dispatch(Go), machine.dispatch(Go)], [Ok(true), Ok(true)]);
    assert_eq!(machine.next_deadline(), Some(110));
    machine.data().0.take();
    machine.advance(110).unwrap();
    assert_eq!(machine.data().0.take(), "-inner late");
}

#[test]
fn what_it_raises_or_defers_reaches_the_chart_around_it() {
    let mut run = Run::of(Checkout);
    run.send(Go);
    assert_eq!([run.send(Job(1)), run.send(Back)], ["", "-inner -Deposit abandoned job"]);
    run.send(Go);
    run.send(Go);
    assert_eq!(run.send(Next), "outer");
}

#[test]
fn its_stop_runs_first() {
    let mut run = Run::of(Checkout);
    run.send(Go);
    run.system.stop(run.actor).unwrap();
    assert_eq!(run.calls.take(), "inner stop outer stop");
}

#[derive(Default)]
struct Counter {
    guards: Cell<u32>,
    jobs: u32,
}

#[state_machine(message = Msg)]
impl Counter {
    states! { initial Counting, final Full }
    transitions! {
        Counting + Job [is_wanted] / { self.jobs += event.0 },
        Counting + always [{ self.jobs >= 5 }] => Full,
    }

    fn is_wanted(&self) -> bool {
        self.guards.update(|calls| calls + 1);
        true
    }
}

struct Both;

#[state_machine(message = Msg)]
impl Both {
    states! {
        initial parallel P { chart A(Counter: Job), chart B(Counter: Job), Gate { initial Shut, final Open } },
        Over,
    }
    transitions! { Shut + Job / defer, Shut + Go => Open, P + done => Over }
}

#[test]
fn in_a_region_it_fires_only_if_no_other_defers_and_its_guard_runs_once() {
    let mut machine = Machine::new(Both);
    let counts = |machine: &Machine<Both>| {
        let counter = machine.state_data().b().unwrap().data();
        (counter.guards.get(), counter.jobs)
    };
    machine.dispatch(Job(2)).unwrap();
    assert_eq!(counts(&machine), (1, 0));
    machine.dispatch(Go).unwrap();
    assert_eq!(counts(&machine), (2, 2));
    machine.dispatch(Job(3)).unwrap();
    assert!(machine.is_in(BothState::Over));
}

#[test]
fn an_address_takes_the_events_that_a_state_lists() {
    let mut system = Scheduler::<Msg>::default();
    let both = system.spawn(Machine::new(Both));
    system.send(both, Go).unwrap();
    system.send(both, Job(5)).unwrap();
    system.run_until_idle();
    assert!(system.logic::<Machine<Both>>(both).unwrap().is_in(BothState::Over));
}

#[test]
fn it_shares_the_context_and_its_error_comes_out() {
    #[derive(Default)]
    struct Inner;
    #[state_machine(message = Msg, context = Vec<u32>)]
    impl Inner {
        states! { initial A }
        transitions! { A + Job / write }
        fn write(job: Job, out: &mut Vec<u32>) -> Result<(), std::num::TryFromIntError> {
            out.push(u8::try_from(job.0)?.into());
            Ok(())
        }
    }
    struct Outer<T>(T);
    #[state_machine(message = Msg, context = Vec<u32>)]
    impl<T> Outer<T> {
        states! { initial chart First(Inner), chart Second(Counter) }
        transitions! { First + Go => Second }
    }
    let (mut machine, mut out) = (Machine::new(Outer(())), Vec::new());
    assert!(machine.dispatch_with(&mut out, Job(1)).unwrap());
    let error = machine.dispatch_with(&mut out, Job(256)).unwrap_err();
    assert!(error.is::<std::num::TryFromIntError>() && machine.has_failed() && out == [1]);
}

#[test]
fn an_exhaustive_table_leaves_a_listed_event_to_the_sub_chart() {
    #[derive(Default)]
    struct Inner;
    #[state_machine(message = Msg)]
    impl Inner {
        states! { initial A, B, final Over }
        transitions! { A + Go => B, B + Go => Over, B + Next => A }
    }
    #[derive(Default)]
    struct Sink;
    #[state_machine(message = Msg)]
    impl Sink {
        states! { initial A }
        transitions! { A + _ / ignore }
    }
    #[derive(Default)]
    struct Middle;
    #[state_machine(message = Msg, exhaustive)]
    impl Middle {
        states! { initial chart A(Inner: Go | Next), chart B(Sink: Go | Next), final Over }
        transitions! { A + Next / ignore, A + done => B, B + Go [{ false }] => Over }
    }
    struct Outer<T>(Option<T>);
    #[state_machine(message = Msg, exhaustive, unhandled = fail)]
    impl<T: Default> Outer<T> {
        states! { initial chart A(T: Go | Next), B }
        transitions! { A + done => B, B + Go | Next => A }
    }
    let mut machine = Machine::new(Outer::<Middle>(None));
    for _ in 0..3 {
        assert_eq!((machine.dispatch(Next), machine.dispatch(Go)), (Ok(true), Ok(true)));
    }
}

#[test]
fn sub_charts_nest_sixteen_deep() {
    macro_rules! nest {
        ($inner:ident) => {};
        ($inner:ident $outer:ident $($rest:ident)*) => {
            #[derive(Clone, Default)]
            struct $outer;
            #[state_machine(message = Msg)]
            impl $outer {
                states! { initial chart Inside($inner), final Over }
                transitions! { Inside + done => Over }
            }
            nest!($outer $($rest)*);
        };
    }
    nest!(Payment A B C D E F G H I J K L M N O P);
    let mut machine = Machine::new(P).clone();
    assert!(machine.dispatch(Go).unwrap() && machine.dispatch(Go).unwrap());
    assert!(machine.is_finished());
}
