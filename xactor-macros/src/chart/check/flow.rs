//! Where a chart can go, and where it comes to rest.

use std::collections::HashSet;

use crate::chart::Chart;
use crate::chart::table::{Case, On, Route, Table};
use crate::chart::tree::{Kind, StateId, Tree};
use crate::errors::{Errors, list};

pub fn every_state_is_reachable(&Chart { tree, table, .. }: &Chart<'_>, errors: &mut Errors) {
    // A mistake that has been reported should not make its state unreachable too.
    let broken = table.broken.iter().filter_map(|row| row.target.as_ref());
    let broken = broken.filter_map(|target| tree.get(target).or_else(|| tree.guess(target)));
    let excused = tree.states().filter(|&state| {
        let initial = tree[state].parent.and_then(|parent| tree[parent].initial);
        initial.is_some_and(|initial| {
            !is_marked(tree, initial) || initial != state && is_marked(tree, state)
        })
    });
    let from_outside = |target| Route { target, scope: tree.root(), leaves: None };
    let mut routes =
        Vec::from_iter([tree.root()].into_iter().chain(broken).chain(excused).map(from_outside));
    routes.extend(table.of(tree.root()).filter_map(|case| case.route));

    let (mut reached, mut taken) = (vec![false; tree.root()], HashSet::new());
    while let Some(mut route) = routes.pop() {
        // What a history restores has been reached already.
        if tree[route.target].is_history() {
            route.target =
                tree[route.target].default.or(tree[route.target].parent).unwrap_or(route.scope);
        }
        if !taken.insert((route.target, route.scope, route.leaves)) {
            continue;
        }
        for state in route.entered(tree) {
            if !std::mem::replace(&mut reached[state], true) {
                routes.extend(table.of(state).filter_map(|case| case.route));
            }
        }
    }
    for state in tree.states().filter(|&state| !reached[state]) {
        let (node, parent) = (&tree[state], tree[state].parent.unwrap_or(tree.root()));
        let is_duplicate = node.ident().and_then(|ident| tree.get(ident)) != Some(state);
        let is_reported = is_duplicate || tree[parent].kind == Kind::Final;
        if !is_reported && (parent == tree.root() || reached[parent]) {
            let name = &node.name;
            errors.at(
                node.ident(),
                format!(
                    "`{name}` is unreachable: no row that can fire leads to it; add one with `=> \
                     {name}`, or remove the state"
                ),
            );
        }
    }
}

fn is_marked(tree: &Tree<'_>, state: StateId) -> bool {
    tree[state].written.is_some_and(|written| written.initial.is_some())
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
    let forced = Vec::from_iter(tree.states().map(|state| {
        sure_always(tree, table, state).filter(|_| is_leaf(&state) && !ends_chart(state))
    }));
    // The next leaf that is forced on again; a row with no target stays where it is.
    let next = |leaf: StateId| match forced[leaf]?.route {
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

pub fn table_is_exhaustive(&Chart { block, tree, table, .. }: &Chart<'_>, errors: &mut Errors) {
    let Some(option) = block.options.exhaustive.as_ref().filter(|_| table.broken.is_empty()) else {
        return;
    };
    let mut gaps = Vec::new();
    for leaf in tree
        .states()
        .filter(|&state| tree[state].children.is_empty() && can_rest(tree, table, state))
    {
        let unguarded = tree
            .line(leaf)
            .flat_map(|state| table.of(state))
            .filter(|case| case.row.guard.is_none());
        let (covered, covers_any) = table.events_named_by(unguarded);
        let is_covered =
            |event: usize| covered[event] || covers_any && table.events[event].0 != "Ended";
        let missing = (0..table.events.len()).filter(|&event| !is_covered(event));
        gaps.extend(missing.map(|event| (leaf, event)));
    }
    const SHOWN: usize = 200;
    let mut lines =
        String::from_iter(gaps.iter().take(SHOWN).map(|&(leaf, event)| {
            format!("\n    {} + {}", tree[leaf].name, table.events[event].0)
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

fn can_rest(tree: &Tree<'_>, table: &Table<'_>, leaf: StateId) -> bool {
    let moves_on = |state: StateId, on: On| {
        table.of_kind(state, on).any(|case| case.row.guard.is_none() && case.route.is_some())
    };
    let parent = tree[leaf].parent.unwrap_or(tree.root());
    let is_passed =
        tree[leaf].kind == Kind::Final && (parent == tree.root() || moves_on(parent, On::Done));
    !is_passed && !tree.line(leaf).any(|state| moves_on(state, On::Always))
}
