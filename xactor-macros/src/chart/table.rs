//! The rows with their states resolved, split into one case for each source and trigger.

use std::collections::BTreeMap;
use std::ops::Range;

use proc_macro2::Ident;
use syn::Type;

use super::syntax::{Action, Guard, Row, Trigger, TriggerKind};
use super::tree::{Kind, StateId, Tree};
use crate::errors::Errors;

pub struct Table<'a> {
    pub rows: &'a [Row],
    /// In table order.
    pub cases: Vec<Case<'a>>,
    /// The events of the table, in order of first mention.
    pub events: Vec<(&'a str, &'a Type)>,
    /// The rows that have a mistake, and so no cases.
    pub broken: Vec<&'a Row>,
    by_state: Vec<Vec<usize>>,
    event_ids: BTreeMap<String, usize>,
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
    After,
}

impl On {
    pub fn is_message(self) -> bool {
        matches!(self, Self::Event(_) | Self::Any)
    }
}

/// What a row with a target replaces.
#[derive(Clone, Copy)]
pub struct Route {
    pub target: StateId,
    /// The innermost state that stays active.
    pub scope: StateId,
    /// The one child of the scope that is left. `None` for a row to a descendant of its source,
    /// which leaves whatever is inside.
    pub leaves: Option<StateId>,
}

impl Route {
    /// The states that it may exit.
    pub fn exits(&self, tree: &Tree<'_>) -> Range<StateId> {
        match self.leaves {
            Some(child) => tree[child].span.clone(),
            None => {
                tree[self.scope].children.first().copied().unwrap_or(0)..tree[self.scope].span.end
            }
        }
    }

    /// The one child of the scope that is entered, where that is known.
    pub fn enters(&self, tree: &Tree<'_>) -> Option<StateId> {
        let replaces_all_regions = self.leaves.is_none() && tree[self.scope].kind == Kind::Parallel;
        tree.child_toward(self.scope, self.target)
            .filter(|&child| !replaces_all_regions && !tree[child].is_history())
    }

    /// The states that it is sure to enter, in declaration order.
    pub fn entered(&self, tree: &Tree<'_>) -> Vec<StateId> {
        let mut entered = Vec::from_iter(self.enters(tree));
        tree.descend(entered.first().copied().unwrap_or(self.scope), self.target, &mut entered);
        if let Some(owner) = tree[self.target].parent.filter(|_| tree[self.target].is_history()) {
            entered.retain(|&state| !tree.is_inside(state, owner));
        }
        entered
    }
}

impl<'a> Table<'a> {
    pub fn resolve(rows: &'a [Row], tree: &Tree<'_>, errors: &mut Errors) -> Self {
        let mut table = Self {
            rows,
            cases: Vec::new(),
            events: Vec::new(),
            broken: Vec::new(),
            event_ids: BTreeMap::new(),
            by_state: vec![Vec::new(); tree.root() + 1],
        };
        for (row_index, row) in rows.iter().enumerate() {
            let ons = Vec::from_iter(row.triggers.iter().map(|trigger| table.on(trigger)));
            let Some(routes) =
                routes(row, tree, errors).filter(|_| is_well_formed(row, &ons, errors))
            else {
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
                        route,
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

    fn on(&mut self, trigger: &'a Trigger) -> On {
        match &trigger.kind {
            TriggerKind::Event(ty) => {
                On::Event(*self.event_ids.entry(trigger.text.clone()).or_insert_with(|| {
                    self.events.push((&trigger.text, ty));
                    self.events.len() - 1
                }))
            }
            TriggerKind::Any => On::Any,
            TriggerKind::Entry => On::Entry,
            TriggerKind::Exit => On::Exit,
            TriggerKind::Always => On::Always,
            TriggerKind::Done => On::Done,
            TriggerKind::After(_) => On::After,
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
    let mut find_state = |ident: &Ident| {
        let id = tree.find(ident, errors)?;
        if tree[id].is_history() {
            errors.at(
                ident,
                format!("`{ident}` is a history, which is never active; it can only be a target"),
            );
        }
        (!tree[id].is_history()).then_some(id)
    };
    let sources = Vec::from_iter(row.sources.iter().map(&mut find_state));
    let tested =
        Vec::from_iter(row.guard.iter().flat_map(|(guard, _)| guard.leaves()).filter_map(|leaf| {
            match leaf {
                Guard::In(state) => Some(find_state(state)),
                _ => None,
            }
        }));
    let target = match &row.target {
        Some(ident) => Some(tree.find(ident, errors)?),
        None => None,
    };
    if tested.contains(&None) {
        return None;
    }
    let route = |source: Option<StateId>| match target {
        Some(target) => Some((source?, Some(route(row, source?, target, tree, errors)?))),
        None => Some((source?, None)),
    };
    sources.into_iter().map(route).collect()
}

fn route(
    row: &Row,
    source: StateId,
    target: StateId,
    tree: &Tree<'_>,
    errors: &mut Errors,
) -> Option<Route> {
    if tree.is_inside(target, source) {
        return Some(Route { target, scope: source, leaves: None });
    }
    let scope = tree.common(source, target);
    let (from, to) = (tree.child_toward(scope, source)?, tree.child_toward(scope, target)?);
    if tree[scope].kind == Kind::Parallel && from != to {
        let [source, target, from, scope] = [source, target, from, scope].map(|id| &tree[id].name);
        errors.at(
            &row.target,
            format!(
                "a row cannot cross from one region to another, and `{source}` is in the region \
                 `{from}` of `{scope}` while `{target}` is not; `raise` an event for the other \
                 region, or make `{scope}` the source"
            ),
        );
        return None;
    }
    Some(Route { target, scope, leaves: Some(from) })
}

/// Reports the parts of a row that do not go together.
fn is_well_formed(row: &Row, ons: &[On], errors: &mut Errors) -> bool {
    let is_hook = ons.iter().any(|on| matches!(on, On::Entry | On::Exit));
    let tests_state = row
        .guard
        .iter()
        .flat_map(|(guard, _)| guard.leaves())
        .any(|leaf| matches!(leaf, Guard::In(_)));
    let is_alone = row.actions.len() == 1 && row.target.is_none();
    let mistake = row.actions.iter().find_map(|action| match action {
        Action::Defer(word) if !ons.iter().all(|on| on.is_message()) => {
            Some((word, "only a message can be deferred; remove `defer`"))
        }
        Action::Defer(word) if !is_alone => Some((
            word,
            "`defer` holds the message and fires nothing, so its row has no other action and no \
             target",
        )),
        Action::Ignore(word) if !is_alone => Some((
            word,
            "`ignore` does nothing, so its row has no other action and no target; remove it",
        )),
        _ => None,
    });
    if let Some((word, mistake)) = mistake {
        errors.at(word, mistake);
    } else if is_hook && row.target.is_some() {
        errors.at(
            &row.target,
            "an `entry` or `exit` row only runs actions; to move on at once, use `always`",
        );
    } else if let Some((_, brackets)) = row.guard.as_ref().filter(|_| is_hook && tests_state) {
        errors.at(
            brackets,
            "during `entry` and `exit` the active states are changing, so `in` has no answer; use \
             an `always` row",
        );
    } else {
        return true;
    }
    false
}
