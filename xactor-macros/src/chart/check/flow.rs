//! Where a chart can go, and where it comes to rest.

use std::collections::HashSet;

use crate::chart::entry::Saved;
use crate::chart::model::Chart;
use crate::chart::route::Route;
use crate::chart::table::{Case, On, Table};
use crate::chart::tree::{Kind, StateId, Tree};
use crate::errors::{Errors, list};
use crate::lists::{Expand, listed};

pub fn every_state_is_reachable(&Chart { tree, table, .. }: &Chart<'_>, errors: &mut Errors) {
    // A mistake that has been reported should not make its state unreachable too.
    let broken = table.broken.iter().expand(|row| &row.targets);
    let broken = broken.filter_map(|target| tree.get(target).or_else(|| tree.guess(target)));
    let excused = tree.states().filter(|&state| {
        let parent =
            tree[state].parent.map(|parent| &tree[parent]).filter(|it| it.initial_row.is_none());
        parent.and_then(|parent| parent.defaults.first()).is_some_and(|&initial| {
            tree[initial].mark().is_none() || initial != state && tree[state].mark().is_some()
        })
    });
    let reached = reach(tree, table, broken.chain(excused));
    for state in tree.states().filter(|&state| !reached[state]) {
        let (node, parent) = (&tree[state], tree[state].parent.unwrap_or(tree.root()));
        let is_duplicate = node.ident().and_then(|ident| tree.get(ident)) != Some(state);
        let is_reported = is_duplicate || matches!(tree[parent].kind, Kind::Final | Kind::Chart);
        if !is_reported && (parent == tree.root() || reached[parent]) {
            let name = &node.name;
            let why = match node.mark() {
                Some(_) => format!(
                    "it is `initial`, but every row that enters `{}` names another state",
                    tree[parent].name
                ),
                None => "no row that can fire leads to it".to_owned(),
            };
            errors.at(
                node.ident(),
                format!(
                    "`{name}` is unreachable: {why}; add one with `=> {name}`, or remove the state"
                ),
            );
        }
    }
}

/// Which states can be entered from the start, or from outside on the way to `more`.
fn reach(tree: &Tree<'_>, table: &Table<'_>, more: impl Iterator<Item = StateId>) -> Vec<bool> {
    let routes_of =
        |state| table.of(state).filter(|it| it.on != On::Initial).filter_map(|it| it.route.clone());
    let mut routes = listed(more.map(|target| Route::inside(tree.root(), &[target])));
    routes.extend(routes_of(tree.root()).chain([Route::inside(tree.root(), &[])]));
    let (mut reached, mut taken) = (vec![false; tree.root()], HashSet::new());
    let restores_child = |reached: &[bool], owner: StateId| {
        tree[owner].histories.iter().any(|&it| reached[it] && tree[it].kind == Kind::History)
    };
    while let Some(route) = routes.pop() {
        if !taken.insert(route.clone()) {
            continue;
        }
        let entry = route.entry(tree, Saved::Nothing);
        for state in entry.states.into_iter().chain(entry.histories) {
            let owner = tree[state].parent.unwrap_or(tree.root());
            if std::mem::replace(&mut reached[state], true) {
                continue;
            }
            routes.extend(routes_of(state));
            // What a deep history restores has been reached. A shallow one enters a child by default.
            if owner != tree.root() && restores_child(&reached, owner) {
                let children =
                    if tree[state].is_history() { &tree[owner].children[..] } else { &[state] };
                routes.extend(
                    children
                        .iter()
                        .filter(|&&it| reached[it])
                        .map(|&it| Route::inside(owner, &[it])),
                );
            }
        }
    }
    reached
}

/// The `always` row that is sure to fire in this leaf.
fn sure_always<'t>(tree: &Tree<'_>, table: &'t Table<'t>, leaf: StateId) -> Option<&'t Case<'t>> {
    let first = tree.line(leaf).find_map(|state| table.of_kind(state, On::Always).next())?;
    // Another region's row would keep an outer one from counting.
    let is_contested = || {
        table.cases.iter().any(|other| {
            other.on == On::Always
                && tree.is_inside(other.source, first.source)
                && tree.are_concurrent(other.source, leaf)
        })
    };
    (first.row.guard.is_none() && (tree[leaf].region == 0 || !is_contested())).then_some(first)
}

pub fn always_rows_come_to_rest(&Chart { tree, table, .. }: &Chart<'_>, errors: &mut Errors) {
    if !table.has(On::Always) {
        return;
    }
    let is_leaf = |state: &StateId| tree[*state].children.is_empty();
    let ends_chart =
        |leaf: StateId| tree[leaf].kind == Kind::Final && tree[leaf].parent == Some(tree.root());
    let forced = listed(tree.states().map(|state| {
        sure_always(tree, table, state).filter(|_| is_leaf(&state) && !ends_chart(state))
    }));
    // The next leaf that is forced on again; a row with no target stays where it is.
    let next = |leaf: StateId| match &forced[leaf]?.route {
        Some(route) => route.entered(tree).into_iter().find(|&state| forced[state].is_some()),
        None => Some(leaf),
    };
    let mut visited = vec![false; tree.state_count];
    for start in tree.states() {
        let mut path = Vec::new();
        let mut leaf = Some(start);
        while let Some(current) = leaf.filter(|&leaf| !std::mem::replace(&mut visited[leaf], true))
        {
            path.push(current);
            leaf = next(current);
        }
        let Some(again) = leaf.and_then(|leaf| path.iter().position(|&seen| seen == leaf)) else {
            continue;
        };
        let names = list(path[again..].iter().map(|&leaf| &tree[leaf].name));
        let row = forced[path[again]].map(|case| &case.row.tokens);
        errors.at(
            row,
            format!(
                "unguarded `always` rows cycle for ever through {names}; add a guard, or a target \
                 that leads out"
            ),
        );
    }
}

pub fn table_is_exhaustive(chart: &Chart<'_>, errors: &mut Errors) {
    let &Chart { block, tree, table, .. } = chart;
    let Some(option) = block.options.exhaustive.as_ref().filter(|_| table.broken.is_empty()) else {
        return;
    };
    let mut gaps = Vec::new();
    for leaf in chart.resting_leaves() {
        let rowless = chart.rowless_events(leaf).0.into_iter();
        let missing = rowless.filter(|&event| chart.delegated(leaf, event).is_none());
        gaps.extend(missing.map(|event| (leaf, event)));
    }
    const SHOWN: usize = 200;
    let mut lines =
        String::from_iter(gaps.iter().take(SHOWN).map(|&(leaf, event)| {
            format!("\n    {} + {}", tree[leaf].name, table.event_text(event))
        }));
    if gaps.len() > SHOWN {
        lines += &format!("\n    and {} more", gaps.len() - SHOWN);
    }
    if !gaps.is_empty() {
        errors.at(
            option,
            format!(
                "the table is not exhaustive; give each of these a row with no guard, with `/ \
                 ignore` if nothing should happen:{lines}"
            ),
        );
    }
}
