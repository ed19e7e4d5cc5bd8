//! Calls of the user's methods and expressions.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::generator::Generator;
use super::names::{data_field, given};
use crate::block::parameter::{Access, Parameter, Role};
use crate::chart::expression::{Names, Site};
use crate::chart::syntax::{Action, Call, Guard};
use crate::chart::table::{Case, On};
use crate::chart::tree::StateId;
use crate::lists::listed;
use crate::tokens::{generated_at, number, replace};

impl Generator<'_> {
    /// The case's guard, if it has one.
    pub(super) fn guard(&self, case: &Case<'_>) -> Option<TokenStream> {
        case.row.guard.as_ref().map(|(guard, _)| self.test(case, guard))
    }

    fn test(&self, case: &Case<'_>, guard: &Guard) -> TokenStream {
        match guard {
            Guard::Method(call) => {
                let passes = self.call(case, call, Site::Guard(guard), false);
                quote_spanned! {generated_at(call.ident.span())=>
                    ({ let __passes: __x::bool = #passes; __passes })
                }
            }
            Guard::Expression(block) => {
                let (span, body) = (generated_at(block.span()), self.expression(block));
                let test = quote_spanned!(span=> __x::read(|| -> __x::bool #body));
                let test = self.with_names(case, Site::Guard(guard), (block, false), &test);
                quote!((#test))
            }
            // The whole chart is entered before any state.
            Guard::In(_) if case.on == On::Entry && case.source == self.tree.root() => {
                quote!(false)
            }
            Guard::In(ident) => {
                let Some(id) = self.tree.get(ident) else { return TokenStream::new() };
                let (node, state) = (&self.tree[id], self.state(id, Some(ident)));
                let (region, end) = (number(node.region), number(node.span.end));
                let active = quote!(__frame.core.active[#region] as __x::u16);
                quote!((#state as __x::u16..#end).contains(&(#active)))
            }
            Guard::Not(inner) => {
                let inner = self.test(case, inner);
                quote!(!#inner)
            }
            Guard::All(parts) => {
                let parts = parts.iter().map(|part| self.test(case, part));
                quote!((#(#parts)&&*))
            }
            Guard::Any(parts) => {
                let parts = parts.iter().map(|part| self.test(case, part));
                quote!((#(#parts)||*))
            }
        }
    }

    /// The case's actions, in order. Data that they return is put in its [`given`] local.
    pub(super) fn actions(&self, case: &Case<'_>) -> TokenStream {
        let actions = case.row.actions.iter().enumerate().map(|(place, action)| match action {
            Action::Method(_) => self.method_action(case, place),
            Action::Invoke(..) => self.begin_wait(self.waits.invoke_of(case, place)),
            Action::Block(block) => {
                let (span, body) = (generated_at(block.span()), self.expression(block));
                let act = quote_spanned!(span=> __x::no_value(__x::act(|| #body)));
                let act = self.with_names(case, Site::Action, (block, true), &act);
                quote!(#act;)
            }
            Action::Raise(word, event) => {
                let raised =
                    self.with_names(case, Site::Action, (event, false), &self.expression(event));
                quote_spanned! {generated_at(word.span())=> {
                    let __raised = #raised;
                    __x::raise(__frame.agenda, __raised);
                }}
            }
            Action::Defer(_) | Action::Ignore(_) => TokenStream::new(),
        });
        actions.collect()
    }

    /// The action at this place in the case's row, which is a method.
    pub(super) fn method_action(&self, case: &Case<'_>, place: usize) -> TokenStream {
        let (action, returns) = (&case.row.actions[place], self.calls.returns(case)[place]);
        let Some(call) = action.call() else { return TokenStream::new() };
        let span = generated_at(call.ident.span());
        let mut value = self.call(case, call, Site::Action, matches!(action, Action::Method(_)));
        if returns.can_fail {
            let wanted =
                if returns.gives.is_some() || returns.forwards { quote!(_) } else { quote!(()) };
            value = quote_spanned! {span=> {
                let __result = #value;
                match __x::Fallible::<#wanted>::result(__result) {
                    __x::Ok(__value) => __value,
                    __x::Err(__cause) => return __x::Err(__x::failure(__cause)),
                }
            }};
        }
        if returns.forwards {
            let declared = self.block.declare_reply(self.event_of(case));
            return quote_spanned!(span=> { #declared __x::forwarded(__declared, #value); });
        }
        match returns.gives.map(|state| (given(state), self.tree[state].data())) {
            Some((given, ty)) => quote_spanned!(span=> #given = __x::Some::<#ty>(#value);),
            None => quote!(#value;),
        }
    }

    fn event_of(&self, case: &Case<'_>) -> Option<&syn::Type> {
        if let On::Event(id) = case.on { Some(self.table.events[id].1) } else { None }
    }

    /// Has rustc check that no row leaves a question unanswered, at the first such row of each event.
    pub(super) fn question_checks(&self) -> TokenStream {
        let answers = |case: &Case<'_>| {
            case.row.actions.iter().any(|it| matches!(it, Action::Defer(_) | Action::Ignore(_)))
                || self.calls.returns(case).iter().any(|returns| returns.forwards)
                || self.calls.actions(case).any(|(_, callee)| {
                    callee.has(Role::Reply)
                        || callee
                            .event()
                            .is_some_and(|it| it.takes_whole_message(&self.block.options))
                })
        };
        let mut seen = HashSet::new();
        let cases = self.table.cases.iter().filter(|case| !answers(case) && seen.insert(case.on));
        let checks = cases.filter_map(|case| {
            let span = generated_at(case.trigger.tokens.span());
            let declared = self.block.declare_reply(Some(self.event_of(case)?));
            Some(quote_spanned!(span=> #declared __x::no_question(__declared);))
        });
        checks.collect()
    }

    /// A state's `entry` or `exit` rows.
    pub(super) fn hooks(&self, state: StateId, on: On) -> TokenStream {
        let hooks = self.table.of_kind(state, on).map(|case| {
            let (report, actions) = (self.report(case), self.actions(case));
            match self.guard(case) {
                Some(guard) => quote!(if #guard { #report #actions }),
                None => quote!(#report #actions),
            }
        });
        hooks.collect()
    }

    /// An expression of the user's, whose `self` may have the hygiene of some `macro_rules!`.
    pub(super) fn expression(&self, expression: impl ToTokens) -> TokenStream {
        replace(expression, &mut |place| {
            (place.ident == "self").then(|| quote_spanned!(generated_at(place.ident.span())=> self))
        })
    }

    /// Declares the names that an expression takes from the chart. The event is in `__event`.
    pub(super) fn bindings(
        &self,
        names: &Names,
        may_change: impl Fn(StateId) -> bool,
    ) -> TokenStream {
        let data = names.data.iter().map(|(ident, state)| {
            let access = if may_change(*state) { Access::Mutable } else { Access::Shared };
            (ident, self.data(*state, access))
        });
        let all = data.chain(names.event.iter().map(|event| (event, quote!(&__event))));
        // The expression may shadow one, and never use it. For a plain `let`, rustc would advise
        // writing a type in the middle of the expression.
        all.map(|(ident, value)| quote!(let (#ident,) = (#value,); let _ = &#ident;)).collect()
    }

    /// Runs `code` with the names in an expression, and says whether that may change state data.
    fn with_names(
        &self,
        case: &Case<'_>,
        site: Site<'_>,
        (expression, may_change): (impl ToTokens, bool),
        code: &TokenStream,
    ) -> TokenStream {
        let names = self.names_in(case, site, &expression.into_token_stream());
        let (row, bindings) = (number(case.row_index), self.bindings(&names, |_| may_change));
        let code = self.with_event(
            case,
            names.event.map(|_| Access::Shared),
            false,
            &quote!({ #bindings #code }),
        );
        quote!({ __frame.at::<#row>(); #code })
    }

    /// Runs `code` with the event, or the whole message, in `__event`, if it wants `access` to that.
    fn with_event(
        &self,
        case: &Case<'_>,
        access: Option<Access>,
        is_whole: bool,
        code: &TokenStream,
    ) -> TokenStream {
        let (take, put_back) = match self.event_of(case).filter(|_| !is_whole) {
            Some(ty) => (quote!(take::<#ty, _>), quote!(put_back::<#ty, _>)),
            None => (quote!(take_message), quote!(put_back_message)),
        };
        match access {
            None => code.clone(),
            Some(Access::Owned) => quote!(let __event = __frame.#take(); #code),
            Some(_) => quote! {
                let __event = __frame.#take();
                let __returned = #code;
                __frame.#put_back(__event);
                __returned
            },
        }
    }

    fn call(&self, case: &Case<'_>, call: &Call, site: Site<'_>, may_change: bool) -> TokenStream {
        let Some(callee) = self.calls.get(call) else { return TokenStream::new() };
        let arguments = listed(callee.parameters.iter().map(|it| self.argument(it, call)));
        let mut code =
            callee.method.call(&self.block.scope, &self.block.options, &call.ident, &arguments);
        code.extend(
            callee.is_async().then(|| quote_spanned!(generated_at(call.ident.span())=> .await)),
        );
        let row = number(case.row_index);
        let mut setup = quote!(__frame.at::<#row>(););
        if callee.has(Role::Me) {
            setup.extend(quote!(let __me = __frame.host.me().assume();));
        }
        for reply in callee.parameters.iter().filter(|parameter| parameter.role == Role::Reply) {
            setup.extend(self.block.make_reply(reply, self.event_of(case), &quote!(__frame.host)));
        }
        if matches!(site, Site::Guard(_)) && callee.has(Role::Turn) {
            setup.extend(quote!(__frame.inspected = true;));
        }
        let is_whole =
            callee.event().is_some_and(|event| event.takes_whole_message(&self.block.options));
        // A signal is no message, and only the types can tell whether this `Ended` is one.
        if let Some(ty) = self.event_of(case).filter(|_| case.trigger.text == "Ended" && is_whole) {
            let message = &self.block.options.message;
            setup.extend(quote!(let _ = <#ty as __x::Event<#message>>::INDEX;));
        }
        let mut access = callee.event().map(|event| event.access);
        if !call.arguments.is_empty() {
            let names = self.names_in(case, site, &call.parentheses.to_token_stream());
            // Data that the method takes too can only be read.
            let bindings =
                self.bindings(&names, |state| may_change && !callee.has(Role::Data(state)));
            let (locals, values) = self.given_arguments(call, may_change);
            let mut values = quote!({ #bindings #values });
            match names.event {
                Some(_) if is_whole => {
                    let own = self.with_event(case, Some(Access::Shared), false, &values);
                    values = quote!({ #own });
                }
                Some(_) => access = access.or(Some(Access::Shared)),
                None => {}
            }
            let declaration = quote!(let #locals = #values;);
            if is_whole { setup.extend(declaration) } else { code = quote!({ #declaration #code }) }
        }
        let code = self.with_event(case, access, is_whole, &code);
        quote!({ #setup #code })
    }

    /// A pattern and a value for the arguments that a row gives. They are evaluated first, since
    /// the method may borrow `self` mutably.
    fn given_arguments(&self, call: &Call, may_change: bool) -> (TokenStream, TokenStream) {
        let locals = (0..call.arguments.len()).map(|place| argument_local(call, place));
        let values = call.arguments.iter().map(|value| self.expression(value));
        let run = if may_change { quote!(act) } else { quote!(read) };
        (quote!((#(#locals,)*)), quote!(__x::#run(|| (#(#values,)*))))
    }

    fn data(&self, state: StateId, access: Access) -> TokenStream {
        let field = data_field(state);
        match access {
            Access::Owned => self.inner_data(
                state,
                quote!(__x::take(&mut __frame.core.memory.#field)),
                "into_data",
            ),
            Access::Shared => {
                self.inner_data(state, quote!(__x::data(&__frame.core.memory.#field)), "data")
            }
            Access::Mutable => self.inner_data(
                state,
                quote!(__x::data_mut(&mut __frame.core.memory.#field)),
                "data_mut",
            ),
        }
    }

    fn argument(&self, parameter: &Parameter<'_>, call: &Call) -> TokenStream {
        let span = generated_at(parameter.written.ty.span());
        let event = if parameter.access == Access::Owned {
            quote_spanned!(span=> __event)
        } else {
            quote_spanned!(span=> &__event)
        };
        match parameter.role {
            Role::On => quote_spanned!(span=> __x::On { event: #event, turn: &mut *__frame.host }),
            Role::Event => event,
            Role::Turn => quote_spanned!(span=> &mut *__frame.host),
            Role::Me => quote_spanned!(span=> __me),
            Role::Reply => quote_spanned!(span=> __reply),
            Role::Agenda => quote_spanned!(span=> &mut __frame.agenda),
            Role::Context => quote_spanned!(span=> &mut *__frame.context),
            Role::Argument(place) => argument_local(call, place).into_token_stream(),
            Role::Data(state) => {
                let data = self.data(state, parameter.access);
                // Through a local, `&Vec<T>` can coerce to `&[T]`.
                quote_spanned!(span=> { let __data = #data; __data })
            }
        }
    }
}

/// An error about the argument's type points at the argument.
fn argument_local(call: &Call, place: usize) -> Ident {
    format_ident!("__argument{place}", span = generated_at(call.arguments[place].span()))
}
