//! The tables as they were written.

use std::collections::HashSet;

use proc_macro2::{Group, Ident, TokenStream};
use syn::{Attribute, Type};

use super::tree::flatten;
use crate::tokens::{name, text};

/// How deep states may nest, and a guard's operators. Real charts stay under ten.
pub const MAX_DEPTH: usize = 32;

/// How many states and histories a chart may have.
pub const MAX_STATES: usize = 4096;

/// How many pairs of a source and a trigger a table may have: four for each possible state.
pub const MAX_CASES: usize = 16_384;

#[derive(Default)]
pub struct Syntax {
    /// The word `states`.
    pub keyword: Option<Ident>,
    pub states: Vec<State>,
    pub rows: Vec<Row>,
    /// Every name in the rows, even in those that did not parse, for an editor to complete.
    pub mentions: Vec<Mention>,
}

impl Syntax {
    /// The states and histories, each name once, even if the table has mistakes.
    pub fn distinct_states(&self) -> impl Iterator<Item = &State> {
        let (mut states, mut histories, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        flatten(&self.states, None, &mut states, &mut histories);
        let all = states.into_iter().chain(histories).map(|(state, _)| state);
        all.filter(move |state| seen.insert(name(&state.ident)))
    }
}

pub enum Mention {
    State(Ident),
    Event(TokenStream),
    Method(Ident),
}

pub struct State {
    pub attributes: Vec<Attribute>,
    pub initial: Option<Ident>,
    pub form: Form,
    pub ident: Ident,
    pub data: Option<Type>,
    /// The data's type with its author's spacing, which parsing loses.
    pub data_text: Option<String>,
    pub children: Vec<State>,
    pub default: Option<Ident>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    Parallel,
    Final,
    History,
    DeepHistory,
}

impl Form {
    pub fn is_history(self) -> bool {
        matches!(self, Self::History | Self::DeepHistory)
    }
}

pub struct Row {
    pub attributes: Vec<Attribute>,
    /// All of it, to underline.
    pub tokens: TokenStream,
    /// States, or one `_`.
    pub sources: Vec<Ident>,
    pub triggers: Vec<Trigger>,
    /// The guard, and its brackets.
    pub guard: Option<(Guard, Group)>,
    pub actions: Vec<Action>,
    pub target: Option<Ident>,
}

pub struct Trigger {
    pub kind: TriggerKind,
    pub tokens: TokenStream,
    /// An event's last segment; anything else as written.
    pub text: String,
}

pub enum TriggerKind {
    Event(Box<Type>),
    Any,
    Entry,
    Exit,
    Always,
    Done,
    After(TokenStream),
}

pub enum Guard {
    Method(Ident),
    In(Ident),
    Not(Box<Guard>),
    All(Vec<Guard>),
    Any(Vec<Guard>),
}

impl Guard {
    /// Its methods and `in`s, left to right.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Method(_) | Self::In(_) => vec![self],
            Self::Not(inner) => inner.leaves(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::leaves).collect(),
        }
    }
}

pub enum Action {
    Method(Ident),
    Raise(Ident, TokenStream),
    Defer(Ident),
    Ignore(Ident),
}

impl Action {
    pub fn text(&self) -> String {
        match self {
            Self::Raise(_, event) => format!("raise({})", text(event)),
            Self::Method(word) | Self::Defer(word) | Self::Ignore(word) => name(word),
        }
    }
}

impl Row {
    pub fn guard_text(&self) -> Option<String> {
        self.guard.as_ref().map(|(_, brackets)| text(brackets.stream()))
    }

    pub fn defers(&self) -> bool {
        matches!(self.actions[..], [Action::Defer(_)])
    }

    /// Its sources, its triggers and guard, its actions and its target; the last two may be empty.
    pub fn columns(&self) -> [String; 4] {
        let sources = Vec::from_iter(self.sources.iter().map(name)).join(" | ");
        let triggers =
            Vec::from_iter(self.triggers.iter().map(|trigger| trigger.text.as_str())).join(" | ");
        let guard = self.guard_text().map(|guard| format!(" [{guard}]")).unwrap_or_default();
        let actions =
            Vec::from_iter(self.actions.iter().map(|action| format!("/ {}", action.text())))
                .join(" ");
        let target =
            self.target.as_ref().map(|target| format!("=> {}", name(target))).unwrap_or_default();
        [sources, format!("+ {triggers}{guard}"), actions, target]
    }

    pub fn text(&self) -> String {
        Vec::from_iter(self.columns().into_iter().filter(|column| !column.is_empty())).join(" ")
    }
}

impl Syntax {
    /// The first spelling of each event.
    pub fn events(&self) -> impl Iterator<Item = &Type> {
        let mut seen = std::collections::HashSet::new();
        self.rows.iter().flat_map(|row| &row.triggers).filter_map(move |trigger| {
            match &trigger.kind {
                TriggerKind::Event(event) if seen.insert(&trigger.text) => Some(&**event),
                _ => None,
            }
        })
    }
}
