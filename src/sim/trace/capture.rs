//! Filling a trace from a scheduler.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::mem;

use super::Trace;
use super::nodes::{Nodes, Place};
use super::requests::Requests;
use super::runtime::{DeadLetterText, Outputs};
use super::step::{Cause, Delivery, EventKind, Lifeline, Note, Source, States, Step};
use crate::{
    ActorRef, ChartInfo, Error, LogEntry, Message, Notice, Observer, Scheduler, StateKind, Status,
    Transition, Undelivered, payload_name,
};

const START: &str = "at the start";

/// What a trace keeps in mind between calls.
#[derive(Clone, Default)]
pub struct Capture {
    pub place: Place,
    pub now: u64,
    pub nodes: Nodes,
    pub requests: Requests,
    pub outputs: Outputs,
    pub lifelines: BTreeMap<(Place, ActorRef), usize>,
    /// How many of each place's addresses have been met.
    addresses_met: BTreeMap<Place, u64>,
    /// How many of them its set-up took.
    set_up: BTreeMap<Place, u64>,
    /// The actors whose states may have changed since the last look.
    pub stirred: Vec<ActorRef>,
    /// Failures whose error has yet to be read, each with its step and its place among the notes.
    unexplained: Vec<(ActorRef, (usize, usize))>,
    /// Whether notices still belong to the last step.
    pub in_step: bool,
}

impl Trace {
    /// Finds the actors that were spawned since the last call. All that a node's protocol spawns
    /// are its agents.
    pub(in crate::sim) fn meet_new_actors<M>(
        &mut self,
        scheduler: &Scheduler<M>,
        by_protocol: bool,
    ) {
        let Capture { place, nodes, addresses_met, set_up, stirred, .. } = &mut self.capture;
        let met = addresses_met.entry(*place).or_default();
        while let next = ActorRef::from_address(*met + 1)
            && scheduler.status_of(next) != Err(Error::UnknownActor(next))
        {
            *met += 1;
            match nodes.claims(scheduler.describe(next), by_protocol) {
                true => nodes.add_agent(*place, next),
                false => stirred.push(next),
            }
        }
        set_up.entry(*place).or_insert(*met);
    }

    pub(super) fn read_notices<M: Message + Debug>(&mut self, scheduler: &mut Scheduler<M>) {
        self.capture.now = scheduler.now();
        scheduler.record_notices(true);
        self.meet_new_actors(scheduler, false);
        scheduler.take_notices().iter().for_each(|notice| Observer::<M>::noticed(self, notice));
        self.capture.requests.delay_fresh(self.capture.place);
    }

    /// Reads what an observer cannot see: the time, new actors' types, and active states.
    pub(super) fn look<M: Message + Debug>(&mut self, scheduler: &mut Scheduler<M>) {
        self.read_notices(scheduler);
        for actor in mem::take(&mut self.capture.stirred) {
            let Some(description) = scheduler.describe(actor) else { continue };
            let (lifeline, chart) = (self.lifeline(actor), ChartInfo::of(description.table));
            let name = chart.map_or(short_name(description.logic), |chart| chart.name);
            (self.actors[lifeline].kind, self.actors[lifeline].chart) = (Some(name.into()), chart);
            if description.logic == crate::entity::KEY_TYPE_NAME {
                self.actors[lifeline].source = Source::Outside;
            }
            // An entity has no states to show until it has been decoded.
            if !description.states.is_empty() {
                self.set_states(lifeline, States { leaves: description.states, end: None });
            }
        }
        for (actor, (step, note)) in self.capture.unexplained.drain(..) {
            let error = scheduler.error_of(actor).map(ToString::to_string);
            self.steps[step].notes[note].1 = Note::Ended(Status::Error, error);
        }
        self.capture.in_step = false;
    }

    pub(super) fn lifeline(&mut self, actor: ActorRef) -> usize {
        let Capture { place, lifelines, nodes, set_up, .. } = &mut self.capture;
        let (place, actor) = nodes.behind(*place, actor);
        *lifelines.entry((place, actor)).or_insert_with(|| {
            let (prefix, address) = (nodes.prefix(place), actor.address());
            let is_set_up = set_up.get(&place).is_some_and(|&last| address <= last);
            let source = if is_set_up { Source::SetUp } else { Source::Spawn };
            let (kind, chart, states) = Default::default();
            self.actors.push(Lifeline { place, prefix, address, kind, source, chart, states });
            self.actors.len() - 1
        })
    }

    pub(super) fn begin_step(&mut self, cause: Cause, text: String) {
        let (notes, states) = Default::default();
        self.steps.push(Step { time: self.capture.now, cause, text, notes, states });
        self.capture.in_step = true;
    }

    pub(super) fn note(&mut self, actor: ActorRef, note: Note) -> usize {
        let lifeline = self.lifeline(actor);
        self.note_on(lifeline, note);
        lifeline
    }

    pub(super) fn note_on(&mut self, lifeline: usize, note: Note) {
        if !self.capture.in_step || self.steps.is_empty() {
            let is_start =
                self.capture.now == 0 && self.steps.last().is_none_or(|step| step.text == START);
            let text = if is_start { START } else { "between turns" };
            self.begin_step(Cause::Event(EventKind::Other, Vec::new()), text.into());
        }
        let last = self.steps.len() - 1;
        self.steps[last].notes.push((lifeline, note));
    }

    /// Its step, and its place among the notes.
    pub(super) fn last_note(&self) -> (usize, usize) {
        let step = self.steps.len() - 1;
        (step, self.steps[step].notes.len() - 1)
    }

    fn set_states(&mut self, lifeline: usize, states: States) {
        if self.actors[lifeline].states != states {
            self.actors[lifeline].states.clone_from(&states);
            let changes = self.steps.last_mut().map_or(&mut self.opening, |step| &mut step.states);
            changes.push((lifeline, states));
        }
    }

    pub(super) fn end_states(&mut self, lifeline: usize, how: &str) {
        let States { leaves, end } = &self.actors[lifeline].states;
        if !leaves.is_empty() && end.is_none() {
            self.set_states(lifeline, States { leaves: leaves.clone(), end: Some(how.into()) });
        }
    }

    fn transition(&mut self, transition: Transition) {
        let lifeline = self.note(transition.actor, Note::Transition(transition));
        self.actors[lifeline].kind.get_or_insert_with(|| transition.chart.into());
        self.capture.stirred.push(transition.actor);
        // A chart that has reached its end is gone by the next look.
        let (own, chart) = (self.actors[lifeline].chart, ChartInfo::of(transition.table));
        if let Some(chart) = chart.filter(|&chart| own.is_none_or(|own| own == chart))
            && let Some(target) = chart.rows.get(transition.row).and_then(|row| row.target)
            && let state = chart.states[target]
            && (state.kind, state.parent) == (StateKind::Final, None)
        {
            self.set_states(lifeline, States { leaves: vec![state.name], end: None });
        }
    }

    fn ended(&mut self, actor: ActorRef, status: Status) {
        let lifeline = self.lifeline(actor);
        match self.actors[lifeline].source {
            Source::Outside => return,
            Source::Entity(_) => {
                self.note_on(lifeline, Note::Evicted);
                return self.end_states(lifeline, "not in memory");
            }
            Source::SetUp | Source::Spawn => {}
        }
        self.note_on(lifeline, Note::Ended(status, None));
        self.end_states(lifeline, &status.to_string());
        if status == Status::Error {
            self.capture.unexplained.push((actor, self.last_note()));
        }
    }
}

impl<M: Message + Debug> Observer<M> for Trace {
    fn delivered(&mut self, entry: &LogEntry, payload: Option<&M>) {
        self.capture.requests.delay_fresh(self.capture.place);
        let execution = self.capture.nodes.begin_turn(self.capture.place, entry);
        let Some(execution) = execution else { return };
        let (from, role) = self.sender_and_role(entry);
        let (mut from, to) = (from.map(|from| self.lifeline(from)), self.lifeline(entry.to));
        let is_entity = matches!(self.actors[to].source, Source::Entity(_));
        let text = match (payload, short_name(payload_name(M::NAMES, entry.payload_index))) {
            (Some(payload), _) => format!("{payload:?}"),
            // This is how an entity gets a turn of its own, whatever that is for.
            (None, "Timeout") if is_entity => {
                from = Some(to);
                "wakes".into()
            }
            (None, signal) => signal.into(),
        };
        self.capture.stirred.clear();
        self.capture.unexplained.clear();
        if is_entity {
            // Decoding it gives it states, and fires no row.
            self.capture.stirred.push(entry.to);
        }
        let delivery = Delivery { from, to, execution, fuel: entry.remaining_fuel, role };
        self.begin_step(Cause::Delivery(delivery), text);
    }

    fn noticed(&mut self, notice: &Notice) {
        let (place, name) = (self.capture.place, |index| payload_name(M::NAMES, index));
        if let Notice::Relayed { sequence, by } = *notice {
            return self.capture.requests.relay(place, sequence, by);
        }
        self.capture.requests.delay_fresh(place);
        match *notice {
            Notice::Transition(transition) => self.transition(transition),
            Notice::AuxiliaryRow { actor, row, table }
                if let Some(chart) = ChartInfo::of(table) =>
            {
                self.note(actor, Note::AuxiliaryRow(chart, row));
            }
            Notice::Ended { actor, status } if !self.capture.nodes.is_agent(place, actor) => {
                self.ended(actor, status);
            }
            Notice::Dropped { to, from, payload_index, .. } if !self.capture.outputs.are_seen => {
                let (message, reason) = (name(payload_index).into(), Undelivered::Ended);
                self.note_dead_letter(DeadLetterText { to: Some(to), from, message, reason });
            }
            Notice::Unhandled { actor, .. } => _ = self.note(actor, Note::Unhandled),
            Notice::Requested { request, by } => self.open_request(request, by),
            Notice::Answered { by, payload_index } => {
                self.capture.requests.answer = Some((by, name(payload_index)));
            }
            Notice::Concluded { request, unanswered } => self.conclude(request, unanswered),
            Notice::Queued { actor, sequence } => self.note_queued(actor, sequence),
            Notice::Dequeued { sequence, message, .. } => self.note_dequeued(sequence, message),
            _ => {}
        }
    }
}

/// `shop::Till<u8>` as `Till`.
fn short_name(path: &str) -> &str {
    let path = path.split('<').next().unwrap_or(path);
    path.rsplit("::").next().unwrap_or(path)
}
