//! Whether the state data and the event that a row asks for are there.

use proc_macro2::Ident;

use crate::block::parameter::{Access, Role};
use crate::chart::bind::Callee;
use crate::chart::expression::Site;
use crate::chart::model::Chart;
use crate::chart::syntax::Guard;
use crate::chart::table::{Case, On};
use crate::chart::tree::StateId;
use crate::errors::Errors;
use crate::tokens::{name, snake_case};

pub fn data_is_active(chart: &Chart<'_>, errors: &mut Errors) {
    if chart.calls.data_names.is_empty() {
        return;
    }
    for case in &chart.table.cases {
        for leaf in case.row.guard_leaves() {
            if let Guard::Method(call) = leaf
                && let Some(callee) = chart.calls.get(call)
            {
                check_method(chart, case, Site::Guard(leaf), (&call.ident, callee), errors);
            }
        }
        for (call, callee) in chart.calls.actions(case) {
            check_method(chart, case, Site::Action, (&call.ident, callee), errors);
        }
        for (site, names) in chart.all_names(case) {
            for (ident, state) in &names.data {
                check_active(chart, case, site, (ident, *state), errors);
            }
        }
    }
}

pub fn expressions_have_their_event(chart: &Chart<'_>, errors: &mut Errors) {
    for case in &chart.table.cases {
        for (site, names) in chart.all_names(case) {
            let Some(event) = names.event.filter(|_| !Chart::has_event_at(case, site)) else {
                continue;
            };
            let remedy = if case.on.is_message() {
                "give each event a row of its own, or call a method that takes the whole message"
            } else {
                "keep what this needs in the state's data"
            };
            errors
                .at(event, format!("only a row whose trigger is one event has `event`; {remedy}"));
        }
    }
}

fn check_method(
    chart: &Chart<'_>,
    case: &Case<'_>,
    site: Site<'_>,
    (ident, callee): (&Ident, &Callee<'_>),
    errors: &mut Errors,
) {
    for parameter in &callee.parameters {
        let Role::Data(state) = parameter.role else { continue };
        let is_left =
            case.route.as_ref().is_some_and(|route| route.exits(chart.tree).contains(&state));
        if check_active(chart, case, site, (ident, state), errors)
            && parameter.access == Access::Owned
            && !is_left
            && matches!(site, Site::Action)
        {
            let (state, parameter) = (&chart.tree[state].name, snake_case(&chart.tree[state].name));
            errors.at(
                ident,
                format!(
                    "`{ident}` takes the data of `{state}` by value, which only a row that leaves \
                     `{state}` may do; take `{parameter}` by `&mut`"
                ),
            );
        }
    }
}

fn check_active(
    chart: &Chart<'_>,
    case: &Case<'_>,
    site: Site<'_>,
    (asker, state): (&Ident, StateId),
    errors: &mut Errors,
) -> bool {
    let (tree, is_active) = (chart.tree, chart.is_active_at(case, site, state));
    if !is_active {
        let (asker_name, wanted, source) =
            (name(asker), &tree[state].name, &tree[case.source].name);
        let can_test = case.on != On::Initial && !matches!(site, Site::Delay);
        let remedy = match &case.route {
            Some(route) if matches!(site, Site::Action) && route.entered(tree).contains(&state) => {
                "an entering row gives a state its data by returning it".to_owned()
            }
            _ if tree.are_concurrent(state, case.source) && can_test => {
                format!("guard the row with `[in {wanted}]`")
            }
            _ => format!("use it in a row of `{wanted}`, or keep the data in a state around both"),
        };
        errors.at(
            asker,
            format!(
                "`{asker_name}` asks for the data of `{wanted}`, which may not be active in this \
                 row of `{source}`; {remedy}"
            ),
        );
    }
    is_active
}
