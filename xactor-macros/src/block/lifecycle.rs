//! The methods marked `#[start]`, `#[signal]` and `#[stop]`.

use proc_macro2::TokenStream;
use quote::quote;

use super::Block;
use super::callee::Callee;
use super::parameter::Role;
use crate::errors::Errors;

/// The one method with this mark, if any.
pub fn marked<'a>(block: &'a Block, word: &str, errors: &mut Errors) -> Option<Callee<'a>> {
    let mut found: Option<Callee<'a>> = None;
    for method in block.live_methods() {
        let Some(mark) = method.mark(word) else { continue };
        let callee = Callee::new(method, block);
        if word == "signal" {
            let usage = "a `#[signal]` method takes a `Signal`, and may take `&mut Turn<…>` and \
                         `me: ActorRef<Self>`";
            callee.check(&[Role::Turn, Role::Event], usage, errors);
        } else {
            let usage = format!(
                "a `#[{word}]` method has no event; it takes `&mut Turn<…>`, `me: ActorRef<Self>`, \
                 both or neither"
            );
            callee.check(&[Role::Turn], &usage, errors);
        }
        if let Some(first) = found.replace(callee) {
            let first = first.method.ident();
            errors.at(
                mark,
                format!("`{first}` is already this actor's {word}; call one method from the other"),
            );
        }
    }
    found
}

/// `on_stop`, which `ActorLogic` and `Step` both have.
pub fn on_stop(block: &Block, stop: Option<&Callee<'_>>) -> Option<TokenStream> {
    let (message, call) = (&block.options.message, stop?.call(block, &TokenStream::new()));
    Some(quote!(fn on_stop(&mut self, __turn: &mut __x::Turn<#message>) -> __x::Handled { #call }))
}
