//! `#[derive(Message)]`.

mod events;
mod export;
mod generate;
mod include;
mod model;
mod module;

use proc_macro2::TokenStream;
use syn::DeriveInput;
use syn::parse::{ParseStream, Parser};

use self::include::List;
use self::model::Model;
use crate::errors::Errors;

pub fn expand(item: TokenStream) -> TokenStream {
    let input = match syn::parse2::<DeriveInput>(item) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    let model = Model::read(&input, &mut errors);
    let mut output = errors.into_tokens();
    if let Some(model) = model {
        output.extend([module::declare(&model), go_on(&model, &TokenStream::new(), Vec::new())]);
    }
    output
}

/// Takes what an included enum's macro passes on: the lists of events so far, and the enum.
pub fn included(input: TokenStream) -> TokenStream {
    let read = |input: ParseStream<'_>| {
        let (heard, mut lists);
        syn::bracketed!(heard in input);
        let tokens: TokenStream = heard.fork().parse()?;
        lists = Vec::new();
        while !heard.is_empty() {
            lists.push(heard.parse()?);
        }
        // The derive has reported its mistakes.
        let item = input.parse()?;
        let model = Model::read(&item, &mut Errors::default());
        Ok(model.map(|model| go_on(&model, &tokens, lists)).unwrap_or_default())
    };
    read.parse2(input).unwrap_or_else(syn::Error::into_compile_error)
}

/// Asks the next included enum for its events. After the last, it writes the impls.
fn go_on(model: &Model<'_>, heard: &TokenStream, lists: Vec<List>) -> TokenStream {
    if let Some(included) = model.includes().nth(lists.len()) {
        return include::call(model, included, heard);
    }
    let (events, mut errors) = (events::flatten(model, lists), Errors::default());
    let impls = generate::impls(model, &events, &mut errors);
    TokenStream::from_iter([errors.into_tokens(), impls, export::export(model, &events)])
}
