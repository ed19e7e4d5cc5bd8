//! `#[derive(Message)]`.

mod generate;
mod model;
mod module;

use proc_macro2::TokenStream;

use crate::errors::Errors;

pub fn expand(item: TokenStream) -> TokenStream {
    let input = match syn::parse2::<syn::DeriveInput>(item) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    let model = model::Model::read(&input, &mut errors);
    let mut output = errors.into_tokens();
    output.extend(model.iter().flat_map(|model| [module::declare(model), generate::impls(model)]));
    output
}
