//! Exiting states, and releasing their data once the step's actions have run.

use proc_macro2::TokenStream;
use quote::quote;

use super::generator::Generator;
use super::names::data_field;
use crate::chart::table::{Case, On};
use crate::chart::tree::{Kind, StateId};
use crate::lists::listed;
use crate::tokens::number;

impl Generator<'_> {
    pub(super) fn exits(&self, case: &Case<'_>) -> TokenStream {
        match case.route.as_ref().map(|route| (route.scope, route.leaves)) {
            Some((_, Some(child))) => self.exit(child),
            Some((scope, None)) => {
                self.procedure(&format!("vacate{scope}"), None, || self.exit_inside(scope))
            }
            None => TokenStream::new(),
        }
    }

    /// The method of `Step` that leaves all states, for when this is a sub-chart.
    pub(super) fn leave(&self) -> TokenStream {
        if self.asyncness.is_some() {
            return TokenStream::new();
        }
        let root = self.tree.root();
        let (exits, frame) = (
            self.procedure(&format!("vacate{root}"), None, || self.exit_inside(root)),
            self.frame(),
        );
        let method = quote!(fn leave(&mut self, #frame) -> __x::Stepped<(), Self::Error> { #exits __x::Ok(()) });
        if exits.is_empty() { exits } else { method }
    }

    fn exit(&self, state: StateId) -> TokenStream {
        self.procedure(&format!("exit{state}"), None, || {
            let node = &self.tree[state];
            let histories = node.histories.iter().map(|&history| self.remember(state, history));
            let inside = self
                .call_sub_chart(state, &quote!(Leave))
                .unwrap_or_else(|| self.exit_inside(state));
            let (hooks, waits) = (self.hooks(state, On::Exit), self.cancel_waits(state));
            let departure = self.departure(state);
            quote!(#(#histories)* #inside #hooks #waits #departure)
        })
    }

    fn exit_inside(&self, state: StateId) -> TokenStream {
        self.inside_in_reverse(state, &quote!(__frame.core.active), |child| self.exit(child))
    }

    /// Keeps the configuration true, as far as `in` and `done` read it.
    fn departure(&self, state: StateId) -> TokenStream {
        let node = &self.tree[state];
        let (region, inactive) = (number(node.region), self.state(0, None));
        let regions = (node.kind == Kind::Parallel).then(|| {
            let (first, end) = (number(node.regions.start), number(node.regions.end));
            quote!(__frame.core.active[#first..#end].fill(#inactive);)
        });
        let can_complete = matches!(node.kind, Kind::Final | Kind::Chart);
        let done = listed(self.completed_by(state).take_while(|_| can_complete).map(number));
        let parent = node.parent.filter(|&parent| parent != self.tree.root());
        let place = parent.filter(|_| self.tracks_states || !done.is_empty()).map(|parent| {
            let is_region = self.tree[parent].kind == Kind::Parallel;
            let innermost = if is_region { inactive.clone() } else { self.state(parent, None) };
            quote!(__frame.core.active[#region] = #innermost;)
        });
        quote!(#regions #place #(__frame.void_done(#done);)*)
    }

    /// Stores the goal that will restore what is now active in `owner`.
    fn remember(&self, owner: StateId, history: StateId) -> TokenStream {
        let (node, place) = (&self.tree[owner], number(history - self.tree.state_count));
        let aim_at = |state: StateId| {
            let (state, regions) = (self.state(state, None), number(self.tree.region_count));
            quote!(__frame.core.histories[#place] = __x::Some([#state; #regions]);)
        };
        match (self.tree[history].kind, node.kind) {
            (Kind::DeepHistory, _) => {
                let (owner, region, first, end) = (
                    self.state(owner, None),
                    number(node.region),
                    number(node.regions.start),
                    number(node.regions.end),
                );
                quote! {
                    __frame.core.histories[#place] =
                    __x::Some(__x::remember(&__frame.core.active, #owner, #region, #first..#end));
                }
            }
            (_, Kind::Parallel) => aim_at(owner),
            _ => self.for_child(owner, &quote!(__frame.core.active), aim_at),
        }
    }

    /// Drops the data of the states that the case exited. It reads `__before`, the configuration
    /// from before the step.
    pub(super) fn releases(&self, case: &Case<'_>) -> TokenStream {
        match case
            .route
            .as_ref()
            .map(|route| (route.scope, route.leaves))
            .filter(|_| !self.calls.data_names.is_empty())
        {
            Some((_, Some(child))) => self.release(child),
            Some((scope, None)) => {
                self.releasing(&format!("empty{scope}"), || self.release_inside(scope))
            }
            None => TokenStream::new(),
        }
    }

    fn release(&self, state: StateId) -> TokenStream {
        self.releasing(&format!("release{state}"), || {
            let (inside, field) = (
                self.release_inside(state),
                self.tree[state].data().map(|_| data_field(state)).into_iter(),
            );
            quote!(#inside #(__frame.core.memory.#field = __x::None;)*)
        })
    }

    fn release_inside(&self, state: StateId) -> TokenStream {
        self.inside_in_reverse(state, &quote!(__before), |child| self.release(child))
    }

    fn releasing(&self, name: &str, body: impl FnOnce() -> TokenStream) -> TokenStream {
        self.procedure(
            name,
            Some((quote!(__before: <Self as __x::Chart>::Active), &quote!(__before))),
            body,
        )
    }

    /// Runs the code for each active child, last first.
    fn inside_in_reverse(
        &self,
        state: StateId,
        configuration: &TokenStream,
        code: impl Fn(StateId) -> TokenStream,
    ) -> TokenStream {
        match self.tree[state].kind {
            Kind::Parallel => {
                self.tree[state].children.iter().rev().map(|&region| code(region)).collect()
            }
            _ => self.for_child(state, configuration, code),
        }
    }
}
