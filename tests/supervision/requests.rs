use msg::*;
use xactor::prelude::*;
use xactor::{Cause, ErrorKind, NoAnswer, Only};

use crate::Diary;

#[derive(Message)]
enum Msg {
    Ask { to: ActorRef, how: How },
    AskByAddress(ActorRef<Server>),
    Question(How),
    Addressed(ActorRef<Only<Answer>>),
    Late,
    Answer(u32),
    Unanswered(NoAnswer),
}

#[derive(Clone, Copy)]
enum How {
    Answer,
    AnswerTwiceAndStop,
    AnswerWithLastFuel,
    AnswerAt(u64),
    AskBack(ActorRef),
    Stop,
    Fail,
}

struct Client(Diary);

#[actor(message = Msg)]
impl Client {
    fn ask(&mut self, on: On<Ask>) {
        if let Err(error) = on.turn.request(on.event.to, Question(on.event.how), 100, Unanswered) {
            self.0.write(format!("{} with {} left", error.kind(), on.turn.fuel()));
        }
    }

    fn ask_by_address(&mut self, on: On<AskByAddress>) -> xactor::Result<()> {
        let tagged =
            |outcome| Answer(if let Ok(Msg::Answer(answer)) = outcome { 1000 + answer } else { 0 });
        on.turn.request_with(on.event.0, |reply_to| Addressed(reply_to.only()), 100, tagged)
    }

    fn question(&mut self, on: On<Question>) -> xactor::Result<()> {
        on.turn.reply(Answer(7))
    }

    fn answer(&mut self, on: On<Answer>) {
        self.0.write(format!("{} at {}", on.event.0, on.turn.now()));
    }

    fn unanswered(&mut self, on: On<Unanswered>) {
        self.0.write(format!("{:?} at {}", on.event.0, on.turn.now()));
    }
}

#[derive(Default)]
struct Server(Option<Cause>);

#[actor(message = Msg)]
impl Server {
    fn question(&mut self, On { event, turn }: On<Question>) -> Handled {
        match event.0 {
            How::Answer => turn.reply(Answer(1))?,
            How::AnswerTwiceAndStop => {
                turn.reply(Answer(1)).and(turn.reply(Answer(2))).and(turn.stop())?
            }
            How::AnswerWithLastFuel => turn.spend(turn.fuel() - 1).and(turn.reply(Answer(1)))?,
            How::AnswerAt(time) => {
                self.0 = Some(turn.keep());
                turn.wake_at(time, Late)?;
            }
            How::AskBack(client) => {
                turn.request(client, Question(How::Answer), 100, Unanswered)?;
            }
            How::Stop => turn.stop()?,
            How::Fail => return Err("broken".into()),
        }
        Ok(())
    }

    fn addressed(&mut self, on: On<Addressed>) -> xactor::Result<()> {
        on.turn.send(on.event.0, Answer(1))
    }

    fn late(&mut self, on: On<Late>) -> xactor::Result<()> {
        on.turn.resume(self.0.take().unwrap(), |turn| turn.reply(Answer(1)))
    }

    fn answer(&mut self, on: On<Answer>) -> xactor::Result<()> {
        on.turn.reply(Answer(on.event.0 + 1))
    }

    fn unanswered(&mut self, on: On<Unanswered>) -> xactor::Result<()> {
        on.turn.reply(Answer(0))
    }
}

const CLIENT: ActorRef = ActorRef::from_address(1);
const SERVER: ActorRef = ActorRef::from_address(2);

fn system(fuel: u32) -> (Scheduler<Msg>, Diary) {
    let (mut system, diary) = (Scheduler::new(Budgets::fuel(fuel)), Diary::default());
    system.spawn(Client(diary.clone()));
    system.spawn(Server::default());
    (system, diary)
}

fn outcomes(how: How) -> Vec<String> {
    let (mut system, diary) = system(50);
    system.send(CLIENT, Ask { to: SERVER, how }).unwrap();
    system.run_until(1000);
    assert_eq!(system.pending_timers(), 0);
    diary.take()
}

#[test]
fn a_request_has_exactly_one_outcome() {
    assert_eq!(outcomes(How::Answer), ["1 at 0"]);
    assert_eq!(outcomes(How::AnswerTwiceAndStop), ["1 at 0"]);
    assert_eq!(outcomes(How::AnswerAt(99)), ["1 at 99"]);
    assert_eq!(outcomes(How::AnswerAt(101)), ["Timeout at 100"]);
}

#[test]
fn a_target_that_ends_fails_the_request_with_no_time_passing() {
    assert_eq!(outcomes(How::Stop), ["Ended(Some(Stopped)) at 0"]);
    assert_eq!(outcomes(How::Fail), ["Ended(Some(Error)) at 0"]);
}

#[test]
fn an_answer_arrives_although_it_took_the_last_fuel() {
    assert_eq!(outcomes(How::AnswerWithLastFuel), ["1 at 0"]);
}

#[test]
fn two_actors_can_ask_each_other() {
    assert_eq!(outcomes(How::AskBack(CLIENT)), ["8 at 0"]);
}

#[test]
fn a_reply_to_a_failed_request_reaches_whoever_caused_it() {
    assert_eq!(outcomes(How::AskBack(ActorRef::from_address(99))), ["0 at 0"]);
}

#[test]
fn a_reaped_or_unknown_target_is_an_outcome_too() {
    let (mut system, diary) = system(50);
    system.stop(SERVER).unwrap();
    system.reap();
    for to in [SERVER, ActorRef::from_address(99)] {
        system.send(CLIENT, Ask { to, how: How::Answer }).unwrap();
        system.run_until_idle();
    }
    assert_eq!(diary.take(), ["Ended(None) at 0", "Refused(UnknownActor(ActorRef(99))) at 0"]);
}

#[test]
fn a_request_costs_four_units_or_nothing() {
    let (mut short, diary) = system(3);
    short.send(CLIENT, Ask { to: SERVER, how: How::Stop }).unwrap();
    assert_eq!(short.run_until_idle(), 1);
    assert_eq!(diary.take(), [format!("{} with 3 left", ErrorKind::ResourceLimit)]);

    let ((mut enough, diary), execution) = (system(4), CorrelationId::new(1));
    enough.deliver(CLIENT, Ask { to: SERVER, how: How::Stop }, execution).unwrap();
    enough.run_until_idle();
    assert_eq!(
        (diary.take(), enough.fuel_of(execution)),
        (vec!["Ended(Some(Stopped)) at 0".into()], 0)
    );
}

#[test]
fn a_request_can_carry_its_reply_address_and_tag_its_outcome() {
    let (mut system, diary) = system(50);
    system.send(CLIENT, AskByAddress(SERVER.assume())).unwrap();
    system.run_until_idle();
    assert_eq!(diary.take(), ["1001 at 0"]);
}

#[test]
fn a_request_ends_with_its_requester() {
    let (mut system, _) = system(50);
    system.send(CLIENT, Ask { to: SERVER, how: How::AnswerAt(500) }).unwrap();
    system.run_until_idle();
    system.fail(CLIENT, "gone").unwrap();
    assert_eq!(system.next_deadline(), Some(500), "only the server's timer is left");
}

/// Asks the server from a timer, and notes who seems to have sent the outcome.
struct Poller(Diary);

#[actor(message = Msg)]
impl Poller {
    #[start]
    fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
        turn.wake_after(5, Late)
    }

    fn poll(&mut self, on: On<Late>) -> xactor::Result<()> {
        on.turn.request(SERVER, Question(How::Answer), 100, Unanswered)
    }

    fn answer(&mut self, on: On<Answer>) {
        self.0.write(format!("{:?}", on.turn.reply(on.event)));
    }
}

#[test]
fn the_outcome_of_a_timers_request_has_nobody_to_reply_to() {
    let (mut system, diary) = system(50);
    system.spawn(Poller(diary.clone()));
    system.run_until(10);
    assert_eq!(diary.take(), ["Ok(())"]);
    assert_eq!(system.dead_letter_count(), 1);
}
