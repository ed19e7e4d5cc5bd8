//! An entity's own logic, whatever its type.

use std::any::Any;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use xactor_fsm::__private::{Save, Storable, Stored};

use crate::{ActorLogic, ActorRef, Envelope, Handled, Machine, Signal, Turn, json};

/// The fields of a snapshot that have the held messages. Their senders are added to them.
const HELD: &str = "held";
const MESSAGE: &str = "message";
const SENDER: &str = "from";

pub trait Logic<M> {
    fn start(&mut self, turn: &mut Turn<M>) -> Handled;

    /// Goes on with what was decoded.
    fn resume(&mut self, _: &mut Turn<M>) -> Handled {
        Ok(())
    }

    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled;

    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled;

    /// Adds the arrival of each held message to `arrivals`.
    fn encode(&self, turn: &Turn<M>, arrivals: &mut Vec<u64>) -> serde_json::Result<Value>;

    fn data(&self) -> &dyn Any;

    fn leaves(&self) -> Vec<&'static str>;

    /// The leaves, and the states around them.
    fn states(&self) -> Vec<&'static str> {
        self.leaves()
    }

    /// Its deadline, and the signal that fires it.
    fn first_timeout(&self) -> Option<(u64, Signal)> {
        None
    }

    /// Takes back the held message whose arrival is not among these.
    fn take_back(&mut self, _: &mut Turn<M>, _arrivals: &[u64]) -> Option<M> {
        None
    }

    fn holds_outcome_in(&self, _scope: u64) -> bool {
        false
    }

    fn is_finished(&self) -> bool {
        false
    }
}

pub struct Actor<T, P>(pub T, pub PhantomData<fn() -> P>);

impl<M, P, T: ActorLogic<M, P> + Serialize> Logic<M> for Actor<T, P> {
    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        self.0.start(turn)
    }

    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        self.0.handle(turn, cause)
    }

    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        self.0.signal(turn, signal)
    }

    fn encode(&self, _: &Turn<M>, _: &mut Vec<u64>) -> serde_json::Result<Value> {
        json::to_stored(&self.0)
    }

    fn data(&self) -> &dyn Any {
        &self.0
    }

    fn leaves(&self) -> Vec<&'static str> {
        self.0.describe_states().1
    }
}

/// It is kept, and not the actor itself, so a final state stops nothing.
impl<M: Serialize, T: Save + 'static> Logic<M> for Machine<T>
where
    Self: ActorLogic<M, T> + Storable<M>,
{
    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        ActorLogic::start(self, turn)
    }

    fn resume(&mut self, turn: &mut Turn<M>) -> Handled {
        self.anchor(turn)?;
        ActorLogic::start(self, turn)
    }

    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        ActorLogic::handle(self, turn, cause)
    }

    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        ActorLogic::signal(self, turn, signal)
    }

    fn encode(&self, turn: &Turn<M>, arrivals: &mut Vec<u64>) -> serde_json::Result<Value> {
        let mut snapshot = json::to_stored(&Stored(self))?;
        let Some(held) = held_in(&mut snapshot) else { return Ok(snapshot) };
        for (input, deferred) in held.iter_mut().zip(self.deferred()) {
            if let Some(mail) = deferred.and_then(|deferred| turn.peek(deferred)) {
                let (message, sender) =
                    (json::to_stored(mail.message)?, json::to_stored(&mail.sender)?);
                (input[MESSAGE], input[SENDER]) = (message, sender);
                arrivals.push(mail.arrival);
            }
        }
        Ok(snapshot)
    }

    fn data(&self) -> &dyn Any {
        Self::data(self)
    }

    fn leaves(&self) -> Vec<&'static str> {
        self.describe_states().1
    }

    fn states(&self) -> Vec<&'static str> {
        let mut names = self.leaves();
        for (&state, info) in T::STATES.iter().zip(T::INFO.states) {
            if self.is_in(state) && !names.contains(&info.name) {
                names.push(info.name);
            }
        }
        names
    }

    fn first_timeout(&self) -> Option<(u64, Signal)> {
        Self::first_timeout(self)
    }

    fn take_back(&mut self, turn: &mut Turn<M>, arrivals: &[u64]) -> Option<M> {
        Storable::take_back(self, turn, &|arrival| !arrivals.contains(&arrival))
    }

    fn holds_outcome_in(&self, scope: u64) -> bool {
        Self::holds_outcome_in(self, scope)
    }

    fn is_finished(&self) -> bool {
        Self::is_finished(self)
    }
}

fn held_in(snapshot: &mut Value) -> Option<&mut Vec<Value>> {
    snapshot.get_mut(HELD)?.as_array_mut()
}

/// Takes the senders out of an encoded machine, which leaves a plain snapshot.
pub fn take_senders(snapshot: &mut Value) -> serde_json::Result<Vec<Option<ActorRef>>> {
    let held = held_in(snapshot).into_iter().flatten().filter_map(Value::as_object_mut);
    let mail = held.filter(|input| input.contains_key(MESSAGE));
    mail.map(|input| json::from_value(input.remove(SENDER).unwrap_or_default())).collect()
}

/// Takes one of the held messages out of an encoded machine, with its sender.
pub fn take_held(snapshot: &mut Value, which: usize) -> Option<(Value, Value)> {
    let held = held_in(snapshot)?;
    let mut mail = held.iter().enumerate().filter(|(_, input)| input.get(MESSAGE).is_some());
    let mut input = held.remove(mail.nth(which)?.0);
    Some((input[SENDER].take(), input[MESSAGE].take()))
}

pub type Decode<M> = fn(Value) -> serde_json::Result<Box<dyn Logic<M>>>;

pub fn decode_actor<M, P: 'static, T>(state: Value) -> serde_json::Result<Box<dyn Logic<M>>>
where
    T: ActorLogic<M, P> + Serialize + DeserializeOwned,
{
    Ok(Box::new(Actor::<T, P>(json::from_value(state)?, PhantomData)))
}
