//! The chart as constant data.

use std::cmp::Reverse;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::generator::Generator;
use crate::chart::syntax::{Action, Row};
use crate::chart::table::On;
use crate::chart::tree::{Kind, StateId};
use crate::chart::waits::{Wait, WaitKind};
use crate::lists::listed;
use crate::tokens::{in_editor, number};

impl Generator<'_> {
    pub(super) fn info(&self) -> TokenStream {
        let name = crate::tokens::name(&self.block.name);
        let states = (0..self.tree.root()).map(|id| self.state_info(id));
        let rows = self.table.rows.iter().map(|row| self.row_info(row));
        let waits = self.waits.all.iter().map(|wait| self.wait_info(wait));
        let dones = self.states_with_done().into_iter().map(number);
        let [reads, owns] =
            [false, true].map(|owns| self.events_used(self.table.cases.iter(), owns));
        quote! {
            __x::ChartInfo::new(#name, ::core::file!(), &[#(#states),*], &[#(#rows),*],
                &[#(#waits),*], &[#(#dones),*], [&[#(#reads),*], &[#(#owns),*]])
        }
    }

    /// Each comes after those inside it, as their `done`s do.
    pub(super) fn states_with_done(&self) -> Vec<StateId> {
        let has_done = |&state: &StateId| self.table.of_kind(state, On::Done).next().is_some();
        let mut states = listed(self.tree.states().filter(has_done));
        states.sort_by_key(|&state| (self.tree[state].span.end, Reverse(state)));
        states
    }

    fn wait_info(&self, Wait { state, text, kind, case, .. }: &Wait) -> TokenStream {
        let row = number(self.table.cases[*case].row_index);
        let state = optional((*state != self.tree.root()).then(|| number(*state)));
        let kind = match kind {
            WaitKind::After => quote!(After),
            WaitKind::Every => quote!(Every),
            WaitKind::Invoke(_) => quote!(Invoke),
        };
        quote!(__x::WaitInfo { state: #state, text: #text, row: #row, kind: __x::WaitKind::#kind })
    }

    fn state_info(&self, id: StateId) -> TokenStream {
        let node = &self.tree[id];
        let kind = match node.kind {
            Kind::Leaf => quote!(Leaf),
            Kind::Compound => quote!(Compound),
            Kind::Parallel => quote!(Parallel),
            Kind::Final => quote!(Final),
            Kind::Chart => quote!(SubChart),
            Kind::History => quote!(History),
            Kind::DeepHistory => quote!(DeepHistory),
        };
        let (name, initial) = (&node.name, node.mark().is_some());
        let chart = self.data_type(id).filter(|_| node.kind == Kind::Chart).into_iter();
        let aliases = node.written.map(|written| &written.aliases).filter(|it| !it.is_empty());
        let aliases = aliases.map(|aliases| quote!(.with_aliases(&[#(#aliases),*])));
        let parent = optional(node.parent.filter(|&parent| parent != self.tree.root()).map(number));
        let data = optional(node.written.and_then(|written| written.data_text.as_ref()));
        let default =
            node.defaults.first().filter(|_| node.is_history() && node.initial_row.is_none());
        let default = optional(default.copied().map(number));
        let (last, region) = (number(node.span.end.saturating_sub(1).max(id)), number(node.region));
        quote! {
            __x::StateInfo::new(#name, __x::StateKind::#kind, #parent, #initial, #data, #default,
                [#last, #region]) #(.with_chart(<#chart as __x::Chart>::INFO))* #aliases
        }
    }

    fn row_info(&self, row: &Row) -> TokenStream {
        let id =
            |ident: &Ident| self.tree.get(ident).filter(|&id| id != self.tree.root()).map(number);
        let (sources, targets) =
            (row.sources.iter().filter_map(id), row.targets.iter().filter_map(id));
        let reenters = row.reenter.as_ref().map(|_| quote!(.reentering()));
        let (triggers, actions) = (
            row.triggers.iter().map(|trigger| self.table.trigger_text(trigger)),
            row.actions.iter().map(Action::text),
        );
        let guard = optional(row.guard_text());
        let place = if in_editor() { Span::call_site() } else { row.sources[0].span() };
        let line = quote_spanned!(place=> ::core::line!());
        quote! {
            __x::RowInfo::new(&[#(#sources),*], &[#(#triggers),*], #guard, &[#(#actions),*],
                &[#(#targets),*], #line) #reenters
        }
    }
}

fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(__x::None), |value| quote!(__x::Some(#value)))
}
