//! Matches each case's guards and actions with the methods that they name.

use std::collections::BTreeMap;

use proc_macro2::Ident;
use syn::Type;

use super::syntax::{Action, Guard, Row};
use super::table::{Case, Table};
use super::tree::{StateId, Tree};
use crate::block::Block;
use crate::block::method::Method;
use crate::block::parameter::{Parameter, Role};
use crate::errors::{Errors, nearest};
use crate::tokens::{is_unit, last_segment, name, snake_case, squashed, type_arguments, type_name};

#[derive(Default)]
pub struct Calls<'a> {
    callees: Vec<Callee<'a>>,
    /// Each callee's place, by its name.
    places: BTreeMap<String, usize>,
    /// For each case, what each of its actions returns.
    returns: Vec<Vec<Returns>>,
    /// The states with data, by the name that a parameter would have.
    pub data_names: BTreeMap<String, StateId>,
}

/// A method that the table names.
pub struct Callee<'a> {
    pub method: &'a Method,
    pub parameters: Vec<Parameter<'a>>,
}

impl<'a> Callee<'a> {
    pub fn event(&self) -> Option<&Parameter<'a>> {
        self.parameters.iter().find(|parameter| parameter.takes_event())
    }

    pub fn has(&self, role: Role) -> bool {
        self.parameters.iter().any(|parameter| parameter.role == role)
    }

    pub fn needs_actor(&self) -> bool {
        [Role::On, Role::Turn, Role::Me, Role::Reply].into_iter().any(|role| self.has(role))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Returns {
    pub can_fail: bool,
    /// The state whose data it gives.
    pub gives: Option<StateId>,
    /// Whether it gives a `Forwarded`.
    pub forwards: bool,
}

impl<'a> Calls<'a> {
    pub fn bind(block: &'a Block, tree: &Tree<'_>, table: &Table<'_>, errors: &mut Errors) -> Self {
        let with_data = tree.states().filter(|&id| tree[id].data().is_some());
        let mut calls = Self::default();
        calls.data_names.extend(with_data.map(|id| (snake_case(&tree[id].name), id)));
        let (live, mut methods) = (Vec::from_iter(block.live_methods()), BTreeMap::new());
        methods.extend(live.iter().map(|method| method.name()).zip(0_usize..));
        for row in table.rows {
            for ident in guard_methods(row).chain(action_methods(row)) {
                let name = name(ident);
                let Some(method) = methods.get(&name).map(|&place| live[place]) else {
                    let remedy = match nearest(&name, methods.keys().map(String::as_str)) {
                        Some(guess) => format!("did you mean `{guess}`?"),
                        None => format!("add `fn {ident}` to this impl block"),
                    };
                    errors.at(
                        ident,
                        format!("there is no method `{ident}` beside the table; {remedy}"),
                    );
                    continue;
                };
                if !calls.places.contains_key(&name) {
                    let mut parameters = Parameter::all_of(method, block);
                    parameters
                        .iter_mut()
                        .for_each(|parameter| calls.recognise(parameter, tree, table));
                    calls.places.insert(name, calls.callees.len());
                    calls.callees.push(Callee { method, parameters });
                }
            }
        }
        calls.returns = table.cases.iter().map(|case| calls.returns_of(case, tree)).collect();
        calls
    }

    /// Sees what only the chart can tell: a state's data, and events with our own types' names.
    fn recognise(&self, parameter: &mut Parameter<'_>, tree: &Tree<'_>, table: &Table<'_>) {
        let subject = type_name(parameter.subject);
        let is_event = table.has_event(&subject);
        let state = self.data_names.get(&parameter.name).copied().filter(|&state| {
            tree[state].data().is_some_and(|data| type_name(data) == subject)
                || parameter.role == Role::Event && !is_event
        });
        match state {
            _ if parameter.role == Role::On => {}
            Some(state) => parameter.role = Role::Data(state),
            None if is_event && parameter.role == Role::Context => parameter.role = Role::Event,
            None if parameter.role == Role::Reply
                && is_event
                && !squashed(parameter.subject).contains("xactor::") =>
            {
                parameter.role = Role::Event;
            }
            None => {}
        }
    }

    fn returns_of(&self, case: &Case<'_>, tree: &Tree<'_>) -> Vec<Returns> {
        let mut open = Vec::new();
        if let Some(route) = case.route.filter(|_| !self.data_names.is_empty()) {
            open.extend(
                route.entered(tree).into_iter().filter(|&state| tree[state].data().is_some()),
            );
            // Of several states with one type of data, the target comes first, then the outermost.
            if let Some(place) = open.iter().position(|&state| state == route.target) {
                open[..=place].rotate_right(1);
            }
        }
        let returns = case.row.actions.iter().map(|action| {
            let Action::Method(ident) = action else { return Returns::default() };
            let output = self.get(ident).and_then(|callee| callee.method.output());
            let returns = output.map(|output| interpret(output, &open, tree)).unwrap_or_default();
            open.retain(|&state| Some(state) != returns.gives);
            returns
        });
        returns.collect()
    }

    pub fn get(&self, ident: &Ident) -> Option<&Callee<'a>> {
        self.places.get(&name(ident)).map(|&place| &self.callees[place])
    }

    pub fn all(&self) -> impl Iterator<Item = &Callee<'a>> {
        self.callees.iter()
    }

    /// What each of the case's actions returns.
    pub fn returns(&self, case: &Case<'_>) -> &[Returns] {
        &self.returns[case.id]
    }

    /// The case's actions that are known methods.
    pub fn actions<'r>(&self, case: &Case<'r>) -> impl Iterator<Item = (&'r Ident, &Callee<'a>)> {
        action_methods(case.row).filter_map(|ident| Some((ident, self.get(ident)?)))
    }

    pub fn guards<'r>(&self, case: &Case<'r>) -> impl Iterator<Item = (&'r Ident, &Callee<'a>)> {
        guard_methods(case.row).filter_map(|ident| Some((ident, self.get(ident)?)))
    }
}

fn guard_methods(row: &Row) -> impl Iterator<Item = &Ident> {
    row.guard.iter().flat_map(|(guard, _)| guard.leaves()).filter_map(|leaf| match leaf {
        Guard::Method(ident) => Some(ident),
        _ => None,
    })
}

fn action_methods(row: &Row) -> impl Iterator<Item = &Ident> {
    row.actions.iter().filter_map(|action| match action {
        Action::Method(ident) => Some(ident),
        _ => None,
    })
}

/// What an action with this return type does, given the states that still lack their data.
///
/// A macro cannot see through an alias. So a type that is no state's data, and could only be meant
/// for one state, goes to that state; anything else is taken for a `Result`, and rustc judges.
fn interpret(output: &Type, open: &[StateId], tree: &Tree<'_>) -> Returns {
    let data = |state: &&StateId| tree[**state].data();
    let written_as = |ty: &Type| {
        open.iter().find(|state| data(state).is_some_and(|data| squashed(data) == squashed(ty)))
    };
    if let Some(&state) = written_as(output) {
        return Returns { can_fail: false, gives: Some(state), forwards: false };
    }
    let name = type_name(output);
    let can_fail = name.ends_with("Result") || name == "Handled";
    let value = if can_fail {
        last_segment(output).and_then(|result| type_arguments(result).first().copied())
    } else {
        Some(output)
    };
    if value.is_some_and(|value| type_name(value) == "Forwarded" && written_as(value).is_none()) {
        return Returns { can_fail, gives: None, forwards: true };
    }
    let gives = value.filter(|value| !is_unit(value)).and_then(|value| {
        let same_name = || {
            open.iter()
                .find(|state| data(state).is_some_and(|data| type_name(data) == type_name(value)))
        };
        written_as(value).or_else(same_name).or(open.first().filter(|_| open.len() == 1)).copied()
    });
    Returns { can_fail: can_fail || gives.is_none(), gives, forwards: false }
}
