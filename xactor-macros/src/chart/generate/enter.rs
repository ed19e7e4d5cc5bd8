//! Entering states.
//!
//! A *goal* has a state for each region to aim at. A compound state enters the child that holds
//! its region's goal, else its initial child. A row's goal is a constant, so inlining leaves no
//! choice to run time; only a history's is not.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::Generator;
use super::storage::{data_field, history_field};
use crate::chart::Chart;
use crate::chart::syntax::TriggerKind;
use crate::chart::table::{Case, On};
use crate::chart::tree::{Kind, StateId};
use crate::tokens::{generated_at, number};

impl Generator<'_> {
    pub(super) fn start(&self) -> TokenStream {
        let first = self.state(0, None);
        let enter = self.enter(self.tree.root(), &quote!(<Self as __x::Chart>::INITIAL));
        quote!(__frame.core.active.fill(#first); #enter)
    }

    /// Whether entering the initial states does more than make them active.
    pub(super) fn start_does_work(&self) -> bool {
        let mut entered = vec![self.tree.root()];
        self.tree.descend(self.tree.root(), self.tree.root(), &mut entered);
        entered.into_iter().any(|state| !self.arrival(state).is_empty())
    }

    /// Enters the target of a case that has one.
    pub(super) fn entries(&self, case: &Case<'_>) -> TokenStream {
        let Some(route) = case.route else { return TokenStream::new() };
        let (target, regions) =
            (self.state(route.target, case.row.target.as_ref()), number(self.tree.region_count));
        let goal = match history_field(self.tree, route.target) {
            Some(field) => quote!(__frame.core.memory.#field),
            None => quote!([#target; #regions]),
        };
        match route.enters(self.tree) {
            Some(leaf) if self.tree[leaf].children.is_empty() => self.enter_leaf(leaf, &target),
            Some(child) => self.enter(child, &goal),
            None => self.enter_inside(route.scope, &goal),
        }
    }

    fn enter(&self, state: StateId, goal: &TokenStream) -> TokenStream {
        let node = &self.tree[state];
        if node.children.is_empty() {
            return self.enter_leaf(state, &self.state(state, None));
        }
        let own = if node.kind == Kind::Parallel {
            self.enter_leaf(state, &self.state(state, None))
        } else {
            self.arrival(state)
        };
        let inside = self.enter_inside(state, goal);
        quote!(#own #inside)
    }

    /// Enters a state that its region's place in the configuration names: a leaf or a parallel one.
    fn enter_leaf(&self, state: StateId, name: &TokenStream) -> TokenStream {
        let (region, arrival) = (number(self.tree[state].region), self.arrival(state));
        quote!(__frame.core.active[#region] = #name; #arrival)
    }

    fn enter_inside(&self, state: StateId, goal: &TokenStream) -> TokenStream {
        let (state_enum, regions) = (&self.state_enum, number(self.tree.region_count));
        self.procedure(
            &format!("descend{state}"),
            Some((quote!(__goal: [#state_enum; #regions]), goal)),
            || {
                let (node, goal) = (&self.tree[state], quote!(__goal));
                let Some(initial) = node.initial else {
                    return node.children.iter().map(|&region| self.enter(region, &goal)).collect();
                };
                // The start aims at nothing else, and rows name their top-level child themselves.
                let is_only_started = state == self.tree.root() && node.histories.is_empty();
                let others =
                    node.children.iter().filter(|&&child| child != initial && !is_only_started);
                let arms = others.map(|&child| {
                    let (range, enter) = (self.range(child), self.enter(child, &goal));
                    quote!(#range => { #enter })
                });
                let (region, initial) = (number(node.region), self.enter(initial, &goal));
                quote!(match __goal[#region] as __x::u16 { #(#arms)* _ => { #initial } })
            },
        )
    }

    /// All that happens on entering one state, apart from the states inside it.
    pub(super) fn arrival(&self, state: StateId) -> TokenStream {
        self.procedure(&format!("arrive{state}"), None, || {
            let data =
                self.tree[state].data().filter(|_| self.defaulted.contains(&state)).map(|ty| {
                    let field = data_field(state);
                    quote_spanned! {generated_at(ty.span())=>
                        __x::fill::<#ty>(&mut __frame.core.memory.#field);
                    }
                });
            let hooks = self.hooks(state, On::Entry);
            let timeouts = self.table.of_kind(state, On::After).map(|case| self.arm(state, case));
            let done = (self.tree[state].kind == Kind::Final).then(|| self.finish(state));
            quote!(#data #hooks #(#timeouts)* #done)
        })
    }

    fn arm(&self, state: StateId, case: &Case<'_>) -> TokenStream {
        let TriggerKind::After(delay) = &case.trigger.kind else { return TokenStream::new() };
        let (id, span) = (number(self.timeouts[&case.id]), generated_at(delay.span()));
        // A bare number would be an `i32`.
        let is_bare = syn::parse2::<syn::LitInt>(delay.clone())
            .is_ok_and(|number| number.suffix().is_empty());
        let (ty, delay) = (is_bare.then(|| quote!(: __x::u64)), self.expression(delay));
        let (row, state) = (number(case.row_index), number(state));
        quote_spanned! {span=> {
            __frame.at::<#row>();
            let __delay #ty = #delay;
            __frame.arm(#state, #id, __x::Delay::ticks(&__delay))?;
        }}
    }

    fn finish(&self, final_state: StateId) -> TokenStream {
        if self.tree[final_state].parent == Some(self.tree.root()) {
            return quote!(__frame.finish(););
        }
        let raises = self.completed_by(final_state).map(|state| {
            let id = number(state);
            let raise = quote!(__frame.agenda.raise_done(#id););
            match self.tree[state].kind {
                Kind::Parallel => {
                    let is_done = self.is_done(state);
                    quote!(if #is_done { #raise })
                }
                _ => raise,
            }
        });
        raises.collect()
    }

    /// The states with a `done` row that can be done only while this final state is active.
    pub(super) fn completed_by(&self, final_state: StateId) -> impl Iterator<Item = StateId> {
        let line = self.tree.line(final_state).skip(1).enumerate();
        let owners =
            line.take_while(|&(up, state)| up == 0 || self.tree[state].kind == Kind::Parallel);
        owners
            .map(|(_, state)| state)
            .filter(|&state| self.table.of_kind(state, On::Done).next().is_some())
    }

    fn is_done(&self, state: StateId) -> TokenStream {
        let node = &self.tree[state];
        if node.kind != Kind::Parallel {
            let finals = node
                .children
                .iter()
                .filter(|&&child| self.tree[child].kind == Kind::Final)
                .map(|&child| number(child));
            let region = number(node.region);
            return quote! {
                (match __frame.core.active[#region] as __x::u16 { #(#finals => true,)* _ => false })
            };
        }
        let function = self.function(
            &format!("is_done{state}"),
            &TokenStream::new(),
            &quote!(__x::bool),
            || {
                let regions = node.children.iter().map(|&region| self.is_done(region));
                quote!(__x::Ok(#(#regions)&&*))
            },
        );
        quote!(Self::#function(self, __frame)?)
    }
}

/// The states with data that can be entered when no action has given it.
pub fn defaulted(&Chart { tree, table, calls, .. }: &Chart<'_>) -> HashSet<StateId> {
    if calls.data_names.is_empty() {
        return HashSet::new();
    }
    let mut entered = Vec::new();
    tree.descend(tree.root(), tree.root(), &mut entered);
    let mut states = HashSet::from_iter(entered);
    let (mut histories, mut seen) = (Vec::new(), HashSet::new());
    for (case, route) in table.cases.iter().filter_map(|case| Some((case, case.route?))) {
        let is_given = |state: &StateId| {
            calls.returns(case).iter().any(|returns| returns.gives == Some(*state))
        };
        states.extend(route.entered(tree).into_iter().filter(|state| !is_given(state)));
        if tree[route.target].is_history() && seen.insert(route.target) {
            histories.push(route.target);
        }
    }
    for history in histories {
        let owner = tree[history].parent.unwrap_or(tree.root());
        let mut restored = Vec::new();
        if tree[history].kind == Kind::DeepHistory {
            restored.extend(tree[owner].span.clone().filter(|&state| state != owner));
        }
        for &goal in tree[owner].children.iter().chain(&tree[history].default) {
            tree.descend(owner, goal, &mut restored);
        }
        states.extend(restored);
    }
    states
}
