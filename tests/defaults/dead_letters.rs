//! No message vanishes.

use xactor::{Ended, Notice};

use crate::support::*;

#[test]
fn a_reply_to_the_host_is_a_dead_letter() {
    let mut system = system();
    let server = system.spawn(Server::default());
    system.send(server, Job(1)).unwrap();
    system.run_until_idle();
    let letter = system.next_dead_letter().unwrap();
    assert_eq!((letter.from, letter.to), (Some(server.untyped()), None));
    assert_eq!((letter.payload, letter.reason), (Msg::Answer(1), Undelivered::NoSender));
    assert_eq!(system.status_of(server), Ok(Status::Active));

    system.deliver(server, Job(2), CorrelationId::new(1)).unwrap();
    system.run_until_idle();
    assert_eq!(error_of(&system, server), Some(Error::NoSender));
}

#[test]
fn each_way_to_miss_a_handler_gives_its_reason() {
    let mut system = system();
    let (server, nobody) = (system.spawn(Server::default()), ActorRef::from_address(9));
    system.send(server.untyped(), Go).unwrap();
    system.send(server, Bad).unwrap();
    system.send(server, Job(1)).unwrap();
    system.run_until_idle();
    system.send(server, Job(2)).unwrap();
    system.send(nobody, Job(3)).unwrap_err();
    system.send(Name::<Server>::new(), Job(4)).unwrap_err();
    let expected = [
        (Msg::Go, Undelivered::Unhandled),
        (Msg::Job(1), Undelivered::Ended),
        (Msg::Job(2), Undelivered::Ended),
        (Msg::Job(3), Undelivered::Refused(Error::UnknownActor(nobody))),
        (Msg::Job(4), Undelivered::Refused(Error::Unnamed)),
    ];
    assert_eq!(dead_letters(&mut system), expected);
    assert_eq!(system.dead_letter_count(), 5);
}

#[test]
fn a_signal_in_the_mailbox_of_an_actor_that_ends_is_no_dead_letter() {
    let mut system = system();
    let server = system.spawn(Server::default());
    let (watcher, _) = client(&mut system, move |turn| turn.watch(server));
    system.run_until_idle();
    system.stop(server).unwrap();
    system.send(watcher, Job(1)).unwrap();
    assert_eq!(system.waiting(), 2);
    system.record_notices(true);
    system.stop(watcher).unwrap();
    let dropped = system.take_notices().into_iter().filter_map(|notice| match notice {
        Notice::Dropped { payload_index, .. } => Some(Msg::NAMES[payload_index]),
        _ => None,
    });
    assert_eq!(Vec::from_iter(dropped), ["Job"]);
    assert_eq!(dead_letters(&mut system), [(Msg::Job(1), Undelivered::Ended)]);
}

struct Fussy;

#[state_machine(message = Msg)]
impl Fussy {
    states! { initial Closed, Serving }
    transitions! {
        Closed + Job / defer,
        Closed + Go => Serving,
        Serving + Job / serve,
    }

    fn serve(&mut self, on: On<Job>) -> xactor::Result<()> {
        on.turn.reply(Answer(on.event.0))
    }
}

#[test]
fn a_request_that_is_not_handled_fails_at_once_and_a_deferred_one_waits() {
    let mut system = system();
    let (server, chart) = (system.spawn(Server::default()), system.spawn(Machine::new(Fussy)));
    let (_, log) = client(&mut system, move |turn| {
        turn.request(server.untyped(), Go, 100, Failed)?;
        turn.request(chart.untyped(), Bad, 100, Failed)?;
        turn.request(chart, Job(1), 100, Failed)
    });
    system.run_until_idle();
    assert_eq!(log.take(), [NoAnswer::Unhandled; 2].map(Msg::Failed));
    system.send(chart, Go).unwrap();
    system.run_until_idle();
    assert_eq!((log.take(), system.pending_timers()), (vec![Msg::Answer(1)], 0));
}

#[test]
fn deferred_messages_come_back_after_memory_was_given_back() {
    let mut system = system();
    let (early, _) = client(&mut system, |turn| turn.wake_after_keyed(9, Go, "early"));
    let chart = system.spawn(Machine::new(Fussy));
    let (_, log) =
        client(&mut system, move |turn| (1..=3).try_for_each(|n| turn.send(chart, Job(n))));
    system.run_until_idle();
    system.stop(early).unwrap();
    system.reap();
    system.shrink_to_fit();
    system.send(chart, Go).unwrap();
    system.run_until_idle();
    assert_eq!(log.take(), [1, 2, 3].map(Msg::Answer));
}

#[test]
fn what_a_chart_still_defers_at_its_end_is_dead_letters() {
    let mut system = system();
    let chart = system.spawn(Machine::new(Fussy));
    (1..=2).for_each(|job| system.send(chart, Job(job)).unwrap());
    system.run_until_idle();
    system.stop(chart).unwrap();
    assert_eq!(dead_letters(&mut system), [1, 2].map(|job| (Msg::Job(job), Undelivered::Ended)));
}

#[test]
fn a_deferring_chart_inside_a_hand_written_logic_holds_no_execution_after_its_end() {
    struct Wrapper(Machine<Fussy>);
    impl ActorLogic<Msg> for Wrapper {
        fn start(&mut self, turn: &mut Turn<Msg>) -> Handled {
            ActorLogic::start(&mut self.0, turn)
        }

        fn handle(&mut self, turn: &mut Turn<Msg>, cause: Envelope<Msg>) -> Handled {
            turn.spend(1)?;
            self.0.handle(turn, cause)
        }
    }
    // Fuel shows whether an execution is still open.
    let (mut system, execution) = (System::new(Budgets::fuel(10)), CorrelationId::new(1));
    let wrapper = system.spawn(Wrapper(Machine::new(Fussy)));
    system.deliver(wrapper, Job(1), execution).unwrap();
    system.run_until_idle();
    system.reap();
    assert_eq!(system.fuel_of(execution), 9);
    system.stop(wrapper).unwrap();
    system.reap();
    assert_eq!((system.fuel_of(execution), system.dead_letter_count()), (10, 1));
}

#[test]
fn an_answer_comes_before_all_that_its_sender_does_later() {
    struct Asker(ActorRef, Log<String>);
    #[actor(message = Msg)]
    impl Asker {
        #[start]
        fn start(&mut self, turn: &mut Turn<Msg>) -> xactor::Result<()> {
            turn.watch(self.0)?;
            turn.request(self.0, Job(1), 100, Failed)
        }

        fn note(&mut self, on: On<Msg>) {
            self.1.push(format!("{:?}", on.event));
        }

        fn ended(&mut self, _: On<Ended>) {
            self.1.push("Ended".into());
        }
    }
    let (mut system, log) = (system(), Log::new());
    let target = system.spawn(does(|turn, _| {
        turn.reply(Answer(1))?;
        turn.send(ActorRef::from_address(2), Go)?;
        turn.reply(Answer(2))?;
        Ok(turn.stop()?)
    }));
    system.spawn(Asker(target, log.clone()));
    system.run_until_idle();
    assert_eq!(log.take(), ["Answer(1)", "Go", "Ended"]);
    assert_eq!(dead_letters(&mut system), [(Msg::Answer(2), Undelivered::Ended)]);
}
