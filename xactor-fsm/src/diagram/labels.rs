//! Rows as text.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::info::{ChartInfo, RowInfo};

/// A row's triggers, guard and actions, as written.
pub fn label(row: &RowInfo) -> String {
    let mut label = row.triggers.join(" | ");
    label.extend(row.guard.map(|guard| format!(" [{guard}]")));
    label + &actions(row)
}

/// A row's actions, each after ` / `.
pub(super) fn actions(row: &RowInfo) -> String {
    row.actions.iter().map(|action| format!(" / {action}")).collect()
}

/// A row's arrow and what follows it, as written; nothing if it has no target.
pub fn target_label(chart: &ChartInfo, row: &RowInfo) -> String {
    let names = Vec::from_iter(row.targets.iter().map(|&target| chart.states[target].name));
    let reenter = if row.reenters { "reenter " } else { "" };
    if names.is_empty() { String::new() } else { format!(" => {reenter}{}", names.join(" & ")) }
}
