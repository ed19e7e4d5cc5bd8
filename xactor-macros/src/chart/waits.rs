//! Numbers what states wait for: timeouts, and the work that they invoke.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Group, Literal, TokenStream, TokenTree};

use super::syntax::{Action, TriggerKind};
use super::table::{Case, On, Table};
use super::tree::StateId;

#[derive(Default)]
pub struct Waits {
    /// In table order.
    pub all: Vec<Wait>,
    /// By case and, for an `invoke`, its place among the row's actions.
    ids: HashMap<(usize, Option<usize>), usize>,
    by_state: HashMap<StateId, Vec<usize>>,
}

pub struct Wait {
    pub state: StateId,
    pub text: String,
    pub kind: WaitKind,
    /// The first case that has it.
    pub case: usize,
    /// Whether only one of its rows fires, because the last has `[else]`.
    pub is_choice: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WaitKind {
    After,
    Every,
    /// With its place among the row's actions.
    Invoke(usize),
}

impl Waits {
    pub fn number(table: &Table<'_>) -> Self {
        let name = |case: &Case<'_>| {
            (case.source, with_plain_numbers(&case.trigger.text).replace(' ', ""))
        };
        let timers = table.cases.iter().filter(|case| case.on == On::Timer);
        let choices: HashSet<_> =
            timers.filter(|it| it.row.otherwise.is_some()).map(name).collect();
        let (mut waits, mut shared) = (Self::default(), HashMap::new());
        for case in &table.cases {
            let wait = |text: String, kind, is_choice| Wait {
                state: case.source,
                text: with_plain_numbers(&text),
                kind,
                case: case.id,
                is_choice,
            };
            if case.on == On::Timer {
                let is_every = matches!(case.trigger.kind, TriggerKind::Every(_));
                let kind = if is_every { WaitKind::Every } else { WaitKind::After };
                let wait = wait(case.trigger.text.clone(), kind, choices.contains(&name(case)));
                let id = match wait.is_choice {
                    true => *shared.entry(name(case)).or_insert_with(|| waits.add(wait)),
                    false => waits.add(wait),
                };
                waits.ids.insert((case.id, None), id);
            }
            for (place, action) in case.row.actions.iter().enumerate() {
                if let Action::Invoke(..) = action {
                    let id = waits.add(wait(action.text(), WaitKind::Invoke(place), false));
                    waits.ids.insert((case.id, Some(place)), id);
                }
            }
        }
        waits
    }

    fn add(&mut self, wait: Wait) -> usize {
        self.by_state.entry(wait.state).or_default().push(self.all.len());
        self.all.push(wait);
        self.all.len() - 1
    }

    pub fn timer_of(&self, case: &Case<'_>) -> usize {
        self.ids[&(case.id, None)]
    }

    pub fn invoke_of(&self, case: &Case<'_>, action: usize) -> usize {
        self.ids[&(case.id, Some(action))]
    }

    pub fn of_state(&self, state: StateId) -> &[usize] {
        self.by_state.get(&state).map_or(&[], Vec::as_slice)
    }
}

/// Spells `1_000`, `1000u64` and `0x3e8` alike.
fn with_plain_numbers(text: &str) -> String {
    fn respelled(tokens: TokenStream) -> TokenStream {
        let respell = |token| match token {
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), respelled(group.stream())).into()
            }
            TokenTree::Literal(literal) => match syn::Lit::new(literal.clone()) {
                syn::Lit::Int(number) => {
                    number.base10_parse().map_or(literal, Literal::u128_unsuffixed).into()
                }
                _ => literal.into(),
            },
            other => other,
        };
        tokens.into_iter().map(respell).collect()
    }
    text.parse().map_or_else(|_| text.to_owned(), |tokens| crate::tokens::text(respelled(tokens)))
}
