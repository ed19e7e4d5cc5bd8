//! What all parts of the generator share: facts about the chart, and its helper functions.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::Deref;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::defaulted::defaulted;
use super::names::state_enum_name;
use crate::block::generics::unbounded;
use crate::chart::entry::Entry;
use crate::chart::model::Chart;
use crate::chart::syntax::Guard;
use crate::chart::table::On;
use crate::chart::tree::StateId;
use crate::lists::{Expand, listed};
use crate::tokens::number;

pub struct Generator<'a> {
    chart: &'a Chart<'a>,
    pub state_enum: Ident,
    /// `Turn<M>`, `Alone`, or the parameter `__Host` where the chart runs both ways.
    pub host: TokenStream,
    is_any_host: bool,
    pub context: TokenStream,
    pub error: TokenStream,
    /// `async` and `.await`, in a chart that has them.
    pub asyncness: Option<TokenStream>,
    pub wait: Option<TokenStream>,
    pub has_sub_charts: bool,
    /// Whether `entry` or `exit` rows test states, which must then be right at each moment.
    pub tracks_states: bool,
    /// The states whose data can be needed when no action gave it.
    pub defaulted: HashSet<StateId>,
    /// The functions asked for so far, by name, and whether each does anything.
    functions: RefCell<HashMap<String, bool>>,
    function_code: RefCell<TokenStream>,
    /// What goes around each function's name and parameters.
    function_header: (TokenStream, TokenStream),
}

impl<'a> Deref for Generator<'a> {
    type Target = Chart<'a>;

    fn deref(&self) -> &Chart<'a> {
        self.chart
    }
}

impl<'a> Generator<'a> {
    pub fn new(chart: &'a Chart<'a>) -> Self {
        let options = &chart.block.options;
        let message = &options.message;
        let is_async = chart.calls.first_async().is_some();
        let (host, is_any_host) = match () {
            () if options.context.is_some() || is_async => (quote!(__x::Alone), false),
            () if chart.calls.all().any(|callee| callee.needs_actor()) => {
                (quote!(__x::Turn<#message>), false)
            }
            () => (quote!(__Host), true),
        };
        let hooks = chart.table.cases.iter().filter(|case| matches!(case.on, On::Entry | On::Exit));
        let mut tests = hooks.expand(|case| case.row.guard_leaves());
        let mut generator = Self {
            chart,
            state_enum: state_enum_name(chart.block),
            host,
            is_any_host,
            context: options.context.as_ref().map_or(quote!(()), |context| quote!(#context)),
            error: TokenStream::new(),
            asyncness: is_async.then(|| quote!(async)),
            wait: is_async.then(|| quote!(.await)),
            has_sub_charts: chart.tree.sub_charts().next().is_some(),
            tracks_states: tests.any(|test| matches!(test, Guard::In(_))),
            defaulted: defaulted(chart),
            functions: RefCell::default(),
            function_code: RefCell::default(),
            function_header: Default::default(),
        };
        generator.error = match &options.error {
            Some(error) => quote!(#error),
            None if generator.has_fallible_action() => quote!(__x::BoxError),
            None if generator.has_sub_charts => quote!(__Error),
            None => quote!(__x::Error),
        };
        let ((moved, predicates), (host, host_bounds)) =
            (chart.block.scope.moved(), generator.step_parameters());
        let moved = moved.into_iter().map(unbounded);
        generator.function_header =
            (quote!(<#(#moved,)* #host>), quote!(where #(#predicates,)* #host_bounds));
        generator
    }

    /// The parameters that the host and the error may be, and all bounds that a step needs.
    pub fn step_parameters(&self) -> (TokenStream, TokenStream) {
        let (options, mut parameters) = (&self.block.options, TokenStream::new());
        let mut bounds = TokenStream::from_iter(self.block.message_bound());
        if self.is_any_host {
            let message = &options.message;
            parameters.extend(quote!(__Host,));
            bounds.extend(quote!(__Host: __x::Host<#message>,));
        }
        // Through a parameter, a public chart may have the error of a private sub-chart.
        if self.has_sub_charts && options.error.is_none() && !self.has_fallible_action() {
            let need = self.need_of_sub_charts(&quote!(HasOwnErrors));
            parameters.extend(quote!(__Error,));
            bounds
                .extend(quote!(#need: __x::Need<Error = __Error>, __Error: __x::From<__x::Error>,));
        }
        bounds.extend(self.sub_chart_bounds());
        (parameters, bounds)
    }

    pub fn frame(&self) -> TokenStream {
        let (message, Self { host, context, .. }) = (&self.block.options.message, self);
        quote!(__frame: &mut __x::Frame<'_, Self, #message, #host, #context>)
    }

    /// A statement for each async function. Clippy objects to one that never waits, and an
    /// `#[allow]` is an error under `#[forbid]`.
    pub fn token_wait(&self) -> Option<TokenStream> {
        self.asyncness.as_ref().map(|_| {
            quote!(if false {
                __x::pending::<()>().await
            })
        })
    }

    pub fn has_fallible_action(&self) -> bool {
        self.table.cases.iter().expand(|case| self.calls.returns(case)).any(|it| it.can_fail)
    }

    pub fn defers(&self) -> bool {
        self.table.rows.iter().any(|row| row.defers())
    }

    /// The states that the start enters.
    pub fn initial_states(&self) -> Vec<StateId> {
        Entry::at_start(self.tree).states
    }

    /// A call of the function `name`, which `body` writes the first time that it is asked for.
    /// `None` if it would do nothing.
    pub fn function(
        &self,
        name: &str,
        parameters: &TokenStream,
        output: &TokenStream,
        body: impl FnOnce() -> TokenStream,
    ) -> Option<Ident> {
        let ident = format_ident!("__xactor_{name}");
        if !self.functions.borrow().contains_key(name) {
            let (body, frame, error, (generics, bounds)) =
                (body(), self.frame(), &self.error, &self.function_header);
            let (asyncness, wait) = (&self.asyncness, self.token_wait());
            let function = (!body.is_empty()).then(|| {
                quote! {
                    #[inline]
                    #asyncness fn #ident #generics(&mut self, #frame, #parameters)
                    -> __x::Stepped<#output, #error> #bounds { #wait #body }
                }
            });
            self.functions.borrow_mut().insert(name.to_owned(), function.is_some());
            self.function_code.borrow_mut().extend(function);
        }
        self.functions.borrow()[name].then_some(ident)
    }

    /// [`function`](Self::function), for one that returns nothing, as a statement.
    pub fn procedure(
        &self,
        name: &str,
        parameter: Option<(TokenStream, &TokenStream)>,
        body: impl FnOnce() -> TokenStream,
    ) -> TokenStream {
        let (parameter, argument) = parameter.unzip();
        let finished = || {
            Some(body())
                .filter(|body| !body.is_empty())
                .map(|body| quote!(#body __x::Ok(())))
                .unwrap_or_default()
        };
        let ident = self.function(name, &parameter.unwrap_or_default(), &quote!(()), finished);
        let wait = &self.wait;
        ident.map(|ident| quote!(Self::#ident(self, __frame, #argument)#wait?;)).unwrap_or_default()
    }

    pub fn helpers(&self) -> TokenStream {
        let (functions, self_type) = (self.function_code.take(), &self.block.scope.self_type);
        let (parameters, bounds) = self.block.scope.of_inherent_impl();
        quote!(#[doc(hidden)] impl #parameters #self_type #bounds { #functions })
    }

    /// `State::Name`, where a click on `mention` leads.
    pub fn state(&self, id: StateId, mention: Option<&Ident>) -> TokenStream {
        let state_enum = &self.state_enum;
        let mut generated = self.tree[id].ident().cloned();
        generated.iter_mut().for_each(|ident| ident.set_span(Span::call_site()));
        let ident = mention.or(generated.as_ref());
        quote!(#state_enum::#ident)
    }

    /// Matches the index of a state, or of any inside it.
    pub fn range(&self, id: StateId) -> TokenStream {
        let span = &self.tree[id].span;
        let (first, last) = (number(span.start), number(span.end - 1));
        if span.len() == 1 { quote!(#first) } else { quote!(#first..=#last) }
    }

    /// Runs the code for whichever child of a compound state `configuration` has.
    pub fn for_child(
        &self,
        parent: StateId,
        configuration: &TokenStream,
        code: impl Fn(StateId) -> TokenStream,
    ) -> TokenStream {
        let arms = self.tree[parent].children.iter().map(|&child| (self.range(child), code(child)));
        let arms = listed(
            arms.filter(|(_, code)| !code.is_empty())
                .map(|(range, code)| quote!(#range => { #code })),
        );
        let region = number(self.tree[parent].region);
        if arms.is_empty() {
            TokenStream::new()
        } else {
            quote!(match #configuration[#region] as __x::u16 { #(#arms)* _ => {} })
        }
    }
}
