//! The impls of `Message`, `Event` and `From`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Variant;

use super::model::{EventType, Model};
use super::module::event_type;
use crate::tokens::{name, number, replace_self};

pub fn impls(model: &Model<'_>) -> TokenStream {
    let (library, ident, own_type) = (&model.library, &model.input.ident, model.own_type());
    let (parameters, _, bounds) = model.input.generics.split_for_impl();
    let names = model.variants.iter().map(|(variant, _)| name(&variant.ident));
    let arms = model.variants.iter().enumerate().map(|(index, (variant, _))| {
        let (variant, index) = (&variant.ident, number(index));
        quote!(#ident::#variant { .. } => #index)
    });
    let events = model
        .variants
        .iter()
        .enumerate()
        .map(|(index, (variant, event))| event_impls(model, index, variant, event));
    quote! {
        const _: () = {
            use #library::__private as __x;

            #[automatically_derived]
            impl #parameters __x::Message for #own_type #bounds {
                const NAMES: &'static [&'static __x::str] = &[#(#names),*];

                #[inline]
                fn index(&self) -> __x::usize {
                    match *self { #(#arms),* }
                }
            }

            #(#events)*
        };
    }
}

fn event_impls(
    model: &Model<'_>,
    index: usize,
    variant: &Variant,
    event: &EventType<'_>,
) -> TokenStream {
    let (ident, own_type, index) = (&model.input.ident, model.own_type(), number(index));
    let (parameters, _, bounds) = model.input.generics.split_for_impl();
    let header = |tokens| replace_self(tokens, &own_type);
    let (parameters, bounds) = (header(quote!(#parameters)), header(quote!(#bounds)));
    let event_type = event_type(model, variant, event);

    // Each of these is both a pattern and an expression.
    let members = variant.fields.members();
    let values = (0..variant.fields.len()).map(|position| format_ident!("__field{position}"));
    let fields = quote!({ #(#members: #values),* });
    let (module, variant) = (&model.module, &variant.ident);
    let as_event = match event {
        EventType::Field(_) => quote!(__field0),
        EventType::Declared(_) => quote!(#module::#variant #fields),
    };
    let otherwise = (model.variants.len() > 1).then(|| quote!(__other => __x::Err(__other),));
    quote! {
        #[automatically_derived]
        impl #parameters __x::From<#event_type> for #own_type #bounds {
            #[inline]
            fn from(#as_event: #event_type) -> Self {
                #ident::#variant #fields
            }
        }

        #[automatically_derived]
        impl #parameters __x::Event<#own_type> for #event_type #bounds {
            const INDEX: __x::usize = #index;

            #[inline]
            fn take(__message: #own_type) -> __x::Result<Self, #own_type> {
                match __message {
                    #ident::#variant #fields => __x::Ok(#as_event),
                    #otherwise
                }
            }
        }
    }
}
