//! A method that is called with a turn: a handler, or one with a mark.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use super::Block;
use super::method::Method;
use super::parameter::{Access, Parameter, Role};
use crate::errors::Errors;
use crate::lists::listed;
use crate::spelling::is_same_type;
use crate::tokens::{generated_at, squashed, type_name};

pub struct Callee<'a> {
    pub method: &'a Method,
    parameters: Vec<Parameter<'a>>,
}

impl<'a> Callee<'a> {
    pub fn new(method: &'a Method, block: &'a Block) -> Self {
        Self { method, parameters: Parameter::all_of(method, &block.options) }
    }

    pub fn on(&self) -> Option<&Parameter<'a>> {
        self.parameters.iter().find(|parameter| parameter.role == Role::On)
    }

    /// Whether it handles the event that `other` does. `xactor::Ended` may stand beside a variant
    /// of that name.
    pub fn has_event_of(&self, other: &Self) -> bool {
        self.on().zip(other.on()).is_some_and(|(a, b)| match type_name(a.subject).as_str() {
            "Ended" => squashed(a.subject) == squashed(b.subject),
            _ => is_same_type(a.subject, b.subject),
        })
    }

    /// Allows one parameter in each of these roles, and one `me`.
    pub fn check(&self, roles: &[Role], usage: &str, errors: &mut Errors) {
        self.method.check_callable(errors);
        if let Some(keyword) = &self.method.signature.asyncness {
            let ident = self.method.ident();
            errors.at(
                keyword,
                format!(
                    "a turn never waits, so `{ident}` cannot be `async`; have the result of slow \
                     work come back as a message"
                ),
            );
        }
        let mut open = [roles, &[Role::Me]].concat();
        for parameter in &self.parameters {
            let is_whole_turn = parameter.role == Role::Turn && parameter.access == Access::Owned;
            match open.iter().position(|role| *role == parameter.role) {
                Some(position) if !is_whole_turn => _ = open.remove(position),
                _ => errors.at(parameter.written, usage),
            }
        }
    }

    /// A body that calls it, where `__turn` is the turn.
    pub fn call(&self, block: &Block, event: &TokenStream) -> TokenStream {
        let mut setup = TokenStream::new();
        let arguments = listed(self.parameters.iter().map(|parameter| match parameter.role {
            Role::On => {
                let borrow = (parameter.access == Access::Shared).then(|| quote!(&));
                quote!(__x::On { event: #borrow #event, turn: __turn })
            }
            Role::Event => {
                let borrow = (parameter.access == Access::Shared).then(|| quote!(&));
                quote_spanned!(generated_at(parameter.written.ty.span())=> #borrow #event)
            }
            Role::Me => {
                setup.extend(quote!(let __me = __turn.me().assume();));
                quote!(__me)
            }
            Role::Reply => {
                setup.extend(block.make_reply(parameter, self.event(block), &quote!(__turn)));
                quote!(__reply)
            }
            _ => quote!(__turn),
        }));
        let call = self.method.call(&block.scope, &block.options, self.method.ident(), &arguments);
        let call = match self.method.output() {
            _ if self.on().is_some() => self.answering(block, &call),
            Some(output) => {
                quote_spanned! {generated_at(output.span())=>
                    { let __result = #call; __x::Fallible::<()>::result(__result)? }
                }
            }
            None => call,
        };
        quote!(#setup #call; __x::Ok(()))
    }

    /// The one event that it handles.
    fn event(&self, block: &Block) -> Option<&'a Type> {
        let on = self.parameters.iter().find(|parameter| parameter.role == Role::On)?;
        (!on.takes_whole_message(&block.options)).then_some(on.subject)
    }

    /// Checks what a handler returns against what its event declares, and sends any answer.
    fn answering(&self, block: &Block, call: &TokenStream) -> TokenStream {
        let takes_reply = self.parameters.iter().any(|parameter| parameter.role == Role::Reply);
        let declared = match self.event(block).filter(|_| !takes_reply) {
            None => quote!(let __declared = __x::PhantomData::<(__x::NoReply, ())>;),
            event => block.declare_reply(event),
        };
        let message = &block.options.message;
        let span = self.method.output().map_or(self.method.ident().span(), Spanned::span);
        quote_spanned! {generated_at(span)=>
            { #declared let __result = #call; __x::finish::<#message, _, _, _>(__declared, __result, __turn)?? }
        }
    }
}
