//! Actors that do as a test's closure says.

use std::cell::RefCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use xactor::prelude::*;
use xactor::sim::{NodeId, World};

#[derive(Debug, Message, Serialize, Deserialize)]
pub enum Msg {
    Go,
    Number(u64),
    Failed(u64),
    #[serde(skip)]
    Local,
}

pub struct Does<F>(F);

pub fn does<F: FnMut(&mut Turn<Msg>, Msg) -> Handled + 'static>(act: F) -> Does<F> {
    Does(act)
}

impl<F: FnMut(&mut Turn<Msg>, Msg) -> Handled + 'static> ActorLogic<Msg> for Does<F> {
    fn handle(&mut self, turn: &mut Turn<Msg>, cause: Envelope<Msg>) -> Handled {
        (self.0)(turn, cause.payload)
    }
}

/// Outlives a crash.
pub type Log<T = u64> = Rc<RefCell<Vec<T>>>;

/// A node that exports `sink`, which writes down the numbers that it gets.
pub fn sink(world: &mut World<Msg>, name: &str) -> (NodeId, ActorRef, Log) {
    let log = Log::default();
    let written = log.clone();
    let (node, actor) = world.node(name, move |node| {
        let log = written.clone();
        let actor = node.spawn(does(move |_, message| {
            if let Msg::Number(number) = message {
                log.borrow_mut().push(number);
            }
            Ok(())
        }));
        node.export("sink", actor);
        actor
    });
    (node, actor, log)
}

/// A node whose actor passes each message to the present `sink` of the node `to`.
pub fn relay(world: &mut World<Msg>, name: &str, to: &'static str) -> (NodeId, ActorRef) {
    world.node(name, move |node| {
        let sink: xactor::Name = node.follow(to, "sink");
        node.spawn(does(move |turn, message| Ok(turn.send(sink.get().unwrap(), message)?)))
    })
}
