//! The tables as they were written.

use std::collections::HashSet;

use proc_macro2::{Group, Ident, TokenStream};
use syn::{Attribute, LitStr, Type};

use crate::lists::{Expand, listed};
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
    /// A block, or arguments in their parentheses.
    Expression(Group),
}

pub struct State {
    pub attributes: Vec<Attribute>,
    pub initial: Option<Ident>,
    pub form: Form,
    pub ident: Ident,
    pub data: Option<Type>,
    /// The data's type with its author's spacing, which parsing loses.
    pub data_text: Option<String>,
    /// The events of a sub-chart, if the state lists them.
    pub events: Option<Vec<Type>>,
    pub aliases: Vec<LitStr>,
    pub children: Vec<State>,
    pub default: Option<Ident>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    Parallel,
    Final,
    Chart,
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
    /// `[else]`, which is no guard.
    pub otherwise: Option<Group>,
    pub actions: Vec<Action>,
    pub reenter: Option<Ident>,
    /// Several for a fork.
    pub targets: Vec<Ident>,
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
    Initial,
    After(TokenStream),
    Every(TokenStream),
}

impl Trigger {
    pub fn delay(&self) -> Option<&TokenStream> {
        match &self.kind {
            TriggerKind::After(delay) | TriggerKind::Every(delay) => Some(delay),
            _ => None,
        }
    }
}

/// A method, as a row names it.
pub struct Call {
    pub ident: Ident,
    /// For its last parameters.
    pub arguments: Vec<TokenStream>,
    pub parentheses: Option<Group>,
}

impl Call {
    pub fn text(&self) -> String {
        name(&self.ident) + &self.parentheses.as_ref().map(text).unwrap_or_default()
    }
}

pub enum Guard {
    Method(Call),
    Expression(Group),
    In(Ident),
    Not(Box<Guard>),
    All(Vec<Guard>),
    Any(Vec<Guard>),
}

impl Guard {
    /// Its methods, expressions and `in`s, left to right.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Method(_) | Self::Expression(_) | Self::In(_) => vec![self],
            Self::Not(inner) => inner.leaves(),
            Self::All(parts) | Self::Any(parts) => parts.iter().expand(Self::leaves).collect(),
        }
    }

    /// The states that it has found active when it comes to `leaf`, or else once it has passed.
    pub fn proves(&self, leaf: Option<&Self>) -> Vec<&Ident> {
        let is_it = |other: &Self| leaf.is_some_and(|leaf| std::ptr::eq(leaf, other));
        let holds_leaf = |part: &&Self| part.leaves().into_iter().any(is_it);
        let (parts, is_all) = match self {
            Self::In(state) if !is_it(self) => return vec![state],
            Self::Method(_) | Self::Expression(_) | Self::In(_) => return Vec::new(),
            Self::Not(inner) => (std::slice::from_ref(&**inner), false),
            Self::Any(parts) => (parts.as_slice(), false),
            Self::All(parts) => (parts.as_slice(), true),
        };
        let passed = parts.iter().take_while(|part| is_all && !holds_leaf(part));
        let on_the_way = parts.iter().find(holds_leaf).map(|part| part.proves(leaf));
        passed.expand(|part| part.proves(None)).chain(on_the_way.into_iter().flatten()).collect()
    }
}

pub enum Action {
    Method(Call),
    Block(Group),
    Invoke(Ident, Call),
    Raise(Ident, TokenStream),
    Defer(Ident),
    Ignore(Ident),
}

impl Action {
    pub fn call(&self) -> Option<&Call> {
        if let Self::Method(call) | Self::Invoke(_, call) = self { Some(call) } else { None }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Method(call) => call.text(),
            Self::Block(block) => text(block),
            Self::Invoke(_, call) => format!("invoke({})", call.text()),
            Self::Raise(_, event) => format!("raise({})", text(event)),
            Self::Defer(word) | Self::Ignore(word) => name(word),
        }
    }
}

impl Row {
    pub fn guard_text(&self) -> Option<String> {
        let brackets = self.guard.as_ref().map(|(_, brackets)| brackets);
        brackets.or(self.otherwise.as_ref()).map(|brackets| text(brackets.stream()))
    }

    pub fn guard_leaves(&self) -> impl Iterator<Item = &Guard> {
        self.guard.iter().expand(|(guard, _)| guard.leaves())
    }

    pub fn guard_calls(&self) -> impl Iterator<Item = &Call> {
        self.guard_leaves()
            .filter_map(|it| if let Guard::Method(call) = it { Some(call) } else { None })
    }

    pub fn is_initial(&self) -> bool {
        self.triggers.iter().any(|trigger| matches!(trigger.kind, TriggerKind::Initial))
    }

    pub fn defers(&self) -> bool {
        matches!(self.actions[..], [Action::Defer(_)])
    }

    /// Its sources, its triggers and guard, its actions and its target; the last two may be empty.
    pub fn columns(&self) -> [String; 4] {
        let sources = listed(self.sources.iter().map(name)).join(" | ");
        let triggers =
            listed(self.triggers.iter().map(|trigger| trigger.text.as_str())).join(" | ");
        let guard = self.guard_text().map(|guard| format!(" [{guard}]")).unwrap_or_default();
        let actions =
            listed(self.actions.iter().map(|action| format!("/ {}", action.text()))).join(" ");
        let targets = listed(self.targets.iter().map(name)).join(" & ");
        let reenter = if self.reenter.is_some() { "reenter " } else { "" };
        let target = if targets.is_empty() { targets } else { format!("=> {reenter}{targets}") };
        [sources, format!("+ {triggers}{guard}"), actions, target]
    }

    pub fn text(&self) -> String {
        listed(self.columns().into_iter().filter(|column| !column.is_empty())).join(" ")
    }
}

impl Syntax {
    /// Each spelling of each event, in the rows and in the lists of sub-charts.
    pub fn events(&self) -> impl Iterator<Item = &Type> {
        let triggers = self.rows.iter().expand(|row| &row.triggers);
        let named = triggers.filter_map(|trigger| match &trigger.kind {
            TriggerKind::Event(event) => Some((text(&trigger.tokens), &**event)),
            _ => None,
        });
        let listed = self.distinct_states().expand(|state| state.events.iter().flatten());
        let mut seen = HashSet::new();
        let all = named.chain(listed.map(|event| (text(event), event)));
        all.filter_map(move |(spelling, event)| seen.insert(spelling).then_some(event))
    }
}

type Flat<'a> = Vec<(&'a State, Option<usize>)>;

/// Lists states and histories in declaration order, each with its parent.
pub fn flatten<'a>(
    level: &'a [State],
    parent: Option<usize>,
    states: &mut Flat<'a>,
    histories: &mut Flat<'a>,
) {
    for written in level {
        if written.form.is_history() {
            histories.push((written, parent));
        } else {
            states.push((written, parent));
            flatten(&written.children, Some(states.len() - 1), states, histories);
        }
    }
}
