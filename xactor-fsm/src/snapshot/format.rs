//! The format of a snapshot. Saving and loading fill in the same structs with types of their own.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::info::{ChartInfo, WaitInfo};

pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Machine", expecting = "the snapshot of a machine")]
pub struct Snapshot<States, Data, StateData, Histories, Waits, Done, Held> {
    #[serde(deserialize_with = "known_version")]
    pub format: u32,
    /// The [`shape`] of the chart that was saved.
    pub shape: u32,
    /// The [`table`] under which it has come to rest; `None` if it has yet to.
    pub settled: Option<u32>,
    pub started: bool,
    /// The active leaves.
    pub states: States,
    pub data: Data,
    /// A map from states to their data.
    pub state_data: StateData,
    pub histories: Histories,
    pub waits: Waits,
    /// The states whose `done` rows have been tried since they became done.
    pub done: Done,
    /// `None` for the default.
    pub held_limit: Option<u64>,
    /// Oldest first.
    pub held: Held,
}

#[derive(Serialize, Deserialize)]
pub struct History<Name, States> {
    pub history: Name,
    pub states: States,
}

#[derive(Serialize, Deserialize)]
pub struct NamedWait<State, Text> {
    /// `_` for the whole chart.
    pub state: State,
    pub name: Text,
    /// See [`row_of`].
    pub row: u32,
    pub status: Status,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It has fired, or was never begun.
    Over,
    Armed {
        left: u64,
        period: u64,
        order: u64,
    },
    Invoked,
    /// Invoked by an entity, under this serial.
    Work(u64),
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(D::Error::custom(format_args!(
            "the snapshot has format {other}, and this release of xactor reads format {VERSION}"
        ))),
    }
}

/// A hash of the states and their nesting, whatever their order. States that a snapshot lacks are
/// new if this has changed, and have been lost if not.
pub const fn shape(chart: &ChartInfo) -> u32 {
    let (mut sum, mut place) = (0_u32, 0);
    while place < chart.states.len() {
        let state = &chart.states[place];
        let around = if let Some(parent) = state.parent { chart.states[parent].name } else { "" };
        sum = sum.wrapping_add(fnv(fnv(0x811c_9dc5, around).rotate_left(1), state.name));
        place += 1;
    }
    sum
}

/// A hash of all in a chart and its sub-charts that decides whether a machine is at rest.
pub const fn table(chart: &ChartInfo) -> u32 {
    let (mut hash, mut place) = (shape(chart), 0);
    while place < chart.states.len() {
        let state = &chart.states[place];
        let inner = if let Some(inner) = state.chart { table(inner) } else { state.kind as u32 };
        hash = mix(fnv(hash, state.name), inner);
        place += 1;
    }
    place = 0;
    while place < chart.rows.len() {
        let row = &chart.rows[place];
        let (mut sources, mut triggers) = (row.sources, row.triggers);
        while let [source, rest @ ..] = sources {
            (hash, sources) = (mix(hash, *source as u32), rest);
        }
        while let [trigger, rest @ ..] = triggers {
            (hash, triggers) = (fnv(hash, trigger), rest);
        }
        let defers = matches!(row.actions, [action] if matches!(action.as_bytes(), b"defer"));
        hash =
            mix(if let Some(guard) = row.guard { fnv(hash, guard) } else { hash }, defers as u32);
        place += 1;
    }
    hash
}

/// A hash of the guard, actions and targets of a wait's row.
pub fn row_of(chart: &ChartInfo, wait: &WaitInfo) -> u32 {
    let row = &chart.rows[wait.row];
    let targets = row.targets.iter().map(|&target| chart.states[target].name);
    let parts = row.guard.into_iter().chain(row.actions.iter().copied()).chain(targets);
    parts.fold(0x811c_9dc5, |hash, part| fnv(hash.rotate_left(1), part))
}

const fn mix(hash: u32, value: u32) -> u32 {
    (hash ^ value).wrapping_mul(0x0100_0193)
}

/// Spacing is rustfmt's to change, and does not count.
const fn fnv(mut hash: u32, text: &str) -> u32 {
    let mut at = 0;
    while at < text.len() {
        if text.as_bytes()[at] != b' ' {
            hash = mix(hash, text.as_bytes()[at] as u32);
        }
        at += 1;
    }
    hash
}
