//! `#[state_machine]`, in stages.

mod bind;
mod check;
mod coverage;
mod defaults;
mod entry;
mod expression;
mod generate;
mod model;
mod parse;
mod route;
mod shape;
mod syntax;
mod table;
mod tree;
mod uses;
mod waits;

#[cfg(test)]
mod tests;

use proc_macro2::TokenStream;

use crate::block::Block;
use crate::block::lifecycle::marked;
use crate::block::options::Macro;
use crate::errors::Errors;
use crate::tokens::in_editor;

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_for(in_editor(), options, item)
}

fn expand_for(is_editor: bool, options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut block = match Block::read(Macro::StateMachine, options, item, &mut errors) {
        Ok(block) => block,
        Err(instead) => return instead,
    };
    let syntax = parse::tables(&block, &mut errors);
    block.bound_events(syntax.events());
    for state in syntax.distinct_states().filter(|state| state.form == syntax::Form::Chart) {
        let Some(chart) = &state.data else { continue };
        block.bound_sub_chart(chart, state.events.as_deref().unwrap_or_default());
    }
    let mentions = if is_editor { generate::mentions(&block, &syntax) } else { TokenStream::new() };
    let code = with_model(&block, &syntax, &mut errors, |chart, errors| {
        check::all(chart, errors);
        errors.is_empty().then(|| generate::chart(chart))
    });
    let code = code.flatten().unwrap_or_else(|| generate::stubs(&block, &syntax));
    TokenStream::from_iter([mentions, code, errors.into_tokens()])
}

/// Runs the stages between parsing and checking.
fn with_model<R>(
    block: &Block,
    syntax: &syntax::Syntax,
    errors: &mut Errors,
    finish: impl FnOnce(&model::Chart<'_>, &mut Errors) -> R,
) -> Option<R> {
    // Checks of a table that did not parse would blame the rows that did.
    if !errors.is_empty() {
        return None;
    }
    let mut tree = tree::Tree::build(syntax, errors);
    defaults::resolve(&mut tree, syntax, errors);
    let table = table::Table::resolve(&syntax.rows, &tree, errors);
    let waits = waits::Waits::number(&table);
    let calls = bind::Calls::bind(block, &tree, &table, errors);
    let stop = marked(block, "stop", errors);
    let (tree, table, waits, calls) = (&tree, &table, &waits, &calls);
    Some(finish(&model::Chart { block, tree, table, waits, calls, stop }, errors))
}
