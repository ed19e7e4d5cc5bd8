//! Steady work allocates nothing, and memory follows what is alive.

use allocation_counter::measure;
use msg::*;
use xactor::prelude::*;
use xactor::{Cause, Ended, FifoDriver};

#[derive(Message)]
enum Msg {
    Go,
    Due { key: u64 },
}

/// Runs `round` a hundredth as often to warm up, then as asked, and gives what the latter took.
fn steady(rounds: u32, mut round: impl FnMut()) -> allocation_counter::AllocationInfo {
    (0..rounds / 100).for_each(|_| round());
    measure(|| (0..rounds).for_each(|_| round()))
}

/// Room for a tree node or a vector's last growth. A byte for each round would be far more.
const SLACK: u64 = 4096;

struct Mayfly;

#[actor(message = Msg)]
impl Mayfly {
    fn go(&mut self, on: On<Go>) -> xactor::Result<()> {
        on.turn.stop()
    }
}

#[test]
fn ten_million_short_lived_actors_and_executions_take_flat_memory() {
    let mut system = Scheduler::default();
    let mut turns = 0;
    let used = steady(100_000, || {
        for _ in 0..100 {
            let mayfly = system.spawn(Mayfly);
            system.send(mayfly, Go).unwrap();
        }
        turns += system.run_until_idle();
        system.reap();
    });
    assert!(turns > 10_000_000);
    assert_eq!(used.count_total, 0);
}

struct Runner;

#[actor(message = Msg)]
impl Runner {
    fn go(&mut self, on: On<Go>) -> xactor::Result<()> {
        let next = on.turn.spawn_child(Runner)?;
        on.turn.send(next, Go)?;
        on.turn.stop()
    }
}

#[test]
fn a_relay_in_which_each_actor_spawns_the_next_takes_flat_memory() {
    let mut system = Scheduler::default();
    let first = system.spawn(Runner);
    system.send(first, Go).unwrap();
    let used = steady(50_000, || {
        assert_eq!(FifoDriver::new(&mut system).run_turn(10, &mut ()), 10);
        system.reap();
    });
    assert!(used.bytes_max < SLACK, "{used:?}");
    assert_eq!(system.stop(first).unwrap().len(), 1);
}

/// Watches a child for each message, and ends it while it has mail, timers and a kept cause.
struct Supervisor {
    ends: u32,
}

#[actor(message = Msg)]
impl Supervisor {
    fn go(&mut self, on: On<Go>) -> xactor::Result<()> {
        let child = on.turn.spawn_coupled(Hoarder(None))?;
        on.turn.watch(child)?;
        on.turn.stop_child(child).map(drop)
    }

    fn count(&mut self, _: On<Ended>) {
        self.ends += 1;
    }
}

struct Hoarder(Option<Cause>);

#[actor(message = Msg)]
impl Hoarder {
    #[start]
    fn hoard(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        self.0 = Some(turn.keep());
        turn.send(turn.me(), Go)?;
        turn.wake_at(u64::MAX, Go)?;
        (0..6).try_for_each(|key| turn.wake_at_keyed(u64::MAX, Go, key))
    }
}

#[test]
fn watched_children_and_named_executions_leave_nothing_behind() {
    let mut system = Scheduler::default();
    let supervisor = system.spawn(Supervisor { ends: 0 });
    let mut name = 0;
    let used = steady(30_000, || {
        name += 1;
        system.deliver(supervisor, Go, CorrelationId::new(name)).unwrap();
        system.run_until_idle();
        system.reap();
    });
    assert_eq!(u64::from(system.logic::<Supervisor>(supervisor).unwrap().ends), name);
    assert!(used.bytes_max < SLACK, "{used:?}");
}

/// Passes each message on under a kept cause, until the fuel is gone.
struct Forwarder {
    to: ActorRef,
}

#[actor(message = Msg)]
impl Forwarder {
    fn go(&mut self, on: On<Go>) {
        let cause = on.turn.keep();
        _ = on.turn.resume(cause, |turn| turn.send(self.to, Go));
    }
}

#[test]
fn steady_messaging_allocates_nothing() {
    let mut system = Scheduler::new(Budgets::fuel(3));
    let forwarder = |index: u64| Forwarder { to: ActorRef::from_address(index % 7 + 1) };
    let actors = Vec::from_iter((0..300).map(|index| system.spawn(forwarder(index))));
    let mut crowds = [300, 1, 1, 1, 40, 1].into_iter().cycle();
    let used = steady(1200, || {
        let crowd = &actors[..crowds.next().unwrap()];
        crowd.iter().for_each(|&actor| system.send(actor, Go).unwrap());
        assert_eq!(system.run_until_idle(), crowd.len() * 4);
    });
    assert_eq!(used.count_total, 0);
}

/// Keeps a repeating timer for each key, and a watchdog that every one of them moves.
struct Ticker {
    keys: u64,
}

#[actor(message = Msg)]
impl Ticker {
    #[start]
    fn begin(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.wake_after(1, Go)?;
        (0..self.keys).try_for_each(|key| turn.wake_after_keyed(1, Due { key }, key))
    }

    fn go(&mut self, on: On<Go>) -> xactor::Result<()> {
        on.turn.cancel_timer("watchdog");
        on.turn.wake_after(1, Go)
    }

    fn due(&mut self, on: On<Due>) -> xactor::Result<()> {
        let key = on.event.key;
        on.turn.wake_after_keyed(1, on.event, key)?;
        on.turn.wake_after_keyed(1_000_000 - key, Go, "watchdog")
    }
}

#[test]
fn steady_re_arming_allocates_nothing() {
    for keys in [1, 3, 4, 5, 6, 12, 16, 17, 40, 100] {
        let mut system = Scheduler::default();
        system.spawn(Ticker { keys });
        let used = steady(4000, || {
            system.advance(system.now() + 1);
            assert_eq!(system.run_until_idle() as u64, keys + 1);
        });
        assert_eq!(used.count_total, 0, "with {keys} keys");
    }
}
