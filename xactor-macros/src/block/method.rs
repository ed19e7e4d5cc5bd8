//! A method of the block. Its body is never parsed, so a half-typed one does no harm.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, discouraged::Speculative};
use syn::{
    Attribute, FnArg, GenericParam, Pat, PathArguments, ReceiverKind, ReturnType, Signature, Type,
    Visibility, parse_quote,
};

use super::generics::{Scope, ident_of, unbounded};
use super::options::Options;
use crate::errors::Errors;
use crate::lists::Expand;
use crate::tokens::{generated_at, is_punct, is_unit, mentions, name, type_arguments, type_name};

pub struct Method {
    pub attributes: Vec<Attribute>,
    pub signature: Signature,
    /// `#[start]`, `#[signal]` and `#[stop]`, where they are there.
    pub marks: Vec<Attribute>,
    visibility: Visibility,
    body: Group,
}

impl Method {
    /// Reads a method, if one comes next.
    pub fn parse(input: ParseStream<'_>) -> syn::Result<Option<Self>> {
        let ahead = input.fork();
        let attributes = ahead.call(Attribute::parse_outer)?;
        let visibility = ahead.parse()?;
        let Ok(signature) = ahead.parse() else { return Ok(None) };
        let Ok(TokenTree::Group(mut body)) = ahead.parse() else { return Ok(None) };
        // A `$body:block` comes in an invisible group.
        while body.delimiter() == Delimiter::None {
            let Some(TokenTree::Group(inner)) = body.stream().into_iter().next() else {
                return Ok(None);
            };
            body = inner;
        }
        input.advance_to(&ahead);
        let (marks, attributes) = attributes.into_iter().partition(|attribute| {
            ["start", "signal", "stop"].iter().any(|word| attribute.path().is_ident(word))
        });
        Ok(Some(Self { attributes, signature, marks, visibility, body }))
    }

    pub fn mark(&self, word: &str) -> Option<&Attribute> {
        self.marks.iter().find(|mark| mark.path().is_ident(word))
    }

    pub fn ident(&self) -> &Ident {
        &self.signature.ident
    }

    pub fn name(&self) -> String {
        name(self.ident())
    }

    /// What it returns, unless that is `()`.
    pub fn output(&self) -> Option<&Type> {
        match &self.signature.output {
            ReturnType::Type(_, ty) if !is_unit(ty) => Some(ty),
            _ => None,
        }
    }

    pub fn takes_self_mutably(&self) -> bool {
        self.signature.receiver().is_some_and(|receiver| match &receiver.kind {
            ReceiverKind::Reference(_, _, mutability) => mutability.is_some(),
            ReceiverKind::Typed(_, ty) => {
                matches!(&**ty, Type::Reference(reference) if reference.mutability.is_some())
            }
            _ => false,
        })
    }

    /// Reports what would keep generated code from calling it.
    pub fn check_callable(&self, errors: &mut Errors) {
        let Signature { safety, ident, .. } = &self.signature;
        if matches!(safety, syn::Safety::Unsafe(_)) {
            errors.at(
                ident,
                format!("generated code is safe, so `{ident}` cannot be an `unsafe fn`"),
            );
        }
        if let Some(receiver) = self
            .signature
            .receiver()
            .filter(|receiver| matches!(receiver.kind, ReceiverKind::Value))
        {
            errors.at(
                receiver,
                format!("`{ident}` takes `self` by value, but later events need it too; take `&mut self` or `&self`"),
            );
        }
    }

    /// `Self::method(self, arguments…)`, with errors pointing at `ident`.
    pub fn call(
        &self,
        scope: &Scope,
        options: &Options,
        ident: &Ident,
        arguments: &[TokenStream],
    ) -> TokenStream {
        let has_moved = !scope.moved().0.is_empty();
        let moved =
            (has_moved && Self::needs_moved(scope, &self.spelled_out(options))).then(|| {
                let moved = scope.moved().0.into_iter().map(ident_of);
                let own = self
                    .signature
                    .generics
                    .params
                    .iter()
                    .filter(|own| !matches!(own, GenericParam::Lifetime(_)));
                let own = own.map(|_| quote!(_));
                quote!(::<#(#own,)* #(#moved),*>)
            });
        let receiver = self.signature.receiver().map(|_| quote!(self,));
        quote_spanned!(generated_at(ident.span())=> Self::#ident #moved(#receiver #(#arguments),*))
    }

    pub fn rewritten(&self, scope: &Scope, options: &Options, is_in_table: bool) -> TokenStream {
        let Self { attributes, visibility, .. } = self;
        let mut signature = self.spelled_out(options);
        if Self::needs_moved(scope, &signature) {
            let (parameters, predicates) = scope.moved();
            signature
                .generics
                .params
                .extend(parameters.into_iter().map(unbounded).expand(syn::parse2::<GenericParam>));
            let predicates = predicates
                .into_iter()
                .expand(|predicate| syn::parse2::<syn::WherePredicate>(predicate.clone()));
            let (clause, end) = (signature.generics.make_where_clause(), scope.end);
            clause.predicates.extend(predicates);
            // rustc suggests a missing bound after the last, so an empty one marks the right place.
            let empty = syn::parse2::<syn::WherePredicate>(quote_spanned!(end=> ():));
            clause.predicates.extend(empty);
            clause.where_token.span = end;
        }
        let body = self.body_using_arguments(&mut signature, is_in_table);
        quote!(#(#attributes)* #visibility #signature #body)
    }

    fn needs_moved(scope: &Scope, signature: &Signature) -> bool {
        scope.moved().0.into_iter().any(|parameter| mentions(signature, ident_of(parameter)))
    }

    /// The signature with each `On<E>` as `On<'_, E, Msg>`.
    fn spelled_out(&self, options: &Options) -> Signature {
        let mut signature = self.signature.clone();
        for input in &mut signature.inputs {
            if let FnArg::Typed(input) = input {
                spell_out(&mut input.ty, &options.message);
            }
        }
        signature
    }

    /// A handler has to take `self` and its `On` whether or not it uses them up, and pedantic
    /// lints would object. An `#[allow]` is an error under `#[forbid]`, so the body uses them.
    fn body_using_arguments(&self, signature: &mut Signature, is_in_table: bool) -> Group {
        let statements = self.body.stream();
        // An inner attribute has to stay first.
        if is_punct(statements.clone().into_iter().next().as_ref(), '#') {
            return self.body.clone();
        }
        let (mut uses, mut is_called) = (TokenStream::new(), is_in_table || !self.marks.is_empty());
        for input in &mut signature.inputs {
            let FnArg::Typed(input) = input else { continue };
            is_called |= is_on(&input.ty);
            if let Pat::Ident(binding @ syn::PatIdent { by_ref: None, .. }) = &mut *input.pat
                && is_on(&input.ty)
                && !name(&binding.ident).starts_with('_')
            {
                let (mutability, ident) = (binding.mutability.take(), &binding.ident);
                uses.extend(quote!(let #mutability #ident = { #ident };));
            }
        }
        if !is_called {
            return self.body.clone();
        }
        let receiver = signature.receiver().map(|receiver| receiver.self_token).into_iter();
        let mut body =
            Group::new(Delimiter::Brace, quote!(#(let _ = &#receiver;)* #uses #statements));
        body.set_span(self.body.span());
        body
    }
}

/// Whether a type is `On<…>`, and not the user's own event or data of that name.
pub fn is_on(ty: &Type) -> bool {
    type_name(ty) == "On"
        && crate::tokens::last_segment(ty).is_some_and(|on| !type_arguments(on).is_empty())
}

fn spell_out(ty: &mut Type, message: &Type) {
    match ty {
        Type::Group(group) => spell_out(&mut group.elem, message),
        Type::Reference(reference) => spell_out(&mut reference.elem, message),
        Type::Path(path) => {
            let Some(last) = path.path.segments.last_mut() else { return };
            let span = generated_at(last.ident.span());
            let arguments = match type_arguments(last).as_slice() {
                [event] if last.ident == "On" => {
                    let lifetime = syn::Lifetime::new("'_", span);
                    quote_spanned!(span=> <#lifetime, #event, #message>)
                }
                _ => return,
            };
            last.arguments = PathArguments::AngleBracketed(parse_quote!(#arguments));
        }
        _ => {}
    }
}
