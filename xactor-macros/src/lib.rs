//! The macros of xactor. Depend on `xactor-rs`, which re-exports and documents them.
#![forbid(unsafe_code)]

mod actor;
mod block;
mod chart;
mod errors;
mod message;
mod tokens;

use proc_macro::TokenStream;

/// Makes an enum a closed, indexed set of events.
#[proc_macro_derive(Message, attributes(message))]
pub fn derive_message(item: TokenStream) -> TokenStream {
    message::expand(item.into()).into()
}

/// Makes a type an actor, from methods that each take one event.
#[proc_macro_attribute]
pub fn actor(options: TokenStream, item: TokenStream) -> TokenStream {
    actor::expand(options.into(), item.into()).into()
}

/// Compiles a table of states and transitions into a chart.
#[proc_macro_attribute]
pub fn state_machine(options: TokenStream, item: TokenStream) -> TokenStream {
    chart::expand(options.into(), item.into()).into()
}
