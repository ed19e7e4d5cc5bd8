//! What a trace learns from a runtime, and cannot from a scheduler: the payloads of dead letters and
//! answers, and all about entities.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::mem;

use super::Trace;
use super::nodes::Place;
use super::step::{Note, Role, Source};
use crate::runtime::{Output, Runtime};
use crate::store::{Batch, EntityId};
use crate::{ActorRef, DeadLetter, Incident, Message, Undelivered};

#[derive(Clone, Default)]
pub struct Outputs {
    /// Whether there is a runtime to give any.
    pub are_seen: bool,
    /// They wait for the next look, so that they follow the notices of the same turn.
    waiting: Vec<Seen>,
    /// The last lifeline of each entity of each node.
    entities: BTreeMap<(usize, EntityId), usize>,
    /// The step of each message that an entity has queued, by its sequence number.
    queued: BTreeMap<(Place, u64), usize>,
}

#[derive(Clone)]
enum Seen {
    DeadLetter(DeadLetterText),
    Answer(ActorRef, String),
    TurnFailed(EntityId, String),
}

#[derive(Clone)]
pub struct DeadLetterText {
    pub to: Option<ActorRef>,
    pub from: Option<ActorRef>,
    pub message: String,
    pub reason: Undelivered,
}

impl Trace {
    pub(in crate::sim) fn see_output<M: Debug>(&mut self, output: &Output<M>) {
        self.capture.outputs.are_seen = true;
        let seen = match output {
            // A notice has told of one that is unhandled.
            Output::DeadLetter(letter) if letter.reason != Undelivered::Unhandled => {
                let DeadLetter { to, from, reason, ref payload, .. } = **letter;
                Seen::DeadLetter(DeadLetterText {
                    to,
                    from,
                    message: format!("{payload:?}"),
                    reason,
                })
            }
            Output::Answer { ask, outcome } if let Ok(answer) = &**outcome => {
                Seen::Answer(*ask, format!("{answer:?}"))
            }
            Output::Incident(incident)
                if let Incident::EntityFailed { entity, error, .. } = &**incident =>
            {
                Seen::TurnFailed(entity.clone(), error.to_string())
            }
            _ => return,
        };
        self.capture.outputs.waiting.push(seen);
    }

    /// [`look`](Self::look), with the outputs that were seen since the last.
    pub(in crate::sim) fn look_at_runtime<M: Message + Debug>(&mut self, runtime: &mut Runtime<M>) {
        self.capture.outputs.are_seen = true;
        self.read_notices(runtime.scheduler_mut());
        for actor in self.capture.stirred.clone() {
            if let Some(entity) = runtime.entity_at(actor) {
                let (node, lifeline) = (self.capture.place.node, self.lifeline(actor));
                self.capture.outputs.entities.insert((node, entity.clone()), lifeline);
                self.actors[lifeline].source = Source::Entity(entity);
            }
        }
        for seen in mem::take(&mut self.capture.outputs.waiting) {
            match seen {
                Seen::DeadLetter(letter) => self.note_dead_letter(letter),
                Seen::Answer(ask, payload) => self.complete_answer(ask, payload),
                Seen::TurnFailed(entity, error) => {
                    if let Some(lifeline) = self.entity(self.capture.place.node, &entity) {
                        self.note_on(lifeline, Note::TurnFailed(error));
                    }
                }
            }
        }
        self.look(runtime.scheduler_mut());
    }

    /// Says that the last event wrote this batch.
    pub(in crate::sim) fn note_written(&mut self, node: usize, batch: &Batch) {
        let written = batch.records.iter().filter_map(|(entity, _)| self.entity(node, entity));
        let notes = Vec::from_iter(written.map(|lifeline| (lifeline, Note::Written)));
        if let Some(step) = self.steps.last_mut() {
            step.notes.extend(notes);
        }
    }

    pub(super) fn note_dead_letter(&mut self, letter: DeadLetterText) {
        let DeadLetterText { to, from, message, reason } = letter;
        let Some(actor) = to.or(from) else { return };
        let from = from.map(|from| self.lifeline(from));
        self.note(actor, Note::DeadLetter { from, message, reason: reason.to_string() });
    }

    pub(super) fn note_queued(&mut self, entity: ActorRef, sequence: u64) {
        self.note(entity, Note::Queued);
        self.capture.outputs.queued.insert((self.capture.place, sequence), self.steps.len() - 1);
    }

    /// Shows the last turn, which a signal began, as that of the message that it took.
    pub(super) fn note_dequeued(&mut self, sequence: Option<u64>, variant: &str) {
        let (place, queued) = (self.capture.place, &mut self.capture.outputs.queued);
        let earlier = sequence.and_then(|sequence| queued.remove(&(place, sequence)));
        let Some((step, before)) = self.steps.split_last_mut() else { return };
        step.text = earlier.map_or(variant, |earlier| &before[earlier].text).into();
        if let Some((earlier, own)) = earlier.zip(step.delivery_mut())
            && let Some(first) = before[earlier].delivery()
        {
            (own.role, own.execution) = (Role::Dequeued(earlier), first.execution.clone());
        }
    }

    fn entity(&self, node: usize, entity: &EntityId) -> Option<usize> {
        self.capture.outputs.entities.get(&(node, entity.clone())).copied()
    }
}
