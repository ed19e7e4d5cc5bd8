//! Writes a checked chart as Rust.
//!
//! Each state has at most a few small functions, to enter it, exit it and release its data, and
//! each row has one match arm that calls them. So the code grows with rows plus states.

mod call;
mod defaulted;
mod docs;
mod enter;
mod exit;
mod fire;
mod generator;
mod info;
mod mentions;
mod names;
mod select;
mod snapshot;
mod state_enum;
mod step;
mod storage;
mod stubs;
mod sub_charts;
mod waits;

use proc_macro2::TokenStream;

use self::generator::Generator;
pub use self::mentions::mentions;
pub use self::stubs::stubs;
use super::model::Chart;
use crate::lists::listed;

pub fn chart(chart: &Chart<'_>) -> TokenStream {
    let generator = Generator::new(chart);
    let docs = docs::table(chart);
    let states = listed(chart.tree.states().filter_map(|id| chart.tree[id].written));
    let initial =
        generator.initial_states().into_iter().find(|&it| chart.tree[it].children.is_empty());
    let impls = TokenStream::from_iter([
        generator.chart_impl(),
        generator.needs_impl(),
        generator.sub_chart_items(),
        generator.step_impl(),
        // After all that asks for them.
        generator.helpers(),
        generator.handles(),
        generator.snapshot_impls(),
        generator.sub_chart_checks(false),
    ]);
    TokenStream::from_iter([
        chart.block.rewritten(Some(&docs), |method| chart.calls.has(method)),
        state_enum::declare(chart.block, &states, initial.unwrap_or(0), &docs),
        chart.block.enclose(&impls),
    ])
}
