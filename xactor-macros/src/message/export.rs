//! The macro and the tree of types that each enum declares, so that others can include it.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Visibility;

use super::events::Event;
use super::include::identity;
use super::model::Model;
use crate::lists::listed;
use crate::tokens::{balanced, name};

/// What another enum needs to include this one.
pub fn export(model: &Model<'_>, events: &[Event<'_>]) -> TokenStream {
    let (ident, visibility) = (&model.input.ident, &model.input.vis);
    // A macro of that name would make the derive's own ambiguous.
    if !model.input.generics.params.is_empty() || ident == "Message" {
        return TokenStream::new();
    }
    let (module, unique) =
        (format_ident!("__xactor_{}", name(ident)), format_ident!("__xactor_{}", identity(model)));
    let (export, reach) = match visibility {
        Visibility::Public(_) => (quote!(#[macro_export]), quote!(pub)),
        _ => (TokenStream::new(), quote!(pub(crate))),
    };
    let list = events.iter().map(|Event { name, origin, .. }| quote!(#name #origin));
    let (library, tree) = (&model.library, tree(events));
    // A glob gives way to any other macro of the enum's name.
    quote! {
        #[doc(hidden)]
        mod #module {
            #[doc(hidden)]
            #export
            macro_rules! #unique {
                ([$($callback:tt)*] [$($heard:tt)*] $($item:tt)*) => {
                    $($callback)*! { [$($heard)* [#(#list)*]] $($item)* }
                };
            }
            #[doc(hidden)]
            #reach use #unique as #ident;
        }
        #[doc(hidden)]
        #visibility use #module::*;

        const _: () = {
            use #library::__private as __x;

            #[automatically_derived]
            impl<__Local, __Tree> __x::Events<__Local> for #ident
            where #tree: __x::Same<__Local, #ident, This = __Tree> {
                type Tree = __Tree;
            }
        };
    }
}

fn tree(events: &[Event<'_>]) -> TokenStream {
    let events = listed(events.iter().map(|event| event.type_for(&quote!(__Local))));
    balanced(&events, |left, right| quote!((#left, #right))).unwrap_or_else(|| quote!(()))
}
