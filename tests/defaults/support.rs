//! Actors that are made of a closure, and ways to see what came of them.

use std::cell::RefCell;
use std::rc::Rc;

pub use msg::*;
pub use xactor::prelude::*;
pub use xactor::{Error, ErrorKind, Name, NoAnswer, Restart, Strategy, Supervisor, Undelivered};

pub type System = Scheduler<Msg>;

#[derive(Debug, Message, PartialEq)]
#[message(derive(Clone))]
pub enum Msg {
    Go,
    Job(u32),
    Answer(u32),
    Bad,
    Failed(NoAnswer),
}

pub struct Does<F>(F);

pub fn does<F: FnMut(&mut Turn<Msg>, Msg) -> Handled>(handle: F) -> Does<F> {
    Does(handle)
}

impl<F: FnMut(&mut Turn<Msg>, Msg) -> Handled + 'static> ActorLogic<Msg> for Does<F> {
    fn handle(&mut self, turn: &mut Turn<Msg>, cause: Envelope<Msg>) -> Handled {
        self.0(turn, cause.payload)
    }
}

/// What the actors of a test have seen, in order.
pub struct Log<T>(Rc<RefCell<Vec<T>>>);

impl<T> Log<T> {
    pub fn new() -> Self {
        Self(Rc::default())
    }

    pub fn push(&self, item: T) {
        self.0.borrow_mut().push(item);
    }

    pub fn take(&self) -> Vec<T> {
        self.0.take()
    }
}

impl<T> Clone for Log<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Answers each job with its number, and fails on `Bad`.
#[derive(Default)]
pub struct Server {
    pub jobs: Vec<u32>,
}

#[actor(message = Msg)]
impl Server {
    fn job(&mut self, on: On<Job>) -> xactor::Result<()> {
        self.jobs.push(on.event.0);
        on.turn.reply(Answer(on.event.0))
    }

    fn bad(&mut self, _: On<Bad>) -> Handled {
        Err("a bad job".into())
    }
}

/// A system that keeps its dead letters.
pub fn system() -> System {
    let mut system = System::default();
    system.keep_dead_letters(true);
    system
}

/// Spawns an actor that runs `first` on `Go`, sends it that, and logs all else that it gets.
pub fn client(
    system: &mut System,
    mut first: impl FnMut(&mut Turn<Msg>) -> xactor::Result<()> + 'static,
) -> (ActorRef, Log<Msg>) {
    let log = Log::new();
    let seen = log.clone();
    let client = system.spawn(does(move |turn, message| {
        match message {
            Msg::Go => first(turn)?,
            other => seen.push(other),
        }
        Ok(())
    }));
    system.send(client, Go).unwrap();
    (client, log)
}

pub fn dead_letters(system: &mut System) -> Vec<(Msg, Undelivered)> {
    let letters = std::iter::from_fn(|| system.next_dead_letter());
    Vec::from_iter(letters.map(|letter| (letter.payload, letter.reason)))
}

pub fn error_of(system: &System, actor: ActorRef<impl Sized>) -> Option<Error> {
    system.error_of(actor)?.downcast_ref().copied()
}
