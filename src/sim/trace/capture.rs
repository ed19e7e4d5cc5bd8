//! Filling a trace from a scheduler.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::mem;

use super::nodes::{Nodes, Place};
use super::{Delivery, Lifeline, Step, Trace, excerpt};
use crate::{
    ActorRef, ChartInfo, Error, LogEntry, Message, Notice, Observer, Scheduler, Status, Transition,
    payload_name,
};

const ERROR_LENGTH: usize = 200;
const START: &str = "at the start";

/// What a trace keeps in mind between calls.
#[derive(Clone, Default)]
pub struct Capture {
    pub place: Place,
    pub now: u64,
    pub nodes: Nodes,
    pub lifelines: BTreeMap<(Place, ActorRef), usize>,
    /// How many of each place's addresses have been met.
    addresses_met: BTreeMap<Place, u64>,
    /// The actors whose states may have changed since the last look.
    stirred: Vec<ActorRef>,
    /// Failures whose error has yet to be read, each with its step and its place among the notes.
    unexplained: Vec<(ActorRef, usize, usize)>,
    /// Who really sent each waiting message that bears another's name, by its sequence number.
    relayed: BTreeMap<(Place, u64), Option<ActorRef>>,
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
        let Capture { place, nodes, addresses_met, stirred, .. } = &mut self.capture;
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
    }

    /// Reads what an observer cannot see: the time, new actors' types, and active states.
    pub(in crate::sim) fn look<M: Message + Debug>(&mut self, scheduler: &mut Scheduler<M>) {
        self.capture.now = scheduler.now();
        scheduler.record_notices(true);
        self.meet_new_actors(scheduler, false);
        scheduler.take_notices().iter().for_each(|notice| Observer::<M>::noticed(self, notice));
        for actor in mem::take(&mut self.capture.stirred) {
            let Some(description) = scheduler.describe(actor) else { continue };
            let lifeline = self.lifeline(actor);
            self.actors[lifeline].kind.get_or_insert_with(|| {
                let chart = ChartInfo::of(description.table);
                chart.map_or(short_name(description.logic), |chart| chart.name).into()
            });
            self.set_states(lifeline, description.states.join(", "));
        }
        for (actor, step, note) in self.capture.unexplained.drain(..) {
            if let Some((error, step)) = scheduler.error_of(actor).zip(self.steps.get_mut(step)) {
                step.notes[note].1 += &format!(", {}", excerpt(&error.to_string(), ERROR_LENGTH));
            }
        }
        self.capture.in_step = false;
    }

    fn lifeline(&mut self, actor: ActorRef) -> usize {
        let Capture { place, lifelines, nodes, .. } = &mut self.capture;
        let (place, actor) = nodes.behind(*place, actor);
        *lifelines.entry((place, actor)).or_insert_with(|| {
            let node = nodes.prefix(place);
            let (address, states) = (actor.address(), String::new());
            self.actors.push(Lifeline { node, address, kind: None, states });
            self.actors.len() - 1
        })
    }

    pub(super) fn begin_step(&mut self, delivery: Option<Delivery>, text: String) {
        let (notes, states) = Default::default();
        self.steps.push(Step { time: self.capture.now, delivery, text, notes, states });
        self.capture.in_step = true;
    }

    fn note(&mut self, actor: ActorRef, text: String) -> usize {
        if !self.capture.in_step || self.steps.is_empty() {
            let is_start =
                self.capture.now == 0 && self.steps.last().is_none_or(|step| step.text == START);
            self.begin_step(None, if is_start { START } else { "between turns" }.into());
        }
        let (lifeline, last) = (self.lifeline(actor), self.steps.len() - 1);
        self.steps[last].notes.push((lifeline, text));
        lifeline
    }

    fn set_states(&mut self, lifeline: usize, states: String) {
        if self.actors[lifeline].states != states {
            self.actors[lifeline].states.clone_from(&states);
            let changes = self.steps.last_mut().map_or(&mut self.opening, |step| &mut step.states);
            changes.push((lifeline, states));
        }
    }

    pub(super) fn end_states(&mut self, lifeline: usize, how: &str) {
        let states = &self.actors[lifeline].states;
        if !states.is_empty() && !states.ends_with(')') {
            self.set_states(lifeline, format!("{states} ({how})"));
        }
    }

    fn transition(&mut self, transition: &Transition) {
        let Transition { actor, chart, source, trigger, target, .. } = *transition;
        let arrow = target.map(|target| format!(" => {target}")).unwrap_or_default();
        let lifeline = self.note(actor, format!("{source} + {trigger}{arrow}"));
        self.actors[lifeline].kind.get_or_insert_with(|| chart.into());
        self.capture.stirred.push(actor);
        // A chart that has reached its end is gone by the next look.
        let ends = |info: &ChartInfo| {
            let target = info.rows.get(transition.row).and_then(|row| row.target);
            let state = target.map(|target| &info.states[target]);
            state.is_some_and(|state| {
                state.kind == crate::StateKind::Final && state.parent.is_none()
            })
        };
        if let Some(target) = target.filter(|_| ChartInfo::of(transition.table).is_some_and(ends)) {
            self.set_states(lifeline, target.into());
        }
    }
}

impl<M: Message + Debug> Observer<M> for Trace {
    fn delivered(&mut self, entry: &LogEntry, payload: Option<&M>) {
        let execution = self.capture.nodes.begin_turn(self.capture.place, entry);
        let Some(execution) = execution else { return };
        let from = self.capture.relayed.remove(&(self.capture.place, entry.sequence));
        let (from, to) =
            (from.unwrap_or(entry.from).map(|from| self.lifeline(from)), self.lifeline(entry.to));
        let fuel = entry.remaining_fuel;
        let text = match payload {
            Some(payload) => format!("{payload:?}"),
            None => short_name(payload_name(M::NAMES, entry.payload_index)).into(),
        };
        self.capture.stirred.clear();
        self.capture.unexplained.clear();
        self.begin_step(Some(Delivery { from, to, execution, fuel }), text);
    }

    fn noticed(&mut self, notice: &Notice) {
        match *notice {
            Notice::Transition(ref transition) => self.transition(transition),
            Notice::Ended { actor, status }
                if !self.capture.nodes.is_agent(self.capture.place, actor) =>
            {
                let lifeline = self.note(actor, format!("ended: {status}"));
                self.end_states(lifeline, &status.to_string());
                if status == Status::Error {
                    let step = self.steps.len() - 1;
                    self.capture.unexplained.push((actor, step, self.steps[step].notes.len() - 1));
                }
            }
            Notice::Dropped { to, payload_index, .. } => {
                self.note(to, format!("dropped {}", payload_name(M::NAMES, payload_index)));
            }
            Notice::Relayed { sequence, by } => {
                self.capture.relayed.insert((self.capture.place, sequence), by);
            }
            Notice::Requested { request, by: Some(asker) } => {
                self.capture.nodes.add_request(self.capture.place, request, asker);
            }
            Notice::Requested { request, by: None } => {
                let lifeline = self.lifeline(request);
                self.actors[lifeline].kind = Some("Ask".into());
            }
            Notice::Answered { by: Some(actor), payload_index }
                if !self.capture.nodes.is_agent(self.capture.place, actor) =>
            {
                self.note(actor, format!("answered {}", payload_name(M::NAMES, payload_index)));
            }
            Notice::Unhandled { actor, .. } => _ = self.note(actor, "unhandled".into()),
            _ => {}
        }
    }
}

/// `shop::Till<u8>` as `Till`.
fn short_name(path: &str) -> &str {
    let path = path.split('<').next().unwrap_or(path);
    path.rsplit("::").next().unwrap_or(path)
}
