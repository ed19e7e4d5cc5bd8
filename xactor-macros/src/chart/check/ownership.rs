//! An action may own the event, or a state's data, only if nothing needs it afterwards.

use std::collections::BTreeMap;

use crate::chart::model::Chart;
use crate::chart::table::{Case, On};
use crate::chart::uses::{Thing, Use};
use crate::errors::Errors;
use crate::lists::{Expand, listed};

pub fn owners_come_last(chart: &Chart<'_>, errors: &mut Errors) {
    // The uses in regions, where other rows can fire in the same step.
    let mut shared: BTreeMap<(Thing, On), Vec<Use<'_>>> = BTreeMap::new();
    for case in &chart.table.cases {
        let uses = chart.uses(case);
        for (position, (thing, owner)) in
            uses.iter().enumerate().filter(|(_, (_, owner))| owner.owns)
        {
            if let Some((_, later)) = uses[position + 1..].iter().find(|(other, _)| other == thing)
            {
                report(chart, *thing, owner, later, errors);
            }
        }
        if chart.tree[case.source].region != 0 && (case.on.is_message() || case.on == On::Always) {
            uses.into_iter()
                .for_each(|(thing, found)| shared.entry((thing, case.on)).or_default().push(found));
        }
    }
    for (&(thing, on), uses) in &shared {
        let is_same_step = |other: On| {
            other == on || other.is_message() && on.is_message() && [other, on].contains(&On::Any)
        };
        let rivals = shared
            .range((thing, On::Event(0))..=(thing, On::Timer))
            .filter(|((_, other), _)| is_same_step(*other));
        let rivals = listed(rivals.expand(|(_, uses)| uses));
        for owner in uses.iter().filter(|found| found.owns) {
            // Regions act in order, so the last may own the event. Data may have no second taker.
            let is_harmed =
                |rival: &Use<'_>| thing != Thing::Event || rival.case.source > owner.case.source;
            if let Some(rival) = rivals
                .iter()
                .find(|rival| is_harmed(rival) && fire_together(chart, owner.case, rival.case))
            {
                report(chart, thing, owner, rival, errors);
            }
        }
    }
}

fn fire_together(&Chart { tree, .. }: &Chart<'_>, a: &Case<'_>, b: &Case<'_>) -> bool {
    let conflict = a.route.as_ref().zip(b.route.as_ref()).is_some_and(|(a, b)| {
        let (a, b) = (a.exits(tree), b.exits(tree));
        a.start < b.end && b.start < a.end
    });
    !conflict && tree.are_concurrent(a.source, b.source)
}

fn report(
    &Chart { tree, .. }: &Chart<'_>,
    thing: Thing,
    owner: &Use<'_>,
    rival: &Use<'_>,
    errors: &mut Errors,
) {
    let (Some(by), trigger) = (owner.by, &owner.case.trigger.text) else { return };
    let other = rival.by.map_or("a block".to_owned(), |other| format!("`{other}`"));
    let (what, remedy) = match thing {
        Thing::Event => (
            format!("the event `{trigger}`"),
            format!("have `{by}` borrow it, as `&{trigger}` or `On<&{trigger}>`"),
        ),
        Thing::Data(state) => (
            format!("the data of `{}`", tree[state].name),
            format!("have `{by}` take it by `&mut`"),
        ),
    };
    let (source, rival_source) = (&tree[owner.case.source].name, &tree[rival.case.source].name);
    let when = if owner.case.id == rival.case.id {
        "afterwards".to_owned()
    } else {
        format!("in the same step, from `{rival_source}`")
    };
    errors.at(
        by,
        format!(
            "`{by}` owns {what} in this row of `{source}`, but {other} needs it {when}; {remedy}"
        ),
    );
}
