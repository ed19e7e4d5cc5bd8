//! Declared answers, `Reply` and `forward`.

use std::cell::Cell;
use std::rc::Rc;

use xactor::prelude::*;
use xactor::{Error, Forwarded, Name, NoAnswer, Reply, Restart, Strategy, Supervisor};

use self::msg::*;
use crate::Diary;

#[derive(Debug, Message, PartialEq)]
enum Msg {
    #[message(reply = Balance)]
    Deposit(u64),
    Balance(u64),
    Go(ActorRef),
    GoInScope(ActorRef),
    GoMapped(ActorRef),
    Failed(NoAnswer),
    Tick,
}

/// Fails on a deposit of nothing.
#[derive(Default)]
struct Account(u64);

#[actor(message = Msg)]
impl Account {
    fn deposit(&mut self, on: On<Deposit>) -> Result<Balance, &'static str> {
        self.0 += on.event.0;
        (on.event.0 > 0).then_some(Balance(self.0)).ok_or("nothing")
    }
}

struct Slow(Reply<Balance>);

#[state_machine(message = Msg)]
impl Slow {
    states! { initial Idle, Busy }

    transitions! {
        Idle + Deposit   / keep   => Busy,
        Busy + Deposit   / defer,
        Busy + after(10) / answer => Idle,
    }

    fn keep(&mut self, reply: Reply<Balance>) {
        self.0 = reply;
    }

    fn answer(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        std::mem::take(&mut self.0).send(turn, Balance(turn.now()))
    }
}

/// Forwards one question, and stops.
struct Desk(Name);

#[actor(message = Msg)]
impl Desk {
    fn deposit(&mut self, on: On<Deposit>) -> xactor::Result<Forwarded<Balance>> {
        on.turn.stop()?;
        on.turn.forward(&self.0, on.event)
    }
}

struct Counter(ActorRef<Account>);

#[state_machine(message = Msg)]
impl Counter {
    states! { initial Open, Shut(u8) }
    transitions! { Open + Deposit / pass => Shut }

    fn pass(&self, on: On<Deposit>) -> xactor::Result<Forwarded<Balance>> {
        on.turn.forward(self.0, on.event)
    }
}

struct Liar;

#[actor(message = Msg)]
impl Liar {
    fn any(on: On<Msg>) -> xactor::Result<()> {
        on.turn.reply(Tick)
    }
}

struct Client(Diary);

#[actor(message = Msg)]
impl Client {
    fn go(on: On<Go>, me: ActorRef<Self>) -> xactor::Result<()> {
        me.request(on.turn, on.event.0, Deposit(5), 100, Failed)
    }

    fn go_in_scope(on: On<GoInScope>, me: ActorRef<Self>) -> xactor::Result<()> {
        on.turn.in_scope(1, |turn| me.request(turn, on.event.0, Deposit(5), 100, Failed))
    }

    fn go_mapped(on: On<GoMapped>, me: ActorRef<Self>) -> xactor::Result<()> {
        me.request_with(
            on.turn,
            on.event.0,
            |_| Deposit(5),
            100,
            |outcome| match outcome {
                Ok(Balance(cents)) => Failed(NoAnswer::Refused(Error::HeldLimit(cents as usize))),
                Err(why) => Failed(why),
            },
        )
    }

    fn balance(&self, on: On<Balance>) {
        self.0.write(on.event.0);
    }

    fn failed(&self, on: On<Failed>) {
        self.0.write(format!("{:?}", on.event.0));
    }
}

type Outcome = Rc<Cell<Option<Result<Msg, NoAnswer>>>>;

fn ask<P>(system: &mut Scheduler<Msg>, to: ActorRef<P>, cents: u64) -> Outcome {
    let outcome = Outcome::default();
    let kept = outcome.clone();
    system.ask(to.untyped(), |_| Deposit(cents), 100, move |it| kept.set(Some(it)));
    system.run_until_idle();
    outcome
}

fn desk_for<P>(system: &mut Scheduler<Msg>, actor: ActorRef<P>) -> ActorRef<Desk> {
    let name = Name::new();
    name.set(Some(actor.untyped()));
    system.spawn(Desk(name))
}

#[test]
fn a_handlers_value_is_its_answer_and_its_error_ends_it() {
    let mut system = Scheduler::default();
    let account = system.spawn(Account(1));
    assert_eq!(ask(&mut system, account, 5).take(), Some(Ok(Msg::Balance(6))));
    let ended = NoAnswer::Ended(Some(Status::Error));
    assert_eq!(ask(&mut system, account, 0).take(), Some(Err(ended)));
}

#[test]
fn an_answer_that_nobody_asked_for_is_a_dead_letter() {
    let mut system = Scheduler::<Msg>::default();
    let account = system.spawn(Account(0));
    system.send(account, Deposit(1)).unwrap();
    system.run_until_idle();
    assert_eq!((system.dead_letter_count(), system.status_of(account)), (1, Ok(Status::Active)));
}

#[test]
fn a_stored_reply_reaches_its_own_caller_also_after_a_deferral() {
    let mut system = Scheduler::default();
    let slow = system.spawn(Machine::new(Slow(Reply::default())));
    let outcomes = [(); 2].map(|()| ask(&mut system, slow, 1));
    system.run_until(50);
    assert_eq!(outcomes.map(|it| it.take()), [10, 20].map(|time| Some(Ok(Msg::Balance(time)))));
}

#[test]
fn a_forwarded_question_outlives_the_actor_that_passed_it_on() {
    let mut system = Scheduler::default();
    let account = system.spawn(Account(0));
    let counter = system.spawn(Machine::new(Counter(account)));
    let desk = desk_for(&mut system, counter);
    assert_eq!(ask(&mut system, desk, 5).take(), Some(Ok(Msg::Balance(5))));
    assert_eq!(system.pending_requests(), 0);
}

#[test]
fn and_fails_at_once_with_the_one_that_it_went_to() {
    let mut system = Scheduler::default();
    let account = system.spawn(Account(0));
    // The first ends it, and the second finds it ended.
    for _ in 0..2 {
        let desk = desk_for(&mut system, account);
        assert_eq!(
            ask(&mut system, desk, 0).take(),
            Some(Err(NoAnswer::Ended(Some(Status::Error))))
        );
    }
    let desk = system.spawn(Desk(Name::new()));
    assert_eq!(ask(&mut system, desk, 1).take(), Some(Err(NoAnswer::Refused(Error::Unnamed))));
}

#[test]
fn or_waits_through_its_restart() {
    let (mut system, name) = (Scheduler::default(), Name::new());
    let supervisor = Supervisor::new(Strategy::OneForOne);
    system.spawn(supervisor.named_child(&name, Restart::Always, Account::default));
    system.send(&name, Deposit(0)).unwrap();
    system.run_until_idle();
    let desk = system.spawn(Desk(name.untyped()));
    let outcome = ask(&mut system, desk, 5);
    system.run_until(10);
    assert_eq!(outcome.take(), Some(Ok(Msg::Balance(5))));
}

#[test]
fn a_request_gets_the_declared_answer_and_no_other() {
    let (mut system, diary) = (Scheduler::<Msg>::default(), Diary::default());
    let client = system.spawn(Client(diary.clone())).untyped();
    let (account, liar) = (system.spawn(Account(0)).untyped(), system.spawn(Liar).untyped());
    // With the client's other mail before and behind the answers.
    for go in [Msg::Go, Msg::GoInScope, Msg::GoMapped] {
        for to in [account, liar, liar, account] {
            system.send(client, go(to)).unwrap();
        }
        system.run_until_idle();
    }
    let wrong = "WrongAnswer";
    let mapped = ["Refused(HeldLimit(25))", wrong, wrong, "Refused(HeldLimit(30))"];
    assert_eq!(
        diary.take(),
        [["5", wrong, wrong, "10"], ["15", wrong, wrong, "20"], mapped].concat()
    );
    assert_eq!(system.dead_letter_count(), 6);
    assert_eq!((system.pending_requests(), system.waiting(), system.pending_timers()), (0, 0, 0));
}

#[test]
fn a_wrong_answer_to_a_watched_ask_is_a_dead_letter() {
    let (mut system, outcome) = (Scheduler::<Msg>::default(), Rc::new(Cell::new(None)));
    let (liar, got) = (system.spawn(xactor::Pool::when_idle(1, || Liar)), outcome.clone());
    let answer = <Deposit as xactor::Question<Msg>>::ANSWER_INDEX;
    let ask = system.ask_for(liar, |_| Deposit(5), answer, 100, move |it| got.set(Some(it)));
    system.keep_dead_letters(true);
    system.run_until_idle();
    assert_eq!(outcome.take(), Some(Err(NoAnswer::WrongAnswer)));
    let letter = system.next_dead_letter().unwrap();
    assert_eq!((letter.to, letter.payload), (Some(ask), Msg::Tick));
    let mut ended = Vec::new();
    system.reap_with(|actor, outcome| ended.push((actor, outcome.status())));
    assert_eq!(ended, [(ask, Status::Stopped)]);
}

#[test]
fn a_checked_call_on_another_actors_address_is_refused() {
    struct Meddler;

    #[actor(message = Msg)]
    impl Meddler {
        fn go(on: On<Go>) -> xactor::Result<()> {
            on.event.0.wake_after(on.turn, 1, Tick)
        }
    }

    let mut system = Scheduler::<Msg>::default();
    let (meddler, other) = (system.spawn(Meddler), system.spawn(Liar).untyped());
    system.send(meddler, Go(other)).unwrap();
    system.run_until_idle();
    assert_eq!(system.error_of(meddler).unwrap().downcast_ref(), Some(&Error::NotMe(other)));
}
