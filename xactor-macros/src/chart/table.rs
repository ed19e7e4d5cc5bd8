//! The rows with their states resolved, split into one case for each source and trigger.

use std::collections::HashMap;

use proc_macro2::Ident;
use syn::Type;

use super::route::{self, Route};
use super::shape::is_well_formed;
use super::syntax::{Guard, Row, Trigger, TriggerKind};
use super::tree::{StateId, Tree};
use crate::errors::Errors;
use crate::lists::listed;
use crate::spelling::is_same_type;
use crate::tokens::squashed;

pub struct Table<'a> {
    pub rows: &'a [Row],
    /// In table order.
    pub cases: Vec<Case<'a>>,
    /// The events of the table, in order of first mention.
    pub events: Vec<(&'a str, &'a Type)>,
    /// The rows that have a mistake, and so no cases.
    pub broken: Vec<&'a Row>,
    by_state: Vec<Vec<usize>>,
    /// The events that have each last segment.
    event_ids: HashMap<String, Vec<usize>>,
}

pub struct Case<'a> {
    pub id: usize,
    pub row: &'a Row,
    pub row_index: usize,
    pub source: StateId,
    pub source_ident: &'a Ident,
    pub trigger: &'a Trigger,
    pub trigger_index: usize,
    pub on: On,
    pub route: Option<Route>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum On {
    /// An index into the table's events.
    Event(usize),
    Any,
    Entry,
    Exit,
    Always,
    Done,
    Initial,
    /// `after` or `every`.
    Timer,
}

impl On {
    pub fn is_message(self) -> bool {
        matches!(self, Self::Event(_) | Self::Any)
    }
}

impl<'a> Table<'a> {
    pub fn resolve(rows: &'a [Row], tree: &Tree<'_>, errors: &mut Errors) -> Self {
        let mut table = Self {
            rows,
            cases: Vec::new(),
            events: Vec::new(),
            broken: Vec::new(),
            event_ids: HashMap::new(),
            by_state: vec![Vec::new(); tree.root() + 1],
        };
        for (row_index, row) in rows.iter().enumerate() {
            let ons = listed(row.triggers.iter().map(|trigger| table.on(trigger)));
            let is_well_formed = is_well_formed(row, errors);
            let Some(routes) = routes(row, tree, errors).filter(|_| is_well_formed) else {
                table.broken.push(row);
                continue;
            };
            for ((source, route), source_ident) in routes.into_iter().zip(&row.sources) {
                for (trigger_index, (trigger, &on)) in row.triggers.iter().zip(&ons).enumerate() {
                    let id = table.cases.len();
                    table.by_state[source].push(id);
                    table.cases.push(Case {
                        id,
                        row,
                        row_index,
                        source,
                        source_ident,
                        trigger,
                        trigger_index,
                        on,
                        route: route.clone(),
                    });
                }
            }
        }
        table
    }

    /// Whether these cases name each of the table's events, and whether one of them has `_`.
    pub fn events_named_by<'c>(
        &self,
        cases: impl Iterator<Item = &'c Case<'c>>,
    ) -> (Vec<bool>, bool) {
        let (mut named, mut has_any) = (vec![false; self.events.len()], false);
        for case in cases {
            match case.on {
                On::Event(event) => named[event] = true,
                on => has_any |= on == On::Any,
            }
        }
        (named, has_any)
    }

    pub fn has_event(&self, name: &str) -> bool {
        self.event_ids.contains_key(name)
    }

    /// The event with this last segment that is taken for `ty`.
    pub fn find_event(&self, name: &str, ty: &Type) -> Option<usize> {
        self.event_ids.get(name)?.iter().copied().find(|&id| is_same_type(self.events[id].1, ty))
    }

    /// An event's last segment, or all of it if another has the same.
    pub fn event_text(&self, id: usize) -> String {
        let (name, ty) = self.events[id];
        if self.event_ids[name].len() > 1 { squashed(ty) } else { name.to_owned() }
    }

    pub fn trigger_text(&self, trigger: &Trigger) -> String {
        match &trigger.kind {
            TriggerKind::Event(ty) => {
                self.find_event(&trigger.text, ty).map(|id| self.event_text(id))
            }
            _ => None,
        }
        .unwrap_or_else(|| trigger.text.clone())
    }

    fn on(&mut self, trigger: &'a Trigger) -> On {
        match &trigger.kind {
            TriggerKind::Event(ty) => {
                On::Event(self.find_event(&trigger.text, ty).unwrap_or_else(|| {
                    self.event_ids.entry(trigger.text.clone()).or_default().push(self.events.len());
                    self.events.push((&trigger.text, ty));
                    self.events.len() - 1
                }))
            }
            TriggerKind::Any => On::Any,
            TriggerKind::Entry => On::Entry,
            TriggerKind::Exit => On::Exit,
            TriggerKind::Always => On::Always,
            TriggerKind::Done => On::Done,
            TriggerKind::Initial => On::Initial,
            TriggerKind::After(_) | TriggerKind::Every(_) => On::Timer,
        }
    }

    /// A state's own cases, in table order.
    pub fn of(&self, state: StateId) -> impl Iterator<Item = &Case<'a>> {
        self.by_state[state].iter().map(|&id| &self.cases[id])
    }

    pub fn of_kind(&self, state: StateId, on: On) -> impl Iterator<Item = &Case<'a>> {
        self.of(state).filter(move |case| case.on == on)
    }

    pub fn has(&self, on: On) -> bool {
        self.cases.iter().any(|case| case.on == on)
    }
}

/// Each source, and what the row does from it.
fn routes(
    row: &Row,
    tree: &Tree<'_>,
    errors: &mut Errors,
) -> Option<Vec<(StateId, Option<Route>)>> {
    let mut find_state = |ident: &Ident, may_be_history: bool| {
        let id = tree.find(ident, errors)?;
        let is_wrong = tree[id].is_history() && !may_be_history;
        if is_wrong {
            errors.at(
                ident,
                format!("`{ident}` is a history, which is never active; it can only be a target"),
            );
        }
        (!is_wrong).then_some(id)
    };
    let sources = listed(row.sources.iter().map(|it| find_state(it, row.is_initial())));
    let tested = listed(row.guard_leaves().filter_map(|leaf| match leaf {
        Guard::In(state) => Some(find_state(state, false)),
        _ => None,
    }));
    let targets = route::targets(row, tree, errors).filter(|_| !tested.contains(&None))?;
    let route = |source: Option<StateId>| match source? {
        source if targets.is_empty() => Some((source, None)),
        // `defaults` has reported one that does not lead inside.
        source if row.is_initial() => (tree[source].defaults == targets
            && tree[source].initial_row.is_some())
        .then(|| (source, Some(Route::inside(tree.place_of(source), &targets)))),
        source => Some((source, Some(Route::of(row, source, &targets, tree, errors)?))),
    };
    sources.into_iter().map(route).collect()
}
