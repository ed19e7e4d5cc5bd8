//! Writes a checked chart as Rust.
//!
//! Each state has at most a few small functions, to enter it, exit it and release its data, and
//! each row has one match arm that calls them. So the code grows with rows plus states.

mod call;
mod docs;
mod enter;
mod exit;
mod fire;
mod info;
mod mentions;
mod select;
mod stand_ins;
mod storage;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::Deref;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

pub use self::mentions::mentions;
pub use self::stand_ins::stand_ins;
use super::Chart;
use super::syntax::Action;
use super::table::On;
use super::tree::{Kind, StateId};
use crate::block::generics::unbounded;
use crate::block::lifecycle::on_stop;
use crate::block::parameter::Role;
use crate::tokens::number;

pub fn chart(chart: &Chart<'_>) -> TokenStream {
    let generator = Generator::new(chart);
    let docs = docs::table(chart);
    let states = chart.tree.states().filter_map(|id| chart.tree[id].written);
    let state_enum = info::state_enum(chart.block, states, &docs);
    let step = generator.step_impl();
    let (storage, helpers, handles) =
        (generator.chart_impl(), generator.helpers(), generator.handles());
    let impls = chart.block.enclose(&quote!(#storage #step #helpers #handles));
    TokenStream::from_iter([
        chart.block.rewritten(Some(&docs), |method| chart.calls.get(method.ident()).is_some()),
        state_enum,
        impls,
    ])
}

struct Generator<'a> {
    chart: &'a Chart<'a>,
    state_enum: Ident,
    /// `Turn<M>`, `Alone`, or the parameter `__Host` where the chart runs both ways.
    host: TokenStream,
    is_any_host: bool,
    context: TokenStream,
    error: TokenStream,
    /// The id of each `after` case.
    timeouts: HashMap<usize, usize>,
    /// The states whose data can be needed when no action gave it.
    defaulted: HashSet<StateId>,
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
    fn new(chart: &'a Chart<'a>) -> Self {
        let options = &chart.block.options;
        let message = &options.message;
        let (host, is_any_host) = match () {
            () if options.context.is_some() => (quote!(__x::Alone), false),
            () if chart.calls.all().any(|callee| callee.needs_actor()) => {
                (quote!(__x::Turn<#message>), false)
            }
            () => (quote!(__Host), true),
        };
        let after = chart.table.cases.iter().filter(|case| case.on == On::After);
        let mut generator = Self {
            chart,
            state_enum: info::state_enum_name(chart.block),
            host,
            is_any_host,
            context: options.context.as_ref().map_or(quote!(()), |context| quote!(#context)),
            error: TokenStream::new(),
            timeouts: after.enumerate().map(|(id, case)| (case.id, id)).collect(),
            defaulted: enter::defaulted(chart),
            functions: RefCell::default(),
            function_code: RefCell::default(),
            function_header: Default::default(),
        };
        generator.error = match &options.error {
            Some(error) => quote!(#error),
            None if generator.first_fallible().is_some() => quote!(__x::BoxError),
            None => quote!(__x::Error),
        };
        let ((moved, predicates), (host, host_bounds)) =
            (chart.block.scope.moved(), generator.host_parameter());
        let moved = moved.into_iter().map(unbounded);
        generator.function_header =
            (quote!(<#(#moved,)* #host>), quote!(where #(#predicates,)* #host_bounds));
        generator
    }

    fn host_parameter(&self) -> (Option<TokenStream>, TokenStream) {
        let (message, message_bound) = (&self.block.options.message, self.block.message_bound());
        let host_bound = self.is_any_host.then(|| quote!(__Host: __x::Host<#message>,));
        (self.is_any_host.then(|| quote!(__Host)), quote!(#message_bound #host_bound))
    }

    fn frame(&self) -> TokenStream {
        let (message, Self { host, context, .. }) = (&self.block.options.message, self);
        quote!(__frame: &mut __x::Frame<'_, Self, #message, #host, #context>)
    }

    fn first_fallible(&self) -> Option<&Action> {
        let mut actions = self
            .table
            .cases
            .iter()
            .flat_map(|case| case.row.actions.iter().zip(self.calls.returns(case)));
        actions.find(|(_, returns)| returns.can_fail).map(|(action, _)| action)
    }

    fn first_defer(&self) -> Option<&Action> {
        self.table.rows.iter().find(|row| row.defers()).map(|row| &row.actions[0])
    }

    fn raises(&self) -> bool {
        self.table.has(On::Done)
            || self
                .table
                .rows
                .iter()
                .flat_map(|row| &row.actions)
                .any(|action| matches!(action, Action::Raise(..)))
            || self.calls.all().any(|callee| callee.has(Role::Agenda))
    }

    /// Whether the machine has to remember that it has started, finished or failed.
    fn has_phases(&self) -> bool {
        let root = &self.tree[self.tree.root()];
        self.start_does_work()
            || root.children.iter().any(|&child| self.tree[child].kind == Kind::Final)
            || self.fails_by_itself()
            || self.first_fallible().is_some()
    }

    /// Whether a step that runs alone can fail although no action does.
    fn fails_by_itself(&self) -> bool {
        self.block.options.fails_unhandled
            || self.table.has(On::Always)
            || self.raises()
            || self.first_defer().is_some()
    }

    /// Turns `__error` into the chart's error type, which has to allow that only if it can happen.
    fn conversion(&self) -> TokenStream {
        let error = &self.error;
        if self.fails_by_itself() && !self.calls.all().any(|callee| callee.needs_actor()) {
            return quote!(<#error as __x::FromRuntimeError>::convert(__error));
        }
        quote! {
            use __x::NoConversion as _;
            __x::Conversion::<Self::Error>(__x::PhantomData).convert(__error)
        }
    }

    fn step_impl(&self) -> TokenStream {
        let (message, self_type) = (&self.block.options.message, &self.block.scope.self_type);
        let Self { host, context, error, .. } = self;
        let (host_parameter, host_bounds) = self.host_parameter();
        let (parameters, bounds) = self.block.scope.of_full_impl(host_parameter, host_bounds);
        let (raises, has_always, fails) =
            (self.raises(), self.table.has(On::Always), self.block.options.fails_unhandled);
        let (convert, stop) = (self.conversion(), on_stop(self.block, self.stop.as_ref()));
        let (frame, start) = (self.frame(), self.start());
        let (selection, parking) = (self.selection(), self.parking());
        quote! {
            #[automatically_derived]
            impl #parameters __x::Step<#message, #host, #context> for #self_type #bounds {
                type Error = #error;
                const RAISES: __x::bool = #raises;
                const HAS_ALWAYS: __x::bool = #has_always;
                const FAILS_UNHANDLED: __x::bool = #fails;

                #[inline]
                fn convert(__error: __x::Error) -> __x::Option<Self::Error> { #convert }
                #[inline]
                fn start(&mut self, #frame) -> __x::Stepped<(), Self::Error> { #start __x::Ok(()) }
                #selection
                #parking
                #stop
            }
        }
    }

    /// A call of the function `name`, which `body` writes the first time that it is asked for.
    /// `None` if it would do nothing.
    fn function(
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
            let function = (!body.is_empty()).then(|| {
                quote! {
                    #[inline]
                    fn #ident #generics(&mut self, #frame, #parameters)
                    -> __x::Stepped<#output, #error> #bounds { #body }
                }
            });
            self.functions.borrow_mut().insert(name.to_owned(), function.is_some());
            self.function_code.borrow_mut().extend(function);
        }
        self.functions.borrow()[name].then_some(ident)
    }

    /// [`function`](Self::function), for one that returns nothing, as a statement.
    fn procedure(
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
        ident.map(|ident| quote!(Self::#ident(self, __frame, #argument)?;)).unwrap_or_default()
    }

    fn helpers(&self) -> TokenStream {
        let (functions, self_type) = (self.function_code.take(), &self.block.scope.self_type);
        let (parameters, bounds) = self.block.scope.of_inherent_impl();
        quote!(#[doc(hidden)] impl #parameters #self_type #bounds { #functions })
    }

    fn handles(&self) -> TokenStream {
        let events = self.table.events.iter().map(|(_, ty)| *ty);
        self.block.handles((!self.table.has(On::Any)).then(|| events.collect()))
    }

    /// `State::Name`, where a click on `mention` leads.
    fn state(&self, id: StateId, mention: Option<&Ident>) -> TokenStream {
        let state_enum = &self.state_enum;
        let mut generated = self.tree[id].ident().cloned();
        generated.iter_mut().for_each(|ident| ident.set_span(Span::call_site()));
        let ident = mention.or(generated.as_ref());
        quote!(#state_enum::#ident)
    }

    /// Matches the index of a state, or of any inside it.
    fn range(&self, id: StateId) -> TokenStream {
        let span = &self.tree[id].span;
        let (first, last) = (number(span.start), number(span.end - 1));
        if span.len() == 1 { quote!(#first) } else { quote!(#first..=#last) }
    }

    /// Runs the code for whichever child of a compound state `configuration` has.
    fn for_child(
        &self,
        parent: StateId,
        configuration: &TokenStream,
        code: impl Fn(StateId) -> TokenStream,
    ) -> TokenStream {
        let arms = self.tree[parent].children.iter().map(|&child| (self.range(child), code(child)));
        let arms = Vec::from_iter(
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
