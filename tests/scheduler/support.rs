//! An actor that does what its test tells it, and ways to see what came of that.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;

pub use msg::Note;
pub use xactor::prelude::*;
pub use xactor::{EnvelopeLog, Error, ErrorKind, FifoDriver, Notice, Signal, TestDriver};
use xactor::{LogEntry, Observer};

pub type System = Scheduler<Msg>;

#[derive(Debug, Message)]
pub enum Msg {
    Note(u32),
    Script(Script),
    Token(Token),
}

type Lines = dyn FnOnce(&mut Turn<Msg>) -> Handled;

pub struct Script(Box<Lines>);

pub fn script(lines: impl FnOnce(&mut Turn<Msg>) -> Handled + 'static) -> Script {
    Script(Box::new(lines))
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Script")
    }
}

/// Runs the scripts that it is sent, and remembers its notes and signals.
#[derive(Default)]
pub struct Puppet {
    pub notes: Vec<u32>,
    pub signals: Vec<Signal>,
    on_start: Option<Script>,
    on_signal: Option<Script>,
    token: Option<Token>,
}

pub fn puppet() -> Puppet {
    Puppet::default()
}

impl Puppet {
    pub fn starting(self, lines: impl FnOnce(&mut Turn<Msg>) -> Handled + 'static) -> Self {
        Self { on_start: Some(script(lines)), ..self }
    }

    pub fn on_signal(self, lines: impl FnOnce(&mut Turn<Msg>) -> Handled + 'static) -> Self {
        Self { on_signal: Some(script(lines)), ..self }
    }

    pub fn holding(mut self, token: Token) -> Self {
        self.token = Some(token);
        self
    }
}

impl ActorLogic<Msg> for Puppet {
    fn handle(&mut self, turn: &mut Turn<Msg>, cause: Envelope<Msg>) -> Handled {
        match cause.payload {
            Msg::Note(note) => self.notes.push(note),
            Msg::Script(script) => script.0(turn)?,
            Msg::Token(token) => drop(token),
        }
        Ok(())
    }

    fn start(&mut self, turn: &mut Turn<Msg>) -> Handled {
        self.on_start.take().map_or(Ok(()), |script| script.0(turn))
    }

    fn signal(&mut self, turn: &mut Turn<Msg>, signal: Signal) -> Handled {
        self.signals.push(signal);
        self.on_signal.take().map_or(Ok(()), |script| script.0(turn))
    }
}

/// A system with this budget, and `N` puppets at the addresses from 1.
pub fn stage<const N: usize>(fuel: u32) -> (System, [ActorRef; N]) {
    let mut system = System::new(Budgets::fuel(fuel));
    let actors = std::array::from_fn(|_| system.spawn(puppet()));
    (system, actors)
}

pub const fn at(address: u64) -> ActorRef {
    ActorRef::from_address(address)
}

pub const fn named(number: u64) -> CorrelationId {
    CorrelationId::new(number)
}

pub trait Staging {
    /// Has `actor` run `lines` in the named execution, as the only turn. Its mail is left waiting.
    fn act_in<T: 'static>(
        &mut self,
        execution: u64,
        actor: ActorRef,
        lines: impl FnOnce(&mut Turn<Msg>) -> T + 'static,
    ) -> T;

    /// [`act_in`](Self::act_in) execution 1.
    fn act<T: 'static>(
        &mut self,
        actor: ActorRef,
        lines: impl FnOnce(&mut Turn<Msg>) -> T + 'static,
    ) -> T {
        self.act_in(1, actor, lines)
    }

    fn child_of(&mut self, parent: ActorRef) -> ActorRef {
        self.act(parent, |turn| turn.spawn_child(puppet()).unwrap())
    }

    fn make_fail(&mut self, actor: ActorRef);

    /// Runs until idle, and gives each note that was delivered after its receiver's address.
    fn run_notes(&mut self) -> Vec<(u64, u32)>;

    fn run_logged(&mut self) -> EnvelopeLog;

    fn puppet(&self, actor: ActorRef) -> &Puppet;
}

impl Staging for System {
    fn act_in<T: 'static>(
        &mut self,
        execution: u64,
        actor: ActorRef,
        lines: impl FnOnce(&mut Turn<Msg>) -> T + 'static,
    ) -> T {
        assert!(self.is_idle(), "other mail would come first");
        let result = Rc::new(Cell::new(None));
        let place = result.clone();
        let script = script(move |turn| {
            place.set(Some(lines(turn)));
            Ok(())
        });
        self.deliver(actor, script, named(execution)).unwrap();
        self.run_one(&mut ());
        result.take().expect("the actor is active")
    }

    fn make_fail(&mut self, actor: ActorRef) {
        assert!(self.is_idle(), "other mail would come first");
        self.send(actor, script(|_| Err("told to fail".into()))).unwrap();
        assert!(self.run_one(&mut ()));
    }

    fn run_notes(&mut self) -> Vec<(u64, u32)> {
        let mut notes = Notes(Vec::new());
        FifoDriver::new(self).run_until_idle(&mut notes);
        notes.0
    }

    fn run_logged(&mut self) -> EnvelopeLog {
        let mut log = EnvelopeLog::default();
        FifoDriver::new(self).run_until_idle(&mut log);
        log
    }

    fn puppet(&self, actor: ActorRef) -> &Puppet {
        self.logic(actor).expect("the actor is active")
    }
}

struct Notes(Vec<(u64, u32)>);

impl Observer<Msg> for Notes {
    fn delivered(&mut self, entry: &LogEntry, payload: Option<&Msg>) {
        if let Some(&Msg::Note(note)) = payload {
            self.0.push((entry.to.address(), note));
        }
    }
}

pub fn lines(log: &EnvelopeLog) -> Vec<String> {
    log.to_string().lines().map(str::to_owned).collect()
}

/// Hands out tokens, and notes each one's drop.
#[derive(Clone, Debug, Default)]
pub struct Ledger(Rc<RefCell<Vec<&'static str>>>);

#[derive(Debug)]
pub struct Token {
    name: &'static str,
    ledger: Ledger,
}

impl Ledger {
    /// A token named `bomb` panics when it is dropped.
    pub fn token(&self, name: &'static str) -> Token {
        Token { name, ledger: self.clone() }
    }

    /// The drops since the last call, in order.
    pub fn dropped(&self) -> Vec<&'static str> {
        self.0.take()
    }

    pub fn dropped_sorted(&self) -> Vec<&'static str> {
        let mut names = self.dropped();
        names.sort_unstable();
        names
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        self.ledger.0.borrow_mut().push(self.name);
        assert_ne!(self.name, "bomb", "as planned");
    }
}
