//! Finds where each compound state and each history leads by default: from the mark `initial`, from
//! `history Name => Default`, or from an `initial` row.

use proc_macro2::Ident;

use super::route;
use super::syntax::{Row, Syntax};
use super::tree::{Kind, StateId, Tree};
use crate::errors::{Errors, list};
use crate::lists::listed;

pub fn resolve(tree: &mut Tree<'_>, syntax: &Syntax, errors: &mut Errors) {
    for (place, row) in syntax.rows.iter().enumerate().filter(|(_, row)| row.is_initial()) {
        let targets = route::targets(row, tree, errors);
        for ident in &row.sources {
            let Some(source) = tree.get(ident).filter(|&it| takes_row(tree, it, ident, errors))
            else {
                continue;
            };
            tree[source].initial_row = Some(place);
            let targets =
                targets.clone().filter(|it| lead_inside(tree, source, it, &row.targets, errors));
            tree[source].defaults = targets.unwrap_or_default();
        }
    }
    for id in 0..=tree.root() {
        if let Some(default) = tree[id].written.and_then(|written| written.default.as_ref()) {
            let found = tree.find(default, errors);
            let found = found
                .filter(|&it| lead_inside(tree, id, &[it], std::slice::from_ref(default), errors));
            tree[id].defaults = listed(found);
        } else if tree[id].kind == Kind::Compound && tree[id].defaults.is_empty() {
            let at = tree[id].ident().or(syntax.keyword.as_ref());
            tree[id].defaults = listed(marked_child(tree, id, at, errors));
        }
    }
    for id in 0..=tree.root() {
        if let Some(row) = tree[id].initial_row.filter(|_| tree[id].kind == Kind::Compound) {
            histories_have_defaults(tree, id, &syntax.rows[row], errors);
        }
    }
}

fn takes_row(tree: &Tree<'_>, source: StateId, ident: &Ident, errors: &mut Errors) -> bool {
    let (node, name) = (&tree[source], &tree[source].name);
    let marked = node.children.iter().find(|&&child| tree[child].mark().is_some());
    let mistake = match (node.kind, marked) {
        _ if node.initial_row.is_some() => {
            format!("`{name}` has an `initial` row already; keep one")
        }
        (Kind::Compound, Some(&child)) => format!(
            "this row replaces the mark `initial`, which `{}` has; remove one",
            tree[child].name
        ),
        (Kind::Parallel, _) => format!(
            "`{name}` is parallel, and all its regions are entered together; give a region the \
             `initial` row"
        ),
        (Kind::Leaf | Kind::Final | Kind::Chart, _) => format!(
            "`{name}` has no states inside to enter; to act on entering it, write `{name} + entry`"
        ),
        _ if node.written.is_some_and(|written| written.default.is_some()) => {
            format!("this row replaces the default that `{name}` has in `states!`; remove one")
        }
        _ => return true,
    };
    errors.at(ident, mistake);
    false
}

fn lead_inside(
    tree: &Tree<'_>,
    source: StateId,
    targets: &[StateId],
    idents: &[Ident],
    errors: &mut Errors,
) -> bool {
    let (owner, is_history) = (tree.place_of(source), tree[source].is_history());
    let fits = |target: StateId| {
        tree.is_inside(target, owner) && !(is_history && tree[target].is_history())
    };
    let Some((_, wrong)) = targets.iter().zip(idents).find(|(target, _)| !fits(**target)) else {
        return true;
    };
    let rule = match is_history {
        true => "a history's default is a state inside its owner",
        false => "an `initial` row leads into its own state",
    };
    errors.at(wrong, format!("{rule}, and `{wrong}` is no state inside `{}`", tree[owner].name));
    false
}

/// After a mistake it gives some child, so that the other checks can go on.
fn marked_child(
    tree: &Tree<'_>,
    id: StateId,
    at: Option<&Ident>,
    errors: &mut Errors,
) -> Option<StateId> {
    let node = &tree[id];
    let owner = if id == tree.root() { "the chart".to_owned() } else { format!("`{}`", node.name) };
    let is_marked = |&child: &StateId| tree[child].mark().is_some();
    let marked = listed(node.children.iter().copied().filter(is_marked));
    if let [_, second, ..] = marked[..] {
        let names = list(marked.iter().map(|&child| &tree[child].name));
        errors.at(
            tree[second].mark(),
            format!("{owner} has several initial states, {names}; keep one `initial`"),
        );
    } else if marked.is_empty()
        && !node.histories.iter().any(is_marked)
        && node.initial_row.is_none()
    {
        let example = node.children.first().map_or("First", |&child| &tree[child].name);
        errors.at(at, format!("{owner} has no initial state; mark one, as in `initial {example}`"));
    }
    marked.first().or(node.children.first()).copied()
}

/// A history with no default enters its owner by default. That must not lead back to it, and the
/// whole chart is entered only once.
fn histories_have_defaults(tree: &Tree<'_>, owner: StateId, row: &Row, errors: &mut Errors) {
    for &history in &tree[owner].histories {
        let is_needed = owner == tree.root() || tree[owner].defaults.contains(&history);
        let has_default = tree[history].initial_row.is_some()
            || tree[history].written.is_some_and(|it| it.default.is_some());
        if is_needed && !has_default {
            let name = &tree[history].name;
            errors.at(
                &row.tokens,
                format!(
                    "beside this row, the history `{name}` needs a default of its own; write \
                     `history {name} => State`"
                ),
            );
        }
    }
}
