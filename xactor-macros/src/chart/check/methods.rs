//! Whether each method can be given what it asks for.

use crate::block::parameter::{Access, Parameter, Role};
use crate::chart::bind::Callee;
use crate::chart::model::Chart;
use crate::chart::syntax::Action;
use crate::chart::table::On;
use crate::errors::{Errors, list, nearest};
use crate::lists::{Expand, listed};
use crate::tokens::type_name;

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
    if let Some(mistake) = misspelt_data(chart, parameter) {
        return Some(mistake);
    }
    let earlier = listed(earlier.iter().filter(|it| misspelt_data(chart, it).is_none()));
    let repeats =
        |test: fn(&Parameter<'_>) -> bool| test(parameter) && earlier.iter().any(|it| test(it));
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

/// A parameter that is no event and has the type of a state's data was meant to be that.
fn misspelt_data(chart: &Chart<'_>, parameter: &Parameter<'_>) -> Option<String> {
    let subject = type_name(parameter.subject);
    if parameter.role != Role::Event
        || chart.table.has_event(&subject)
        || parameter.takes_whole_message(&chart.block.options)
    {
        return None;
    }
    let has_type =
        |state: usize| chart.tree[state].data().is_some_and(|data| type_name(data) == subject);
    let names = chart.calls.data_names.iter().filter(|(_, state)| has_type(**state));
    let names = listed(names.map(|(name, _)| name.as_str()));
    let meant = nearest(&parameter.name, names.iter().copied()).map_or(names, |name| vec![name]);
    let remedy = match meant[..] {
        [] => return None,
        [name] => format!("call it `{name}`"),
        _ => format!("call it one of {}", list(meant)),
    };
    Some(format!(
        "a state's data is found by the parameter's name, which is the state's in snake case; {remedy}"
    ))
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
        chart.table.cases.iter().expand(|case| chart.calls.guards(case))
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
                Role::Me | Role::Context | Role::Argument(_) => continue,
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
        for (call, callee) in chart.calls.guards(case).chain(chart.calls.actions(case)) {
            let ident = &call.ident;
            let is_reported = |it: &Parameter<'_>| {
                it.access == Access::Mutable || misspelt_data(chart, it).is_some()
            };
            let Some(parameter) = callee.event().filter(|event| !is_reported(event)) else {
                continue;
            };
            let (taken, trigger, message) = (
                type_name(parameter.subject),
                &case.trigger.text,
                type_name(&chart.block.options.message),
            );
            let is_whole = parameter.takes_whole_message(&chart.block.options);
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
                    format!(
                        "give it a value, as in `{ident}(…)`; besides its row's event, {}",
                        what_methods_take(chart)
                    )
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

pub fn invoked_methods_only_read(chart: &Chart<'_>, errors: &mut Errors) {
    for action in chart.table.rows.iter().expand(|row| &row.actions) {
        let Action::Invoke(_, call) = action else { continue };
        let Some(Callee { method, parameters }) = chart.calls.get(call) else { continue };
        let why = format!("`{}` is invoked, and a restore calls it again", call.ident);
        if method.takes_self_mutably() {
            errors.at(
                method.signature.receiver(),
                format!("{why}, so it takes `&self`; make the change in another action"),
            );
        }
        for parameter in parameters {
            let remedy = match parameter.role {
                Role::Data(_) if parameter.access != Access::Shared => "take this by `&`",
                Role::Agenda => "raise events in another action",
                Role::Reply => "keep the `Reply` in the state's data",
                _ => continue,
            };
            errors.at(&parameter.written.ty, format!("{why}; {remedy}"));
        }
    }
}
