//! A restart loses only the message that failed, and no client can bring a supervisor down.

use crate::support::*;

struct Service {
    system: System,
    supervisor: ActorRef,
    name: Name<Server>,
}

fn service(tune: fn(Supervisor<Msg>) -> Supervisor<Msg>) -> Service {
    let (mut system, name) = (system(), Name::new());
    let supervisor = tune(Supervisor::new(Strategy::OneForOne));
    let supervisor = system.spawn(supervisor.named_child(&name, Restart::Always, Server::default));
    Service { system, supervisor, name }
}

fn answers(jobs: impl IntoIterator<Item = u32>) -> Vec<Msg> {
    Vec::from_iter(jobs.into_iter().map(Msg::Answer))
}

#[test]
fn the_successor_handles_the_mail_that_waited_in_order() {
    let Service { mut system, name, .. } = service(|it| it);
    let first = name.get().unwrap();
    let (_, log) = client(&mut system, move |turn| {
        turn.send(first, Bad)?;
        (1..100).try_for_each(|job| turn.send(first, Job(job)))
    });
    system.run_until(9);
    assert_eq!((name.get(), system.waiting_for_restart()), (None, 99));
    system.run_until(10);
    assert_eq!(log.take(), answers(1..100));
    assert_eq!(system.dead_letter_count(), 0);
}

#[test]
fn mail_and_requests_for_a_name_wait_through_a_restart() {
    let Service { mut system, name, .. } = service(|it| it);
    let to = name.clone();
    let (client, log) = client(&mut system, move |turn| {
        turn.request(&to, Bad, 100, Failed)?;
        turn.request(&to, Job(1), 100, Failed)?;
        turn.send(&to, Job(2))
    });
    system.run_until(5);
    let failed = || Msg::Failed(NoAnswer::Ended(Some(Status::Error)));
    assert_eq!(log.take(), [failed()]);
    system.send(client, Go).unwrap();
    system.run_until(1000);
    assert_eq!(
        log.take(),
        [answers(1..=2), vec![failed()], answers(1..=2)].into_iter().flatten().collect::<Vec<_>>()
    );
}

#[test]
fn a_childs_own_timers_do_not_outlive_it() {
    let (mut system, name, log) = (system(), Name::new(), Log::new());
    let seen = log.clone();
    let child = move || {
        let seen = seen.clone();
        does(move |turn, message| match message {
            Msg::Go => Ok(turn.wake_after(0, Job(1))?),
            Msg::Bad => Err("bad".into()),
            other => Ok(()).inspect(|()| seen.push(other)),
        })
    };
    system.spawn(Supervisor::new(Strategy::OneForOne).named_child(&name, Restart::Always, child));
    [Msg::Go, Msg::Bad].into_iter().for_each(|message| system.send(&name, message).unwrap());
    system.run_one(&mut ());
    system.advance(0);
    system.send(&name, Job(2)).unwrap();
    assert_eq!(system.waiting(), 3);
    system.run_until(100);
    assert_eq!(log.take(), [Msg::Job(2)]);
}

#[test]
fn with_no_successor_the_mail_is_dead_letters_and_askers_are_told_at_once() {
    let Service { mut system, supervisor, name } = service(|it| it.restart_limit(0, 1));
    let (_, log) = client(&mut system, move |turn| {
        turn.send(&name, Bad)?;
        turn.request(&name, Job(1), 100, Failed)
    });
    system.run_until(0);
    assert_eq!(system.status_of(supervisor), Ok(Status::Error));
    assert_eq!(log.take(), [Msg::Failed(NoAnswer::Ended(Some(Status::Error)))]);
    assert_eq!(dead_letters(&mut system), [(Msg::Job(1), Undelivered::Ended)]);
}

#[test]
fn one_bad_job_in_a_thousand_costs_only_itself() {
    let Service { mut system, supervisor, name } = service(|it| it);
    let is_good = |job: &u32| !job.is_multiple_of(1000);
    let (_, log) = client(&mut system, move |turn| {
        (0..20_000).try_for_each(|job| match is_good(&job) {
            true => turn.send(&name, Job(job)),
            false => turn.send(&name, Bad),
        })
    });
    system.run_until(200);
    assert_eq!(log.take(), answers((0..20_000).filter(is_good)));
    assert_eq!(system.status_of(supervisor), Ok(Status::Active));
}

#[test]
fn a_client_that_retries_a_bad_job_costs_the_first_backoff_each_time() {
    let Service { mut system, supervisor, name } = service(|it| it);
    let (to, tries) = (name.clone(), Log::new());
    let times = tries.clone();
    let client = system.spawn(does(move |turn, _| {
        times.push(turn.now());
        Ok(turn.request(&to, Bad, 1000, Failed)?)
    }));
    system.send(client, Go).unwrap();
    system.run_until(80);
    assert_eq!(tries.take(), [0, 0, 10, 20, 30, 40, 50, 60, 70, 80]);
    assert_eq!(system.status_of(supervisor), Ok(Status::Active));
}

#[test]
fn failures_on_a_childs_own_timers_count() {
    struct Ticker;
    #[actor(message = Msg)]
    impl Ticker {
        #[start]
        fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
            turn.wake_after(1, Bad)
        }

        fn bad(&mut self, _: On<Bad>) -> Handled {
            Err("bad".into())
        }
    }
    let mut system = system();
    let supervisor =
        system.spawn(Supervisor::new(Strategy::OneForOne).child(Restart::Always, || Ticker));
    // Six lives of 1, and waits of 10, 20, 40, 80 and 160.
    system.run_until(315);
    assert_eq!(system.status_of(supervisor), Ok(Status::Active));
    system.run_until(316);
    assert_eq!(system.status_of(supervisor), Ok(Status::Error));
}

#[test]
fn a_backlog_of_bad_jobs_is_worked_off() {
    let Service { mut system, name, .. } = service(|it| it.backoff(0, 0));
    (0..50_000).for_each(|_| system.send(&name, Bad).unwrap());
    system.send(&name, Job(1)).unwrap();
    system.run_until(0);
    assert_eq!(system.logic::<Server>(name.get().unwrap()).unwrap().jobs, [1]);
}

#[test]
fn a_loop_that_a_child_keeps_going_by_itself_ends_with_it() {
    struct Looper;
    #[actor(message = Msg)]
    impl Looper {
        #[start]
        fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
            turn.send(turn.me(), Go)
        }

        fn go(&mut self, on: On<Go>) -> xactor::Result<()> {
            self.start(on.turn)
        }

        fn bad(&mut self, _: On<Bad>) -> Handled {
            Err("bad".into())
        }
    }
    let (mut system, name) = (system(), Name::new());
    system
        .spawn(Supervisor::new(Strategy::OneForOne).named_child(&name, Restart::Always, || Looper));
    system.send(&name, Bad).unwrap();
    system.run_until_idle();
    system.advance(10);
    system.run_one(&mut ());
    assert_eq!(
        (system.waiting(), dead_letters(&mut system)),
        (1, vec![(Msg::Go, Undelivered::Ended)])
    );
}

#[test]
fn a_request_that_recruits_no_child_fails_at_once() {
    let mut system = system();
    let recruit = |_| None::<fn() -> Server>;
    let pool = system
        .spawn(Supervisor::new(Strategy::OneForOne).child_per_message(Restart::Always, recruit));
    let (_, log) = client(&mut system, move |turn| turn.request(pool, Go, 100, Failed));
    system.run_until_idle();
    assert_eq!(log.take(), [Msg::Failed(NoAnswer::Unhandled)]);
}
