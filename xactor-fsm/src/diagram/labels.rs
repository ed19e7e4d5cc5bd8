//! Rows as text.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::info::{ChartInfo, RowInfo};

/// A whole row, as written.
pub fn row_text(chart: &ChartInfo, row: &RowInfo) -> String {
    let sources = Vec::from_iter(row.sources.iter().map(|&source| chart.states[source].name));
    let sources = if sources.is_empty() { "_".into() } else { sources.join(" | ") };
    format!("{sources} + {}{}", label(row), target_label(chart, row))
}

/// A row's triggers, guard and actions, as written.
pub(super) fn label(row: &RowInfo) -> String {
    let mut label = row.triggers.join(" | ");
    label.extend(row.guard.map(|guard| format!(" [{guard}]")));
    label + &actions(row)
}

/// A row's actions, each after ` / `.
pub(super) fn actions(row: &RowInfo) -> String {
    row.actions.iter().map(|action| format!(" / {action}")).collect()
}

/// A row's arrow and what follows it, as written; nothing if it has no target.
pub(super) fn target_label(chart: &ChartInfo, row: &RowInfo) -> String {
    let names = Vec::from_iter(row.targets.iter().map(|&target| chart.states[target].name));
    let reenter = if row.reenters { "reenter " } else { "" };
    if names.is_empty() { String::new() } else { format!(" => {reenter}{}", names.join(" & ")) }
}
