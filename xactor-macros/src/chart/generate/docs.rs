//! The table as rustdoc shows it.

use syn::{Attribute, Expr, ExprLit, Lit};

use crate::chart::model::Chart;
use crate::chart::syntax::Row;
use crate::lists::listed;

/// A code block, in which guards and expressions stay text.
pub fn table(chart: &Chart<'_>) -> String {
    let rows = listed(chart.table.rows.iter().map(Row::columns));
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .filter(|&width| width <= 48)
            .max()
            .unwrap_or(0)
    };
    let (sources_width, triggers_width, actions_width) = (width(0), width(1), width(2));
    let mut text = String::from("\n# Transitions\n\n```text\n");
    for (row, [sources, triggers, actions, target]) in chart.table.rows.iter().zip(&rows) {
        for comment in row.attributes.iter().filter_map(doc_text) {
            text.extend(comment.lines().map(|line| format!("//{line}\n")));
        }
        text += format!(
            "{sources:sources_width$} {triggers:triggers_width$} {actions:actions_width$} {target}"
        )
        .trim_end();
        text += "\n";
    }
    text + "```"
}

fn doc_text(attribute: &Attribute) -> Option<String> {
    match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}
