//! The actor that stands for an entity or a key while it is in memory.

use xactor_core::ATTEND;

use super::kind::Kind;
use super::removal::DELETE;
use super::table::{Arrival, Entities, Waiting};
use crate::{ActorLogic, ActorRef, ChartInfo, Envelope, Handled, Metadata, Signal, Turn};

/// What tools call the actor of an idempotency key.
pub const KEY_TYPE_NAME: &str = "xactor::Idempotent";

pub struct Resident<M> {
    entities: Entities<M>,
    address: ActorRef,
    type_name: &'static str,
    chart: Option<&'static ChartInfo>,
    is_key: bool,
}

impl<M> Resident<M> {
    pub fn new(entities: Entities<M>, address: ActorRef, kind: &Kind<M>, is_key: bool) -> Self {
        let type_name = if is_key { KEY_TYPE_NAME } else { kind.type_name };
        Self { entities, address, type_name, chart: kind.chart.filter(|_| !is_key), is_key }
    }
}

#[diagnostic::do_not_recommend]
impl<M: 'static> ActorLogic<M> for Resident<M> {
    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        let entities = &self.entities;
        if self.is_key {
            entities.answer_from_outside(turn, cause.payload);
            return Ok(());
        }
        entities.recover(turn);
        if turn.is_own() {
            entities.take_outcome(turn, cause.payload);
        } else {
            entities.receive(turn, cause);
        }
        entities.look_ahead(turn);
        Ok(())
    }

    fn signal(&mut self, turn: &mut Turn<M>, signal: Signal) -> Handled {
        if !self.is_key {
            self.entities.recover(turn);
            if signal == ATTEND {
                self.entities.table().slot(self.address).is_called = false;
                self.entities.attend(turn);
            } else if signal == DELETE {
                let arrival = Arrival { time: turn.now(), ..Arrival::default() };
                self.entities
                    .table()
                    .slot(self.address)
                    .queue
                    .push_back((Waiting::Deletion, arrival));
            } else {
                self.entities.take_signal(turn, signal);
            }
            self.entities.look_ahead(turn);
        }
        Ok(())
    }

    fn describe_type(&self) -> &'static str {
        self.type_name
    }

    fn describe_states(&self) -> (Metadata, Vec<&'static str>) {
        let table = self.entities.0.try_borrow().ok();
        let live = table.as_ref().and_then(|table| table.slots.get(&self.address)?.live.as_ref());
        let leaves = live.map(|live| live.logic.leaves()).unwrap_or_default();
        (self.chart.map_or(Metadata::NONE, Metadata::new), leaves)
    }
}
