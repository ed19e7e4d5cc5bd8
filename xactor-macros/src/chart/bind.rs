//! Matches each case's guards and actions with the methods that they name.

use std::collections::{BTreeMap, HashMap};

use syn::Type;

use super::syntax::{Action, Call};
use super::table::{Case, Table};
use super::tree::{StateId, Tree};
use crate::block::Block;
use crate::block::method::Method;
use crate::block::parameter::{Parameter, Role};
use crate::errors::{Errors, nearest};
use crate::lists::listed;
use crate::tokens::{is_unit, last_segment, name, snake_case, squashed, type_arguments, type_name};

#[derive(Default)]
pub struct Calls<'a> {
    callees: Vec<Callee<'a>>,
    /// Each callee's place, by its name and how many arguments a row gives it.
    places: HashMap<(String, usize), usize>,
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

    pub fn is_async(&self) -> bool {
        self.method.signature.asyncness.is_some()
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
        let (live, mut methods) = (listed(block.live_methods()), BTreeMap::new());
        methods.extend(live.iter().map(|method| method.name()).zip(0_usize..));
        for row in table.rows {
            for call in row.guard_calls().chain(row.actions.iter().filter_map(Action::call)) {
                let (ident, name) = (&call.ident, name(&call.ident));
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
                let key = (name, call.arguments.len());
                if calls.places.contains_key(&key) {
                    continue;
                }
                let mut parameters = Parameter::all_of(method, &block.options);
                let Some(found) = parameters.len().checked_sub(key.1) else {
                    let (given, taken) = (key.1, parameters.len());
                    errors.at(
                        &call.parentheses,
                        format!("this gives `{ident}` more arguments than it has parameters: {given} for {taken}"),
                    );
                    continue;
                };
                for (place, parameter) in parameters.iter_mut().enumerate() {
                    match place.checked_sub(found) {
                        Some(argument) => parameter.role = Role::Argument(argument),
                        None => calls.recognise(parameter, tree, table),
                    }
                }
                calls.places.insert(key, calls.callees.len());
                calls.callees.push(Callee { method, parameters });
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
        if let Some(route) = case.route.as_ref().filter(|_| !self.data_names.is_empty()) {
            open.extend(
                route.entered(tree).into_iter().filter(|&state| tree[state].data().is_some()),
            );
            // Of several states with one type of data, the targets come first, then the outermost.
            for target in route.targets.iter().rev() {
                if let Some(place) = open.iter().position(|state| state == target) {
                    open[..=place].rotate_right(1);
                }
            }
        }
        let returns = case.row.actions.iter().map(|action| {
            let output = action
                .call()
                .and_then(|call| self.get(call))
                .and_then(|callee| callee.method.output());
            let returns = output.map(|output| interpret(output, &open, tree)).unwrap_or_default();
            open.retain(|&state| Some(state) != returns.gives);
            returns
        });
        returns.collect()
    }

    pub fn get(&self, call: &Call) -> Option<&Callee<'a>> {
        self.places
            .get(&(name(&call.ident), call.arguments.len()))
            .map(|&place| &self.callees[place])
    }

    pub fn all(&self) -> impl Iterator<Item = &Callee<'a>> {
        self.callees.iter()
    }

    /// What each of the case's actions returns.
    pub fn returns(&self, case: &Case<'_>) -> &[Returns] {
        &self.returns[case.id]
    }

    /// The case's actions that are known methods.
    pub fn actions<'r>(&self, case: &Case<'r>) -> impl Iterator<Item = (&'r Call, &Callee<'a>)> {
        let calls = case.row.actions.iter().filter_map(Action::call);
        calls.filter_map(|call| Some((call, self.get(call)?)))
    }

    pub fn guards<'r>(&self, case: &Case<'r>) -> impl Iterator<Item = (&'r Call, &Callee<'a>)> {
        case.row.guard_calls().filter_map(|call| Some((call, self.get(call)?)))
    }

    /// Whether the table names the method.
    pub fn has(&self, method: &Method) -> bool {
        self.all().any(|callee| std::ptr::eq(callee.method, method))
    }

    /// The first `async fn`.
    pub fn first_async(&self) -> Option<&Callee<'a>> {
        self.all().find(|callee| callee.is_async())
    }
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
