//! Firing rows: exits, then actions, then the release of old data, then entries.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::generator::Generator;
use super::names::{data_field, given};
use crate::chart::table::{Case, On};
use crate::chart::tree::{Kind, StateId};
use crate::lists::{Expand, listed};
use crate::tokens::number;

impl Generator<'_> {
    /// Fires a row that is alone in its step.
    pub(super) fn fire_alone(&self, case: &Case<'_>) -> TokenStream {
        let (report, exits, actions) = (self.report(case), self.exits(case), self.actions(case));
        let (releases, entries) = (self.releases(case), self.deliveries_and_entries(case));
        let locals = locals(self.returned_data(case), !releases.is_empty());
        let pay = (case.on == On::Always).then(|| quote!(__frame.pay_step()?;));
        quote!(#pay #locals #report #exits #actions #releases #entries)
    }

    /// Runs an `initial` row's actions. Its targets are entered with the states around them.
    pub(super) fn fire_initial(&self, case: &Case<'_>) -> TokenStream {
        let (report, actions, store_data) =
            (self.report(case), self.actions(case), self.store_data(case));
        let locals = locals(self.returned_data(case), false);
        quote!({ #locals #report #actions #store_data })
    }

    /// The row, source and target of a message's row that only changes the active leaf.
    pub(super) fn plain_move(&self, case: &Case<'_>) -> Option<TokenStream> {
        let leaf = case.route.as_ref()?.enters(self.tree)?;
        let is_plain = case.on.is_message()
            && self.tree[case.source].region == 0
            && self.tree[leaf].region == 0
            && self.tree[leaf].children.is_empty()
            && case.row.actions.is_empty()
            && self.exits(case).is_empty()
            && self.releases(case).is_empty()
            && self.arrival(leaf).is_empty();
        is_plain.then(|| {
            let (row, source) = (number(case.row_index), self.source_index(case));
            let target = self.state(leaf, case.row.targets.first());
            quote!((#row, #source, #target))
        })
    }

    /// Fires whichever of these cases the regions put in `__offers`, by their place in `cases`.
    /// After those come two numbers for each sub-chart in a region: see [`Self::offer_of_sub_chart`].
    pub(super) fn fire_offers(&self, cases: &[&Case<'_>], on_always: bool) -> TokenStream {
        let regions = number(self.tree.region_count);
        let name = if on_always { "fire_always" } else { "fire" };
        let parameter = quote!(mut __offers: __x::Offers<#regions>, __chooses: __x::bool);
        let body = || self.fire_together(cases, on_always);
        let function = self.function(name, &parameter, &quote!(__x::Offer), body);
        let wait = &self.wait;
        quote!(Self::#function(self, __frame, __offers, __P::CHOOSES)#wait)
    }

    /// What a sub-chart in a region offers, after `cases`, if its rows have no target. The next
    /// number is for those that have one.
    pub(super) fn offer_of_sub_chart(&self, cases: &[&Case<'_>], state: StateId) -> usize {
        cases.len() + 2 * self.sub_charts_in_regions().take_while(|&other| other != state).count()
    }

    pub(super) fn sub_charts_in_regions(&self) -> impl Iterator<Item = StateId> {
        self.tree.sub_charts().filter(|&state| self.tree[state].region != 0)
    }

    fn fire_together(&self, cases: &[&Case<'_>], on_always: bool) -> TokenStream {
        let exits =
            cases.iter().map(|case| case.route.as_ref().map_or(0..0, |it| it.exits(self.tree)));
        let inner = self.sub_charts_in_regions().expand(|state| [0..0, state..state + 1]);
        let exits = exits.chain(inner).map(|exits| {
            let (first, end) = (number(exits.start), number(exits.end));
            quote!((#first, #end))
        });
        let search = quote!(__x::Search::<__x::Fire<'_>, #on_always>(__x::PhantomData));
        let inner = listed(self.sub_charts_in_regions().map(|state| {
            let (offer, visit) =
                (self.offer_of_sub_chart(cases, state), self.visit(state, &search));
            let (stays, moves) = (number(offer), number(offer + 1));
            quote!(#stays | #moves => { #visit; })
        }));
        let inner = (!inner.is_empty())
            .then(|| quote!(for __row in __rows { match *__row { #(#inner)* _ => {} } }));
        let (forward, backward) = (quote!(__rows), quote!(__x::backward(__rows)));
        let report = for_each_row(&forward, cases, |case| self.report(case));
        let leave = for_each_row(&backward, cases, |case| self.exits(case));
        let act = for_each_row(&forward, cases, |case| self.actions(case));
        let release = for_each_row(&backward, cases, |case| self.releases(case));
        let enter = for_each_row(&forward, cases, |case| self.deliveries_and_entries(case));
        let mut seen = HashSet::new();
        let returned_data =
            cases.iter().expand(|case| self.returned_data(case)).filter(|&gift| seen.insert(gift));
        let locals = locals(returned_data, release.is_some());
        let pay = on_always.then(|| quote!(__frame.pay_step()?;));
        quote! {
            let __exits = &[#(#exits),*];
            if __chooses {
                return __x::Ok(__offers.choice(__exits));
            }
            let __x::Some(__rows) = __offers.resolve(__exits) else {
                return __x::Ok(__x::Offer::Deferred);
            };
            #pay #inner #locals #report #leave #act #release #enter
            __x::Ok(__x::Offer::Fired)
        }
    }

    pub(super) fn report(&self, case: &Case<'_>) -> TokenStream {
        let (row, trigger) = (number(case.row_index), number(case.trigger_index));
        if matches!(case.on, On::Entry | On::Exit) || case.row.defers() {
            return quote!(__frame.fires_auxiliary(#row););
        }
        let source = self.source_index(case);
        if case.on.is_message() {
            quote!(__frame.fires(#row, #source);)
        } else {
            quote!(__frame.fires_on(#row, #source, #trigger);)
        }
    }

    fn source_index(&self, case: &Case<'_>) -> TokenStream {
        if case.source == self.tree.root() {
            return quote!(__x::usize::MAX);
        }
        if self.tree[case.source].is_history() {
            return number(case.source).into_token_stream();
        }
        let state = self.state(case.source, Some(case.source_ident));
        quote!(#state as __x::usize)
    }

    /// The states whose data the case's actions give.
    fn returned_data(&self, case: &Case<'_>) -> impl Iterator<Item = StateId> {
        self.calls.returns(case).iter().filter_map(|returns| returns.gives)
    }

    fn store_data(&self, case: &Case<'_>) -> TokenStream {
        let store_data = self.returned_data(case).map(|state| {
            let (field, given) = (data_field(state), given(state));
            let around =
                (self.tree[state].kind == Kind::Chart).then(|| quote!(.map(__x::SubChart::new)));
            quote!(__frame.core.memory.#field = #given.take()#around;)
        });
        store_data.collect()
    }

    fn deliveries_and_entries(&self, case: &Case<'_>) -> TokenStream {
        TokenStream::from_iter([self.store_data(case), self.entries(case)])
    }
}

fn locals(returned_data: impl IntoIterator<Item = StateId>, releases: bool) -> TokenStream {
    let given = returned_data.into_iter().map(given);
    let before = releases.then(|| quote!(let __before = __frame.core.active;));
    quote!(#(let mut #given = __x::None;)* #before)
}

/// A loop that runs the code of each case that `rows` lists, unless no case has any.
fn for_each_row(
    rows: &TokenStream,
    cases: &[&Case<'_>],
    code: impl Fn(&Case<'_>) -> TokenStream,
) -> Option<TokenStream> {
    let arms = cases.iter().enumerate().map(|(id, case)| (number(id), code(case)));
    let arms = arms.filter(|(_, code)| !code.is_empty());
    let arms = listed(arms.map(|(id, code)| quote!(#id => { #code })));
    (!arms.is_empty()).then(|| quote!(for __row in #rows { match *__row { #(#arms)* _ => {} } }))
}
