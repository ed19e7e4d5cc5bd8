//! Replacing the nodes one by one, under load, by a build with another message enum.

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::sim::{Link, NodeSetup, Simulation, World};
use xactor::{AskError, Error, Name, NoAnswer};

#[derive(Debug, Message, Serialize, Deserialize)]
enum Msg {
    Audit,
    #[serde(alias = "Add")]
    Deposit {
        #[serde(alias = "number")]
        id: u32,
        #[serde(default)]
        memo: String,
    },
    Done(u32),
}

mod old {
    #[derive(xactor::Message, serde::Serialize, serde::Deserialize)]
    pub enum Msg {
        Done(u32),
        Add { number: u32 },
    }
}

/// A node's first life is the old build.
fn choose_build(node: &mut NodeSetup<Msg>) {
    if node.restarts() == 0 {
        node.speak(
            |message| match *message {
                Msg::Deposit { id, .. } => Some(old::Msg::Add { number: id }),
                Msg::Done(id) => Some(old::Msg::Done(id)),
                Msg::Audit => None,
            },
            |message| match message {
                old::Msg::Add { number } => Msg::Deposit { id: number, memo: String::new() },
                old::Msg::Done(id) => Msg::Done(id),
            },
        );
    }
}

struct Bank(ActorRef);

#[actor(message = Msg)]
impl Bank {
    fn deposit(&mut self, on: On<msg::Deposit>) -> xactor::Result<()> {
        on.turn.send(self.0, msg::Done(on.event.id))?;
        on.turn.reply(msg::Done(on.event.id))
    }

    fn audit(&mut self, on: On<msg::Audit>) -> xactor::Result<()> {
        on.turn.reply(msg::Done(0))
    }
}

const DEPOSITS: u32 = 100;

fn world(world: &mut World<Msg>) {
    let (back, book) = world.node("back", |node| {
        choose_build(node);
        let book = node.outlet();
        let bank = node.spawn(Bank(book));
        node.export("bank", bank);
        book
    });
    let bank = Name::<Bank>::new();
    let (front, ()) = world.node("front", {
        let bank = bank.clone();
        move |node| {
            choose_build(node);
            node.follow_as(&bank, "back", "bank");
        }
    });
    world.links(Link::reliable(1..=30));
    world.may_shut_down(back, 100..=2000, 10..=300);
    world.may_shut_down(front, 100..=2000, 10..=300);
    let asks = Vec::from_iter((0..DEPOSITS).map(|id| {
        let time = u64::from(id) * 25;
        world.ask(time..=time, front, &bank, msg::Deposit { id, memo: "new".into() }, 60_000)
    }));
    let audit = world.ask(9000..=9000, front, &bank, msg::Audit, 60_000);
    world.at_end("each deposit is made once, in order, and answered", move |view| {
        let booked =
            view.outlet(back, book).iter().map(|it| if let Msg::Done(id) = it { *id } else { !0 });
        let answered = (0..).zip(&asks).filter_map(|(id, &ask)| Some((id, view.answer(ask)?)));
        answered.clone().all(|(id, answer)| matches!(answer, Ok(Msg::Done(it)) if *it == id))
            && booked.eq(answered.map(|(id, _)| id))
    });
    world.at_end("only a node of the old build refuses the new variant", move |view| {
        let refusal = match [front, back].map(|node| view.shutdowns(node).is_empty()) {
            [true, _] => Some(Error::Unsendable),
            [false, true] => Some(Error::UnknownVariant),
            [false, false] => None,
        };
        let expected = refusal.map(|error| AskError::NoAnswer(NoAnswer::Refused(error)));
        view.answer(audit).is_none_or(|answer| answer.err() == expected)
    });
}

#[test]
fn nothing_is_lost_and_only_the_new_variant_is_refused() {
    let simulation =
        Simulation::new(world).allow_errors_if(|error| error.to_string().contains("`Audit`"));
    let summary = simulation.search(0..200).unwrap();
    assert!(summary.faults > 100 && summary.turns > 200 * 3 * u64::from(DEPOSITS), "{summary}");
}
