//! Mistakes in expressions that the tokens show. rustc refuses these and the rest, but speaks of a
//! closure that the user did not write.

use proc_macro2::{TokenStream, TokenTree};
use syn::{BinOp, Expr, Stmt};

use crate::chart::model::Chart;
use crate::chart::syntax::{Action, Guard};
use crate::errors::Errors;
use crate::lists::{Expand, listed};
use crate::tokens::{is_punct, squashed};

pub fn expressions_cannot_fail(chart: &Chart<'_>, errors: &mut Errors) {
    for row in chart.table.rows {
        let guards = row.guard_leaves().filter_map(Guard::expression);
        let all = guards.chain(row.actions.iter().filter_map(Action::expression));
        for mark in all.filter_map(question_mark) {
            errors.at(
                mark,
                "an expression in a row cannot fail; move this into an action method that returns \
                 a `Result`",
            );
        }
    }
}

pub fn guards_assign_nothing(chart: &Chart<'_>, errors: &mut Errors) {
    let guards = chart.table.rows.iter().expand(|row| row.guard_leaves());
    let blocks = guards.filter_map(|guard| syn::parse2::<syn::Block>(guard.expression()?).ok());
    for statement in blocks.expand(|block| block.stmts) {
        let Stmt::Expr(expression, _) = statement else { continue };
        let remedy = match &expression {
            Expr::Assign(it) if is_in_self(&it.left) => "compare with `==`, or make the change",
            Expr::Binary(it) if is_in_self(&it.left) && assigns(&it.op) => "make the change",
            _ => continue,
        };
        errors.at(expression, format!("guards only read; {remedy} in an action"));
    }
}

fn is_in_self(place: &Expr) -> bool {
    match place {
        Expr::Field(field) => is_in_self(&field.base),
        Expr::Path(path) => path.path.is_ident("self"),
        _ => false,
    }
}

fn assigns(operator: &BinOp) -> bool {
    squashed(operator).ends_with('=')
        && !matches!(operator, BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Le(_) | BinOp::Ge(_))
}

/// The first `?` that is sure to return from the expression itself.
fn question_mark(expression: TokenStream) -> Option<TokenTree> {
    let tokens = listed(expression);
    for (place, token) in tokens.iter().enumerate() {
        let before = tokens[..place].last();
        let found = match token {
            // What follows may be a body of its own.
            TokenTree::Ident(word)
                if ["async", "fn", "impl", "try"].iter().any(|it| word == it) =>
            {
                return None;
            }
            _ if is_punct(Some(token), '|') => return None,
            // A macro may mean anything by it.
            TokenTree::Group(group) if !tokens[..place].iter().rev().take(2).any(is_bang) => {
                question_mark(group.stream())
            }
            _ if matches!(before, Some(TokenTree::Punct(_))) => None,
            _ => is_punct(Some(token), '?').then(|| token.clone()),
        };
        if found.is_some() {
            return found;
        }
    }
    None
}

fn is_bang(token: &TokenTree) -> bool {
    is_punct(Some(token), '!')
}
