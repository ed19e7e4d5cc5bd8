//! Filling a trace from one scheduler, or from several.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::mem;

use super::{Delivery, Lifeline, Step, Trace};
use crate::{
    ActorRef, ChartInfo, Error, LogEntry, Message, Notice, Observer, Scheduler, Transition,
    payload_name,
};

/// One scheduler: a node and which of its lives, or the default for a lone one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub node: usize,
    pub life: u64,
}

/// What a trace keeps in mind between calls.
#[derive(Clone, Default)]
pub struct Camera {
    place: Place,
    now: u64,
    node_names: Vec<String>,
    lifelines: BTreeMap<(Place, ActorRef), usize>,
    /// How many of each place's addresses have been looked at.
    addresses_met: BTreeMap<Place, u64>,
    /// The actors whose states may have changed since the last look.
    stirred: Vec<ActorRef>,
    /// Whether notices still belong to the last step.
    in_step: bool,
}

impl Trace {
    pub(in crate::sim) fn name_node(&mut self, name: &str) {
        self.camera.node_names.push(name.into());
    }

    /// Says which scheduler the next calls come from.
    pub(in crate::sim) fn focus(&mut self, place: Place, now: u64) {
        (self.camera.place, self.camera.now) = (place, now);
    }

    /// Adds something that is no turn.
    pub(in crate::sim) fn event(&mut self, now: u64, text: String) {
        self.camera.now = now;
        self.begin_step(None, text);
    }

    /// Marks the charts of a node that has crashed.
    pub(in crate::sim) fn lose(&mut self, place: Place) {
        let [first, last] = [0, u64::MAX].map(|address| (place, ActorRef::from_address(address)));
        let lost = self.camera.lifelines.range(first..=last).map(|(_, &lifeline)| lifeline);
        for lifeline in Vec::from_iter(lost) {
            self.end_states(lifeline, "crashed");
        }
        self.camera.in_step = false;
    }

    /// Reads what an observer cannot see: the time, new actors' types, and active states.
    pub(in crate::sim) fn look<M: Message + Debug>(&mut self, scheduler: &mut Scheduler<M>) {
        self.camera.now = scheduler.now();
        scheduler.record_notices(true);
        scheduler.take_notices().iter().for_each(|notice| Observer::<M>::noticed(self, notice));
        let met = self.camera.addresses_met.entry(self.camera.place).or_default();
        while let next = ActorRef::from_address(*met + 1)
            && scheduler.status_of(next) != Err(Error::UnknownActor(next))
        {
            self.camera.stirred.push(next);
            *met += 1;
        }
        for actor in mem::take(&mut self.camera.stirred) {
            let Some(description) = scheduler.describe(actor) else { continue };
            let lifeline = self.lifeline(actor);
            self.actors[lifeline].kind.get_or_insert_with(|| {
                let chart = ChartInfo::of(description.table);
                chart.map_or(short_name(description.logic), |chart| chart.name).into()
            });
            self.set_states(lifeline, description.states.join(", "));
        }
        self.camera.in_step = false;
    }

    fn lifeline(&mut self, actor: ActorRef) -> usize {
        let Camera { place, lifelines, node_names, .. } = &mut self.camera;
        *lifelines.entry((*place, actor)).or_insert_with(|| {
            // Each restart adds a prime, since the new life uses the same addresses again.
            let name = node_names.get(place.node).cloned().unwrap_or_default();
            let node = name + &"'".repeat(place.life as usize);
            let (address, states) = (actor.address(), String::new());
            self.actors.push(Lifeline { node, address, kind: None, states });
            self.actors.len() - 1
        })
    }

    fn begin_step(&mut self, delivery: Option<Delivery>, text: String) {
        let (notes, states) = Default::default();
        self.steps.push(Step { time: self.camera.now, delivery, text, notes, states });
        self.camera.in_step = true;
    }

    fn note(&mut self, actor: ActorRef, text: String) -> usize {
        if !self.camera.in_step || self.steps.is_empty() {
            self.begin_step(None, "between turns".into());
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

    fn end_states(&mut self, lifeline: usize, how: &str) {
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
        self.camera.stirred.push(actor);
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
        let (from, to) = (entry.from.map(|from| self.lifeline(from)), self.lifeline(entry.to));
        let (execution, fuel) = (entry.correlation.to_string(), entry.remaining_fuel);
        let text = match payload {
            Some(payload) => format!("{payload:?}"),
            None => short_name(payload_name(M::NAMES, entry.payload_index)).into(),
        };
        self.camera.stirred.clear();
        self.begin_step(Some(Delivery { from, to, execution, fuel }), text);
    }

    fn noticed(&mut self, notice: &Notice) {
        match *notice {
            Notice::Transition(ref transition) => self.transition(transition),
            Notice::Ended { actor, status } => {
                let lifeline = self.note(actor, format!("ended: {status}"));
                self.end_states(lifeline, &status.to_string());
            }
            Notice::Dropped { to, payload_index, .. } => {
                self.note(to, format!("dropped {}", payload_name(M::NAMES, payload_index)));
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
