//! The enum `<Type>State`.

use proc_macro2::TokenStream;
use quote::quote;

use super::names::state_enum_name;
use crate::block::Block;
use crate::chart::syntax::State;
use crate::lists::listed;
use crate::tokens::{declared_at, docs, name, number};

/// It always has these.
const DERIVED: [&str; 6] = ["Clone", "Copy", "Debug", "PartialEq", "Eq", "Hash"];

/// `initial` is the place of the state that `Default` gives.
pub fn declare(block: &Block, states: &[&State], initial: usize, table: &str) -> TokenStream {
    let (visibility, ident) = (&block.options.visibility, state_enum_name(block));
    let is_among = |path: &syn::Path, names: &[&str]| {
        path.segments.last().is_some_and(|last| names.iter().any(|name| last.ident == name))
    };
    let derives = listed(block.options.derives.iter().filter(|it| !is_among(it, &DERIVED)));
    let has = |names: &[&str]| derives.iter().any(|path| is_among(path, names));
    let (has_default, has_serde) = (has(&["Default"]), has(&["Deserialize"]));
    let idents = listed(states.iter().map(|state| {
        let mut ident = state.ident.clone();
        ident.set_span(declared_at(ident.span()));
        ident
    }));
    let variants = states.iter().zip(&idents).enumerate().map(|(place, (state, ident))| {
        let docs = docs(&state.attributes, "A state of the chart.");
        let default = (has_default && place == initial).then(|| quote!(#[default]));
        let aliases = state.aliases.iter().filter(|_| has_serde);
        quote!(#docs #default #(#[serde(alias = #aliases)])* #ident)
    });
    let names = listed(states.iter().map(|state| name(&state.ident)));
    let arms = states.iter().zip(&names).enumerate().map(|(place, (state, name))| {
        let (aliases, place) = (&state.aliases, number(place));
        quote!(#name #(| #aliases)* => #place,)
    });
    let (summary, count) = (format!("The states of `{}`.", block.name), number(states.len()));
    let impls = block.enclose(&quote! {
        impl #ident {
            /// Every state, in declaration order.
            pub const ALL: [Self; #count] = [#(Self::#idents),*];

            /// The state's name, as it is written.
            #[must_use]
            pub const fn name(self) -> &'static __x::str {
                const __NAMES: [&__x::str; #count] = [#(#names),*];
                (&__NAMES)[self as __x::usize]
            }

            /// The state with this name or alias.
            #[must_use]
            pub fn from_name(__name: &__x::str) -> __x::Option<Self> {
                Self::ALL.get(match __name { #(#arms)* _ => #count }).copied()
            }
        }
    });
    quote! {
        #[doc = #summary]
        #[doc = #table]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug,
            ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash, #(#derives),*)]
        #visibility enum #ident { #(#variants),* }
        #impls
    }
}
