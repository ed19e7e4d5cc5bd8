//! What grows without end is stopped, and only those who made it grow are.
//!
//! The limits are lowered, since the rules are the same at any size. `tests/soak` fills the real
//! ones.

use crate::support::*;

const LIMIT: usize = 20_000;

fn small_system() -> System {
    System::new(Budgets::default().with_waiting(LIMIT).with_actors(LIMIT))
}

/// An actor that asks `server` on every answer, and spawns a short-lived child as well.
fn bystander(system: &mut System, server: ActorRef<Server>) -> ActorRef {
    let bystander = system.spawn(does(move |turn, message| {
        let Msg::Answer(done) = message else { return Err("no answer came".into()) };
        let child = turn.spawn_child(Server::default())?;
        turn.stop_child(child)?;
        Ok(turn.request(server, Job(done + 1), u64::MAX, Failed)?)
    }));
    system.send(bystander, Answer(0)).unwrap();
    bystander
}

/// Runs in steps, checking that memory is bounded, until `is_over`.
fn run_until(system: &mut System, is_over: impl Fn(&System) -> bool) {
    for _ in 0..10_000 {
        xactor::FifoDriver::new(system).run_turn(100, &mut ());
        system.advance(system.now());
        assert!(system.waiting() + system.pending_timers() <= 2 * LIMIT);
        if is_over(system) {
            return;
        }
    }
    panic!("it never ended");
}

fn assert_active<const N: usize>(system: &System, actors: [ActorRef; N]) {
    assert_eq!(actors.map(|actor| system.status_of(actor)), [Ok(Status::Active); N]);
}

#[test]
fn the_default_limits_are_ten_million() {
    let limits = System::default().limits();
    assert_eq!((limits.waiting, limits.actors), (10_000_000, 10_000_000));
}

#[test]
fn a_client_that_doubles_its_jobs_fails_and_its_server_does_not() {
    let mut system = small_system();
    let server = system.spawn(Server::default());
    let bystander = bystander(&mut system, server);
    let greedy = system.spawn(does(move |turn, _| {
        turn.send(server, Job(0))?;
        Ok(turn.send(server, Job(0))?)
    }));
    system.send(greedy, Go).unwrap();
    run_until(&mut system, |system| system.error_of(greedy).is_some());
    assert_eq!(error_of(&system, greedy), Some(Error::WaitingLimit(LIMIT)));
    assert_eq!(Error::WaitingLimit(LIMIT).kind(), ErrorKind::ResourceLimit);
    run_until(&mut system, |system| system.waiting() < 3);
    assert_active(&system, [server.untyped(), bystander]);
}

#[test]
fn a_client_that_doubles_its_requests_fails_too() {
    let mut system = small_system();
    let server = system.spawn(Server::default());
    let bystander = bystander(&mut system, server);
    let greedy = system.spawn(does(move |turn, _| {
        Ok((0..2).try_for_each(|_| turn.request(server, Job(0), u64::MAX, Failed))?)
    }));
    system.send(greedy, Go).unwrap();
    run_until(&mut system, |system| system.error_of(greedy).is_some());
    run_until(&mut system, |system| system.waiting() < 3);
    assert_active(&system, [server.untyped(), bystander]);
}

#[test]
fn an_actor_whose_timers_double_fails() {
    let mut system = small_system();
    let server = system.spawn(Server::default());
    let bystander = bystander(&mut system, server);
    let bomb = system.spawn(does(|turn, _| Ok((0..2).try_for_each(|_| turn.wake_after(0, Go))?)));
    system.send(bomb, Go).unwrap();
    run_until(&mut system, |system| system.error_of(bomb).is_some());
    assert_eq!(error_of(&system, bomb), Some(Error::WaitingLimit(LIMIT)));
    assert_active(&system, [server.untyped(), bystander]);
    assert!(system.pending_timers() <= 1);
}

/// Spawns two of its kind, and has them do the same.
struct Rabbit;

#[actor(message = Msg)]
impl Rabbit {
    fn go(&mut self, on: On<Go>) -> xactor::Result<()> {
        for _ in 0..2 {
            let child = on.turn.spawn_child(Rabbit)?;
            on.turn.send(child, Go)?;
        }
        Ok(())
    }
}

#[test]
fn a_family_that_doubles_is_refused_until_it_has_ended() {
    let mut system = small_system();
    let server = system.spawn(Server::default());
    let (bystander, first) = (bystander(&mut system, server), system.spawn(Rabbit));
    system.send(first, Go).unwrap();
    run_until(&mut system, |system| system.waiting() > 100);
    run_until(&mut system, |system| system.waiting() < 3);
    assert_active(&system, [server.untyped(), bystander]);

    // There is room again, and still none of its members may grow.
    let mut addresses = (first.address() + 1..).map(ActorRef::from_address);
    let member = addresses.find(|&it| system.logic::<Rabbit>(it).is_some()).unwrap();
    system.send(member, Go).unwrap();
    run_until(&mut system, |system| system.error_of(member).is_some());
    assert_eq!(error_of(&system, member), Some(Error::Runaway));
    assert!(system.stop(first).unwrap().len() <= 2 * LIMIT);
}

#[test]
fn the_host_is_refused_when_it_fills_the_limit_and_answers_still_go() {
    let mut system = small_system();
    let server = system.spawn(Server::default());
    let (asker, log) = client(&mut system, move |turn| turn.send(server, Job(7)));
    let accepted = (0..).take_while(|_| system.send(server, Job(0)).is_ok()).count();
    assert_eq!(accepted, LIMIT - 1);
    system.run_until_idle();
    assert_eq!(log.take(), [Msg::Answer(7)]);
    assert_active(&system, [server.untyped(), asker]);
    assert_eq!(system.send(server, Job(0)), Ok(()));
}

/// Sends twenty jobs at a time, and the next twenty when all are answered.
fn gatherer(system: &mut System) -> ActorRef {
    let (server, mut awaited) = (system.spawn(Server::default()), 1);
    let gatherer = system.spawn(does(move |turn, _| {
        awaited -= 1;
        if awaited == 0 {
            awaited = 20;
            (0..20).try_for_each(|job| turn.send(server, Job(job)))?;
        }
        Ok(())
    }));
    system.send(gatherer, Go).unwrap();
    gatherer
}

/// Sends until it is refused.
struct Flood(ActorRef<Server>);

#[actor(message = Msg)]
impl Flood {
    #[start]
    fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        loop {
            turn.send(self.0, Job(0))?;
        }
    }
}

#[test]
fn a_series_of_runaways_leaves_room_for_bystanders() {
    for is_supervised in [true, false] {
        let mut system = small_system();
        let (server, gatherer) = (system.spawn(Server::default()), gatherer(&mut system));
        if is_supervised {
            let supervisor =
                Supervisor::new(Strategy::OneForOne).backoff(0, 0).restart_limit(u32::MAX, 0);
            system.spawn(supervisor.child(Restart::Always, move || Flood(server)));
        } else {
            let listener = system.spawn(does(move |turn, _| {
                turn.spawn_child(Flood(server))?;
                Ok(turn.wake_after(0, Go)?)
            }));
            system.send(listener, Go).unwrap();
        }
        let steps = std::cell::Cell::new(0);
        run_until(&mut system, |_| steps.replace(steps.get() + 1) == 300);
        assert_active(&system, [server.untyped(), gatherer]);
    }
}

#[test]
fn an_ordinary_tree_can_spawn_again_after_a_burst() {
    let mut system = small_system();
    let (logger, sessions, pools) = (system.spawn(Server::default()), Log::new(), Log::new());
    let (spawned, listed) = (sessions.clone(), pools.clone());
    let root = system.spawn(does(move |turn, _| {
        let spawned = spawned.clone();
        let pool = turn.spawn_child(does(move |turn, _| {
            spawned.push(turn.spawn_child(does(move |turn, message| match message {
                Msg::Go => Ok((0..100).try_for_each(|job| turn.send(logger, Job(job)))?),
                _ => Ok(()),
            }))?);
            Ok(())
        }))?;
        listed.push(pool);
        Ok((0..200).try_for_each(|_| turn.send(pool, Go))?)
    }));
    (0..2).for_each(|_| system.send(root, Go).unwrap());
    system.run_until_idle();
    sessions.take().into_iter().for_each(|session| system.send(session, Go).unwrap());
    system.run_until_idle();
    assert!(system.dead_letter_count() > 0, "the burst filled the limit");
    pools.take().into_iter().for_each(|pool| system.send(pool, Go).unwrap());
    system.run_until_idle();
    assert_eq!(sessions.take().len(), 2);
}
