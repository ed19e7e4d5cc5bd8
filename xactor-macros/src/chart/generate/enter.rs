//! Entering states.
//!
//! A *goal* has a state for each region to aim at. A compound state enters the child that holds
//! its region's goal, and is otherwise entered by default. A row's goal is a constant, so inlining
//! leaves no choice to run time; only a history's is not.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::generator::Generator;
use super::names::{data_field, is_empty_field};
use crate::chart::entry::Entry;
use crate::chart::table::{Case, On};
use crate::chart::tree::{Kind, StateId};
use crate::lists::{Expand, listed};
use crate::tokens::{generated_at, number};

impl Generator<'_> {
    pub(super) fn start(&self) -> TokenStream {
        let (root, first) = (self.tree.root(), self.state(0, None));
        let (arrival, row) = (self.arrival(root), self.initial_row(root));
        let goal = self.goal(&self.tree[root].defaults, &[]);
        let inside = self.enter_inside(root);
        quote!(__frame.core.active.fill(#first); #arrival #row let __goal = #goal; #inside)
    }

    /// Whether entering the initial states does more than make them active.
    pub(super) fn start_does_work(&self) -> bool {
        let Entry { states, by_default, .. } = Entry::at_start(self.tree);
        by_default.into_iter().any(|state| self.tree[state].initial_row.is_some())
            || states.into_iter().chain([self.tree.root()]).any(|it| !self.arrival(it).is_empty())
    }

    /// Enters the targets of a case that has any.
    pub(super) fn entries(&self, case: &Case<'_>) -> TokenStream {
        let Some(route) = &case.route else { return TokenStream::new() };
        let inside = match route.enters(self.tree) {
            Some(leaf) if self.tree[leaf].children.is_empty() => {
                return self.enter_leaf(leaf, &self.state(leaf, case.row.targets.first()));
            }
            Some(child) => self.enter(child),
            None => self.enter_inside(route.scope),
        };
        let goal = self.goal(&route.targets, &case.row.targets);
        quote!(let __goal = #goal; #inside)
    }

    /// The goal of some targets. `written` has their names in the row, if it is known.
    fn goal(&self, targets: &[StateId], written: &[Ident]) -> TokenStream {
        let tree = self.tree;
        let aims = targets.iter().enumerate().expand(|(place, &target)| {
            let (owner, node) = (tree.place_of(target), &tree[target]);
            let aims = match &node.defaults[..] {
                _ if !node.is_history() => return vec![(target, written.get(place))],
                [] if owner == tree.root() => &tree[owner].defaults[..],
                [] => &[owner],
                defaults => defaults,
            };
            listed(aims.iter().map(|&aim| (aim, None)))
        });
        let aims = listed(aims);
        let (first, regions) = (self.state(aims[0].0, aims[0].1), number(tree.region_count));
        let mut changes = TokenStream::new();
        for &(aim, ident) in &aims[1..] {
            // Each takes the regions around it, up to the parallel state that it shares.
            let own = tree.line(aim).take_while(|&it| !tree.is_inside(aims[0].0, it));
            let own =
                own.filter(|&it| tree[it].parent.is_some_and(|it| tree[it].kind == Kind::Parallel));
            let (own, aim) = (own.map(|it| number(tree[it].region)), self.state(aim, ident));
            changes.extend(quote!(#(__goal[#own] = #aim;)*));
        }
        changes
            .extend(targets.iter().filter(|&&it| tree[it].is_history()).map(|&it| self.recall(it)));
        if changes.is_empty() {
            quote!([#first; #regions])
        } else {
            quote!({ let mut __goal = [#first; #regions]; #changes __goal })
        }
    }

    /// Aims `__goal` at what a history has saved, if anything.
    fn recall(&self, history: StateId) -> TokenStream {
        let owner = &self.tree[self.tree.place_of(history)];
        let [place, region, first, end] =
            [history - self.tree.state_count, owner.region, owner.regions.start, owner.regions.end]
                .map(number);
        let is_empty = self.tree[history].initial_row.map(|_| is_empty_field(history)).into_iter();
        quote! {
            match &__frame.core.histories[#place] {
                __x::Some(__saved) => __x::recall(&mut __goal, __saved, #region, #first..#end),
                __x::None => { #(__frame.core.memory.#is_empty = true;)* }
            }
        }
    }

    /// Runs the actions of the `initial` row of a state or a history, if it has one.
    fn initial_row(&self, source: StateId) -> TokenStream {
        self.table.of_kind(source, On::Initial).map(|case| self.fire_initial(case)).collect()
    }

    /// Enters a state on the way to `__goal`.
    fn enter(&self, state: StateId) -> TokenStream {
        let node = &self.tree[state];
        if node.children.is_empty() {
            return self.enter_leaf(state, &self.state(state, None));
        }
        let own = if node.kind == Kind::Parallel || self.tracks_states {
            self.enter_leaf(state, &self.state(state, None))
        } else {
            self.arrival(state)
        };
        let inside = self.enter_inside(state);
        quote!(#own #inside)
    }

    /// Enters a state and makes it the innermost of its region.
    fn enter_leaf(&self, state: StateId, name: &TokenStream) -> TokenStream {
        let (region, arrival) = (number(self.tree[state].region), self.arrival(state));
        quote!(__frame.core.active[#region] = #name; #arrival)
    }

    fn enter_inside(&self, state: StateId) -> TokenStream {
        let (state_enum, regions) = (&self.state_enum, number(self.tree.region_count));
        let parameter = quote!(mut __goal: [#state_enum; #regions]);
        self.procedure(&format!("descend{state}"), Some((parameter, &quote!(__goal))), || {
            let node = &self.tree[state];
            let rows = self.default_rows(state);
            if node.kind == Kind::Parallel {
                let regions = node.children.iter().map(|&region| self.enter(region));
                return quote!(#rows #(#regions)*);
            }
            let first = node.defaults.first().and_then(|&it| self.tree.child_toward(state, it));
            let initial =
                first.filter(|&it| !self.tree[it].is_history()).unwrap_or(node.children[0]);
            // The start aims at nothing else, and rows name their top-level child themselves.
            let is_only_started = state == self.tree.root() && node.histories.is_empty();
            let others =
                node.children.iter().filter(|&&child| child != initial && !is_only_started);
            let arms = others.map(|&child| {
                let (range, enter) = (self.range(child), self.enter(child));
                quote!(#range => { #enter })
            });
            let (region, initial) = (number(node.region), self.enter(initial));
            quote!(#rows match __goal[#region] as __x::u16 { #(#arms)* _ => { #initial } })
        })
    }

    /// Takes the `initial` row of a state if the goal lies nowhere inside, and that of a history
    /// which had nothing to restore.
    fn default_rows(&self, state: StateId) -> TokenStream {
        let (node, mut rows) = (&self.tree[state], TokenStream::new());
        if node.initial_row.is_some() && state != self.tree.root() {
            let [region, first, end] = [node.region, state + 1, node.span.end].map(number);
            let (row, goal) = (self.initial_row(state), self.goal(&node.defaults, &[]));
            rows.extend(quote! {
                if !(#first..#end).contains(&(__goal[#region] as __x::u16)) { #row __goal = #goal; }
            });
        }
        for &history in node.histories.iter().filter(|&&it| self.tree[it].initial_row.is_some()) {
            let (is_empty, row) = (is_empty_field(history), self.initial_row(history));
            rows.extend(quote!(if __x::mem::take(&mut __frame.core.memory.#is_empty) { #row }));
        }
        rows
    }

    /// All that happens on entering one state, apart from the states inside it.
    pub(super) fn arrival(&self, state: StateId) -> TokenStream {
        self.procedure(&format!("arrive{state}"), None, || {
            let node = &self.tree[state];
            let data = self.data_type(state).filter(|_| self.defaulted.contains(&state)).map(|ty| {
                let (span, field) = (generated_at(ty.span()), data_field(state));
                match node.kind {
                    Kind::Chart => quote_spanned!(span=> __x::SubChart::<#ty>::fill(&mut __frame.core.memory.#field);),
                    _ => quote_spanned!(span=> __x::fill::<#ty>(&mut __frame.core.memory.#field);),
                }
            });
            let (hooks, timers) = (self.hooks(state, On::Entry), self.arm_timers(state));
            let last = match node.kind {
                Kind::Final if node.parent == Some(self.tree.root()) => Some(quote!(__frame.finish();)),
                Kind::Final => Some(self.raise_done(state)),
                _ => self.call_sub_chart(state, &quote!(Start)),
            };
            quote!(#data #hooks #timers #last)
        })
    }

    /// For a final state that is entered, or a sub-chart that has finished.
    pub(super) fn raise_done(&self, last: StateId) -> TokenStream {
        let raises = self.completed_by(last).map(|state| {
            let id = number(state);
            let raise = quote!(__frame.raise_done(#id););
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

    /// The states with a `done` row that can be done only while this final state is active, or
    /// this sub-chart has finished.
    pub(super) fn completed_by(&self, last: StateId) -> impl Iterator<Item = StateId> {
        let line =
            self.tree.line(last).skip(usize::from(self.tree[last].kind == Kind::Final)).enumerate();
        let owners =
            line.take_while(|&(up, state)| up == 0 || self.tree[state].kind == Kind::Parallel);
        owners
            .map(|(_, state)| state)
            .filter(|&state| self.table.of_kind(state, On::Done).next().is_some())
    }

    fn is_done(&self, state: StateId) -> TokenStream {
        let node = &self.tree[state];
        if node.kind == Kind::Chart {
            let field = data_field(state);
            return quote!(__x::SubChart::has_finished(&__frame.core.memory.#field));
        }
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
        let wait = &self.wait;
        quote!(Self::#function(self, __frame)#wait?)
    }
}
