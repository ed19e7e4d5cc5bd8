//! The module of event structs.
//!
//! A field's type must mean there what it means beside the enum, although the module has a struct
//! for each variant's name and cannot see into a function body. There are two ways:
//!
//! - The module imports its parent, and a name that a struct would shadow is imported under
//!   another. The types stay readable in rustdoc, and covariant.
//! - For an enum that may be local to a function, the field's type is an associated type, which
//!   is given beside the enum.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Fields, GenericParam, Variant, Visibility};

use super::model::{EventType, Model};
use crate::block::generics::{argument, ident_of, predicates, unbounded};
use crate::lists::listed;
use crate::tokens::{
    declared_at, docs, generated_at, mentions, name, number, replace, replace_self,
};

pub fn declare(model: &Model<'_>) -> TokenStream {
    if !model.declares_events() {
        return TokenStream::new();
    }
    let mut module = Module { model, renamed: Vec::new(), field_impls: Vec::new() };
    let structs = listed(model.variants.iter().filter_map(|(variant, event)| match event {
        EventType::Declared(parameters) => Some(module.event_struct(variant, parameters)),
        _ => None,
    }));
    let (visibility, name) = (&model.input.vis, &model.module);
    let doc = format!(
        "The events of `{}`, one for each variant that needs a type of its own.",
        model.input.ident
    );
    let field_impls = std::mem::take(&mut module.field_impls);
    let field_trait = (!field_impls.is_empty()).then(|| {
        quote!(
            pub(super) trait __Field<const N: ::core::primitive::usize> {
                type Type;
            }
        )
    });
    let renames = module.renamed.iter().map(|(original, alias)| quote!(use #original as #alias;));
    quote! {
        #(#renames)*
        #[doc = #doc]
        #visibility mod #name {
            use super::*;
            #field_trait
            #(#structs)*
        }
        #(#field_impls)*
    }
}

struct Module<'a> {
    model: &'a Model<'a>,
    renamed: Vec<(Ident, Ident)>,
    field_impls: Vec<TokenStream>,
}

impl Module<'_> {
    fn event_struct(&mut self, variant: &Variant, parameters: &[&GenericParam]) -> TokenStream {
        let mut ident = variant.ident.clone();
        ident.set_span(declared_at(ident.span()));
        let fields = listed(variant.fields.iter().enumerate().map(|(position, field)| {
            let (docs, name) = (docs(&field.attrs, "As in the variant."), field.ident.iter());
            let ty = self.field_type(&ident, position, &field.ty, parameters.is_empty());
            quote!(#docs pub #(#name:)* #ty)
        }));
        let bounds = self.bounds(parameters);
        let body = match variant.fields {
            Fields::Named(_) => quote!(where #bounds { #(#fields),* }),
            Fields::Unnamed(_) => quote!((#(#fields),*) where #bounds;),
            Fields::Unit => quote!(;),
        };
        let (docs, parameters) = (
            docs(&variant.attrs, "The event of the variant of this name."),
            parameters.iter().map(|parameter| unbounded(parameter)),
        );
        let derives = self.model.derives.iter();
        let derives = self.translate(quote!(#(#derives),*));
        // So that it can be the event of `wake_every`.
        let is_clone =
            |path: &syn::Path| path.segments.last().is_some_and(|it| it.ident == "Clone");
        let clone = (variant.fields.is_empty() && !self.model.derives.iter().any(is_clone))
            .then(|| quote!(::core::clone::Clone,));
        quote!(#docs #[derive(#clone #derives)] pub struct #ident<#(#parameters),*> #body)
    }

    fn field_type(
        &mut self,
        event: &Ident,
        position: usize,
        ty: &syn::Type,
        is_concrete: bool,
    ) -> TokenStream {
        let ty = replace_self(ty, &self.model.own_type());
        if !is_concrete || !matches!(self.model.input.vis, Visibility::Inherited) {
            return self.translate(ty);
        }
        let (module, position) = (&self.model.module, number(position));
        self.field_impls.push(
            quote!(impl #module::__Field<#position> for #module::#event { type Type = #ty; }),
        );
        quote!(<#event as __Field<#position>>::Type)
    }

    /// The enum's bounds that speak of these parameters alone.
    fn bounds(&mut self, parameters: &[&GenericParam]) -> TokenStream {
        let generics = &self.model.input.generics;
        let is_kept = |ident: &Ident| parameters.iter().any(|kept| ident_of(kept) == ident);
        let fits = |predicate: &TokenStream| {
            let mut mentioned = generics
                .params
                .iter()
                .map(ident_of)
                .filter(|ident| mentions(predicate, ident))
                .peekable();
            mentioned.peek().is_some() && mentioned.all(is_kept)
        };
        let own_type = self.model.own_type();
        let bounds = predicates(generics)
            .into_iter()
            .map(|predicate| replace_self(predicate, &own_type))
            .filter(fits);
        self.translate(quote!(#(#bounds),*))
    }

    /// Rewrites tokens from beside the enum so that they mean the same inside the module.
    fn translate(&mut self, tokens: impl ToTokens) -> TokenStream {
        let model = self.model;
        replace(tokens, &mut |place| {
            let ident = place.ident;
            let is_shadowed = || {
                let declared = |(variant, event): &(&Variant, EventType<'_>)| {
                    name(&variant.ident) == name(ident) && matches!(event, EventType::Declared(_))
                };
                model.variants.iter().any(declared)
                    && !model.input.generics.params.iter().any(|p| ident_of(p) == ident)
            };
            if !place.starts_path() {
                None
            } else if ident == "self" {
                Some(quote!(super))
            } else if ident == "super" {
                Some(quote!(super::super))
            } else if is_shadowed() {
                let alias = format_ident!(
                    "__{}{}",
                    model.input.ident,
                    ident,
                    span = generated_at(ident.span())
                );
                if self.renamed.iter().all(|(_, known)| *known != alias) {
                    self.renamed.push((ident.clone(), alias.clone()));
                }
                Some(quote!(super::#alias))
            } else {
                None
            }
        })
    }
}

/// The type of a variant's event, as it is written beside the enum.
pub fn event_type(model: &Model<'_>, variant: &Variant, event: &EventType<'_>) -> TokenStream {
    match event {
        EventType::Field(ty) | EventType::Included(ty) => replace_self(ty, &model.own_type()),
        EventType::Declared(parameters) => {
            let (module, ident) = (&model.module, &variant.ident);
            let arguments = parameters.iter().map(|parameter| argument(parameter));
            quote!(#module::#ident<#(#arguments),*>)
        }
    }
}
