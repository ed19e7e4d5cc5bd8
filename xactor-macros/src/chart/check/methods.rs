//! Whether each method can be given what it asks for.

use proc_macro2::Ident;

use crate::block::parameter::{Access, Parameter, Role};
use crate::chart::Chart;
use crate::chart::bind::Callee;
use crate::chart::syntax::{Action, Guard, TriggerKind};
use crate::chart::table::{Case, On};
use crate::chart::tree::StateId;
use crate::errors::{Errors, list};
use crate::tokens::{name, snake_case, type_name};

pub fn signatures_make_sense(chart: &Chart<'_>, errors: &mut Errors) {
    for callee in chart.calls.all() {
        callee.method.check_callable(errors);
        for (position, parameter) in callee.parameters.iter().enumerate() {
            if let Some(mistake) =
                parameter_mistake(chart, parameter, &callee.parameters[..position])
            {
                errors.at(parameter.written, mistake);
            }
        }
    }
}

fn parameter_mistake(
    chart: &Chart<'_>,
    parameter: &Parameter<'_>,
    earlier: &[Parameter<'_>],
) -> Option<String> {
    let repeats = |test: fn(&Parameter<'_>) -> bool| test(parameter) && earlier.iter().any(test);
    Some(match (parameter.role, parameter.access) {
        (Role::On | Role::Turn | Role::Me | Role::Reply, _)
            if chart.block.options.context.is_some() =>
        {
            "a chart with a `context` runs alone, where there is no turn; take the event by \
             itself, or remove `context`"
                .into()
        }
        (Role::On | Role::Event, _) if repeats(|parameter| parameter.takes_event()) => {
            format!("this method already takes the event; {}", what_methods_take(chart))
        }
        (Role::On | Role::Turn, _) if repeats(|parameter| parameter.takes_turn()) => {
            "this method already takes the turn; `On` has it as `.turn`".into()
        }
        (role, _) if earlier.iter().any(|other| other.role == role) => {
            "this method already takes that; remove one".into()
        }
        (Role::Event, Access::Mutable)
            if chart.block.options.context.is_none()
                && !chart.table.has_event(&type_name(parameter.subject)) =>
        {
            format!(
                "to lend this to a chart that runs alone, add the option `context = {}`; an event \
                 is taken by value or by `&`, and {}",
                type_name(parameter.subject),
                what_methods_take(chart)
            )
        }
        (Role::On | Role::Event, Access::Mutable) => {
            format!("an event is taken by value or by `&`; {}", what_methods_take(chart))
        }
        (Role::Turn | Role::Agenda, Access::Owned) => {
            "the turn and the agenda are only lent; take them by `&mut`".into()
        }
        _ => return None,
    })
}

fn what_methods_take(chart: &Chart<'_>) -> String {
    let data = match list(chart.calls.data_names.keys()) {
        names if names.is_empty() => names,
        names => format!(", and state data in parameters named {names}"),
    };
    let context = if chart.block.options.context.is_some() {
        "the context"
    } else {
        "`&mut Turn<…>`, `me: ActorRef<Self>`, `Reply<…>`"
    };
    format!("a method may also take {context}, `&mut Agenda<…>`{data}")
}

pub fn guards_only_read(chart: &Chart<'_>, errors: &mut Errors) {
    for (_, Callee { method, parameters }) in
        chart.table.cases.iter().flat_map(|case| chart.calls.guards(case))
    {
        let name = method.ident();
        if method.takes_self_mutably() {
            errors.at(
                method.signature.receiver(),
                format!(
                    "`{name}` is a guard, and guards only read; take `&self`, and make the change \
                     in an action"
                ),
            );
        }
        for parameter in parameters {
            let remedy = match parameter.role {
                Role::On => "take the event by `&`, and `&Turn<…>` if it needs the turn",
                Role::Reply => "take the `Reply` in an action",
                Role::Me | Role::Context => continue,
                _ if parameter.access == Access::Shared => continue,
                _ => "take this by `&`",
            };
            errors.at(
                &parameter.written.ty,
                format!("`{name}` is a guard, and guards only read; {remedy}"),
            );
        }
        let output = method.output();
        if output.is_none_or(|output| {
            ["Result", "Option", "Handled"].contains(&type_name(output).as_str())
        }) {
            errors.at(
                output.map_or(quote::quote!(#name), |output| quote::quote!(#output)),
                format!("`{name}` is a guard, so it returns `bool`"),
            );
        }
    }
}

pub fn methods_take_their_rows_event(chart: &Chart<'_>, errors: &mut Errors) {
    for case in &chart.table.cases {
        for (ident, callee) in chart.calls.guards(case).chain(chart.calls.actions(case)) {
            let Some(parameter) = callee.event().filter(|event| event.access != Access::Mutable)
            else {
                continue;
            };
            let (taken, trigger, message) = (
                type_name(parameter.subject),
                &case.trigger.text,
                type_name(&chart.block.options.message),
            );
            let is_whole = parameter.takes_whole_message(chart.block);
            let remedy = match case.on {
                On::Event(_)
                    if is_whole
                        || taken == *trigger
                        || parameter.takes_any_event(callee.method) =>
                {
                    continue;
                }
                On::Any if is_whole => continue,
                _ if parameter.role == Role::Event
                    && !is_whole
                    && chart.table.events.iter().all(|(event, _)| *event != taken) =>
                {
                    format!("besides its row's event, {}", what_methods_take(chart))
                }
                On::Event(_) if case.row.triggers.len() == 1 => {
                    format!("have it take `{trigger}`, or name another method")
                }
                On::Event(_) | On::Any => {
                    format!("have it take the whole `{message}`, or no event")
                }
                _ => "that has no event, so take the turn alone, as `&mut Turn<…>`".to_owned(),
            };
            errors.at(
                ident,
                format!(
                    "`{ident}` takes `{taken}`, but this row's trigger is `{trigger}`; {remedy}"
                ),
            );
        }
    }
}

pub fn data_is_active(chart: &Chart<'_>, errors: &mut Errors) {
    if chart.calls.data_names.is_empty() {
        return;
    }
    for case in &chart.table.cases {
        let mut known = vec![case.source];
        if let Some((guard, _)) = &case.row.guard {
            check_guard_data(chart, case, guard, &mut known, errors);
        }
        for (ident, callee) in chart.calls.actions(case) {
            check_method_data(chart, case, ident, callee, &known, errors);
        }
        let raised = case.row.actions.iter().filter_map(|action| {
            if let Action::Raise(_, event) = action { Some(event) } else { None }
        });
        for (ident, state) in raised.flat_map(|event| chart.data_in(event)) {
            check_active(chart, case, &ident, state, &known, errors);
        }
        if let TriggerKind::After(delay) = &case.trigger.kind {
            for (ident, state) in chart.data_in(delay) {
                check_active(
                    chart,
                    &Case { on: On::Entry, ..*case },
                    &ident,
                    state,
                    &known[..1],
                    errors,
                );
            }
        }
    }
}

/// Adds the states that are active if the guard passes to `known`.
fn check_guard_data(
    chart: &Chart<'_>,
    case: &Case<'_>,
    guard: &Guard,
    known: &mut Vec<StateId>,
    errors: &mut Errors,
) {
    match guard {
        Guard::In(state) => known.extend(chart.tree.get(state)),
        Guard::Method(ident) => chart
            .calls
            .get(ident)
            .into_iter()
            .for_each(|callee| check_method_data(chart, case, ident, callee, known, errors)),
        Guard::All(parts) => {
            parts.iter().for_each(|part| check_guard_data(chart, case, part, known, errors))
        }
        Guard::Any(parts) => parts
            .iter()
            .for_each(|part| check_guard_data(chart, case, part, &mut known.clone(), errors)),
        Guard::Not(inner) => check_guard_data(chart, case, inner, &mut known.clone(), errors),
    }
}

fn check_method_data(
    chart: &Chart<'_>,
    case: &Case<'_>,
    ident: &Ident,
    callee: &Callee<'_>,
    known: &[StateId],
    errors: &mut Errors,
) {
    for parameter in &callee.parameters {
        let Role::Data(state) = parameter.role else { continue };
        let is_left = case.route.is_some_and(|route| route.exits(chart.tree).contains(&state));
        let is_guard = chart.calls.guards(case).any(|(guard, _)| guard == ident);
        if check_active(chart, case, ident, state, known, errors)
            && parameter.access == Access::Owned
            && !is_left
            && !is_guard
        {
            let (state, parameter) = (&chart.tree[state].name, snake_case(&chart.tree[state].name));
            errors.at(
                ident,
                format!(
                    "`{ident}` takes the data of `{state}` by value, which only a row that leaves \
                     `{state}` may do; take `{parameter}` by `&mut`"
                ),
            );
        }
    }
}

fn check_active(
    chart: &Chart<'_>,
    case: &Case<'_>,
    asker: &Ident,
    state: StateId,
    known: &[StateId],
    errors: &mut Errors,
) -> bool {
    let tree = chart.tree;
    // On entry, only the states declared earlier have been entered.
    let is_entered = case.on != On::Entry || case.source != tree.root() && state <= case.source;
    let is_active = is_entered && known.iter().any(|&known| tree.implies(known, state));
    if !is_active {
        let (asker_name, wanted, source) =
            (name(asker), &tree[state].name, &tree[case.source].name);
        let remedy = match case.route {
            Some(route) if route.entered(tree).contains(&state) => {
                "an entering row gives a state its data by returning it".to_owned()
            }
            _ if tree.are_concurrent(state, case.source) && case.on.is_message() => {
                format!("guard the row with `[in {wanted}]`")
            }
            _ => format!("use it in a row of `{wanted}`, or keep the data in a state around both"),
        };
        errors.at(
            asker,
            format!(
                "`{asker_name}` asks for the data of `{wanted}`, which may not be active in this \
                 row of `{source}`; {remedy}"
            ),
        );
    }
    is_active
}
