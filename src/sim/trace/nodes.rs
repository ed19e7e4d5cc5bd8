//! Showing several nodes as one system: a message goes from its sender to its receiver, and the
//! protocol's own actors, its agents, stay out of sight.

use std::collections::BTreeMap;

use super::Trace;
use crate::{ActorRef, Description, LogEntry};

/// One scheduler: a node and which of its lives, or the default for a lone one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub node: usize,
    pub life: u64,
}

type Actor = (Place, ActorRef);

/// What the protocol calls an execution on every node.
type SharedName = (u32, u64, u64);

#[derive(Clone, Default)]
pub struct Nodes {
    names: Vec<String>,
    /// Each with the actor that it stands for, once that is known.
    agents: BTreeMap<Actor, Option<Actor>>,
    /// An execution is shown under its name on the node where it began.
    executions: BTreeMap<SharedName, String>,
    /// The last turn's execution, and whether that turn became a step.
    last_turn: (String, bool),
}

impl Nodes {
    /// Whether a new actor is an agent. Imports make some during a node's set-up.
    pub fn claims(&self, actor: Option<Description>, by_protocol: bool) -> bool {
        let is_of_protocol = |actor: Description| actor.logic.starts_with("xactor::remote::");
        !self.names.is_empty() && (by_protocol || actor.is_some_and(is_of_protocol))
    }

    pub fn add_agent(&mut self, place: Place, actor: ActorRef) {
        self.agents.insert((place, actor), None);
    }

    pub fn is_agent(&self, place: Place, actor: ActorRef) -> bool {
        self.agents.contains_key(&(place, actor))
    }

    /// The actor that an address leads to, through any number of relays.
    pub fn behind(&self, place: Place, actor: ActorRef) -> Actor {
        let hops = std::iter::successors(Some((place, actor)), |hop| *self.agents.get(hop)?);
        // Exports of imports can form a ring.
        hops.take(self.agents.len() + 1).last().unwrap_or((place, actor))
    }

    /// Each restart adds a prime, since the new life uses the same addresses again.
    pub fn prefix(&self, place: Place) -> String {
        let primes = "'".repeat(place.life as usize);
        self.names.get(place.node).map(|name| format!("{name}{primes}/")).unwrap_or_default()
    }

    /// The name of the turn's execution, unless the turn is an agent's.
    pub fn begin_turn(&mut self, place: Place, entry: &LogEntry) -> Option<String> {
        let execution = format!("{}{}", self.prefix(place), entry.correlation);
        self.last_turn = (execution, !self.is_agent(place, entry.to));
        self.last_turn.1.then(|| self.last_turn.0.clone())
    }
}

impl Trace {
    pub(in crate::sim) fn name_node(&mut self, name: &str) {
        self.camera.nodes.names.push(name.into());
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

    /// Marks the charts of the node in focus, which has crashed.
    pub(in crate::sim) fn lose_node(&mut self) {
        let lost = self.camera.lifelines.range(all_at(self.camera.place));
        for lifeline in Vec::from_iter(lost.map(|(_, &lifeline)| lifeline)) {
            self.end_states(lifeline, "crashed");
        }
        self.camera.in_step = false;
    }

    /// Asks for the node, life and actor behind each agent in focus that has none yet.
    pub(in crate::sim) fn resolve_stand_ins<'a>(
        &mut self,
        stands_for: impl Fn(ActorRef) -> Option<(&'a str, u64, ActorRef)>,
    ) {
        let Nodes { names, agents, .. } = &mut self.camera.nodes;
        let agents = agents.range_mut(all_at(self.camera.place));
        for (&(_, agent), target) in agents.filter(|(_, target)| target.is_none()) {
            *target = stands_for(agent).and_then(|(name, life, actor)| {
                Some((Place { node: names.iter().position(|node| node == name)?, life }, actor))
            });
        }
    }

    /// Says that the last turn's execution is known to other nodes.
    pub(in crate::sim) fn share_execution(&mut self, name: SharedName) {
        let Nodes { executions, last_turn: (local, is_shown), .. } = &mut self.camera.nodes;
        let shared = executions.entry(name).or_insert_with(|| local.clone());
        let last_turn = self.steps.iter_mut().rev().find_map(|step| step.delivery.as_mut());
        if let Some(delivery) = last_turn.filter(|_| *is_shown) {
            delivery.execution.clone_from(shared);
        }
    }
}

fn all_at(place: Place) -> std::ops::RangeInclusive<Actor> {
    (place, ActorRef::from_address(0))..=(place, ActorRef::from_address(u64::MAX))
}
