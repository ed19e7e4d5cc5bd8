//! A lane for each actor, which goes on when its node restarts.

use std::collections::BTreeMap;

use serde::Serialize;

use super::super::step::{Lifeline, Source};
use super::charts::Charts;
use crate::store::EntityId;

/// The lane of all that comes from outside.
const OUTSIDE: usize = 0;

#[derive(Serialize)]
pub struct Lanes {
    lanes: Vec<Lane>,
    actors: Vec<Actor>,
}

#[derive(Serialize)]
struct Lane {
    node: Option<usize>,
    name: String,
}

#[derive(Clone, Default, Serialize)]
struct Actor {
    name: String,
    lane: usize,
    chart: Option<usize>,
}

/// What the actors of one lane have in common, beside their node.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identity<'a> {
    /// A type, and how many of that type the set-up had spawned before. An address would not do,
    /// since a later life may spawn something else first.
    SetUp(Option<&'a str>, usize),
    Entity(&'a EntityId),
    Alone(usize),
}

impl Lanes {
    /// They are in the order of their nodes.
    pub fn of(lifelines: &[Lifeline], charts: &mut Charts) -> Self {
        let mut lanes = vec![Lane { node: None, name: "outside".into() }];
        let mut actors = vec![Actor::default(); lifelines.len()];
        let (mut known, mut counts) = (BTreeMap::new(), BTreeMap::new());
        let mut in_order = Vec::from_iter(lifelines.iter().enumerate());
        in_order.sort_by_key(|(_, actor)| (actor.place, actor.address));
        for (index, actor) in in_order {
            let identity = match (&actor.source, actor.kind.as_deref()) {
                (Source::Outside, _) => None,
                (Source::Spawn, _) => Some(Identity::Alone(index)),
                (Source::Entity(entity), _) => Some(Identity::Entity(entity)),
                (Source::SetUp, kind) => {
                    let count = counts.entry((actor.place, kind)).and_modify(|it| *it += 1);
                    Some(Identity::SetUp(kind, *count.or_default()))
                }
            };
            let lane = identity.map_or(OUTSIDE, |identity| {
                *known.entry((actor.place.node, identity)).or_insert_with(|| {
                    let node = (!actor.prefix.is_empty()).then_some(actor.place.node);
                    lanes.push(Lane { node, name: actor.name() });
                    lanes.len() - 1
                })
            });
            let chart = actor.chart.map(|chart| charts.number(chart));
            actors[index] = Actor { name: actor.to_string(), lane, chart };
        }
        Self { lanes, actors }
    }
}
