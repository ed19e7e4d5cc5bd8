//! A healthy service never dies of its own success.

use std::cell::Cell;
use std::rc::Rc;

use xactor::Topic;

use crate::support::*;

const JOBS: u32 = 1_200_000;

#[test]
fn a_dispatcher_sends_the_next_job_on_each_answer() {
    let mut system = system();
    let server = system.spawn(Server::default());
    let dispatcher = system.spawn(does(move |turn, message| match message {
        Msg::Answer(JOBS) => Ok(turn.finish(Answer(JOBS))?),
        Msg::Answer(done) => Ok(turn.send(server, Job(done + 1))?),
        _ => Err("not an answer".into()),
    }));
    system.send(dispatcher, Answer(0)).unwrap();
    system.run_until_idle();
    assert_eq!(system.output_of(dispatcher), Some(&Msg::Answer(JOBS)));
}

struct Poller(ActorRef<Server>);

#[state_machine(message = Msg, unhandled = fail)]
impl Poller {
    states! { initial Asking, final Finished }
    transitions! {
        Asking + Answer [is_last] => Finished,
        Asking + Answer / ask,
    }

    fn is_last(&self, answer: &Answer) -> bool {
        answer.0 == JOBS
    }

    fn ask(&mut self, on: On<Answer>) -> xactor::Result<()> {
        on.turn.request(self.0, Job(on.event.0 + 1), 100, Failed)
    }
}

#[test]
fn a_chart_makes_a_request_on_each_outcome() {
    let mut system = system();
    let server = system.spawn(Server::default());
    let poller = system.spawn(Machine::new(Poller(server)));
    system.send(poller, Answer(0)).unwrap();
    assert_eq!(system.run_until_idle(), 2 * JOBS as usize + 1);
    assert_eq!(system.logic::<Server>(server).unwrap().jobs.len(), JOBS as usize);
    assert_eq!((system.error_of(poller).is_none(), system.pending_timers()), (true, 0));
}

#[test]
fn a_large_topic_publishes_many_times_in_one_chain() {
    let (mut system, heard) = (system(), Rc::new(Cell::new(0)));
    let subscribers = Vec::from_iter((0..100_000).map(|_| {
        let heard = heard.clone();
        system.spawn(does(move |_, _| {
            heard.update(|count| count + 1);
            Ok(())
        }))
    }));
    let mut topic = Topic::new();
    let publisher = system.spawn(does(move |turn, message| {
        match message {
            Msg::Job(20) => return Ok(()),
            Msg::Job(round) => {
                topic.publish(turn, Go)?;
                turn.send(turn.me(), Job(round + 1))?;
            }
            _ => subscribers.iter().for_each(|&it| _ = topic.subscribe(turn, it)),
        }
        Ok(())
    }));
    system.send(publisher, Go).unwrap();
    system.send(publisher, Job(0)).unwrap();
    system.run_until_idle();
    assert_eq!((heard.get(), system.status_of(publisher)), (2_000_000, Ok(Status::Active)));
}

#[test]
fn a_start_spawns_a_crowd_whose_starts_send() {
    struct Parent;
    #[actor(message = Msg)]
    impl Parent {
        #[start]
        fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
            (0..600_000).try_for_each(|_| turn.spawn_child(Child(turn.me())).map(drop))
        }

        fn go(&mut self, _: On<Go>) {}
    }
    struct Child(ActorRef);
    #[actor(message = Msg)]
    impl Child {
        #[start]
        fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
            turn.send(self.0, Go).and(turn.send(self.0, Go))
        }
    }
    let mut system = system();
    let parent = system.spawn(Parent);
    assert_eq!(system.run_until_idle(), 1_200_000);
    assert_eq!(system.stop(parent).unwrap().len(), 600_001);
}

#[test]
fn spending_always_succeeds_and_takes_nothing() {
    let mut system = system();
    let (_, log) = client(&mut system, |turn| {
        (0..3).try_for_each(|_| turn.spend(u32::MAX))?;
        turn.send(turn.me(), Answer(turn.fuel()))
    });
    system.run_until_idle();
    assert_eq!(log.take(), [Msg::Answer(u32::MAX)]);
}
