//! Threads, panics and restarts together. It is alone in its process, because it weighs the heap.

use std::alloc::System;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use cap::Cap;
use msg::*;
use xactor::prelude::*;
use xactor::{Host, HostBuilder, Incident, Name, Notice, Observer, Restart, Strategy, Supervisor};

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

const THREADS: u64 = 4;
const WORKERS: usize = 3;
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Message)]
enum Msg {
    Job { fate: u8, cargo: Vec<u8> },
    Ack,
}

#[derive(Default)]
struct Ledger {
    sent: AtomicU64,
    handled: AtomicU64,
    dropped: AtomicU64,
    crashes: AtomicU64,
    incidents: AtomicU64,
}

struct Worker(Arc<Ledger>);

#[actor(message = Msg)]
impl Worker {
    fn job(&mut self, on: On<Job>) -> Handled {
        self.0.handled.fetch_add(1, Relaxed);
        self.0.crashes.fetch_add((on.event.fate < 2).into(), Relaxed);
        match on.event.fate {
            // A panic that prints nothing.
            0 => resume_unwind(Box::new(on.event.cargo)),
            1 => Err("on purpose".into()),
            _ if on.turn.sender().is_some() => Ok(on.turn.reply(Ack)?),
            _ => Ok(()),
        }
    }
}

struct Accountant(Arc<Ledger>);

impl Observer<Msg> for Accountant {
    fn noticed(&mut self, notice: &Notice) {
        self.0
            .dropped
            .fetch_add(matches!(notice, Notice::Dropped { payload_index: 0, .. }).into(), Relaxed);
    }
}

fn set_up(host: &mut Host<Msg>, ledger: Arc<Ledger>) -> [Name<Worker>; WORKERS] {
    let (names, incidents) = (<[Name<Worker>; WORKERS]>::default(), ledger.clone());
    host.observe(Accountant(ledger.clone()));
    host.on_incident(move |incident| {
        _ = incidents
            .incidents
            .fetch_add(matches!(incident, Incident::Failed { watched: true, .. }).into(), Relaxed)
    });
    let supervisor = Supervisor::new(Strategy::OneForOne).backoff(0, 0).restart_limit(u32::MAX, 0);
    host.spawn(names.iter().fold(supervisor, |supervisor, name| {
        let ledger = ledger.clone();
        supervisor.named_child(name, Restart::Always, move || Worker(ledger.clone()))
    }));
    names
}

/// Gives the host's heap at a tenth of the way, and at the end.
fn soak(jobs_per_thread: u64) -> [usize; 2] {
    let ledger = Arc::<Ledger>::default();
    let shared = ledger.clone();
    let (handle, names) =
        HostBuilder::new().inbox(64).on_thread(|host| set_up(host, shared)).unwrap();
    let send = |seed: u64, jobs: u64| {
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..jobs {
            let name = &names[random.usize(..WORKERS)];
            let worker = std::iter::repeat_with(|| name.get().ok_or_else(thread::yield_now))
                .find_map(Result::ok)
                .unwrap();
            let job = Job { fate: random.u8(..40), cargo: vec![0; random.usize(..200)] };
            ledger.sent.fetch_add(1, Relaxed);
            if random.u8(..20) > 0 {
                handle.blocking_send(worker, job).unwrap();
            } else if let Err(error) = handle.blocking_ask(worker, job, PATIENCE) {
                assert!(
                    matches!(error, xactor::AskError::NoAnswer(xactor::NoAnswer::Ended(_))),
                    "{error}"
                );
            }
        }
    };
    let heaps = [jobs_per_thread / 10, jobs_per_thread - jobs_per_thread / 10].map(|jobs| {
        thread::scope(|scope| {
            Vec::from_iter((0..THREADS).map(|seed| scope.spawn(move || send(seed + jobs, jobs))))
                .into_iter()
                .for_each(|sender| sender.join().unwrap())
        });
        handle.blocking_call(|_| HEAP.allocated()).unwrap()
    });
    handle.shutdown();
    assert_eq!(handle.blocking_join().dropped, []);

    let [sent, handled, dropped, crashes, incidents] =
        [&ledger.sent, &ledger.handled, &ledger.dropped, &ledger.crashes, &ledger.incidents]
            .map(|count| count.load(Relaxed));
    assert_eq!((sent, handled + dropped), (THREADS * jobs_per_thread, sent));
    assert_eq!(incidents, crashes);
    assert!(crashes > 0);
    heaps
}

#[test]
fn every_message_is_accounted_for_and_memory_comes_back() {
    // The standard library keeps some of what threads and panics first need.
    soak(500);
    // So does the timer of an ask that waits for room.
    let (_host, handle) = HostBuilder::new().inbox(1).build::<Msg>();
    handle.try_send(ActorRef::from_address(1), Ack).unwrap();
    let ask = handle.ask(ActorRef::from_address(1), Ack, Duration::from_millis(1));
    assert!(futures_lite::future::block_on(ask).is_err());
    let settles_to = |level: usize| {
        (0..6000).any(|_| {
            HEAP.allocated() <= level || {
                thread::sleep(Duration::from_millis(10));
                false
            }
        })
    };
    // The host's thread frees its memory just after `join` returns.
    thread::sleep(Duration::from_millis(100));
    let before = HEAP.allocated();
    let [early, late] = soak(100_000);
    assert!(late < early + 128 * 1024, "the heap grew from {early} to {late}");
    assert!(settles_to(before), "{} bytes are left over", HEAP.allocated() - before);
}
