//! The rules that span a chart. Each is one function.

mod allocator;
mod data;
mod expressions;
mod flow;
mod methods;
mod modes;
mod ownership;
mod rows;

use super::model::Chart;
use crate::errors::Errors;

pub fn all(chart: &Chart<'_>, errors: &mut Errors) {
    let rules = [
        rows::final_states_are_not_left,
        rows::done_and_exit_can_happen,
        rows::no_row_is_hidden,
        rows::deferred_events_can_be_stored,
        flow::every_state_is_reachable,
        flow::always_rows_come_to_rest,
        flow::table_is_exhaustive,
        methods::signatures_make_sense,
        methods::guards_only_read,
        methods::methods_take_their_rows_event,
        methods::invoked_methods_only_read,
        data::data_is_active,
        data::expressions_have_their_event,
        expressions::expressions_cannot_fail,
        expressions::guards_assign_nothing,
        modes::only_an_actor_stops,
        modes::async_charts_run_alone,
        modes::no_chart_contains_itself,
        modes::snapshots_can_be_made,
        ownership::owners_come_last,
        allocator::has_what_it_needs,
    ];
    rules.into_iter().for_each(|rule| rule(chart, errors));
}
