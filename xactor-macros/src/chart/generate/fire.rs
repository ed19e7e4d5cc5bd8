//! Firing rows: exits, then actions, then the release of old data, then entries.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;

use super::Generator;
use super::call::given;
use super::storage::data_field;
use crate::chart::table::{Case, On};
use crate::chart::tree::StateId;
use crate::tokens::number;

impl Generator<'_> {
    /// Fires a row that is alone in its step.
    pub(super) fn fire_alone(&self, case: &Case<'_>) -> TokenStream {
        let (report, exits, actions) = (self.report(case), self.exits(case), self.actions(case));
        let (releases, entries) = (self.releases(case), self.deliveries_and_entries(case));
        let locals = locals(self.gifts(case), !releases.is_empty());
        let pay = (case.on == On::Always).then(|| quote!(__frame.pay_step()?;));
        quote!(#pay #locals #report #exits #actions #releases #entries)
    }

    /// Fires whichever of these cases the regions put in `__offers`, by their place in `cases`.
    pub(super) fn fire_offers(&self, cases: &[&Case<'_>], on_always: bool) -> TokenStream {
        let regions = number(self.tree.region_count);
        let name = if on_always { "fire_always" } else { "fire" };
        let function = self.function(name, &quote!(mut __offers: __x::Offers<#regions>), &quote!(__x::Offer), || {
            let exits = cases.iter().map(|case| {
                let exits = case.route.map(|route| route.exits(self.tree)).unwrap_or_default();
                let (first, end) = (number(exits.start), number(exits.end));
                quote!((#first, #end))
            });
            let pass = |backward: bool, code: fn(&Self, &Case<'_>) -> TokenStream| {
                let arms = cases.iter().enumerate().map(|(id, case)| (number(id), code(self, case)));
                let arms = Vec::from_iter(arms.filter(|(_, code)| !code.is_empty()).map(|(id, code)| quote!(#id => { #code })));
                let rows = if backward { quote!(__x::backward(__rows)) } else { quote!(__rows) };
                (!arms.is_empty()).then(|| quote!(for __row in #rows { match *__row { #(#arms)* _ => {} } }))
            };
            let (reports, leave, act) = (pass(false, Self::report), pass(true, Self::exits), pass(false, Self::actions));
            let (release, enter) = (pass(true, Self::releases), pass(false, Self::deliveries_and_entries));
            let locals = locals(BTreeSet::from_iter(cases.iter().flat_map(|case| self.gifts(case))), release.is_some());
            let pay = on_always.then(|| quote!(__frame.pay_step()?;));
            quote! {
                let __x::Some(__rows) = __offers.resolve(&[#(#exits),*]) else { return __x::Ok(__x::Offer::Deferred) };
                #pay #locals #reports #leave #act #release #enter
                __x::Ok(__x::Offer::Fired)
            }
        });
        quote!(Self::#function(self, __frame, __offers))
    }

    fn report(&self, case: &Case<'_>) -> TokenStream {
        let (row, trigger) = (number(case.row_index), number(case.trigger_index));
        let source = match case.source == self.tree.root() {
            true => quote!(__x::usize::MAX),
            false => {
                let state = self.state(case.source, Some(case.source_ident));
                quote!(#state as __x::usize)
            }
        };
        if case.on.is_message() {
            quote!(__frame.fires(#row, #source);)
        } else {
            quote!(__frame.fires_on(#row, #source, #trigger);)
        }
    }

    /// The states whose data the case's actions give.
    fn gifts(&self, case: &Case<'_>) -> impl Iterator<Item = StateId> {
        self.calls.returns(case).iter().filter_map(|returns| returns.gives)
    }

    fn deliveries_and_entries(&self, case: &Case<'_>) -> TokenStream {
        let deliveries = self.gifts(case).map(|state| {
            let (field, given) = (data_field(state), given(state));
            quote!(__frame.core.memory.#field = #given.take();)
        });
        deliveries.chain([self.entries(case)]).collect()
    }
}

fn locals(gifts: impl IntoIterator<Item = StateId>, releases: bool) -> TokenStream {
    let given = gifts.into_iter().map(given);
    let before = releases.then(|| quote!(let __before = __frame.core.active;));
    quote!(#(let mut #given = __x::None;)* #before)
}
