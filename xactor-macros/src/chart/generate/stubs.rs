//! What a chart with a mistake expands to: enough for the rest of the program to compile, so
//! that one mistake gives one error.

use proc_macro2::TokenStream;
use quote::quote;

use super::names::state_enum_name;
use super::snapshot;
use super::state_enum::declare;
use super::storage::accessor;
use crate::block::Block;
use crate::block::method::Method;
use crate::chart::syntax::{Mention, Syntax, TriggerKind};
use crate::lists::{Expand, listed};

pub fn stubs(block: &Block, syntax: &Syntax) -> TokenStream {
    let declaration = declare(block, &listed(syntax.distinct_states()), 0, "");

    let (self_type, state_enum, options) =
        (&block.scope.self_type, state_enum_name(block), &block.options);
    let (parameters, bounds) = block.scope.of_impl_for(&TokenStream::new(), None);
    let (message, any_message) = block.stub_message();
    // Any context will do, unless a parameter has nothing else to tie it to the impl.
    let (context, any_context) = match &options.context {
        Some(context) if block.scope.loose_in(context).is_some() => (quote!(#context), None),
        _ => (quote!(__Context), Some(quote!(__Context: ?::core::marker::Sized))),
    };
    let (all_parameters, all_bounds) = block
        .stub_header(&quote!(#message #context), Some(quote!(#any_message __Host, #any_context)));
    let can_name = |ty: &TokenStream| options.is_complete || block.scope.loose_in(ty).is_none();
    let error = options.error.as_ref().map(|error| quote!(#error)).filter(can_name);
    let error = error.unwrap_or(quote!(__x::Error));
    let frame = quote!(_: &mut __x::Frame<'_, Self, #message, __Host, #context>);
    // Only rustc can find a misspelt event, and the user's imports stay in use.
    let triggers = syntax.rows.iter().expand(|row| &row.triggers);
    let events = triggers.filter(|trigger| matches!(trigger.kind, TriggerKind::Event(_)));
    let events = events.map(|event| &event.tokens).filter(|event| can_name(event));
    let is_named = |method: &&Method| {
        syntax.mentions.iter().any(|it| matches!(it, Mention::Method(it) if it == method.ident()))
    };
    let asyncness = block.live_methods().filter(is_named).find_map(|it| it.signature.asyncness);
    let (step, is_async) = match asyncness {
        Some(_) => (quote!(AsyncStep), quote!(__x::Yes)),
        None => (quote!(Step), quote!(__x::No)),
    };
    let accessors = syntax
        .distinct_states()
        .filter_map(|state| accessor(block, state, state.data.as_ref()?, &quote!(loop {})));
    let (arguments, snapshots) = (block.scope.own_arguments(), snapshot::stubs(block));
    let handles = block.handles(None);
    let (with_message, _) = block.scope.of_impl_for(&TokenStream::new(), Some(quote!(__Any)));
    // A chart around this one may wait for it to be done.
    let final_state = quote! {
        __x::StateInfo::new("", __x::StateKind::Final, __x::None, true, __x::None, __x::None, [0, 0])
    };
    let impls = block.enclose(&quote! {
        impl #parameters __x::WithoutRegions for #self_type #bounds {}

        impl #with_message __x::SubChartOf<__Any> for #self_type #bounds {}

        impl #parameters __x::Needs for #self_type #bounds {
            type Defers = __x::No;
            type HasOwnErrors = __x::No;
        }

        pub struct __Memory #parameters (__x::PhantomData<fn(*const #self_type)>) #bounds;

        impl #parameters __x::Clone for __Memory #arguments #bounds {
            fn clone(&self) -> Self { loop {} }
        }

        impl #parameters __Memory #arguments #bounds { #(#accessors)* }

        #snapshots

        impl #parameters __x::Chart for #self_type #bounds {
            type State = #state_enum;
            type Active = [#state_enum; 0];
            type Memory = __Memory #arguments;
            type Histories = [__x::Option<Self::Active>; 0];
            type Phase = ();
            type Clock = ();
            type Held = ();
            type IsAsync = #is_async;
            type TakesContext = __x::No;
            const STATES: &'static [#state_enum] = &[];
            const HISTORIES: Self::Histories = [];
            const INFO: &'static __x::ChartInfo =
                &__x::ChartInfo::new("", "", &[#final_state], &[], &[], &[], [&[], &[]]);
            const INITIAL: Self::Active = [];
            const MEMORY: Self::Memory = __Memory(__x::PhantomData);
            fn index(_: #state_enum) -> __x::usize { 0 }
        }

        impl #all_parameters __x::#step<#message, __Host, #context> for #self_type #all_bounds {
            type Error = #error;
            fn convert(_: __x::Error) -> __x::Option<Self::Error> { __x::None }
            #asyncness fn start(&mut self, #frame) -> __x::Stepped<(), Self::Error> {
                #(let _: #events;)*
                loop {}
            }
            #asyncness fn offer<__P: __x::Pass>(&mut self, #frame, _: __P) -> __x::Stepped<__x::Offer, Self::Error> { loop {} }
        }

        #handles
    });
    TokenStream::from_iter([block.rewritten(None, |_| false), declaration, impls])
}
