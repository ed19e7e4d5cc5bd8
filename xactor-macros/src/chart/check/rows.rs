//! Rows that could never fire.

use std::collections::HashMap;

use quote::ToTokens;

use crate::chart::model::Chart;
use crate::chart::table::{Case, On};
use crate::chart::tree::{Kind, StateId, Tree};
use crate::errors::Errors;
use crate::lists::Expand;

pub fn final_states_are_not_left(&Chart { tree, table, .. }: &Chart<'_>, errors: &mut Errors) {
    for case in table.cases.iter().filter(|case| tree[case.source].kind == Kind::Final) {
        let (name, parent) =
            (&tree[case.source].name, tree[case.source].parent.unwrap_or(tree.root()));
        if parent == tree.root() && case.on != On::Entry {
            errors.at(
                case.source_ident,
                format!(
                    "`{name}` is final and ends the chart, so only its `entry` rows run; remove \
                     this row, or `final`"
                ),
            );
        } else if case.route.is_some() {
            let parent = &tree[parent].name;
            errors.at(
                case.source_ident,
                format!(
                    "`{name}` is final, so no row leaves it; go on with `{parent} + done => …`, \
                     or remove `final`"
                ),
            );
        }
    }
}

pub fn done_and_exit_can_happen(&Chart { tree, table, .. }: &Chart<'_>, errors: &mut Errors) {
    for case in &table.cases {
        let (name, at) = (&tree[case.source].name, &case.trigger.tokens);
        match case.on {
            On::Done | On::Exit if case.source == tree.root() => {
                errors.at(
                    at,
                    "`_` is the whole chart, which is never left; put these actions on a state, \
                     such as a final state's `entry`",
                );
            }
            On::Done => match unfinishable(tree, case.source) {
                Some(state) if state == case.source => errors.at(
                    at,
                    format!("`{name}` is never done, because it has no final child; add one"),
                ),
                Some(state) => errors.at(
                    at,
                    format!(
                        "`{name}` is never done, because its region `{}` has no final child; add \
                         one",
                        tree[state].name
                    ),
                ),
                None => {}
            },
            _ => {}
        }
    }
}

/// The state that keeps this one from ever being done.
fn unfinishable(tree: &Tree<'_>, state: StateId) -> Option<StateId> {
    let children = &tree[state].children;
    match tree[state].kind {
        Kind::Parallel => children.iter().find_map(|&region| unfinishable(tree, region)),
        // rustc checks that one.
        Kind::Chart => None,
        _ => children.iter().all(|&child| tree[child].kind != Kind::Final).then_some(state),
    }
}

pub fn no_row_is_hidden(&Chart { table, waits, .. }: &Chart<'_>, errors: &mut Errors) {
    // The first case for each source, trigger and guard.
    let mut earlier = HashMap::new();
    for cases in table.cases.chunk_by(|a, b| a.row_index == b.row_index) {
        let row = cases[0].row;
        let guard = row.guard.as_ref().map(|(_, brackets)| brackets.to_token_stream().to_string());
        let key = |case: &Case<'_>, on: On, guard: &Option<String>| {
            (case.source, on, (on == On::Timer).then(|| case.trigger.text.clone()), guard.clone())
        };
        let hidden_by = |case: &Case<'_>| {
            // `_` matches no signal, and only the types can tell whether this `Ended` is one.
            let any = (case.on.is_message() && case.trigger.text != "Ended").then_some(On::Any);
            let keys = [case.on]
                .into_iter()
                .chain(any)
                .expand(|on| [key(case, on, &None), key(case, on, &guard)]);
            keys.filter_map(|key| earlier.get(&key).copied()).min()
        };
        if let Some(hiders) = cases.iter().map(hidden_by).collect::<Option<Vec<usize>>>() {
            let first = &table.rows[hiders[0]];
            let is_narrower = guard.is_some() && first.guard.is_none()
                || first.triggers[0].text == "_" && cases[0].on != On::Any;
            let remedy = if is_narrower {
                "move it above that row"
            } else {
                "remove one, or tell them apart with a guard"
            };
            errors.at(
                &row.tokens,
                format!(
                    "`{}` can never fire, because the earlier row `{}` always comes first; \
                     {remedy}",
                    row.text(),
                    first.text()
                ),
            );
        }
        for case in cases {
            // All hooks run, and so do all timeouts unless one leaves their state.
            let leaves = case.route.as_ref().is_some_and(|route| route.leaves.is_some());
            let hides = match case.on {
                On::Entry | On::Exit | On::Initial => false,
                On::Timer => leaves || waits.all[waits.timer_of(case)].is_choice,
                _ => true,
            };
            if hides {
                earlier.entry(key(case, case.on, &guard)).or_insert(case.row_index);
            }
        }
    }
}

pub fn deferred_events_can_be_stored(&Chart { block, table, .. }: &Chart<'_>, errors: &mut Errors) {
    for case in table.cases.iter().filter(|case| case.row.defers()) {
        let stored = match case.on {
            On::Event(event) => table.events[event].1,
            _ => &block.options.message,
        };
        if block.scope.loose_in(stored).is_some() {
            let (trigger, name) = (&case.trigger.text, &block.name);
            errors.at(
                &case.trigger.tokens,
                format!(
                    "a deferred message is stored in the machine, and `{trigger}` has a lifetime \
                     or type parameter that `{name}` lacks; defer only events without it, or give \
                     `{name}` that parameter"
                ),
            );
        }
    }
}
