//! The impls of `Message`, `Question`, `Event` and `From`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

use super::events::{self, Event, Source};
use super::model::{EventType, Model};
use crate::errors::Errors;
use crate::lists::listed;
use crate::tokens::{generated_at, number, replace_self};

pub fn impls(model: &Model<'_>, events: &[Event<'_>], errors: &mut Errors) -> TokenStream {
    let (library, ident, own_type) = (&model.library, &model.input.ident, model.own_type());
    let (parameters, _, bounds) = model.input.generics.split_for_impl();
    let names = events.iter().map(|event| &event.name);
    let mut next = 0;
    let arms = listed(model.variants.iter().map(|(variant, kind)| {
        let (variant, first) = (&variant.ident, number(next));
        next += events[next..].iter().take_while(|event| event.variant.ident == *variant).count();
        match kind {
            EventType::Included(_) => {
                quote!(#ident::#variant(ref __inner) => #first + __x::Message::index(__inner))
            }
            _ => quote!(#ident::#variant { .. } => #first),
        }
    }));
    let repeats = events::repeats(events, errors);
    let firsts = (0..events.len()).filter(|&index| !repeats[index]);
    let event_impls = firsts.map(|index| event_impls(model, events, index, errors));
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

            #[automatically_derived]
            impl #parameters __x::Question<Self> for #own_type #bounds {
                type Answer = Self;
                const ANSWER_INDEX: __x::Option<__x::usize> = __x::None;

                #[inline]
                fn take_answer(__reply: Self) -> __x::Result<Self, Self> {
                    __x::Ok(__reply)
                }
            }

            #(#event_impls)*
        };
    }
}

fn event_impls(
    model: &Model<'_>,
    events: &[Event<'_>],
    index: usize,
    errors: &mut Errors,
) -> TokenStream {
    let (event, own_type, index) = (&events[index], model.own_type(), number(index));
    let (parameters, _, bounds) = model.input.generics.split_for_impl();
    let header = |tokens| replace_self(tokens, &own_type);
    let (parameters, bounds) = (header(quote!(#parameters)), header(quote!(#bounds)));
    let (event_type, reply) = (event.type_for(&own_type), reply(model, events, event, errors));
    let (from, take) = conversions(model, event, &event_type);
    let otherwise = (model.variants.len() > 1).then(|| quote!(__other => __x::Err(__other),));
    // Two enums may each have one type as an event. Only rustc can tell, and should point here.
    let keyword = quote_spanned!(generated_at(event.variant.ident.span())=> impl);
    quote! {
        #[automatically_derived]
        #keyword #parameters __x::From<#event_type> for #own_type #bounds {
            #[inline]
            fn from #from
        }

        #[automatically_derived]
        #keyword #parameters __x::Event<#own_type> for #event_type #bounds {
            const INDEX: __x::usize = #index;
            type Reply = #reply;

            #[inline]
            fn take(__message: #own_type) -> __x::Result<Self, #own_type> {
                match __message { #take, #otherwise }
            }
        }
    }
}

/// `from` after its name, and the arm of `take`.
fn conversions(
    model: &Model<'_>,
    event: &Event<'_>,
    event_type: &TokenStream,
) -> (TokenStream, TokenStream) {
    let (ident, module, variant) = (&model.input.ident, &model.module, &event.variant.ident);
    let kind = match &event.source {
        Source::Own { kind, .. } => kind,
        Source::Included(included, _) => {
            let take = quote!(<Self as __x::Event<#included>>::take(__inner));
            return (
                quote!((__event: #event_type) -> Self { #ident::#variant(__x::From::from(__event)) }),
                quote!(#ident::#variant(__inner) => #take.map_err(#ident::#variant)),
            );
        }
    };
    // Each of these is both a pattern and an expression.
    let members = event.variant.fields.members();
    let values = (0..event.variant.fields.len()).map(|position| format_ident!("__field{position}"));
    let fields = quote!({ #(#members: #values),* });
    let as_event = match kind {
        EventType::Declared(_) => quote!(#module::#variant #fields),
        _ => quote!(__field0),
    };
    (
        quote!((#as_event: #event_type) -> Self { #ident::#variant #fields }),
        quote!(#ident::#variant #fields => __x::Ok(#as_event)),
    )
}

fn reply(
    model: &Model<'_>,
    events: &[Event<'_>],
    event: &Event<'_>,
    errors: &mut Errors,
) -> TokenStream {
    if let Source::Included(included, _) = event.source {
        return quote!(<Self as __x::Event<#included>>::Reply);
    }
    let Some(reply) = model.reply_of(event.variant) else { return quote!(__x::NoReply) };
    match events::answer(events, reply, errors) {
        Some(answer) => {
            let answer = answer.type_for(&model.own_type());
            quote!(__x::Replies<#answer>)
        }
        // Any handler then compiles, so that one typo gives one error.
        None => quote!(__x::Unchecked),
    }
}
