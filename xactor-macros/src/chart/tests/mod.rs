//! The tests of each stage by itself, and of the whole macro.

mod bind;
mod check;
mod generate;
mod parse;
mod table;
mod tree;
mod whole;

use super::model::Chart;
use super::syntax::Syntax;
use super::tree::StateId;
use crate::block::Block;
use crate::block::options::Macro;
use crate::errors::Errors;

fn parsed(states: &str, rows: &str, methods: &str) -> (Block, Syntax, Errors) {
    let item = format!("impl S {{ states! {{ {states} }} transitions! {{ {rows} }} {methods} }}");
    let (options, mut errors) = (quote::quote!(message = Msg), Errors::default());
    let block =
        Block::read(Macro::StateMachine, options, item.parse().unwrap(), &mut errors).unwrap();
    let syntax = super::parse::tables(&block, &mut errors);
    (block, syntax, errors)
}

/// Looks at a chart that has come through the stages before the checks with no mistake.
fn with_chart<R>(states: &str, rows: &str, methods: &str, look: impl FnOnce(&Chart<'_>) -> R) -> R {
    let (block, syntax, mut errors) = parsed(states, rows, methods);
    let seen = super::with_model(&block, &syntax, &mut errors, |chart, _| look(chart));
    assert_eq!(errors.into_tokens().to_string(), "");
    seen.unwrap()
}

fn id(chart: &Chart<'_>, name: &str) -> StateId {
    chart.tree.get(&quote::format_ident!("{name}")).unwrap()
}

fn names(chart: &Chart<'_>, states: impl IntoIterator<Item = StateId>) -> String {
    Vec::from_iter(states.into_iter().map(|state| chart.tree[state].name.as_str())).join(" ")
}
