//! `#[stop]`, and the order in which a supervisor's children stop.

use xactor::Outcome;

use crate::support::*;

struct Part(&'static str, Log<&'static str>);

#[actor(message = Msg)]
impl Part {
    #[start]
    fn start(&mut self) -> Handled {
        if self.0 == "doomed" { Err("doomed".into()) } else { Ok(()) }
    }

    #[stop]
    fn stop(&mut self) {
        self.1.push(self.0);
    }

    fn bad(&mut self, _: On<Bad>) -> Handled {
        Err("told to".into())
    }

    fn go(&mut self, on: On<Go>) -> xactor::Result<()> {
        on.turn.stop()
    }
}

fn stack(labels: &[&'static str], log: &Log<&'static str>) -> Supervisor<Msg> {
    labels.iter().fold(Supervisor::new(Strategy::OneForOne), |supervisor, &label| {
        let log = log.clone();
        supervisor.child(Restart::OnFailure, move || Part(label, log.clone()))
    })
}

#[test]
fn children_stop_in_reverse_however_their_supervisor_ends() {
    let ends: [fn(&mut System, ActorRef); 3] = [
        |system, supervisor| drop(system.stop(supervisor)),
        |system, supervisor| system.fail(supervisor, "told to").unwrap(),
        |system, _| system.stop_all(),
    ];
    for end in ends {
        let (mut system, log) = (system(), Log::new());
        let supervisor = system.spawn(stack(&["database", "cache", "api"], &log));
        // A restart does not move the database to the front.
        system.send(ActorRef::from_address(2), Bad).unwrap();
        system.run_until(100);
        end(&mut system, supervisor);
        assert_eq!(log.take(), ["api", "cache", "database"]);
    }
}

#[test]
fn children_stop_in_reverse_when_their_supervisor_gives_up() {
    let (mut system, log) = (system(), Log::new());
    let supervisor = system.spawn(stack(&["database", "doomed", "cache", "api"], &log));
    system.run_until(60_000);
    assert_eq!(system.status_of(supervisor), Ok(Status::Error));
    assert_eq!(log.take(), ["api", "cache", "database"]);
}

#[test]
fn an_actor_that_ends_by_itself_is_not_told() {
    for message in [Msg::Go, Msg::Bad] {
        let (mut system, log) = (system(), Log::new());
        let part = system.spawn(Part("part", log.clone())).untyped();
        system.send(part, message).unwrap();
        system.run_until_idle();
        assert_eq!((system.stop(part), log.take()), (Ok(vec![]), vec![]));
    }
}

struct Buffer {
    to: ActorRef,
    jobs: Vec<u32>,
}

#[state_machine(message = Msg)]
impl Buffer {
    states! { initial Filling }
    transitions! { Filling + Job / add }

    fn add(&mut self, job: Job) {
        self.jobs.push(job.0);
    }

    #[stop]
    fn flush(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        self.jobs.iter().try_for_each(|&job| turn.send(self.to, Job(job)))?;
        turn.wake_after(1, Go)
    }
}

#[test]
fn a_stop_method_can_only_send_and_its_error_is_kept() {
    let mut system = system();
    let (to, log) = client(&mut system, |_| Ok(()));
    let buffer = system.spawn(Machine::new(Buffer { to, jobs: vec![1] }));
    system.send(buffer, Job(2)).unwrap();
    system.run_until_idle();
    system.stop(buffer).unwrap();
    system.run_until_idle();
    assert_eq!(log.take(), [Msg::Job(1), Msg::Job(2)]);
    assert_eq!((system.status_of(buffer), system.pending_timers()), (Ok(Status::Stopped), 0));
    let mut errors = Vec::new();
    system.reap_with(|_, outcome| {
        if let Outcome::StopFailed { error, .. } = outcome {
            errors.extend(error.downcast_ref::<Error>().copied());
        }
    });
    assert_eq!(errors, [Error::AlreadyEnded(buffer.untyped())]);
}
