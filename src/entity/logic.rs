//! An entity's own logic, whatever its type.

use std::any::Any;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use xactor_fsm::__private::{Save, Storable, Stored};

use super::body::value_of;
use crate::{
    ActorLogic, ActorRef, Chart, ChartInfo, Envelope, Handled, Machine, Signal, Turn, json,
};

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
    fn encode(&self, turn: &Turn<M>, arrivals: &mut Vec<u64>) -> serde_json::Result<String>;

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

struct Actor<T, P>(T, PhantomData<fn() -> P>);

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

    fn encode(&self, _: &Turn<M>, _: &mut Vec<u64>) -> serde_json::Result<String> {
        json::to_stored(&self.0)
    }

    fn data(&self) -> &dyn Any {
        &self.0
    }

    fn leaves(&self) -> Vec<&'static str> {
        self.0.describe_states().1
    }
}

impl<M: Serialize, T: Save + 'static> Logic<M> for Machine<T>
where
    Self: ActorLogic<M, T> + Storable<M>,
{
    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        self.start_as_entity(turn)
    }

    fn resume(&mut self, turn: &mut Turn<M>) -> Handled {
        self.anchor(turn)?;
        self.start_as_entity(turn)
    }

    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        self.handle_as_entity(turn, cause.payload)
    }

    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        self.signal_as_entity(turn, signal)
    }

    fn encode(&self, turn: &Turn<M>, arrivals: &mut Vec<u64>) -> serde_json::Result<String> {
        let text = json::to_stored(&Stored(self));
        if self.held() == 0 {
            return text;
        }
        let mut snapshot = value_of(text)?;
        for (input, deferred) in held_in(&mut snapshot).into_iter().flatten().zip(self.deferred()) {
            if let Some(mail) = deferred.and_then(|deferred| turn.peek(deferred)) {
                input[MESSAGE] = value_of(json::to_stored(mail.message))?;
                input[SENDER] = value_of(json::to_stored(&mail.sender))?;
                arrivals.push(mail.arrival);
            }
        }
        serde_json::to_string(&snapshot)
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
pub fn remove_held(snapshot: &mut Value, which: usize) -> Option<(Value, Value)> {
    let held = held_in(snapshot)?;
    let mut mail = held.iter().enumerate().filter(|(_, input)| input.get(MESSAGE).is_some());
    let mut input = held.remove(mail.nth(which)?.0);
    Some((input[SENDER].take(), input[MESSAGE].take()))
}

pub type Decode<M> = fn(Value) -> serde_json::Result<Box<dyn Logic<M>>>;

/// With one bound in place of several, a mistake gives one error.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a chart that can be stored",
    label = "needs a `#[state_machine]` with the option `serde`",
    note = "for an `#[actor]`, call `EntityKind::actor`",
    note = "a chart's messages need serde too, and it has no `context` and no `async fn`"
)]
pub trait ChartEntity<M> {
    const INFO: &'static ChartInfo;
    const DECODE: Decode<M>;

    fn into_logic(self) -> Box<dyn Logic<M>>;
}

#[diagnostic::do_not_recommend]
impl<M: Serialize, T: Save + 'static> ChartEntity<M> for T
where
    Machine<T>: ActorLogic<M, T> + Storable<M> + DeserializeOwned,
{
    const INFO: &'static ChartInfo = <T as Chart>::INFO;
    const DECODE: Decode<M> = |state| Ok(Box::new(json::from_value::<Machine<T>>(state)?));

    fn into_logic(self) -> Box<dyn Logic<M>> {
        Box::new(Machine::new(self))
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an actor that can be stored",
    label = "needs an `#[actor]` impl, and serde's `Serialize` and `Deserialize`",
    note = "for a `#[state_machine]`, call `EntityKind::chart`"
)]
pub trait ActorEntity<M, P> {
    const DECODE: Decode<M>;

    fn into_logic(self) -> Box<dyn Logic<M>>;
}

#[diagnostic::do_not_recommend]
impl<M, P: 'static, T: ActorLogic<M, P> + Serialize + DeserializeOwned> ActorEntity<M, P> for T {
    const DECODE: Decode<M> = |state| Ok(json::from_value::<T>(state)?.into_logic());

    fn into_logic(self) -> Box<dyn Logic<M>> {
        Box::new(Actor::<T, P>(self, PhantomData))
    }
}
