//! Showing several nodes as one system: a message goes from its sender to its receiver, and the
//! protocol's own actors, its agents, stay out of sight.

use std::collections::BTreeMap;

use super::Trace;
use super::step::{Cause, EventKind, Step};
use crate::remote::Node;
use crate::{ActorRef, CorrelationId, Description, LogEntry};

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
    pub names: Vec<String>,
    /// Each with the actor that it stands for, once that is known.
    agents: BTreeMap<Actor, Option<Actor>>,
    /// New agents, and proxies for names that are not exported yet.
    unresolved: Vec<Actor>,
    /// An execution is shown under its name on the node where it began.
    executions: BTreeMap<SharedName, String>,
    /// The executions of agents' turns that their protocol has yet to collect.
    leaving: Vec<(Place, CorrelationId, String)>,
    /// That of the last turn, if it became a step.
    shown: Option<CorrelationId>,
}

impl Nodes {
    /// Whether a new actor is an agent. Imports make some during a node's set-up.
    pub fn claims(&self, actor: Option<Description>, by_protocol: bool) -> bool {
        let is_of_protocol = |actor: Description| actor.logic.starts_with("xactor::remote::");
        !self.names.is_empty() && (by_protocol || actor.is_some_and(is_of_protocol))
    }

    pub fn add_agent(&mut self, place: Place, actor: ActorRef) {
        self.agents.insert((place, actor), None);
        self.unresolved.push((place, actor));
    }

    /// A request is shown as its asker.
    pub fn add_request(&mut self, place: Place, request: ActorRef, asker: ActorRef) {
        self.agents.insert((place, request), Some((place, asker)));
    }

    pub fn is_agent(&self, place: Place, actor: ActorRef) -> bool {
        self.agents.contains_key(&(place, actor))
    }

    /// An address, and each that it stands for in turn.
    pub fn hops(&self, place: Place, actor: ActorRef) -> impl Iterator<Item = Actor> {
        let hops = std::iter::successors(Some((place, actor)), |hop| *self.agents.get(hop)?);
        // Exports of imports can form a ring.
        hops.take(self.agents.len() + 1)
    }

    /// The actor that an address leads to, through any number of relays.
    pub fn behind(&self, place: Place, actor: ActorRef) -> Actor {
        self.hops(place, actor).last().unwrap_or((place, actor))
    }

    /// Each restart adds a prime, since the new life uses the same addresses again.
    pub fn prefix(&self, place: Place) -> String {
        let primes = "'".repeat(place.life as usize);
        self.names.get(place.node).map(|name| format!("{name}{primes}/")).unwrap_or_default()
    }

    /// The name of the turn's execution, unless the turn is an agent's.
    pub fn begin_turn(&mut self, place: Place, entry: &LogEntry) -> Option<String> {
        let execution = format!("{}{}", self.prefix(place), entry.correlation);
        if self.is_agent(place, entry.to) {
            self.leaving.push((place, entry.correlation, execution));
            return None;
        }
        self.shown = Some(entry.correlation);
        Some(execution)
    }
}

impl Trace {
    pub(in crate::sim) fn name_node(&mut self, name: &str) {
        self.capture.nodes.names.push(name.into());
    }

    /// Says which scheduler the next calls come from.
    pub(in crate::sim) fn focus(&mut self, place: Place, now: u64) {
        (self.capture.place, self.capture.now) = (place, now);
    }

    /// Adds something that is no turn.
    pub(in crate::sim) fn event(
        &mut self,
        now: u64,
        kind: EventKind,
        nodes: &[usize],
        text: String,
    ) {
        self.capture.now = now;
        self.begin_step(Cause::Event(kind, nodes.into()), text);
        self.capture.in_step = false;
    }

    /// Has the next notices belong to the last event, which caused them.
    pub(in crate::sim) fn continue_event(&mut self) {
        self.capture.in_step = true;
    }

    /// Marks the charts of the node in focus, which has crashed.
    pub(in crate::sim) fn lose_node(&mut self) {
        let [first, last] =
            [0, u64::MAX].map(|it| (self.capture.place, ActorRef::from_address(it)));
        let lost = self.capture.lifelines.range(first..=last);
        for lifeline in Vec::from_iter(lost.map(|(_, &lifeline)| lifeline)) {
            self.end_states(lifeline, "crashed");
        }
    }

    /// Asks the protocol of the node in focus whom its new agents stand for.
    pub(in crate::sim) fn resolve_proxies<M: 'static>(&mut self, protocol: &Node<M>) {
        let Nodes { names, agents, unresolved, .. } = &mut self.capture.nodes;
        unresolved.retain(|&(place, agent)| {
            if place != self.capture.place {
                return true;
            }
            let target = protocol.stands_for(agent).and_then(|(name, life, actor)| {
                Some((Place { node: names.iter().position(|node| node == name)?, life }, actor))
            });
            agents.insert((place, agent), target);
            target.is_none() && protocol.is_proxy(agent)
        });
    }

    /// Notes the shared names of the executions whose mail that protocol has just collected.
    pub(in crate::sim) fn follow_executions<M: 'static>(&mut self, protocol: &Node<M>) {
        let Nodes { executions, leaving, .. } = &mut self.capture.nodes;
        for (_, execution, local) in leaving.extract_if(.., |it| it.0 == self.capture.place) {
            if let Some(name) = protocol.execution_name(execution) {
                executions.entry(name).or_insert(local);
            }
        }
    }

    /// Renames the last turn's execution, if that came from another node.
    pub(in crate::sim) fn name_execution<M: 'static>(&mut self, protocol: &Node<M>) {
        let Nodes { executions, shown, .. } = &mut self.capture.nodes;
        if let Some(name) = shown.take().and_then(|execution| protocol.execution_name(execution))
            && let Some(delivery) = self.steps.last_mut().and_then(Step::delivery_mut)
        {
            let shared = executions.entry(name).or_insert_with(|| delivery.execution.clone());
            delivery.execution.clone_from(shared);
        }
    }
}
