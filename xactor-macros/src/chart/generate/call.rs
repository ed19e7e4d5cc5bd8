//! Calls of the user's methods and expressions.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use syn::spanned::Spanned;

use super::Generator;
use super::storage::data_field;
use crate::block::parameter::{Access, Parameter, Role};
use crate::chart::bind::Returns;
use crate::chart::syntax::{Action, Guard};
use crate::chart::table::{Case, On};
use crate::chart::tree::StateId;
use crate::tokens::{generated_at, number, replace};

/// The local in which a state's new data waits for the step's entries.
pub fn given(state: StateId) -> Ident {
    format_ident!("__given{state}")
}

impl Generator<'_> {
    /// The case's guard, if it has one.
    pub(super) fn guard(&self, case: &Case<'_>) -> Option<TokenStream> {
        case.row.guard.as_ref().map(|(guard, _)| self.test(case, guard))
    }

    fn test(&self, case: &Case<'_>, guard: &Guard) -> TokenStream {
        match guard {
            Guard::Method(ident) => {
                let call = self.call(case, ident, true);
                quote_spanned! {generated_at(ident.span())=>
                    ({ let __passes: __x::bool = #call; __passes })
                }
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
        let actions = case.row.actions.iter().zip(self.calls.returns(case));
        let actions = actions.map(|(action, returns)| match action {
            Action::Method(ident) => self.act(case, ident, *returns),
            Action::Raise(word, event) => {
                let (span, event) = (generated_at(word.span()), self.expression(event));
                let row = number(case.row_index);
                quote_spanned! {span=> {
                    __frame.at::<#row>();
                    let __raised = #event;
                    __x::raise(__frame.agenda, __raised);
                }}
            }
            Action::Defer(_) | Action::Ignore(_) => TokenStream::new(),
        });
        actions.collect()
    }

    fn act(&self, case: &Case<'_>, ident: &Ident, returns: Returns) -> TokenStream {
        let (span, mut value) = (generated_at(ident.span()), self.call(case, ident, false));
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
                        || callee.event().is_some_and(|it| it.takes_whole_message(self.block))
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

    /// An expression of the user's, which may read `self` and state data.
    pub(super) fn expression(&self, expression: &TokenStream) -> TokenStream {
        let bindings = self.data_in(expression).into_iter().map(|(ident, state)| {
            let field = data_field(state);
            quote!(let #ident = __x::data(&__frame.core.memory.#field);)
        });
        // The user's `self` may have the hygiene of some `macro_rules!`.
        let expression = replace(expression, &mut |place| {
            (place.ident == "self").then(|| quote_spanned!(generated_at(place.ident.span())=> self))
        });
        quote!({ #(#bindings)* #expression })
    }

    fn call(&self, case: &Case<'_>, ident: &Ident, is_guard: bool) -> TokenStream {
        let Some(callee) = self.calls.get(ident) else { return TokenStream::new() };
        let arguments = Vec::from_iter(callee.parameters.iter().map(argument));
        let call = callee.method.call(self.block, ident, &arguments);
        let row = number(case.row_index);
        let mut setup = quote!(__frame.at::<#row>(););
        if callee.has(Role::Me) {
            setup.extend(quote!(let __me = __frame.host.me().assume();));
        }
        for reply in callee.parameters.iter().filter(|parameter| parameter.role == Role::Reply) {
            setup.extend(self.block.make_reply(reply, self.event_of(case), &quote!(__frame.host)));
        }
        if is_guard && callee.has(Role::Turn) {
            setup.extend(quote!(__frame.inspected = true;));
        }
        let Some(event) = callee.event() else {
            return quote!({ #setup #call });
        };
        let (take, put_back) = match case.on {
            On::Event(id) if !event.takes_whole_message(self.block) => {
                let ty = self.table.events[id].1;
                (quote!(take::<#ty, _>), quote!(put_back::<#ty, _>))
            }
            _ => (quote!(take_message), quote!(put_back_message)),
        };
        // A signal is no message, and only the types can tell whether this `Ended` is one.
        if let On::Event(id) = case.on
            && case.trigger.text == "Ended"
            && event.takes_whole_message(self.block)
        {
            let (ty, message) = (self.table.events[id].1, &self.block.options.message);
            setup.extend(quote!(let _ = <#ty as __x::Event<#message>>::INDEX;));
        }
        match event.access {
            Access::Owned => quote!({ #setup let __event = __frame.#take(); #call }),
            _ => {
                quote!({
                    #setup
                    let __event = __frame.#take();
                    let __returned = #call;
                    __frame.#put_back(__event);
                    __returned
                })
            }
        }
    }
}

fn argument(parameter: &Parameter<'_>) -> TokenStream {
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
        Role::Data(state) => {
            let field = data_field(state);
            let data = match parameter.access {
                Access::Owned => quote!(__x::take(&mut __frame.core.memory.#field)),
                Access::Shared => quote!(&*__x::data(&__frame.core.memory.#field)),
                Access::Mutable => quote!(&mut *__x::data_mut(&mut __frame.core.memory.#field)),
            };
            // Through a local, `&Vec<T>` can coerce to `&[T]`.
            quote_spanned!(span=> { let __data = #data; __data })
        }
    }
}
