//! Running the charts inside `chart` states.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::generator::Generator;
use super::names::data_field;
use crate::block::HAS_ALLOC;
use crate::chart::coverage::key;
use crate::chart::table::{Case, On};
use crate::chart::tree::{Kind, StateId};
use crate::chart::uses::Thing;
use crate::lists::{Expand, listed};
use crate::tokens::{balanced, generated_at, in_editor, number, replace_self};

impl Generator<'_> {
    /// Each `chart` state, and the type of its chart.
    pub(super) fn sub_charts(&self) -> impl Iterator<Item = (StateId, TokenStream)> {
        self.tree.sub_charts().filter_map(|state| Some((state, self.data_type(state)?)))
    }

    /// The type of a state's data, as generated code names it.
    pub(super) fn data_type(&self, state: StateId) -> Option<TokenStream> {
        let written = self.tree[state].data()?;
        Some(self.alias(state).map_or_else(|| quote!(#written), |alias| quote!(#alias)))
    }

    /// A sub-chart has a name that checks it, so that a wrong type gives one error. An alias cannot
    /// do that for parameters, and an editor could not see through it.
    fn alias(&self, state: StateId) -> Option<Ident> {
        let chart = self.tree[state].data().filter(|_| self.tree[state].kind == Kind::Chart)?;
        let (scope, message) = (&self.block.scope, &self.block.options.message);
        (!in_editor() && !scope.has_parameter_in(quote!(#chart #message)))
            .then(|| format_ident!("__SubChart{state}", span = generated_at(chart.span())))
    }

    /// The aliases of its sub-charts, and the impl that lets it be one.
    pub(super) fn sub_chart_items(&self) -> TokenStream {
        let (scope, message) = (&self.block.scope, &self.block.options.message);
        let (self_type, (parameters, bounds)) =
            (&scope.self_type, scope.of_impl_for(&quote!(#message), None));
        let aliases = self.tree.sub_charts().filter_map(|state| {
            let (alias, chart) =
                (self.alias(state)?, replace_self(self.tree[state].data()?, self_type));
            let holds = quote!(<#chart as __x::SubChartOf<#message>>::DOES_NOT_CONTAIN_ITSELF);
            let holds = quote_spanned!(alias.span()=> { #holds });
            Some(quote!(type #alias = <__x::If<#holds> as __x::Then<#chart>>::Type;))
        });
        let own = self.asyncness.is_none().then(|| {
            quote! {
                impl #parameters __x::SubChartOf<#message> for #self_type #bounds {}
            }
        });
        aliases.chain(own).collect()
    }

    fn nested(&self, chart: &TokenStream) -> TokenStream {
        let (message, Self { host, context, error, .. }) = (&self.block.options.message, self);
        quote_spanned!(generated_at(chart.span())=> __x::Nested<#message, #host, #context, #error>)
    }

    pub(super) fn sub_chart_bounds(&self) -> TokenStream {
        let bound = |(_, chart)| {
            let nested = self.nested(&chart);
            quote!(#chart: #nested,)
        };
        self.sub_charts().map(bound).collect()
    }

    /// `Yes` if any sub-chart has the need, and else `No`.
    pub(super) fn need_of_sub_charts(&self, need: &TokenStream) -> TokenStream {
        let needs = self.sub_charts().map(|(_, chart)| quote!(<#chart as __x::Needs>::#need));
        any_need(&listed(needs))
    }

    pub(super) fn or_in_sub_charts(&self, own: bool, constant: &TokenStream) -> TokenStream {
        let others = self.sub_charts().map(|(_, chart)| {
            let nested = self.nested(&chart);
            quote!(<#chart as #nested>::#constant)
        });
        quote!(#own #(|| #others)*)
    }

    /// An expression that has the sub-chart in a state do something, and gives its `Offer`.
    pub(super) fn visit(&self, state: StateId, visit: &TokenStream) -> TokenStream {
        let body = || {
            let (field, id, done) = (data_field(state), number(state), self.raise_done(state));
            let (chart, nested) =
                self.data_type(state).map(|it| (it.clone(), self.nested(&it))).unzip();
            quote! {
                let __first = __x::first_id::<Self, #id>();
                let (__offer, __has_finished) =
                    <#chart as #nested>::visit(__frame, |__memory| &mut __memory.#field, __first, __visit)?;
                if __has_finished { #done }
                __x::Ok(__offer)
            }
        };
        let parameter = quote!(__visit: impl __x::Visit);
        let function =
            self.function(&format!("visit{state}"), &parameter, &quote!(__x::Offer), body);
        quote!(Self::#function(self, __frame, #visit)?)
    }

    /// A statement that starts or leaves the state's sub-chart, if it has one.
    pub(super) fn call_sub_chart(&self, state: StateId, call: &TokenStream) -> Option<TokenStream> {
        let visit = (self.tree[state].kind == Kind::Chart)
            .then(|| self.visit(state, &quote!(__x::Call::#call)))?;
        Some(quote!(#visit;))
    }

    pub(super) fn sub_chart_methods(&self) -> TokenStream {
        if !self.has_sub_charts {
            return TokenStream::new();
        }
        let (message, frame) = (&self.block.options.message, self.frame());
        let visits = self.tree.sub_charts().map(|state| self.visit(state, &quote!(__call)));
        let stops = listed(self.sub_charts().map(|(state, chart)| {
            let (field, nested) = (data_field(state), self.nested(&chart));
            quote!(<#chart as #nested>::stop(&mut __memory.#field, __turn))
        }));
        let stops = stops.iter().rev();
        let stop = HAS_ALLOC.then(|| quote! {
            fn stop_sub_charts(__memory: &mut Self::Memory, __turn: &mut __x::Turn<#message>) -> __x::Handled {
                __x::Ok(()) #(.and(#stops))*
            }
        });
        quote! {
            fn call_sub_charts(&mut self, #frame, __call: __x::Call) -> __x::Stepped<__x::Offer, Self::Error> {
                #(if let __x::Offer::Fired = #visits { return __x::Ok(__x::Offer::Fired); })*
                __x::Ok(__x::Offer::Unhandled)
            }
            #stop
        }
    }

    /// The checks that need a sub-chart's table. Only a constant outside any function is evaluated
    /// by `cargo check`, but that cannot have parameters.
    pub(super) fn sub_chart_checks(&self, in_function: bool) -> TokenStream {
        let scope = &self.block.scope;
        let checks = self.sub_charts().expand(|(state, chart)| {
            let checks = self.checks_of(state, &chart).into_iter();
            checks.filter(|check| in_function == scope.has_parameter_in(check))
        });
        let checks = checks.map(|check| {
            let (span, check) = (check.span(), replace_self(&check, &scope.self_type));
            match in_function {
                true => quote_spanned!(generated_at(span)=> const { #check };),
                false => quote_spanned!(generated_at(span)=> const _: () = #check;),
            }
        });
        checks.collect()
    }

    fn checks_of(&self, state: StateId, chart: &TokenStream) -> Vec<TokenStream> {
        let (node, span) = (&self.tree[state], generated_at(chart.span()));
        let (name, info) = (&node.name, quote!(<#chart as __x::Chart>::INFO));
        let mut checks = Vec::new();
        if self.completed_by(state).next().is_some() {
            checks.push(quote_spanned!(span=> __x::check_finishes(#name, #info)));
        }
        let listed = node.written.iter().expand(|written| written.events.iter().flatten());
        for event in listed.filter(|_| !self.block.scope.message_borrows) {
            checks.push(
                quote_spanned!(generated_at(event.span())=> __x::check_listed::<#chart, #event>()),
            );
        }
        if self.block.options.exhaustive.is_some() && self.can_rest(state) {
            let is_left = self.moves_on(state, On::Done)
                && self.table.of_kind(state, On::Done).all(|case| case.route.is_some());
            let (rowless, _) = self.rowless_events(state);
            for event in rowless.into_iter().filter_map(|event| self.delegated(state, event)) {
                let (span, key) = (generated_at(event.span()), key(event));
                checks
                    .push(quote_spanned!(span=> __x::check_takes::<#chart>(#name, #key, #is_left)));
            }
        }
        if self.block.scope.loose_in(&self.block.options.message).is_some() {
            checks.push(quote_spanned!(span=> __x::check_holds_nothing::<<#chart as __x::Needs>::Defers>(#name)));
        }
        if node.region != 0 {
            let is_beside = |other: StateId| self.tree.are_concurrent(state, other);
            let reads =
                self.events_used(self.table.cases.iter().filter(|it| is_beside(it.source)), false);
            let later = self.sub_charts().filter(|&(other, _)| other > state && is_beside(other));
            let later = later.map(|(_, other)| quote!(Chart(<#other as __x::Chart>::INFO)));
            for uses in later.chain([quote!(Rows(&[#(#reads),*]))]) {
                checks
                    .push(quote_spanned!(span=> __x::check_order(#name, #info, __x::Uses::#uses)));
            }
        }
        checks
    }

    /// The triggers of those cases whose actions read their event, or own it.
    pub(super) fn events_used<'c>(
        &self,
        cases: impl Iterator<Item = &'c Case<'c>>,
        must_own: bool,
    ) -> Vec<&'c str> {
        let uses_event = |case: &&'c Case<'c>| {
            matches!(case.on, On::Event(_) | On::Any)
                && self
                    .uses(case)
                    .iter()
                    .any(|(thing, how)| *thing == Thing::Event && (how.owns || !must_own))
        };
        let mut seen = HashSet::new();
        let names = cases.filter(uses_event).map(|case| &case.trigger.text);
        listed(names.filter(|name| seen.insert((*name).clone())).map(String::as_str))
    }

    /// What a method or an expression is given for the data that a slot has.
    pub(super) fn inner_data(
        &self,
        state: StateId,
        data: TokenStream,
        accessor: &str,
    ) -> TokenStream {
        let accessor = Ident::new(accessor, proc_macro2::Span::call_site());
        if self.tree[state].kind == Kind::Chart {
            quote!(__x::SubChart::#accessor(#data))
        } else {
            data
        }
    }
}

fn any_need(needs: &[TokenStream]) -> TokenStream {
    balanced(needs, |left, right| quote!(<#left as __x::Need>::Or<#right>))
        .unwrap_or_else(|| quote!(__x::No))
}
