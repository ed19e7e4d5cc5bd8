//! The format of a snapshot. Saving and loading fill in the same structs with types of their own.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::info::ChartInfo;

pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Machine", expecting = "the snapshot of a machine")]
pub struct Snapshot<States, Data, StateData, Histories, Waits, Held> {
    #[serde(deserialize_with = "known_version")]
    pub format: u32,
    /// The [`shape`] of the chart that was saved.
    pub shape: u32,
    pub started: bool,
    /// The active leaves.
    pub states: States,
    pub data: Data,
    /// A map from states to their data.
    pub state_data: StateData,
    pub histories: Histories,
    pub waits: Waits,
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

const fn fnv(mut hash: u32, text: &str) -> u32 {
    let mut at = 0;
    while at < text.len() {
        hash = (hash ^ text.as_bytes()[at] as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    hash
}
