//! The ways to run a chart that rule each other out.

use crate::block::{HAS_ALLOC, HAS_SERDE};
use crate::chart::model::Chart;
use crate::chart::syntax::Action;
use crate::errors::Errors;
use crate::lists::Expand;
use crate::tokens::{replace_self, squashed};

pub fn only_an_actor_stops(
    &Chart { block, table, calls, ref stop, .. }: &Chart<'_>,
    errors: &mut Errors,
) {
    let is_alone = block.options.context.is_some() || calls.first_async().is_some();
    if let Some(stop) = stop.as_ref().filter(|_| is_alone || !HAS_ALLOC) {
        errors.at(
            stop.method.ident(),
            "only an actor is stopped, and this chart runs only alone; remove `#[stop]`, or implement `Drop`",
        );
    }
    for action in table.rows.iter().expand(|row| &row.actions).filter(|_| is_alone) {
        if let Action::Invoke(word, _) = action {
            errors.at(
                word,
                "`invoke` cancels what a turn has started, and this chart runs only alone; start the \
                 work in an `entry` row, and end it in an `exit` row",
            );
        }
    }
}

pub fn async_charts_run_alone(&Chart { tree, table, calls, .. }: &Chart<'_>, errors: &mut Errors) {
    let Some(first) = calls.first_async() else { return };
    let (keyword, name) = (&first.method.signature.asyncness, first.method.ident());
    for (call, guard) in
        table.cases.iter().expand(|case| calls.guards(case)).filter(|(_, it)| it.is_async())
    {
        errors.at(
            guard.method.signature.asyncness,
            format!(
                "`{}` is a guard, and guards never wait; wait in an action, and test its result in \
                 an `always` row",
                call.ident
            ),
        );
    }
    if let Some(actor) = calls.all().find(|callee| callee.needs_actor()) {
        errors.at(
            keyword,
            format!(
                "`{name}` cannot be `async`, because `{}` takes what only an actor has, and an actor \
                 never waits; have the result of slow work come back as a message",
                actor.method.ident()
            ),
        );
    }
    for state in tree.sub_charts() {
        errors.at(
            tree[state].ident(),
            format!(
                "`{name}` is `async`, and such a chart has no sub-charts; write these states here"
            ),
        );
    }
}

pub fn no_chart_contains_itself(&Chart { block, tree, .. }: &Chart<'_>, errors: &mut Errors) {
    let (own, name) = (&block.scope.self_type, &block.name);
    for chart in tree.sub_charts().filter_map(|state| tree[state].data()) {
        if squashed(replace_self(chart, own)) == squashed(own) {
            errors.at(
                chart,
                format!(
                    "`{name}` cannot contain itself, because a machine holds its sub-charts in \
                     place; spawn the inner one as an actor, or keep a stack in `{name}`"
                ),
            );
        }
    }
}

pub fn snapshots_can_be_made(&Chart { block, table, .. }: &Chart<'_>, errors: &mut Errors) {
    let Some(option) = &block.options.serde else { return };
    if !HAS_SERDE {
        errors.at(option, "this option needs xactor's feature `serde`");
    } else if block.scope.loose_in(&block.options.message).is_some()
        && table.rows.iter().any(|row| row.defers())
    {
        errors.at(
            option,
            format!(
                "a snapshot has the deferred messages, and the message has a lifetime or type \
                 parameter that `{0}` lacks; give `{0}` that parameter",
                block.name
            ),
        );
    }
}
