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

    /// A name that an expression cannot be given is listed too, for the checks to refuse, unless the
    /// expression may declare it.
    pub fn names_in(&self, case: &Case<'_>, site: Site<'_>, expression: &TokenStream) -> Names {
        let (mut names, mut scan) = (Names::default(), Scan::default());
        scan.read(expression.clone(), false);
        for ident in scan.variables {
            let is_own = scan.declared.contains(&ident);
            match self.calls.data_names.get(&name(&ident)) {
                // A state may be called `Loop`.
                Some(_) if syn::parse2::<Ident>(ident.to_token_stream()).is_err() => {}
                Some(&state) => {
                    let is_meant = !is_own || self.is_active_at(case, site, state);
                    if is_meant && names.data.iter().all(|(_, seen)| *seen != state) {
                        names.data.push((ident, state));
                    }
                }
                None if ident == "event" && (!is_own || Self::has_event_at(case, site)) => {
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
    /// Each name that could be in a pattern.
    declared: Vec<Ident>,
}

impl Scan {
    fn read(&mut self, tokens: TokenStream, in_pattern: bool) {
        let tokens = listed(tokens);
        let patterns = patterns(&tokens);
        for (at, token) in tokens.iter().enumerate() {
            let in_pattern = in_pattern || patterns[at];
            match token {
                TokenTree::Group(group) => self.read(group.stream(), in_pattern),
                TokenTree::Ident(ident) => {
                    if in_pattern {
                        self.declared.push(ident.clone());
                    }
                    if is_variable(&tokens[..at], &tokens[at + 1..]) {
                        self.variables.push(ident.clone());
                    }
                }
                TokenTree::Literal(text) => self.variables.extend(captures(text)),
                TokenTree::Punct(_) => {}
            }
        }
    }
}

/// Whether each token could be part of a pattern. It errs towards yes, which leaves a mistake to
/// rustc.
fn patterns(tokens: &[TokenTree]) -> Vec<bool> {
    let mut marks = vec![false; tokens.len()];
    // Where the latest list item, closure parameters, and `let` or its like began.
    let (mut item, mut bar, mut keyword) = (0, None, None);
    for (at, token) in tokens.iter().enumerate() {
        let (before, after) = (tokens[..at].last(), tokens.get(at + 1));
        let word =
            if let TokenTree::Ident(word) = token { word.to_string() } else { String::new() };
        let is = |sign| is_punct(Some(token), sign);
        let start = match word.as_str() {
            "let" | "for" | "fn" | "const" | "static" | "use" => keyword.replace(at),
            "in" => keyword.take().or(Some(item)),
            // As in `matches!(value, pattern if test)`.
            "if" => (item > 0 && is_punct(tokens.get(item - 1), ',')).then_some(item),
            _ if is('=') && is_punct(after, '>') => Some(item),
            _ if is('=') && !is_punct(before, '.') || is(';') => keyword.take(),
            _ if is('|') && !is_punct(before, '|') && !is_punct(after, '|') => bar.replace(at),
            _ => None,
        };
        marks[start.unwrap_or(at)..at].fill(true);
        if is(',') || is(';') {
            item = at + 1;
        }
        bar = bar.filter(|_| !is(';'));
    }
    marks[keyword.unwrap_or(tokens.len())..].fill(true);
    marks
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
