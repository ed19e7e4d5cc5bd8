//! Typed asks, streams, and pools and retries with jobs.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use futures_lite::future::{block_on, poll_once, yield_now};
use futures_lite::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::{
    AskError, Host, HostBuilder, Name, NoAnswer, Pool, Recording, Replay, Reply, Retry, SendError,
    Undelivered, WorkLost,
};

use self::msg::*;

const LONG: Duration = Duration::from_secs(60);

#[derive(Debug, Message, PartialEq, Serialize, Deserialize)]
enum Msg {
    #[message(reply = Sum)]
    Total,
    Sum(u64),
    Add(u64),
    /// Succeeds at this attempt, and panics for 0.
    #[message(reply = Sum)]
    Try(u32),
    Tried(Result<u32, u32>),
}

/// Finishes once its sum is past this.
struct Adder {
    sum: u64,
    most: u64,
}

#[actor(message = Msg)]
impl Adder {
    fn add(&mut self, on: On<Add>) -> xactor::Result<()> {
        self.sum += on.event.0;
        if self.sum > self.most { on.turn.finish(Sum(self.sum)) } else { Ok(()) }
    }

    fn total(&self, _: On<Total>) -> Sum {
        Sum(self.sum)
    }
}

struct Echo;

#[actor(message = Msg)]
impl Echo {
    fn any(on: On<Msg>) -> xactor::Result<()> {
        on.turn.reply(on.event)
    }
}

struct Trier(Retry);

#[actor(message = Msg)]
impl Trier {
    fn begin(&mut self, on: On<Try>, _: Reply<Sum>, me: ActorRef<Self>) -> xactor::Result<()> {
        let (Try(needed), attempts) = (on.event, Arc::new(AtomicU32::new(1)));
        let work = move || {
            let attempt = attempts.fetch_add(1, Ordering::Relaxed);
            assert_ne!(needed, 0, "as planned");
            Tried(if attempt == needed { Ok(attempt) } else { Err(attempt) })
        };
        self.0.run_blocking(on.turn, me, work, |tried| tried.0.is_err())
    }

    fn tried(on: On<Tried>, reply: Reply<Sum>) -> xactor::Result<()> {
        reply.send(on.turn, Sum(on.event.0.unwrap_or_else(|last| 100 + last).into()))
    }
}

fn trier() -> Trier {
    Trier(Retry::new(1).attempts(3).backoff(1, 4))
}

#[test]
fn an_ask_gives_the_declared_answer_or_else_the_enum() {
    let set_up = |host: &mut Host<Msg>| (host.spawn(Adder { sum: 3, most: 9 }), host.spawn(Echo));
    let (handle, (adder, echo)) = Host::on_thread(set_up).unwrap();
    assert!(matches!(handle.blocking_ask(adder, Total, LONG), Ok(Sum(3))));
    assert_eq!(handle.blocking_ask_any(adder, Total, LONG), Ok(Msg::Sum(3)));
    assert_eq!(handle.blocking_ask(echo, Add(1), LONG), Ok(Msg::Add(1)));
    assert_eq!(handle.blocking_ask(echo, Msg::Total, LONG), Ok(Msg::Total));
    let wrong = handle.blocking_ask(echo, Total, LONG).err();
    assert_eq!(wrong, Some(AskError::NoAnswer(NoAnswer::WrongAnswer)));
}

#[test]
fn a_wrong_answer_is_a_dead_letter_also_in_a_replay() {
    let (letters, dead) = mpsc::channel();
    let set_up = move |host: &mut Host<Msg>| {
        let letters = letters.clone();
        host.on_incident(drop);
        host.on_dead_letter(move |it| letters.send((it.from, it.reason, it.payload)).unwrap());
        host.spawn(Echo).untyped()
    };
    let path = format!("{}/wrong-{}.jsonl", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let (mut host, handle) = Host::new();
    let echo = set_up(&mut host);
    host.record(std::fs::File::create(&path).unwrap()).unwrap();
    let mut ask = std::pin::pin!(handle.ask(echo, Total, LONG));
    assert!(block_on(poll_once(&mut ask)).is_none());
    handle.shutdown();
    assert_eq!(host.run().dropped, []);
    assert_eq!(block_on(ask).err(), Some(NoAnswer::WrongAnswer.into()));
    let expected = [(Some(echo), Undelivered::Unhandled, Msg::Total)];
    assert_eq!(Vec::from_iter(dead.try_iter()), expected);

    assert!(std::fs::read_to_string(&path).unwrap().contains(r#""answer":"Sum""#));
    let mut replay = Replay::new(Recording::open(&path).unwrap());
    set_up(replay.host_mut());
    replay.run().unwrap();
    assert_eq!(Vec::from_iter(dead.try_iter()), expected);
    std::fs::remove_file(path).unwrap();
}

#[test]
fn an_endless_stream_is_read_no_faster_than_its_actor_works_and_only_while_that_lives() {
    let (handle, adder) =
        Host::on_thread(|host| host.spawn(Adder { sum: 0, most: 50_000 })).unwrap();
    let mut read = 0;
    block_on(handle.feed(adder, stream::repeat_with(|| Add(1)).inspect(|_| read += 1))).unwrap();
    assert!((50_001..60_000).contains(&read), "{read}");
    assert_eq!(handle.blocking_wait(adder).unwrap().output, Some(Msg::Sum(50_001)));
}

#[test]
fn a_silent_stream_is_given_up_when_its_actor_or_the_host_ends() {
    let set_up = |host: &mut Host<Msg>| [0, 0].map(|most| host.spawn(Adder { sum: 0, most }));
    let (handle, [first, second]) = Host::on_thread(set_up).unwrap();
    block_on(handle.feed(first, stream::once(Add(1)).chain(stream::pending()))).unwrap();
    let shut_down = stream::once(Add(0)).inspect(|_| handle.shutdown());
    let refused = block_on(handle.feed(second, shut_down));
    assert_eq!(refused, Err(SendError::Closed(Msg::Add(0))));
    block_on(handle.feed(second, stream::pending::<Add>())).unwrap();
}

#[test]
fn a_feed_returns_when_a_shutdown_begins_so_that_one_in_a_job_cannot_hold_it_up() {
    let ((mut host, handle), name) = (Host::<Msg>::new(), Name::new());
    let echo = host.spawn(Echo);
    name.set(Some(echo));
    let (item, items) = async_channel::unbounded::<Add>();
    let mut by_name = std::pin::pin!(handle.feed(&name, stream::pending::<Add>()));
    let mut by_address = std::pin::pin!(handle.feed(echo, stream::pending::<Add>()));
    let mut with_item = std::pin::pin!(handle.feed(&name, items));
    let mut poll = || {
        let silent = (block_on(poll_once(&mut by_name)), block_on(poll_once(&mut by_address)));
        [silent.0, silent.1, block_on(poll_once(&mut with_item))]
    };
    assert_eq!(poll(), [None, None, None]);
    _ = host.step(0, std::task::Waker::noop());
    item.try_send(Add(1)).unwrap();
    handle.shutdown();
    assert_eq!(poll(), [Some(Ok(())), Some(Ok(())), Some(Err(SendError::Closed(Msg::Add(1))))]);
    assert_eq!(block_on(poll_once(handle.feed(&name, stream::pending::<Add>()))), Some(Ok(())));
}

#[test]
fn an_open_ask_is_no_cancelled_timer() {
    struct Silent;

    #[actor(message = Msg)]
    impl Silent {
        fn total(_: On<Total>, _: Reply<Sum>) {}
    }

    let (mut host, handle) = Host::<Msg>::new();
    let mut ask = std::pin::pin!(handle.ask(host.spawn(Silent), Total, LONG));
    assert!(block_on(poll_once(&mut ask)).is_none());
    assert!(matches!(host.step(0, std::task::Waker::noop()), xactor::Next::At(_)));
    drop(host);
    assert_eq!(handle.blocking_join().cancelled_timers, 0);
}

#[test]
fn an_outlet_is_a_stream() {
    let (handle, outlet) = Host::<Msg>::on_thread(|host| host.outlet(8)).unwrap();
    block_on(handle.feed(outlet.address(), stream::iter((0..3).map(Add)))).unwrap();
    handle.shutdown();
    assert_eq!(block_on(outlet.collect::<Vec<_>>()), [0, 1, 2].map(Msg::Add));
}

#[test]
fn a_job_is_tried_again_until_it_succeeds_or_has_no_attempt_left() {
    let (handle, trier) = Host::on_thread(|host| host.spawn(trier())).unwrap();
    let sums = [1, 3, 4].map(|needed| handle.blocking_ask(trier, Try(needed), LONG).unwrap().0);
    assert_eq!(sums, [1, 3, 103]);
}

#[test]
fn a_retried_job_that_panics_fails_the_actor_that_began_it() {
    let (handle, trier) = Host::on_thread(|host| host.spawn(trier())).unwrap();
    handle.blocking_send(trier, Try(0)).unwrap();
    assert!(handle.blocking_wait(trier).unwrap().error.unwrap().is::<WorkLost>());
}

/// Runs `Total` as one future, and `Try` as one for each attempt.
struct Awaiter(Retry);

#[actor(message = Msg)]
impl Awaiter {
    fn total(on: On<Total>, _: Reply<Sum>, me: ActorRef<Self>) -> xactor::Result<()> {
        me.run_future(on.turn, async {
            yield_now().await;
            Tried(Ok(7))
        })
    }

    fn meddle(on: On<Add>) -> xactor::Result<()> {
        ActorRef::from_address(on.event.0).run_future(on.turn, async { Tried(Ok(0)) })
    }

    fn begin(&mut self, on: On<Try>, _: Reply<Sum>, me: ActorRef<Self>) -> xactor::Result<()> {
        let (Try(needed), mut attempt) = (on.event, 0);
        let work = move || {
            attempt += 1;
            async move {
                yield_now().await;
                assert_ne!(needed, 0, "as planned");
                Tried(if attempt == needed { Ok(attempt) } else { Err(attempt) })
            }
        };
        self.0.run_future(on.turn, me, work, |tried| tried.0.is_err())
    }

    fn tried(on: On<Tried>, reply: Reply<Sum>) -> xactor::Result<()> {
        Trier::tried(on, reply)
    }
}

#[test]
fn a_checked_future_answers_the_first_caller_and_is_refused_on_another_address() {
    let set_up = |host: &mut Host<Msg>| (host.spawn(Awaiter(trier().0)), host.spawn(Echo));
    let (handle, (awaiter, other)) = Host::on_thread(set_up).unwrap();
    assert_eq!(handle.blocking_ask(awaiter, Total, LONG).unwrap().0, 7);
    handle.blocking_send(awaiter, Add(other.address())).unwrap();
    let error = handle.blocking_wait(awaiter).unwrap().error.unwrap();
    assert_eq!(error.downcast_ref(), Some(&xactor::Error::NotMe(other.untyped())));
}

#[test]
fn each_attempt_has_a_new_future_and_a_panic_in_one_fails_the_actor() {
    let (handle, awaiter) = Host::on_thread(|host| host.spawn(Awaiter(trier().0))).unwrap();
    let sums = [1, 3, 4].map(|needed| handle.blocking_ask(awaiter, Try(needed), LONG).unwrap().0);
    assert_eq!(sums, [1, 3, 103]);
    handle.blocking_send(awaiter, Try(0)).unwrap();
    assert!(handle.blocking_wait(awaiter).unwrap().error.unwrap().is::<WorkLost>());
}

#[test]
fn a_panic_in_making_any_attempt_fails_the_actor_that_began_it() {
    struct Clumsy;

    #[actor(message = Msg)]
    impl Clumsy {
        fn begin(on: On<Try>, _: Reply<Sum>, me: ActorRef<Self>) -> xactor::Result<()> {
            let Try(mut left) = on.event;
            let work = move || {
                left = left.checked_sub(1).expect("as planned");
                async { Tried(Err(0)) }
            };
            trier().0.run_future(on.turn, me, work, |tried| tried.0.is_err())
        }

        fn tried(_: On<Tried>) {}
    }

    let (handle, clumsy) =
        Host::on_thread(|host| [0, 1].map(|at| (at, host.spawn(Clumsy)))).unwrap();
    for (attempt, clumsy) in clumsy {
        let outcome = handle.blocking_ask(clumsy, Try(attempt), LONG);
        assert_eq!(outcome.err(), Some(NoAnswer::Ended(Some(Status::Error)).into()));
    }
}

#[test]
fn a_pools_queue_holds_up_those_who_fill_it() {
    struct Stuck(Option<mpsc::Receiver<()>>);

    #[actor(message = Msg)]
    impl Stuck {
        fn add(&mut self, on: On<Add>, me: ActorRef<Self>) -> xactor::Result<()> {
            let Some(gate) = self.0.take() else { return Ok(()) };
            me.run_blocking(on.turn, move || Add(gate.iter().count() as u64))
        }
    }

    let ((mut host, handle), (open, gate)) =
        (HostBuilder::new().backlog(100).build(), mpsc::channel());
    let mut gate = Some(gate);
    let pool = host.spawn(Pool::<Msg, _>::when_idle(1, move || Stuck(gate.take())));
    let accepted = (0..1000).take_while(|&now| {
        while host.step(now, std::task::Waker::noop()) == xactor::Next::Now {}
        handle.try_send(pool, Add(1)).is_ok()
    });
    assert_eq!(accepted.count(), 100);
    drop(open);
    handle.shutdown();
    assert_eq!(host.run().dropped, []);
}
