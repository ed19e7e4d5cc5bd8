//! Which states can be entered when no action has given their data.

use std::collections::HashSet;

use crate::chart::entry::{Entry, Saved};
use crate::chart::model::Chart;
use crate::chart::route::Route;
use crate::chart::table::{Case, On};
use crate::chart::tree::{Kind, StateId};
use crate::lists::{Expand, listed};

pub fn defaulted(&Chart { tree, table, calls, .. }: &Chart<'_>) -> HashSet<StateId> {
    let (mut states, mut histories) = (HashSet::new(), HashSet::new());
    if calls.data_names.is_empty() {
        return states;
    }
    let gifts = |case: &Case<'_>| calls.returns(case).iter().filter_map(|returns| returns.gives);
    let initial_gifts = |state: StateId| table.of_kind(state, On::Initial).expand(gifts);
    let rows = table.cases.iter().filter(|case| case.on != On::Initial);
    let rows = rows.filter_map(|case| Some((case.route.clone()?, listed(gifts(case)))));
    let mut routes = listed(rows.chain([(Route::inside(tree.root(), &[]), Vec::new())]));
    while let Some((route, mut given)) = routes.pop() {
        let Entry { states: entered, by_default, histories: met } =
            route.entry(tree, Saved::Unknown);
        given.extend(by_default.into_iter().expand(initial_gifts));
        states.extend(entered.into_iter().filter(|state| !given.contains(state)));
        for history in met.into_iter().filter(|&history| histories.insert(history)) {
            let owner = tree.place_of(history);
            routes.push((
                Route::inside(owner, &tree[history].defaults),
                initial_gifts(history).collect(),
            ));
            if tree[history].kind == Kind::DeepHistory {
                states.extend(tree[owner].span.clone().filter(|&state| state != owner));
            }
            routes.extend(
                tree[owner].children.iter().map(|&it| (Route::inside(owner, &[it]), Vec::new())),
            );
        }
    }
    states
}
