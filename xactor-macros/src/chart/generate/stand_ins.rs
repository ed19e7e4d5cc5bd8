//! What a chart with a mistake expands to: enough for the rest of the program to compile, so
//! that one mistake gives one error.

use proc_macro2::TokenStream;
use quote::quote;

use super::info::{state_enum, state_enum_name};
use crate::block::Block;
use crate::chart::syntax::{Syntax, TriggerKind};

pub fn stand_ins(block: &Block, syntax: &Syntax) -> TokenStream {
    let declaration = state_enum(block, syntax.distinct_states(), "");

    let (self_type, state_enum, options) =
        (&block.scope.self_type, state_enum_name(block), &block.options);
    let (parameters, bounds) = block.scope.of_impl_for(&TokenStream::new(), None);
    let (message, any_message) = block.stand_in_message();
    let (all_parameters, all_bounds) = block.scope.of_full_impl(
        Some(quote!(#any_message __Host, __Context: ?::core::marker::Sized)),
        TokenStream::new(),
    );
    let error = options.error.as_ref().map_or(quote!(__x::Error), |error| quote!(#error));
    let frame = quote!(_: &mut __x::Frame<'_, Self, #message, __Host, __Context>);
    // Only rustc can find a misspelt event, and the user's imports stay in use.
    let triggers = syntax.rows.iter().flat_map(|row| &row.triggers);
    let events = triggers.filter(|trigger| matches!(trigger.kind, TriggerKind::Event(_)));
    let events = events.map(|event| &event.tokens);
    let handles = block.handles(None);
    let impls = block.enclose(&quote! {
        impl #parameters __x::WithoutRegions for #self_type #bounds {}

        impl #parameters __x::Chart for #self_type #bounds {
            type State = #state_enum;
            type Active = [#state_enum; 0];
            type Memory = ();
            type Phase = ();
            type Clock = ();
            type Held = ();
            const INFO: &'static __x::ChartInfo =
                &__x::ChartInfo::new("", "", &[], &[]);
            const INITIAL: Self::Active = [];
            const MEMORY: () = ();
            fn index(_: #state_enum) -> __x::usize { 0 }
        }

        impl #all_parameters __x::Step<#message, __Host, __Context> for #self_type #all_bounds {
            type Error = #error;
            fn convert(_: __x::Error) -> __x::Option<Self::Error> { __x::None }
            fn start(&mut self, #frame) -> __x::Stepped<(), Self::Error> {
                #(let _: #events;)*
                loop {}
            }
            fn offer(&mut self, #frame) -> __x::Stepped<__x::Offer, Self::Error> { loop {} }
        }

        #handles
    });
    TokenStream::from_iter([block.rewritten(None, |_| false), declaration, impls])
}
