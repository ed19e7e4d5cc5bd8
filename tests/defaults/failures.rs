//! A failure costs one actor, and says where it happened.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use xactor::Panicked;

use crate::support::*;

/// A panic that prints nothing.
fn explode<T>() -> T {
    resume_unwind(Box::new(()))
}

fn run_past_panics(system: &mut System) {
    while catch_unwind(AssertUnwindSafe(|| system.run_until(1000))).is_err() {}
}

fn has_panicked(system: &System, actor: ActorRef) -> bool {
    system.error_of(actor).is_some_and(|error| error.is::<Panicked>())
}

#[test]
fn a_panic_in_a_requests_closure_fails_the_asker() {
    type Ask = fn(&mut Turn<Msg>, ActorRef) -> xactor::Result<()>;
    let asks: [Ask; 3] = [
        |turn, to| turn.request(to, Go, 10, |_| explode::<Msg>()),
        |turn, to| turn.request_with(to, |_| Job(1), 10, |_| explode::<Msg>()),
        |turn, to| turn.request_with(to, |_| explode::<Msg>(), 10, |_| Go),
    ];
    for ask in asks {
        let mut system = system();
        let server = system.spawn(Server::default());
        let (asker, _) = client(&mut system, move |turn| ask(turn, server.untyped()));
        run_past_panics(&mut system);
        assert!(has_panicked(&system, asker));
        assert_eq!((system.status_of(server), system.pending_timers()), (Ok(Status::Active), 0));
    }
}

#[test]
fn a_panic_in_a_handler_and_then_in_its_drop_fails_one_actor() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            explode()
        }
    }
    impl ActorLogic<Msg> for Bomb {
        fn handle(&mut self, _: &mut Turn<Msg>, _: Envelope<Msg>) -> Handled {
            explode()
        }
    }
    let mut system = system();
    let (bomb, server) = (system.spawn(Bomb), system.spawn(Server::default()));
    system.send(bomb, Go).unwrap();
    system.send(server, Job(1)).unwrap();
    run_past_panics(&mut system);
    assert!(has_panicked(&system, bomb));
    assert_eq!(system.logic::<Server>(server).unwrap().jobs, [1]);
}

#[test]
fn a_failure_names_the_type_and_the_message() {
    let mut system = system();
    let server = system.spawn(Server::default());
    system.send(server, Bad).unwrap();
    system.run_until_idle();
    assert_eq!(system.failure_of(server).unwrap().to_string(), "defaults::support::Server, on Bad");
}

struct Press;

const FIRST_ROW: u32 = line!() + 6;

#[state_machine(message = Msg)]
impl Press {
    states! { initial parallel Running { Ram { initial Up, Down }, Lamp { initial Lit } } }
    transitions! {
        Up + Go => Down,
        Down + Bad / jam,
        Down + Job [explodes] => Up,
        Down + after(5) / jam,
    }

    fn jam(&mut self) -> Handled {
        Err("jammed".into())
    }

    fn explodes(&self) -> bool {
        explode()
    }
}

#[test]
fn a_charts_failure_names_its_states_and_its_row() {
    let cases = [(Msg::Bad, "Bad", 1), (Msg::Job(0), "Job", 2), (Msg::Go, "xactor::Timeout", 3)];
    for (second, name, row) in cases {
        let mut system = system();
        let press = system.spawn(Machine::new(Press)).untyped();
        system.send(press, Go).unwrap();
        system.send(press, second).unwrap();
        run_past_panics(&mut system);
        let failure = system.failure_of(press).unwrap();
        assert!(failure.logic.contains("Press"), "{failure}");
        assert_eq!((failure.message, &failure.states[..]), (Some(name), &["Down", "Lit"][..]));
        assert_eq!(failure.row, Some((file!(), FIRST_ROW + row)));
    }
}
