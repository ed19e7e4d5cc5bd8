//! Pools of workers.

use std::cell::Cell;
use std::rc::Rc;

use xactor::prelude::*;
use xactor::{Error, Pool, Reply, Retry};

use self::msg::*;
use crate::Diary;

#[derive(Message)]
#[message(derive(Clone))]
enum Msg {
    /// Takes this long. A worker fails on 0, and on 13 when it is due.
    #[message(reply = Done)]
    Work(u64),
    Done(String),
    Due(u64, Reply<Done>),
    /// Keeps a worker busy with a request that times out after this long.
    Wait(u64),
    Waited,
    /// The same, twice.
    Retried(u64),
    #[message(reply = Waited)]
    Echo,
}

struct Worker {
    number: u32,
    diary: Diary,
}

#[actor(message = Msg)]
impl Worker {
    fn work(on: On<Work>, reply: Reply<Done>, me: ActorRef<Self>) -> Handled {
        let delay = Some(on.event.0).filter(|&delay| delay > 0).ok_or("no work")?;
        Ok(me.wake_after(on.turn, delay, Due(delay, reply))?)
    }

    fn due(&self, on: On<Due>) -> Handled {
        let Due(delay, reply) = on.event;
        if delay == 13 {
            return Err("unlucky".into());
        }
        let done = format!("{delay} by {} at {}", self.number, on.turn.now());
        Ok(reply.send(on.turn, Done(done))?)
    }

    fn wait(&self, on: On<Wait>) -> xactor::Result<()> {
        self.diary.write(format!("{} begins at {}", self.number, on.turn.now()));
        let silent = on.turn.spawn_coupled(Silent)?;
        on.turn.request(silent, Waited, on.event.0, |_| Waited)
    }

    fn retried(&self, on: On<Retried>, me: ActorRef<Self>) -> xactor::Result<()> {
        self.diary.write(format!("{} begins at {}", self.number, on.turn.now()));
        let (silent, mut retry) =
            (on.turn.spawn_coupled(Silent)?, Retry::new(1).attempts(2).backoff(1, 1));
        retry.request(on.turn, me, silent, Echo, on.event.0, |_| Waited)
    }

    fn waited(_: On<Waited>) {}
}

struct Silent;

#[actor(message = Msg)]
impl Silent {
    fn any(_: On<Msg>) {}
}

/// Numbers workers in the order that they start.
fn workers(diary: &Diary) -> impl FnMut() -> Worker + use<> {
    let (diary, count) = (diary.clone(), Rc::new(Cell::new(0)));
    move || Worker { number: count.replace(count.get() + 1), diary: diary.clone() }
}

/// Gives the outcomes of all this work, in the order that they came.
fn outcomes(pool: impl FnOnce(&Diary) -> Pool<Msg, Worker>, delays: &[u64]) -> Vec<String> {
    let (mut system, diary) = (Scheduler::<Msg>::default(), Diary::default());
    let pool = system.spawn(pool(&diary));
    for &delay in delays {
        let diary = diary.clone();
        system.ask(
            pool,
            |_| Work(delay),
            1000,
            move |outcome| match outcome {
                Ok(Msg::Done(done)) => diary.write(done),
                _ => diary.write(format!("{delay} fails")),
            },
        );
    }
    system.run_until(2000);
    assert_eq!(system.status_of(pool), Ok(Status::Active));
    assert_eq!((system.waiting_in_queues(), system.dead_letter_count()), (0, 0));
    diary.take()
}

#[test]
fn by_turns_a_failure_loses_only_its_own_job() {
    let outcomes = outcomes(|diary| Pool::by_turns(2, workers(diary)), &[1, 0, 2, 3]);
    assert_eq!(outcomes, ["0 fails", "1 by 0 at 1", "2 by 0 at 2", "3 by 2 at 13"]);
}

#[test]
fn by_key_one_key_has_one_worker() {
    let key = |message: &Msg| if let Msg::Work(delay) = message { delay % 10 } else { 0 };
    let delays = Vec::from_iter(20..80);
    let outcomes = outcomes(|diary| Pool::by_key(4, key, workers(diary)), &delays);
    let workers = Vec::from_iter(outcomes.iter().map(|done| done.split(' ').nth(2).unwrap()));
    assert_eq!(workers, workers[..10].repeat(6));
    assert!(workers.iter().any(|worker| *worker != workers[0]));
}

#[test]
fn when_idle_a_slow_job_holds_up_no_other() {
    let outcomes = outcomes(|diary| Pool::when_idle(2, workers(diary)), &[100, 1, 2, 3]);
    assert_eq!(outcomes, ["1 by 1 at 1", "2 by 1 at 3", "3 by 1 at 6", "100 by 0 at 100"]);
}

#[test]
fn when_idle_the_queue_outlives_each_failure() {
    let outcomes = outcomes(|diary| Pool::when_idle(1, workers(diary)), &[0, 1, 13, 2]);
    assert_eq!(outcomes, ["0 fails", "1 by 1 at 11", "13 fails", "2 by 2 at 36"]);
}

#[test]
fn a_worker_is_busy_while_it_has_a_request_of_its_own() {
    let (mut system, diary) = (Scheduler::<Msg>::default(), Diary::default());
    let pool = system.spawn(Pool::when_idle(2, workers(&diary)));
    [30, 10, 10, 5].into_iter().for_each(|delay| system.send(pool, Wait(delay)).unwrap());
    system.run_until_idle();
    assert_eq!(system.waiting_in_queues(), 2);
    system.run_until(100);
    assert_eq!(
        diary.take(),
        ["0 begins at 0", "1 begins at 0", "1 begins at 10", "1 begins at 20"]
    );
}

#[test]
fn or_a_retry_also_between_its_attempts() {
    let (mut system, diary) = (Scheduler::<Msg>::default(), Diary::default());
    let pool = system.spawn(Pool::when_idle(1, workers(&diary)));
    (0..3).for_each(|_| system.send(pool, Retried(10)).unwrap());
    system.run_until(100);
    assert_eq!(diary.take(), ["0 begins at 0", "0 begins at 21", "0 begins at 42"]);
    let worker = system.describe(ActorRef::from_address(pool.address() + 1)).unwrap();
    assert_eq!(worker.logic, std::any::type_name::<Worker>());
}

#[test]
fn a_worker_whose_retry_fails_or_is_stopped_is_replaced() {
    type End = fn(&mut Scheduler<Msg>, ActorRef);
    let fail: End = |system, retry| system.fail(retry, "lost").unwrap();
    for end in [fail, |system, retry| drop(system.stop(retry).unwrap())] {
        let (mut system, diary) = (Scheduler::<Msg>::default(), Diary::default());
        let pool = system.spawn(Pool::when_idle(1, workers(&diary)));
        (0..2).for_each(|_| system.send(pool, Retried(10)).unwrap());
        system.run_until_idle();
        let [worker, retry] = [1, 3].map(|nth| ActorRef::from_address(pool.address() + nth));
        assert_eq!(system.describe(retry).unwrap().logic, "xactor::Retry");
        end(&mut system, retry);
        let error = system.error_of(worker).and_then(|error| error.downcast_ref());
        assert_eq!(error, Some(&Error::DelegateLost(retry)));
        system.run_until(100);
        assert_eq!(diary.take(), ["0 begins at 0", "1 begins at 10"]);
    }
}

#[test]
fn what_a_stopped_pool_has_queued_is_dead_letters() {
    let (mut system, diary) = (Scheduler::<Msg>::default(), Diary::default());
    let pool = system.spawn(Pool::when_idle(1, workers(&diary)));
    (0..4).for_each(|_| system.send(pool, Wait(10)).unwrap());
    system.run_until_idle();
    system.stop(pool).unwrap();
    assert_eq!((system.waiting_in_queues(), system.dead_letter_count()), (0, 3));
}

#[test]
#[should_panic(expected = "at least one worker")]
fn a_pool_of_nobody_is_refused() {
    Pool::<Msg, _>::by_turns(0, || Silent);
}

struct Once;

#[state_machine(message = Msg)]
impl Once {
    states! { initial Idle, Busy, final Over }
    transitions! { Idle + Waited => Over, Idle + Wait => Busy, Busy + after(5) => Over }
}

#[test]
fn a_chart_that_is_a_worker_ends_in_its_final_state() {
    for message in [Msg::Waited, Msg::Wait(5)] {
        let (mut system, made) = (Scheduler::<Msg>::default(), Rc::new(Cell::new(0)));
        let count = made.clone();
        let pool = system.spawn(Pool::when_idle(1, move || {
            count.set(count.get() + 1);
            Machine::new(Once)
        }));
        system.send(pool.untyped(), message).unwrap();
        system.run_until(100);
        assert_eq!(made.get(), 2);
    }
}
