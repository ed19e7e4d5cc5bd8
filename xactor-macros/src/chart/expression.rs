//! The expressions in a row, and the names in them that the chart gives a value.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::model::Chart;
use super::syntax::{Action, Guard};
use super::table::{Case, On};
use super::tree::StateId;
use crate::lists::{Expand, listed};
use crate::tokens::{is_punct, name};

/// Where in its row something runs.
#[derive(Clone, Copy)]
pub enum Site<'a> {
    /// At this leaf of the guard.
    Guard(&'a Guard),
    Action,
    /// On entering the row's source.
    Delay,
}

/// What an expression takes from the chart.
#[derive(Default)]
pub struct Names {
    pub data: Vec<(Ident, StateId)>,
    pub event: Option<Ident>,
}

impl Guard {
    /// A leaf's expression, or its arguments.
    pub fn expression(&self) -> Option<TokenStream> {
        match self {
            Self::Expression(block) => Some(block.to_token_stream()),
            Self::Method(call) => call.parentheses.as_ref().map(|it| it.stream()),
            _ => None,
        }
    }
}

impl Action {
    pub fn expression(&self) -> Option<TokenStream> {
        match self {
            Self::Block(block) => Some(block.to_token_stream()),
            Self::Raise(_, event) => Some(quote!(#event)),
            _ => self.call()?.parentheses.as_ref().map(|it| it.stream()),
        }
    }
}

impl Chart<'_> {
    /// Whether a state is sure to have its data there.
    pub fn is_active_at(&self, case: &Case<'_>, site: Site<'_>, state: StateId) -> bool {
        let (tree, source) = (self.tree, self.tree.place_of(case.source));
        let tested = case.row.guard.iter().expand(|(guard, _)| match site {
            Site::Guard(leaf) => guard.proves(Some(leaf)),
            Site::Action => guard.proves(None),
            Site::Delay => Vec::new(),
        });
        let mut tested = tested.filter_map(|ident| tree.get(ident));
        let is_entering = matches!(site, Site::Delay) || matches!(case.on, On::Entry | On::Initial);
        if is_entering || case.on == On::Exit {
            // In the middle of a step, one region says nothing of the next. On entry, only the
            // states declared earlier have been entered.
            let is_entered = !is_entering || source != tree.root() && state <= source;
            return is_entered && tree.implies(source, state)
                || tested.any(|known| tree.line(known).any(|around| around == state));
        }
        tested.chain([source]).any(|known| tree.implies(known, state))
    }

    pub fn has_event_at(case: &Case<'_>, site: Site<'_>) -> bool {
        matches!(case.on, On::Event(_))
            && case.row.triggers.len() == 1
            && !matches!(site, Site::Delay)
    }

    /// An expression that declares variables may mean its own by a name that it cannot be given.
    /// In any other, such a name is listed too, for the checks to refuse.
    pub fn names_in(&self, case: &Case<'_>, site: Site<'_>, expression: &TokenStream) -> Names {
        let (mut names, mut scan) = (Names::default(), Scan::default());
        scan.read(expression.clone());
        for ident in scan.variables {
            match self.calls.data_names.get(&name(&ident)) {
                // A state may be called `Loop`.
                Some(_) if syn::parse2::<Ident>(ident.to_token_stream()).is_err() => {}
                Some(&state) => {
                    let is_meant = !scan.declares || self.is_active_at(case, site, state);
                    if is_meant && names.data.iter().all(|(_, seen)| *seen != state) {
                        names.data.push((ident, state));
                    }
                }
                None if ident == "event" && (!scan.declares || Self::has_event_at(case, site)) => {
                    names.event.get_or_insert(ident);
                }
                None => {}
            }
        }
        names
    }

    /// Those of each expression of a case.
    pub fn all_names<'c>(&self, case: &Case<'c>) -> Vec<(Site<'c>, Names)> {
        let delay = case.trigger.delay().map(|delay| (Site::Delay, delay.clone()));
        let guards =
            case.row.guard_leaves().filter_map(|it| Some((Site::Guard(it), it.expression()?)));
        let actions =
            case.row.actions.iter().filter_map(|it| Some((Site::Action, it.expression()?)));
        let all = delay.into_iter().chain(guards).chain(actions);
        all.map(|(site, expression)| (site, self.names_in(case, site, &expression))).collect()
    }
}

#[derive(Default)]
struct Scan {
    /// Each name that could be a variable.
    variables: Vec<Ident>,
    declares: bool,
}

impl Scan {
    fn read(&mut self, tokens: TokenStream) {
        let tokens = listed(tokens);
        for (at, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            match token {
                TokenTree::Group(group) => self.read(group.stream()),
                TokenTree::Ident(ident) if ["let", "for", "match"].iter().any(|it| ident == it) => {
                    self.declares = true;
                }
                TokenTree::Ident(ident) if is_variable(before, after) => {
                    self.variables.push(ident.clone())
                }
                TokenTree::Punct(bar) if bar.as_char() == '|' => {
                    self.declares |= !is_punct(before.last(), '|') && !is_punct(after.first(), '|');
                }
                TokenTree::Literal(text) => self.variables.extend(captures(text)),
                _ => {}
            }
        }
    }
}

/// Whether a name between these is no field, path, label, function or macro.
fn is_variable(before: &[TokenTree], after: &[TokenTree]) -> bool {
    let back = |steps: usize| before.len().checked_sub(steps).map(|at| &before[at]);
    let is_field = is_punct(back(1), '.') && !is_punct(back(2), '.');
    let is_segment = is_punct(back(1), ':') && is_punct(back(2), ':');
    let is_called = matches!(after.first(), Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Parenthesis);
    let is_macro = is_punct(after.first(), '!') && !is_punct(after.get(1), '=');
    let is_named_argument =
        is_punct(back(1), ',') && is_punct(after.first(), '=') && !is_punct(after.get(1), '=');
    !(is_field || is_segment || is_called || is_macro || is_named_argument)
        && !is_punct(back(1), '\'')
        && !is_punct(after.first(), ':')
}

/// The names that a literal would capture as a format string.
fn captures(literal: &proc_macro2::Literal) -> Vec<Ident> {
    let text = literal.to_string().replace("{{", "");
    let names = text.split('{').skip(1).filter_map(|rest| rest.split_once(['}', ':']));
    let idents =
        names.filter_map(|(name, _)| syn::parse_str::<Ident>(name).ok().filter(|it| it == name));
    idents
        .map(|mut ident| {
            ident.set_span(literal.span());
            ident
        })
        .collect()
}
