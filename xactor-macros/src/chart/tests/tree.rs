//! The tree of states, its defaults, and what they enter.

use super::{id, names, with_chart};
use crate::chart::entry::{Entry, Saved};

const STATES: &str =
    "initial parallel P { L { A, B { initial C, D }, history H => D }, R { initial E } }, Off";
const ROWS: &str = "L + initial => D";

#[test]
fn states_are_numbered_so_that_each_is_a_range() {
    with_chart(STATES, ROWS, "", |chart| {
        let node = |name| &chart.tree[id(chart, name)];
        assert_eq!(names(chart, 0..=chart.tree.root()), "P L A B C D R E Off H _");
        assert_eq!(names(chart, node("L").span.clone()), "L A B C D");
        assert_eq!(["P", "C", "H", "E"].map(|name| node(name).region), [0, 1, 1, 2]);
    });
}

#[test]
fn a_default_comes_from_a_mark_a_row_or_an_arrow() {
    with_chart(STATES, ROWS, "", |chart| {
        let defaults = |name| names(chart, chart.tree[id(chart, name)].defaults.clone());
        assert_eq!(["_", "L", "B", "H"].map(defaults), ["P", "D", "C", "D"]);
    });
}

#[test]
fn an_entry_follows_targets_and_then_defaults() {
    with_chart(STATES, ROWS, "", |chart| {
        let entry = |target, saved| {
            let entry =
                Entry::default().inside(chart.tree, chart.tree.root(), &[id(chart, target)], saved);
            [names(chart, entry.states), names(chart, entry.by_default)]
        };
        assert_eq!(entry("P", Saved::Unknown), ["P L B D R E", "L R"]);
        assert_eq!(entry("B", Saved::Unknown), ["P L B C R E", "B R"]);
        assert_eq!(entry("H", Saved::Unknown), ["P L R E", "R"]);
        assert_eq!(entry("H", Saved::Nothing), ["P L B D R E", "H R"]);
    });
}
