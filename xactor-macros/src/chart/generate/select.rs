//! Choosing the rows that fire.
//!
//! The code has the shape of the tree: a state's rows come after those of its active child, and
//! the first match returns. A row outside any region is alone in its step, and fires where it is
//! found. A row in a region is only offered, and all offers fire together.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Lifetime;

use super::generator::Generator;
use crate::block::parameter::Role;
use crate::chart::table::{Case, On};
use crate::chart::tree::{Kind, StateId};
use crate::lists::listed;
use crate::tokens::{number, squashed};

/// How many cases a table may have, for copies of its code not to matter.
const SMALL_TABLE: usize = 64;

/// A search of the active states, for a message's rows or for `always` rows.
struct Search<'a> {
    on_always: bool,
    /// The cases in regions, in table order.
    offerable: Vec<&'a Case<'a>>,
}

impl Search<'_> {
    fn wants(&self, case: &Case<'_>) -> bool {
        if self.on_always { case.on == On::Always } else { case.on.is_message() }
    }
}

impl Generator<'_> {
    /// The methods of `Step` that take a trigger.
    pub(super) fn selection(&self) -> TokenStream {
        let (message, frame) = (&self.block.options.message, self.frame());
        // Only when it is inlined does the frame stay in registers. Settling and deferral would
        // each add a copy.
        let is_small = self.table.cases.len() <= SMALL_TABLE
            && !self.raises()
            && !self.defers()
            && !self.has_sub_charts;
        // Optimised by themselves, the rows of a table with no action can become a lookup.
        let is_plain = self.asyncness.is_some()
            || self.table.cases.iter().all(|case| self.plain_move(case).is_some());
        let inline =
            if is_small && !is_plain { quote!(#[inline(always)]) } else { quote!(#[inline]) };
        let method = |name: TokenStream, parameter: &TokenStream, body: TokenStream| {
            let (asyncness, wait) = (&self.asyncness, self.token_wait());
            quote! {
                #inline
                #asyncness fn #name(&mut self, #frame, #parameter) -> __x::Stepped<__x::Offer, Self::Error> {
                    #wait #body
                }
            }
        };
        // A pattern cannot name a generic message's indices. The optimiser makes a switch of these.
        let locals = (0..self.table.events.len()).map(index_local);
        let (events, search) = (self.table.events.iter().map(|(_, ty)| ty), self.search(false));
        let questions = self.question_checks();
        // Within one function, rustc reports a type that is no event only once.
        let event = quote! {
            let __index = __frame.index;
            #(let #locals = __x::index_of::<#events, #message, _>();)*
            if false { #questions }
        };
        let (pass, key) = (quote!(mut __pass: __P), quote!(__key: __x::u32));
        let mut methods = method(quote!(offer<__P: __x::Pass>), &pass, quote!(#event #search));
        if self.table.has(On::Always) || self.has_sub_charts {
            methods.extend(method(quote!(always<__P: __x::Pass>), &pass, self.search(true)));
        }
        if self.table.has(On::Done) {
            methods.extend(method(quote!(done), &key, self.direct(On::Done, |case| case.source)));
        }
        if self.table.has(On::Timer) {
            methods.extend(method(
                quote!(timeout),
                &key,
                self.direct(On::Timer, |case| self.waits.timer_of(case)),
            ));
        }
        methods
    }

    /// The rows of a trigger that names its own state.
    fn direct(&self, on: On, key: impl Fn(&Case<'_>) -> usize) -> TokenStream {
        let arms = self.table.cases.iter().filter(|case| case.on == on).map(|case| {
            let (key, guard, fire) =
                (number(key(case)), self.guard(case).into_iter(), self.fire_alone(case));
            quote!(#key #(if #guard)* => { #fire return __x::Ok(__x::Offer::Fired); })
        });
        quote!(match __key { #(#arms)* _ => {} } __x::Ok(__x::Offer::Unhandled))
    }

    fn search(&self, on_always: bool) -> TokenStream {
        let mut search = Search { on_always, offerable: Vec::new() };
        let in_regions = self
            .table
            .cases
            .iter()
            .filter(|case| self.tree[case.source].region != 0 && search.wants(case));
        search.offerable = in_regions.collect();
        let has_offers =
            !search.offerable.is_empty() || self.sub_charts_in_regions().next().is_some();
        let offers = has_offers.then(|| quote!(let mut __offers = __x::Offers::NONE;));
        let walk = self.walk(&search, self.tree.root());
        let mut cases = self.table.cases.iter().filter(|case| search.wants(case));
        if !cases.any(|case| self.plain_move(case).is_some()) {
            return quote!(#offers #walk __x::Ok(__x::Offer::Unhandled));
        }
        quote! {
            let __move = '__move: { #offers #walk __x::None };
            __x::Ok(__frame.make_move::<__P>(__move))
        }
    }

    fn walk(&self, search: &Search<'_>, state: StateId) -> TokenStream {
        let inside = match self.tree[state].kind {
            Kind::Parallel => self.walk_regions(search, state),
            Kind::Chart => self.walk_sub_chart(search, state),
            _ => self
                .for_child(state, &quote!(__frame.core.active), |child| self.walk(search, child)),
        };
        let own = listed(self.table.of(state).filter(|case| search.wants(case)));
        let tests =
            own.chunk_by(|a, b| self.share_a_test(a, b)).map(|cases| self.row_test(search, cases));
        quote!(#inside #(#tests)*)
    }

    fn walk_sub_chart(&self, search: &Search<'_>, state: StateId) -> TokenStream {
        let (on_always, region) = (search.on_always, self.tree[state].region);
        let pass =
            |pass| self.visit(state, &quote!(__x::Search::<#pass, #on_always>(__x::PhantomData)));
        if region == 0 {
            let offer = pass(quote!(__P));
            return quote!(match #offer { __x::Offer::Unhandled => {} __offer => return __x::Ok(__offer) });
        }
        let (choose, recall) =
            (pass(quote!(__x::Choose<'_>)), self.visit(state, &quote!(__x::Choice)));
        let offer = number(self.offer_of_sub_chart(&search.offerable, state));
        let (label, region) = (label(region), number(region));
        quote! {
            let __choice = if __P::RECALLS { #recall } else { #choose };
            if __offers.add_sub_chart(#region, __choice, #offer) { break #label; }
        }
    }

    fn walk_regions(&self, search: &Search<'_>, state: StateId) -> TokenStream {
        let node = &self.tree[state];
        let regions = node
            .children
            .iter()
            .map(|&region| (label(self.tree[region].region), self.walk(search, region)));
        let regions = listed(
            regions
                .filter(|(_, walk)| !walk.is_empty())
                .map(|(label, walk)| quote!(#label: { #walk })),
        );
        if regions.is_empty() {
            return TokenStream::new();
        }
        let (first, end) = (number(node.regions.start), number(node.regions.end));
        let found = if node.region == 0 {
            let fire = self.fire_offers(&search.offerable, search.on_always);
            quote!(return #fire;)
        } else {
            let label = label(node.region);
            quote!(break #label;)
        };
        quote!(#(#regions)* if __offers.any(#first..#end) { #found })
    }

    /// The events of one row share their code, unless a method needs to know which it has.
    fn share_a_test(&self, a: &Case<'_>, b: &Case<'_>) -> bool {
        let is_event =
            |case: &Case<'_>| matches!(case.on, On::Event(_)) && case.trigger.text != "Ended";
        let events = || {
            self.calls
                .guards(a)
                .chain(self.calls.actions(a))
                .filter_map(|(_, callee)| callee.event())
        };
        a.row_index == b.row_index
            && is_event(a)
            && is_event(b)
            // Each question's answer is checked in its own code.
            && !self.calls.actions(a).any(|(_, callee)| callee.has(Role::Reply))
            && !self.calls.returns(a).iter().any(|returns| returns.forwards)
            && events().all(|event| event.takes_whole_message(&self.block.options))
    }

    fn row_test(&self, search: &Search<'_>, cases: &[&Case<'_>]) -> TokenStream {
        let case = cases[0];
        let events = listed(cases.iter().filter_map(|case| match case.on {
            On::Event(id) => Some(index_local(id)),
            _ => None,
        }));
        let trigger = match case.on {
            On::Event(_) => quote!((#(__index == #events)||*)),
            On::Any => quote!(__frame.is_message()),
            _ => quote!(true),
        };
        let mentions = cases.iter().map(|case| self.mention(case));
        let region = self.tree[case.source].region;
        let place = [region, case.id].map(number);
        let (guard, note) = self
            .guard(case)
            .map(|guard| {
                let place = quote!(&mut __pass, #(#place),*);
                (
                    quote!(&& if __P::RECALLS { __x::Pass::has_passed(#place) } else { #guard }),
                    quote!(if __P::CHOOSES { __x::Pass::note(#place); }),
                )
            })
            .unzip();
        // Nothing overrules a `defer`, so it has fired once it is offered.
        let deferral = case.row.defers().then(|| self.report(case));
        let body = if region != 0 {
            let place = search.offerable.partition_point(|other| other.id < case.id);
            let offer = if case.row.defers() {
                quote!(__x::DEFER)
            } else {
                number(place).into_token_stream()
            };
            let (label, region) = (label(region), number(region));
            quote!(__offers.0[#region] = #offer; break #label;)
        } else if case.row.defers() {
            quote!(return __x::Ok(__x::Offer::Deferred);)
        } else if let Some(plain) = self.plain_move(case) {
            quote!(break '__move __x::Some(#plain);)
        } else {
            let fire = self.fire_alone(case);
            let choice = if case.route.is_some() { quote!(Fired) } else { quote!(Stays) };
            quote! {
                if __P::CHOOSES { return __x::Ok(__x::Offer::#choice); }
                #fire return __x::Ok(__x::Offer::Fired);
            }
        };
        quote!(if #trigger #guard { #(#mentions)* #note #deferral #body })
    }

    /// Has rustc check the case's own spelling of its event, and lets an editor follow it.
    fn mention(&self, case: &Case<'_>) -> Option<TokenStream> {
        let On::Event(id) = case.on else { return None };
        let (written, first) = (&case.trigger.tokens, self.table.events[id].1);
        Some(if squashed(written) == squashed(first) {
            quote!(let _: #written;)
        } else {
            quote!(__x::same_event::<#written, #first>();)
        })
    }
}

fn index_local(event: usize) -> Ident {
    format_ident!("__event{event}")
}

fn label(region: usize) -> Lifetime {
    Lifetime::new(&format!("'__region{region}"), proc_macro2::Span::call_site())
}
