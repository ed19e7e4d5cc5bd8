//! Exiting states, and releasing their data once the step's actions have run.

use proc_macro2::TokenStream;
use quote::quote;

use super::Generator;
use super::storage::{data_field, history_field};
use crate::chart::table::{Case, On};
use crate::chart::tree::{Kind, StateId};
use crate::tokens::number;

impl Generator<'_> {
    pub(super) fn exits(&self, case: &Case<'_>) -> TokenStream {
        match case.route.map(|route| (route.scope, route.leaves)) {
            Some((_, Some(child))) => self.exit(child),
            Some((scope, None)) => {
                self.procedure(&format!("vacate{scope}"), None, || self.exit_inside(scope))
            }
            None => TokenStream::new(),
        }
    }

    fn exit(&self, state: StateId) -> TokenStream {
        self.procedure(&format!("exit{state}"), None, || {
            let node = &self.tree[state];
            let histories = node.histories.iter().map(|&history| self.remember(state, history));
            let (inside, hooks) = (self.exit_inside(state), self.hooks(state, On::Exit));
            let timeouts = self.table.of_kind(state, On::After).map(|case| self.timeouts[&case.id]);
            let (scope, timeouts) = (number(state), Vec::from_iter(timeouts.map(number)));
            let close =
                (!timeouts.is_empty()).then(|| quote!(__frame.close(#scope, &[#(#timeouts),*]);));
            let departure = self.departure(state);
            quote!(#(#histories)* #inside #hooks #close #departure)
        })
    }

    fn exit_inside(&self, state: StateId) -> TokenStream {
        self.inside_in_reverse(state, &quote!(__frame.core.active), |child| self.exit(child))
    }

    /// Keeps the configuration true, as far as `in` and `done` read it.
    fn departure(&self, state: StateId) -> TokenStream {
        let node = &self.tree[state];
        match (node.kind, node.parent) {
            (Kind::Parallel, _) => {
                let (first, end, inactive) =
                    (number(node.regions.start), number(node.regions.end), self.state(0, None));
                quote!(__frame.core.active[#first..#end].fill(#inactive);)
            }
            (Kind::Final, Some(parent)) if self.completed_by(state).next().is_some() => {
                let (region, parent, done) = (
                    number(node.region),
                    self.state(parent, None),
                    self.completed_by(state).map(number),
                );
                quote!(__frame.core.active[#region] = #parent; #(__frame.agenda.void_done(#done);)*)
            }
            _ => TokenStream::new(),
        }
    }

    /// Stores the goal that will restore what is now active in `owner`.
    fn remember(&self, owner: StateId, history: StateId) -> TokenStream {
        let (node, field) = (&self.tree[owner], history_field(self.tree, history));
        let aim_at = |state: StateId| {
            let (state, regions) = (self.state(state, None), number(self.tree.region_count));
            quote!(__frame.core.memory.#field = [#state; #regions];)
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
                    __frame.core.memory.#field =
                    __x::remember(&__frame.core.active, #owner, #region, #first..#end);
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
