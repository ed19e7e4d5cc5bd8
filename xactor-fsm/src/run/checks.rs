//! The checks of a sub-chart that need its table. They run as rustc evaluates a constant.

use crate::chart::Chart;
use crate::flags::Need;
use crate::info::{ChartInfo, StateKind};
use crate::requirements::HasRowFor;

/// The events that a part of a step reads.
#[derive(Clone, Copy)]
pub enum Uses {
    Rows(&'static [&'static str]),
    Chart(&'static ChartInfo),
}

/// Refuses a sub-chart that takes an event which another region needs later in the same step.
#[track_caller]
pub const fn check_order(state: &str, first: &ChartInfo, later: Uses) {
    let mut place = 0;
    while place < first.owns.len() {
        if reads(later, first.owns[place]) {
            refuse(&[
                "the sub-chart in `",
                state,
                "` takes the event `",
                first.owns[place],
                "` by value, but another region needs it in the same step; have `",
                first.name,
                "` borrow it, as `&Event` or `On<&Event>`",
            ]);
        }
        place += 1;
    }
    place = 0;
    while place < first.states.len() {
        if let Some(inner) = first.states[place].chart {
            check_order(state, inner, later);
        }
        place += 1;
    }
}

/// Refuses an event that a state lists, and its sub-chart has no row for.
pub const fn check_listed<SubChart: HasRowFor<E>, E>() {}

/// Refuses a sub-chart that defers, in a machine whose type cannot name its messages.
#[track_caller]
pub const fn check_holds_nothing<Defers: Need>(state: &str) {
    if Defers::IS_SET {
        refuse(&[
            "the sub-chart in `",
            state,
            "` defers messages, which the machine has to store, and the message has a lifetime or type parameter that this chart's type lacks; give the type that parameter",
        ]);
    }
}

/// Refuses `done` for a sub-chart that cannot finish.
#[track_caller]
pub const fn check_finishes(state: &str, chart: &ChartInfo) {
    if !can_finish(chart) {
        refuse(&[
            "`",
            state,
            "` is never done, because `",
            chart.name,
            "` has no top-level final state; add one",
        ]);
    }
}

/// Refuses a sub-chart that may pass over an event which an `exhaustive` table leaves to it.
#[track_caller]
pub const fn check_takes<SubChart: Chart>(state: &str, event: &str, is_left_when_done: bool) {
    let Some(taken) = SubChart::ALWAYS_TAKES else { return };
    let (problem, remedy) = if !has(taken, event) && (!has(taken, "_") || equal(event, "Ended")) {
        ("` has a resting state with no unguarded row for `", "give it one")
    } else if can_finish(SubChart::INFO) && !is_left_when_done {
        ("` can finish, and then takes no `", "have `done` always leave its state")
    } else {
        return;
    };
    refuse(&[
        "the table is not exhaustive, because `",
        SubChart::INFO.name,
        problem,
        event,
        "`; ",
        remedy,
        ", or add the row `",
        state,
        " + ",
        event,
        " / ignore` here",
    ]);
}

const fn can_finish(chart: &ChartInfo) -> bool {
    let mut place = 0;
    while place < chart.states.len() {
        if matches!(chart.states[place].kind, StateKind::Final)
            && chart.states[place].parent.is_none()
        {
            return true;
        }
        place += 1;
    }
    false
}

const fn has(names: &[&str], name: &str) -> bool {
    let mut place = 0;
    while place < names.len() && !equal(names[place], name) {
        place += 1;
    }
    place < names.len()
}

const fn reads(uses: Uses, event: &str) -> bool {
    let (names, states) = match uses {
        Uses::Rows(reads) => (reads, [].as_slice()),
        Uses::Chart(chart) => (chart.reads, chart.states),
    };
    if has(names, event) || has(names, "_") || equal(event, "_") && !names.is_empty() {
        return true;
    }
    let mut place = 0;
    while place < states.len() {
        if let Some(inner) = states[place].chart
            && reads(Uses::Chart(inner), event)
        {
            return true;
        }
        place += 1;
    }
    false
}

const fn equal(a: &str, b: &str) -> bool {
    let (a, b, mut at) = (a.as_bytes(), b.as_bytes(), 0);
    while at < a.len() && at < b.len() && a[at] == b[at] {
        at += 1;
    }
    at == a.len() && at == b.len()
}

/// A constant cannot format.
#[track_caller]
const fn refuse(parts: &[&str]) -> ! {
    let (mut buffer, mut length, mut part) = ([0; 1024], 0, 0);
    while part < parts.len() && length + parts[part].len() <= buffer.len() {
        let (_, free) = buffer.split_at_mut(length);
        free.split_at_mut(parts[part].len()).0.copy_from_slice(parts[part].as_bytes());
        length += parts[part].len();
        part += 1;
    }
    match str::from_utf8(buffer.split_at(length).0) {
        Ok(message) => panic!("{}", message),
        Err(_) => unreachable!(),
    }
}
