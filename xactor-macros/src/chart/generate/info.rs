//! The state enum, and the chart as constant data.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use super::Generator;
use crate::block::Block;
use crate::chart::syntax::{self, Action, Row};
use crate::chart::tree::{Kind, StateId};
use crate::tokens::{declared_at, docs, generated_at, in_editor, number};

pub fn state_enum_name(block: &Block) -> Ident {
    format_ident!("{}State", block.name, span = generated_at(block.name.span()))
}

pub fn state_enum<'a>(
    block: &Block,
    states: impl Iterator<Item = &'a syntax::State>,
    table: &str,
) -> TokenStream {
    let (visibility, name) = (&block.options.visibility, state_enum_name(block));
    let variants = states.map(|state| {
        let docs = docs(&state.attributes, "A state of the chart.");
        let mut ident = state.ident.clone();
        ident.set_span(declared_at(ident.span()));
        quote!(#docs #ident)
    });
    let summary = format!("The states of `{}`.", block.name);
    quote! {
        #[doc = #summary]
        #[doc = #table]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug,
            ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash)]
        #visibility enum #name { #(#variants),* }
    }
}

impl Generator<'_> {
    pub(super) fn info(&self) -> TokenStream {
        let name = crate::tokens::name(&self.block.name);
        let states = (0..self.tree.root()).map(|id| self.state_info(id));
        let rows = self.table.rows.iter().map(|row| self.row_info(row));
        quote!(__x::ChartInfo::new(#name, ::core::file!(), &[#(#states),*], &[#(#rows),*]))
    }

    fn state_info(&self, id: StateId) -> TokenStream {
        let node = &self.tree[id];
        let kind = match node.kind {
            Kind::Leaf => quote!(Leaf),
            Kind::Compound => quote!(Compound),
            Kind::Parallel => quote!(Parallel),
            Kind::Final => quote!(Final),
            Kind::History => quote!(History),
            Kind::DeepHistory => quote!(DeepHistory),
        };
        let (name, initial) =
            (&node.name, node.parent.is_some_and(|parent| self.tree[parent].initial == Some(id)));
        let parent = optional(node.parent.filter(|&parent| parent != self.tree.root()).map(number));
        let data = optional(node.written.and_then(|written| written.data_text.as_ref()));
        let default = optional(node.default.map(number));
        let (last, region) = (number(node.span.end.saturating_sub(1).max(id)), number(node.region));
        quote! {
            __x::StateInfo::new(#name, __x::StateKind::#kind, #parent, #initial, #data, #default,
                [#last, #region])
        }
    }

    fn row_info(&self, row: &Row) -> TokenStream {
        let id =
            |ident: &Ident| self.tree.get(ident).filter(|&id| id != self.tree.root()).map(number);
        let (sources, target) =
            (row.sources.iter().filter_map(id), optional(row.target.as_ref().and_then(id)));
        let (triggers, actions) = (
            row.triggers.iter().map(|trigger| &trigger.text),
            row.actions.iter().map(Action::text),
        );
        let guard = optional(row.guard_text());
        let place = if in_editor() { Span::call_site() } else { row.sources[0].span() };
        let line = quote_spanned!(place=> ::core::line!());
        quote! {
            __x::RowInfo::new(&[#(#sources),*], &[#(#triggers),*], #guard, &[#(#actions),*],
                #target, #line)
        }
    }
}

fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(__x::None), |value| quote!(__x::Some(#value)))
}
