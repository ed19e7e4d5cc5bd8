//! Every name in the table as a path, for an editor to complete and to follow.
//!
//! rust-analyzer expands the macro again with a marker at the cursor, which makes a good table a
//! bad one, and looks for the marker at the same offset in both outputs. So this comes first in
//! both, and is the same in both up to the marker.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::block::Block;
use crate::block::generics::unbounded;
use crate::chart::syntax::{Mention, Syntax};
use crate::tokens::{name, snake_case};

pub fn mentions(block: &Block, syntax: &Syntax) -> TokenStream {
    let states = syntax.distinct_states().map(|state| &state.ident);
    let data = syntax.distinct_states().filter_map(|state| {
        let (name, ty) =
            (syn::parse_str::<Ident>(&snake_case(&name(&state.ident))).ok()?, state.data.as_ref()?);
        Some(quote!(let #name: &mut #ty = loop {};))
    });
    let mentions = syntax.mentions.iter().map(|mention| match mention {
        Mention::State(state) => quote!(let _ = __State::#state;),
        Mention::Event(event) => quote!(let _: #event; let event: &#event = loop {};),
        Mention::Expression(expression) => quote!(let _ = || #expression;),
        Mention::Method(method) => quote!(let _ = Self::#method;),
    });
    let (self_type, (parameters, bounds)) =
        (&block.scope.self_type, block.scope.of_inherent_impl());
    let moved = block.scope.moved().0.into_iter().map(unbounded);
    quote! {
        const _: () = {
            enum __State { #(#states),* }

            impl #parameters #self_type #bounds {
                #[doc(hidden)]
                fn __xactor_mentions<#(#moved),*>(&mut self) { #(#data)* #(#mentions)* }
            }
        };
    }
}
