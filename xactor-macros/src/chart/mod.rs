//! `#[state_machine]`, in stages.

mod bind;
mod check;
mod generate;
mod parse;
mod syntax;
mod table;
mod tree;

#[cfg(test)]
mod tests;

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use crate::block::callee::Callee;
use crate::block::lifecycle::marked;
use crate::block::options::Macro;
use crate::block::{Block, HAS_ALLOC};
use crate::errors::Errors;
use crate::tokens::{in_editor, is_punct, name, replace};

/// A chart whose names are all resolved.
pub struct Chart<'a> {
    pub block: &'a Block,
    pub tree: &'a tree::Tree<'a>,
    pub table: &'a table::Table<'a>,
    pub calls: &'a bind::Calls<'a>,
    pub stop: Option<Callee<'a>>,
}

impl Chart<'_> {
    /// The state data that an expression in `after(…)` or `raise(…)` reads, each named once.
    pub fn data_in(&self, expression: &TokenStream) -> Vec<(Ident, tree::StateId)> {
        let mut found = Vec::new();
        replace(expression, &mut |place| {
            let is_path_or_call = is_punct(place.after.first(), ':')
                || is_punct(place.after.first(), '!') && !is_punct(place.after.get(1), '=')
                || is_arguments(place.after.first());
            if let Some(&state) = self.calls.data_names.get(&name(place.ident))
                && place.starts_path()
                && !is_path_or_call
                && found.iter().all(|(_, seen)| *seen != state)
            {
                found.push((place.ident.clone(), state));
            }
            None
        });
        found
    }
}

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
    block.bound_events(syntax.events().cloned().collect());
    let mentions = if is_editor { generate::mentions(&block, &syntax) } else { TokenStream::new() };
    // Checks of a table that did not parse would blame the rows that did.
    if errors.is_empty() {
        let tree = tree::Tree::build(&syntax, &mut errors);
        let table = table::Table::resolve(&syntax.rows, &tree, &mut errors);
        let calls = bind::Calls::bind(&block, &tree, &table, &mut errors);
        let stop = marked(&block, "stop", &mut errors);
        if let Some(stop) = stop.as_ref().filter(|_| !HAS_ALLOC || block.options.context.is_some())
        {
            errors.at(
                stop.method.ident(),
                "only an actor is stopped, and this chart runs only alone; remove `#[stop]`, or implement `Drop`",
            );
        }
        let chart = Chart { block: &block, tree: &tree, table: &table, calls: &calls, stop };
        check::all(&chart, &mut errors);
        if errors.is_empty() {
            return TokenStream::from_iter([mentions, generate::chart(&chart)]);
        }
    }
    TokenStream::from_iter([mentions, generate::stand_ins(&block, &syntax), errors.into_tokens()])
}

fn is_arguments(token: Option<&TokenTree>) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis)
}
