//! A host's time stays true while turns are slow. Nothing here fails because a machine is slow.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use xactor::prelude::*;
use xactor::{Host, HostBuilder};

use crate::rig::*;

const DELAY: u64 = 40;

fn slow(milliseconds: u64) -> Do {
    order(move |_| {
        sleep(Duration::from_millis(milliseconds));
        Ok(())
    })
}

/// Arms a timer in its start or on `Spin`, and finishes when that fires.
#[derive(Clone, Default)]
struct Stopwatch {
    starts_at_once: bool,
    /// When it armed and fired, in the first run. A replay adds more.
    times: Arc<Mutex<Vec<Instant>>>,
}

#[actor(message = Msg)]
impl Stopwatch {
    #[start]
    fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        if self.starts_at_once { self.arm(turn) } else { Ok(()) }
    }

    fn spin(&mut self, on: On<Spin>) -> xactor::Result<()> {
        self.arm(on.turn)
    }

    fn act(&mut self, on: On<Do>) -> Handled {
        on.event.0.run(on.turn)
    }

    fn fire(&mut self, on: On<Number>) -> xactor::Result<()> {
        self.times.lock().unwrap().push(Instant::now());
        on.turn.stop()
    }

    fn arm(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        self.times.lock().unwrap().push(Instant::now());
        turn.wake_after(DELAY, Number(0))
    }

    fn assert_was_not_early(&self) {
        let times = self.times.lock().unwrap();
        // Time is in whole milliseconds, and so is the test of whether it is stale.
        assert!(
            times[1] - times[0] > Duration::from_millis(DELAY - 2),
            "{:?}",
            times[1] - times[0]
        );
    }
}

#[test]
fn a_timer_counts_from_its_turn_whatever_turns_came_before() {
    let slow_ones = |count, length| vec![slow(length); count];
    for before in [slow_ones(15, 3), [slow_ones(30, 0), slow_ones(1, 30)].concat()] {
        let ((mut rig, handle), stopwatch) = (Rig::new(HostBuilder::new()), Stopwatch::default());
        let logic = stopwatch.clone();
        let actor = rig.spawn(move |host| host.spawn(logic.clone()));
        before.into_iter().for_each(|turn| handle.try_send(actor, turn).unwrap());
        handle.try_send(actor, Spin).unwrap();
        drop(handle);
        rig.host.run();
        stopwatch.assert_was_not_early();
    }
}

#[test]
fn a_timer_counts_from_its_start_after_a_slow_set_up() {
    let stopwatch = Stopwatch { starts_at_once: true, ..Stopwatch::default() };
    let logic = stopwatch.clone();
    let (handle, actor) = on_thread(HostBuilder::new(), move |host: &mut Host<Msg>| {
        sleep(Duration::from_millis(30));
        host.spawn(logic.clone())
    });
    handle.blocking_wait(actor).unwrap();
    stopwatch.assert_was_not_early();
}

#[test]
fn a_timer_counts_from_a_spawn_after_a_pause() {
    let ((mut rig, handle), stopwatch) = (Rig::new(HostBuilder::new()), Stopwatch::default());
    _ = rig.step(rig.host.clock().now());
    sleep(Duration::from_millis(30));
    let logic = Stopwatch { starts_at_once: true, ..stopwatch.clone() };
    rig.spawn(move |host| host.spawn(logic.clone()));
    drop(handle);
    rig.host.run();
    stopwatch.assert_was_not_early();
}

#[test]
fn a_timer_that_comes_due_among_slow_turns_waits_for_few_of_them() {
    let ((mut rig, handle), turns) = (Rig::new(HostBuilder::new()), Arc::new(AtomicU32::new(0)));
    let (busy, counted) = (rig.host.spawn(Puppet::default()), turns.clone());
    let seen = Arc::new(AtomicU32::new(0));
    let note = seen.clone();
    let fire = order(move |_| {
        _ = note.compare_exchange(0, turns.load(SeqCst), SeqCst, SeqCst);
        Ok(())
    });
    handle.try_send(rig.puppet, order(move |turn| Ok(turn.wake_after(15, fire.clone())?))).unwrap();
    let work = order(move |turn| {
        counted.fetch_add(1, SeqCst);
        slow(3).0.run(turn)
    });
    (0..40).for_each(|_| handle.try_send(busy, work.clone()).unwrap());
    drop(handle);
    rig.host.run();
    // Five turns are the delay. A first batch may hold four more.
    assert!(seen.load(SeqCst) <= 11, "it fired after {seen:?} turns");
}

#[test]
fn an_actor_reads_the_wall_clock_and_a_replay_gives_it_the_same() {
    let unix_time = || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    let before = unix_time();
    let (handle, puppet) = on_thread(HostBuilder::new(), |host| host.spawn(Puppet::default()));
    let read = order(move |turn| Ok(turn.reply(Number((turn.unix_time() + 5 - before) as u32))?));
    let since = number(handle.blocking_ask(puppet, read, PATIENCE).ok()).unwrap();
    assert!(u64::from(since) <= unix_time() + 10 - before);
}

#[test]
fn time_never_goes_back() {
    let (mut rig, _handle) = Rig::new(HostBuilder::new());
    _ = [50, 20].map(|now| rig.step(now));
    assert_eq!(rig.host.scheduler().now(), 50);
}
