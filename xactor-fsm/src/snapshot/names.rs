//! The names in a snapshot, and errors that give them.

use core::fmt;
use core::marker::PhantomData;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer};

use crate::chart::Chart;
use crate::info::ChartInfo;

pub trait Lookup: Sized {
    fn find<E: de::Error>(chart: &ChartInfo, name: &str) -> Result<Self, E>;
}

pub struct Name<T, L>(pub L, pub PhantomData<T>);

pub struct State(pub usize);

pub struct History(pub usize);

/// A state, or the whole chart.
pub struct Owner(pub Option<usize>);

/// The chart's own spelling; `None` if it has no such wait.
pub struct WaitText(pub Option<&'static str>);

fn find<E: de::Error>(chart: &ChartInfo, name: &str, is_history: bool) -> Result<usize, E> {
    let mut states = chart.states.iter();
    let found = states.clone().position(|state| state.name == name);
    let found = found.or_else(|| states.position(|state| state.aliases.contains(&name)));
    found.filter(|&found| chart.states[found].is_history() == is_history).ok_or_else(|| {
        let what = if is_history { "history" } else { "state" };
        let remedy = "if it was renamed, give the new one `#[serde(alias = \"…\")]`";
        misfit(chart.name, format_args!("there is no {what} `{name:.100}`; {remedy}"))
    })
}

impl Lookup for State {
    fn find<E: de::Error>(chart: &ChartInfo, name: &str) -> Result<Self, E> {
        find(chart, name, false).map(Self)
    }
}

impl Lookup for History {
    fn find<E: de::Error>(chart: &ChartInfo, name: &str) -> Result<Self, E> {
        find(chart, name, true).map(Self)
    }
}

impl Lookup for Owner {
    fn find<E: de::Error>(chart: &ChartInfo, name: &str) -> Result<Self, E> {
        Ok(Self(if name == "_" { None } else { Some(find(chart, name, false)?) }))
    }
}

impl Lookup for WaitText {
    fn find<E: de::Error>(chart: &ChartInfo, name: &str) -> Result<Self, E> {
        let text = chart.waits.iter().map(|wait| wait.text).find(|text| is_same_text(text, name));
        Ok(Self(text))
    }
}

/// Spacing is rustfmt's to change.
pub fn is_same_text(a: &str, b: &str) -> bool {
    a.split_whitespace().flat_map(str::chars).eq(b.split_whitespace().flat_map(str::chars))
}

impl<'de, T: Chart, L: Lookup> Deserialize<'de> for Name<T, L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let found = deserializer.deserialize_str(Finder(T::INFO, PhantomData))?;
        Ok(Self(found, PhantomData))
    }
}

struct Finder<L>(&'static ChartInfo, PhantomData<L>);

impl<L: Lookup> Visitor<'_> for Finder<L> {
    type Value = L;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a name in the chart `{}`", self.0.name)
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<L, E> {
        L::find(self.0, name)
    }
}

pub fn name<T: Chart>(state: usize) -> &'static str {
    T::INFO.states[state].name
}

pub fn about<T: Chart, E: de::Error>(state: usize, what: &str) -> E {
    misfit(T::INFO.name, format_args!("the state `{}` {what}", T::INFO.states[state].name))
}

/// An error about a snapshot that the chart cannot take.
pub fn misfit<E: de::Error>(chart: &str, why: impl fmt::Display) -> E {
    E::custom(format_args!("the snapshot does not fit `{chart}`: {why}"))
}
