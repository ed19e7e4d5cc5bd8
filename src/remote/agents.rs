//! The two kinds of actor through which a node sees its scheduler.

use std::cell::RefCell;
use std::rc::Rc;

use crate::{ActorLogic, ActorRef, Cause, CorrelationId, Envelope, Handled, Signal, Status, Turn};

/// What the agents have seen since the node last looked, in order.
pub type AgentEvents<M> = Rc<RefCell<Vec<AgentEvent<M>>>>;

pub enum AgentEvent<M> {
    Mail(Letter<M>),
    /// This stand-in has ended.
    Gone(ActorRef),
    Ended(Ending),
}

/// A turn's execution, kept open.
pub struct Payer {
    pub correlation: CorrelationId,
    pub cause: Cause,
}

impl Payer {
    fn of<M>(turn: &mut Turn<M>) -> Self {
        Self { correlation: turn.correlation(), cause: turn.keep() }
    }
}

/// A message for an actor elsewhere.
pub struct Letter<M> {
    pub stand_in: ActorRef,
    pub from: Option<ActorRef>,
    pub origin: Option<ActorRef>,
    pub payer: Payer,
    pub message: M,
}

pub struct Ending {
    pub actor: ActorRef,
    pub status: Option<Status>,
    /// `None` if the sentinel was stopped before it saw the end.
    pub payer: Option<Payer>,
}

/// Has a local address on behalf of an actor elsewhere.
pub struct StandIn<M> {
    events: AgentEvents<M>,
    me: Option<ActorRef>,
}

impl<M> StandIn<M> {
    pub fn new(events: &AgentEvents<M>) -> Self {
        Self { events: events.clone(), me: None }
    }
}

#[diagnostic::do_not_recommend]
impl<M: 'static> ActorLogic<M> for StandIn<M> {
    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        self.me = Some(turn.me());
        Ok(())
    }

    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        let Envelope { to: stand_in, from, payload: message, .. } = cause;
        let letter =
            Letter { stand_in, from, origin: turn.origin(), payer: Payer::of(turn), message };
        self.events.borrow_mut().push(AgentEvent::Mail(letter));
        Ok(())
    }
}

impl<M> Drop for StandIn<M> {
    fn drop(&mut self) {
        self.events.borrow_mut().extend(self.me.map(AgentEvent::Gone));
    }
}

/// Watches a local actor that other nodes know.
pub struct Sentinel<M> {
    events: AgentEvents<M>,
    actor: ActorRef,
    status: Option<Status>,
    payer: Option<Payer>,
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
            (self.status, self.payer) = (ended.status, Some(Payer::of(turn)));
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
