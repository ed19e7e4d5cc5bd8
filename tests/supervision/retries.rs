//! Requests that are made again.

use std::cell::RefCell;
use std::rc::Rc;

use xactor::prelude::*;
use xactor::{Budgets, NoAnswer, Reply, Retry};

use self::msg::*;
use crate::Diary;

#[derive(Message)]
#[message(derive(Clone))]
enum Msg {
    #[message(reply = Pong)]
    Ping,
    Pong,
    Go(ActorRef),
    Cancel,
    GaveUp(NoAnswer),
}

/// Answers only after this many pings.
struct Deaf(usize, Rc<RefCell<Vec<u64>>>);

#[actor(message = Msg)]
impl Deaf {
    fn ping(&self, on: On<Ping>, reply: Reply<Pong>) -> xactor::Result<()> {
        self.1.borrow_mut().push(on.turn.now());
        if self.1.borrow().len() > self.0 { reply.send(on.turn, Pong) } else { Ok(()) }
    }
}

struct Client(Retry, Diary);

#[actor(message = Msg)]
impl Client {
    fn go(&mut self, on: On<Go>, me: ActorRef<Self>) -> xactor::Result<()> {
        on.turn.in_scope(0, |turn| self.0.request(turn, me, on.event.0, Ping, 10, GaveUp))
    }

    fn cancel(on: On<Cancel>) {
        on.turn.close_scope(0);
    }

    fn pong(&self, on: On<Pong>) -> xactor::Result<()> {
        self.1.write("pong");
        on.turn.reply(Pong)
    }

    fn gave_up(&self, on: On<GaveUp>) {
        self.1.write(on.event.0);
    }
}

/// The times of the attempts, and what the client and its caller got.
fn run(retry: Retry, failures: usize, cancel_at: u64) -> (Vec<u64>, Vec<String>) {
    let (mut system, diary, times) = (Scheduler::<Msg>::default(), Diary::default(), Rc::default());
    let server = system.spawn(Deaf(failures, Rc::clone(&times))).untyped();
    let (client, caller) = (system.spawn(Client(retry, diary.clone())), diary.clone());
    let receive = move |it: Result<Msg, _>| it.iter().for_each(|_| caller.write("caller"));
    system.ask(client, |_| Go(server), 50_000, receive);
    system.run_until(cancel_at);
    system.send(client, Cancel).unwrap();
    system.run_until(100_000);
    assert_eq!(system.pending_timers(), 0);
    (times.take(), diary.take())
}

#[test]
fn it_waits_longer_each_time_and_the_answer_has_the_first_caller() {
    let (times, got) = run(Retry::new(1).backoff(100, 300), 4, 10_000);
    assert_eq!(got, ["pong", "caller"]);
    assert_eq!(times.len(), 5);
    for (pair, longest) in times.windows(2).zip([100, 200, 300, 300]) {
        assert!((longest / 2..=longest).contains(&(pair[1] - pair[0] - 10)), "{times:?}");
    }
}

#[test]
fn the_seed_decides_the_jitter() {
    let times = |seed| run(Retry::new(seed), 4, 10_000).0;
    assert_eq!(times(1), times(1));
    assert_ne!(times(1), times(2));
}

#[test]
fn the_last_failure_is_the_one_outcome() {
    let (times, got) = run(Retry::new(1).attempts(3), 9, 10_000);
    assert_eq!((times.len(), got), (3, vec!["no answer came in time".into()]));
}

#[test]
fn closing_its_scope_ends_it() {
    assert_eq!(run(Retry::new(1), 9, 20), (vec![0], vec![]));
}

#[test]
fn closing_its_scope_voids_an_outcome_that_is_in_the_mailbox() {
    let (mut system, diary) = (Scheduler::<Msg>::default(), Diary::default());
    let server = system.spawn(Deaf(0, Rc::default())).untyped();
    let client = system.spawn(Client(Retry::new(1), diary.clone()));
    system.send(client, Go(server)).unwrap();
    // The client and the server. Then the answer goes on just ahead of the client's next turn.
    assert!(system.run_one(&mut ()) && system.run_one(&mut ()));
    system.send(client, Cancel).unwrap();
    system.run_until_idle();
    assert_eq!((diary.take().len(), system.dead_letter_count()), (0, 1));
}

#[test]
fn a_failure_that_cannot_pass_is_not_tried_again() {
    let (mut system, diary) = (Scheduler::<Msg>::default(), Diary::default());
    let client = system.spawn(Client(Retry::new(1), diary.clone()));
    system.send(client, Go(client.untyped())).unwrap();
    system.run_until_idle();
    assert_eq!(diary.take(), [NoAnswer::Unhandled.to_string()]);
}

/// Starts retries until one is refused, and says how many.
struct Greedy(Diary);

#[actor(message = Msg)]
impl Greedy {
    fn go(&self, on: On<Go>, me: ActorRef<Self>) {
        while Retry::new(1).request(on.turn, me, on.event.0, Ping, 10, GaveUp).is_ok() {
            self.0.write("begun");
        }
    }

    fn pong(_: On<Pong>) {}

    fn gave_up(&self, _: On<GaveUp>) {
        self.0.write("over");
    }
}

#[test]
fn each_has_its_outcome_at_a_limit_or_with_no_fuel_left() {
    let limits = (100..110).map(|limit| Budgets::default().with_waiting(limit));
    for budgets in limits.chain((10..30).map(Budgets::fuel)) {
        let (mut system, diary) = (Scheduler::<Msg>::new(budgets), Diary::default());
        let client = system.spawn(Greedy(diary.clone()));
        let server = system.spawn(Deaf(usize::MAX, Rc::default())).untyped();
        for to in [server, client.untyped()] {
            system.send(client, Go(to)).unwrap();
            system.run_until(system.now() + 100_000);
            let got = diary.take();
            let [begun, over] =
                ["begun", "over"].map(|it| got.iter().filter(|&got| got == it).count());
            assert!(begun > 0 && over == begun, "{over} of {begun} under {budgets:?}");
        }
    }
}

#[test]
fn no_number_of_failures_overflows_the_wait() {
    let mut retry = Retry::new(1).attempts(u32::MAX).backoff(3, u64::MAX);
    assert!(retry.delay(u32::MAX - 1).is_some_and(|delay| delay >= u64::MAX / 2));
    assert_eq!(retry.delay(u32::MAX), None);
    assert_eq!(Retry::new(1).backoff(0, 0).delay(1), Some(0));
}
