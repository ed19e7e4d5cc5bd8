//! The two kinds of actor through which a node sees its scheduler.

use std::cell::RefCell;
use std::rc::Rc;

use crate::{ActorLogic, ActorRef, Cause, CorrelationId, Envelope, Handled, Signal, Status, Turn};

/// What the agents have seen since the node last looked, in order.
pub type AgentEvents<M> = Rc<RefCell<Vec<AgentEvent<M>>>>;

pub enum AgentEvent<M> {
    Mail(Letter<M>),
    /// This proxy has ended.
    Gone(ActorRef),
    Ended(Ending),
}

/// A turn's execution, kept open so that its balance can be sent.
pub struct Payer {
    pub correlation: CorrelationId,
    pub cause: Cause,
}

impl Payer {
    #[inline]
    fn of<M>(turn: &mut Turn<M>) -> Option<Box<Self>> {
        turn.is_metered()
            .then(|| Box::new(Self { correlation: turn.correlation(), cause: turn.keep() }))
    }
}

/// A message for an actor elsewhere.
pub struct Letter<M> {
    pub proxy: ActorRef,
    pub from: Option<ActorRef>,
    pub origin: Option<ActorRef>,
    /// The number of its execution.
    pub execution: u64,
    pub payer: Option<Box<Payer>>,
    pub message: M,
}

impl<M> Letter<M> {
    /// The message of a proxy's turn.
    #[inline]
    pub fn of(turn: &mut Turn<M>, message: M) -> Self {
        let (proxy, from, origin) = (turn.me(), turn.sender(), turn.origin());
        let execution = turn.correlation().number();
        Self { proxy, from, origin, execution, payer: Payer::of(turn), message }
    }
}

pub struct Ending {
    pub actor: ActorRef,
    pub status: Option<Status>,
    pub payer: Option<Box<Payer>>,
}

/// Has a local address on behalf of an actor elsewhere.
pub struct Proxy<M> {
    events: AgentEvents<M>,
    me: Option<ActorRef>,
}

impl<M> Proxy<M> {
    pub fn new(events: &AgentEvents<M>) -> Self {
        Self { events: events.clone(), me: None }
    }
}

#[diagnostic::do_not_recommend]
impl<M: 'static> ActorLogic<M> for Proxy<M> {
    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        self.me = Some(turn.me());
        Ok(())
    }

    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        // Made in its place: a value that is written in parts and then copied whole stalls.
        let letter = std::iter::once_with(|| AgentEvent::Mail(Letter::of(turn, cause.payload)));
        self.events.borrow_mut().extend(letter);
        Ok(())
    }
}

impl<M> Drop for Proxy<M> {
    fn drop(&mut self) {
        self.events.borrow_mut().extend(self.me.map(AgentEvent::Gone));
    }
}

/// Watches a local actor that other nodes know.
pub struct Sentinel<M> {
    events: AgentEvents<M>,
    actor: ActorRef,
    status: Option<Status>,
    payer: Option<Box<Payer>>,
}

impl<M> Sentinel<M> {
    pub fn new(events: &AgentEvents<M>, actor: ActorRef) -> Self {
        Self { events: events.clone(), actor, status: None, payer: None }
    }
}

#[diagnostic::do_not_recommend]
impl<M: 'static> ActorLogic<M> for Sentinel<M> {
    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        Ok(turn.watch(self.actor)?)
    }

    fn handle(&mut self, _: &mut Turn<M>, _: Envelope<M>) -> Handled {
        Ok(())
    }

    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        if let Signal::Ended(ended) = signal {
            (self.status, self.payer) = (ended.status, Payer::of(turn));
            turn.stop()?;
        }
        Ok(())
    }
}

impl<M> Drop for Sentinel<M> {
    fn drop(&mut self) {
        let ending = Ending { actor: self.actor, status: self.status, payer: self.payer.take() };
        self.events.borrow_mut().push(AgentEvent::Ended(ending));
    }
}
