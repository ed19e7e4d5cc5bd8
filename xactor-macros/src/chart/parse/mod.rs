//! Reads `states!` and `transitions!`.
//!
//! It works on plain token trees: that is quick in a debug build, and lets it go on at the next
//! comma after a mistake.

mod cursor;
mod rows;
mod states;

use self::cursor::Cursor;
use super::syntax::Syntax;
use crate::block::Block;
use crate::errors::Errors;
use crate::tokens::text;

pub fn tables(block: &Block, errors: &mut Errors) -> Syntax {
    let mut syntax = Syntax::default();
    let mut has_transitions = false;
    for table in &block.tables {
        let cursor = Cursor::new(table.tokens.clone(), table.delimiter.span().close());
        let name = text(&table.path);
        if !name.ends_with('s') {
            errors.at(&table.path, format!("write `{name}s!`"));
        }
        if name.starts_with("transition") {
            has_transitions = true;
            rows::parse(cursor, &block.cfg, &mut syntax, errors);
        } else if syntax.keyword.is_none() {
            syntax.keyword = table.path.get_ident().cloned();
            syntax.states = states::parse(cursor, &block.cfg, errors);
        } else {
            errors.at(&table.path, "a chart has one `states!`; move these states into the first");
        }
    }
    if syntax.keyword.is_none() {
        errors.at(&block.name, "a chart needs its states: `states! { initial First, Second }`");
    }
    if !has_transitions {
        errors
            .at(&block.name, "a chart needs its rows: `transitions! { First + Event => Second }`");
    }
    for mark in block.live_methods().filter_map(|method| method.mark("start")) {
        errors.at(
            mark,
            "a chart starts by entering its states; call this method from the row `_ + entry / …`",
        );
    }
    for mark in block.live_methods().filter_map(|method| method.mark("signal")) {
        errors.at(
            mark,
            "a chart takes signals in its rows, with the triggers `after(…)` and `Ended`",
        );
    }
    syntax
}
