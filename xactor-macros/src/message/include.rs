//! `#[message(include)]`.
//!
//! A derive sees only its own enum. So beside each enum it declares a macro of the same name, which
//! passes that enum's events to a callback. An enum that includes others calls each one's macro in
//! turn, and its impls are written once it has heard from them all.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{LitStr, Type};

use super::model::Model;

/// An event of an included enum.
pub struct Listed {
    pub name: String,
    /// Tells it from every other event, by whatever way it is included.
    pub origin: String,
}

/// The events of one included enum.
pub struct List(pub Vec<Listed>);

impl Parse for List {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (list, mut events);
        syn::bracketed!(list in input);
        events = Vec::new();
        while !list.is_empty() {
            let (name, origin) = (list.parse::<LitStr>()?, list.parse::<LitStr>()?);
            events.push(Listed { name: name.value(), origin: origin.value() });
        }
        Ok(Self(events))
    }
}

/// Has the macro of `included` call back with `heard`, its own list and `item`.
pub fn call(model: &Model<'_>, included: &Type, heard: &TokenStream) -> TokenStream {
    let (library, item) = (&model.library, model.input);
    quote!(#included! { [#library::__included] [#heard] #item })
}

/// Differs for each expansion, even of the same tokens.
pub fn identity(model: &Model<'_>) -> String {
    let seen = (format!("{:?}", Span::call_site()), model.input.to_token_stream().to_string());
    format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(seen))
}

/// The type of the event at `place` among the `count` in the tree of `included`.
pub fn event_type(
    included: &Type,
    (mut place, mut count): (usize, usize),
    local: &TokenStream,
) -> TokenStream {
    let mut ty = quote!(__x::Tree<#included, #local>);
    while count > 1 {
        let half = count / 2;
        (ty, place, count) = match place.checked_sub(half) {
            None => (quote!(__x::Left<#ty, #local>), place, half),
            Some(rest) => (quote!(__x::Right<#ty, #local>), rest, count - half),
        };
    }
    ty
}
