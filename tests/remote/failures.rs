//! Mail that cannot be handled is a dead letter, and whoever asked is told at once.

use std::cell::RefCell;
use std::rc::Rc;

use xactor::prelude::*;
use xactor::remote::{Node, NodeIncident, Settings};
use xactor::{Error, NoAnswer, Undelivered};

use crate::rig::*;

#[track_caller]
fn why(probe: &Probe) -> NoAnswer {
    let [Msg::Unanswered(why)] = probe.messages()[..] else { panic!("no request has failed") };
    why
}

#[test]
fn a_question_or_an_answer_that_is_too_large() {
    let (mut net, client, _, far) = pair();
    let large = || Msg::Text("x".repeat(1_000_000));
    for (question, sender) in [(large(), "a"), (Msg::Dictate(1_000_000), "b")] {
        net.at("a").ask(&client, far, question);
        net.settle();
        let error = Error::TooLarge { bytes: 1_000_012, limit: 999_680 };
        assert_eq!(why(&client), NoAnswer::Refused(error));
        assert!(net.at(sender).dead_letters() == [(Undelivered::Refused(error), large())]);
    }
}

#[test]
fn a_question_that_is_local_only() {
    let (mut net, client, _, far) = pair();
    net.at("a").ask(&client, far, Msg::Unanswered(NoAnswer::Timeout));
    net.settle();
    assert_eq!(why(&client), NoAnswer::Refused(Error::Unsendable));
}

#[test]
fn a_question_that_its_target_does_not_handle_even_through_a_third_node() {
    let (mut net, client, _, far) = pair();
    let stranger = net.start("c").serve("stranger");
    let to_stranger = net.at("a").import("c", "stranger");
    net.at("a").send(to_stranger, [Msg::Meet(far)]);
    net.at("a").ask(&client, far, Msg::Odd);
    net.settle();
    assert_eq!(why(&client), NoAnswer::Unhandled);
    net.at("c").ask(&stranger, stranger.met(), Msg::Odd);
    net.settle();
    assert_eq!(why(&stranger), NoAnswer::Unhandled);
    assert_eq!(net.at("b").dead_letters().len(), 2);
}

#[test]
fn an_answer_is_not_overtaken_by_the_end_of_its_sender() {
    let (mut net, client, server, far) = pair();
    net.at("b").pace = 0;
    net.at("a").ask(&client, far, Msg::Echo(1));
    net.pass(5 * TICK);
    let there = &mut net.at("b").scheduler;
    there.run_one(&mut ());
    there.stop(server.at).unwrap();
    net.pass(5 * TICK);
    net.at("b").pace = 1;
    net.settle();
    assert_eq!(client.messages(), [Msg::Number(1)]);
}

#[test]
fn what_another_build_cannot_decode() {
    #[derive(Message, serde::Serialize, serde::Deserialize)]
    enum Other {
        Echo(u64),
        Number(bool),
    }
    struct Server;
    impl ActorLogic<Other> for Server {
        fn handle(&mut self, turn: &mut Turn<Other>, _: Envelope<Other>) -> Handled {
            Ok(turn.reply(Other::Number(true))?)
        }
    }
    let (mut there, mut net) = (Scheduler::<Other>::default(), Net::new(&["a"]));
    let mut b = Node::new("b", 1, Settings::default()).unwrap();
    let server: ActorRef = there.spawn(Server);
    b.export(&mut there, "server", server).unwrap();
    let undecoded = Rc::new(RefCell::new(Vec::new()));
    b.on_undecoded({
        let undecoded = undecoded.clone();
        move |letter| undecoded.borrow_mut().push((letter.variant, letter.to))
    });
    let (client, far) = (net.at("a").probe(), net.at("a").import("b", "server"));
    for (question, error) in [
        (Msg::Odd, Error::UnknownVariant),
        (Msg::Odd, Error::UnknownVariant),
        (Msg::Number(1), Error::Undecodable),
        // It is the answer that does not fit.
        (Msg::Echo(1), Error::Undecodable),
    ] {
        net.at("a").ask(&client, far, question);
        for _ in 0..10 {
            net.tick();
            let now = net.now;
            net.history.drain(..).for_each(|frame| b.receive(&mut there, now, &frame.bytes));
            there.run_until_idle();
            b.poll(&mut there, now);
            let Site { node, scheduler, .. } = net.at("a");
            std::iter::from_fn(|| b.next_frame())
                .for_each(|it| node.receive(scheduler, now, &it.bytes));
        }
        assert_eq!(why(&client), NoAnswer::Refused(error));
    }
    assert_eq!(undecoded.take(), ["Odd", "Odd", "Number"].map(|name| (name.to_owned(), server)));
    assert_eq!([there.dead_letter_count(), net.at("a").scheduler.dead_letter_count()], [3, 1]);
    let incidents = Vec::from_iter(std::iter::from_fn(|| b.next_incident()));
    assert!(matches!(incidents[..], [NodeIncident::Refused { .. }, NodeIncident::Refused { .. }]));
}

#[test]
fn mail_for_a_node_that_crashed_comes_back_with_its_addresses() {
    let (mut net, client, _, far) = pair();
    net.crash("b");
    let mail = || [Msg::Meet(client.at), Msg::Meet(far), Msg::Number(1)];
    net.at("a").send(far, mail());
    net.tick();
    net.tick();
    net.start("b");
    net.settle();
    assert_eq!(net.at("a").dead_letters(), mail().map(|it| (Undelivered::Unconfirmed, it)));
}
