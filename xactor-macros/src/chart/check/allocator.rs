//! What a build with no allocator lacks.

use crate::block::HAS_ALLOC;
use crate::chart::model::Chart;
use crate::chart::syntax::Action;
use crate::errors::Errors;

pub fn has_what_it_needs(&Chart { block, table, calls, .. }: &Chart<'_>, errors: &mut Errors) {
    if HAS_ALLOC {
        return;
    }
    for callee in calls.all().filter(|callee| callee.needs_actor()) {
        errors.at(
            callee.method.ident(),
            "only an actor has a turn or an address, and actors need xactor's feature `alloc`",
        );
    }
    for case in &table.cases {
        for (action, returns) in case.row.actions.iter().zip(calls.returns(case)) {
            match action {
                Action::Defer(word) => errors.at(word, "`defer` needs xactor's feature `alloc`"),
                Action::Method(call) | Action::Invoke(_, call)
                    if returns.can_fail && block.options.error.is_none() =>
                {
                    errors.at(
                        &call.ident,
                        "this action can fail, and errors cannot be boxed without xactor's \
                         feature `alloc`; name their type with `error = Type`",
                    );
                }
                _ => {}
            }
        }
    }
}
