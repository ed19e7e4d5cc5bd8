//! The generic parameters of an impl block.
//!
//! A library's actor may be generic over a message type that its own type does not mention:
//! `impl<M> Echo where Ping: Event<M>`. Rust refuses such a *loose* parameter on an inherent impl,
//! so it moves to the methods that need it.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{GenericParam, Generics, Lifetime, LifetimeParam, Type};

use super::options::Options;
use crate::lists::{Expand, listed};
use crate::tokens::{find_ident, mentions, replace, replace_self, type_name};

pub struct Scope {
    pub self_type: TokenStream,
    /// Whether the message has a lifetime that is not `'static`.
    pub message_borrows: bool,
    /// The last token of the impl's header.
    pub end: proc_macro2::Span,
    /// Lifetimes first.
    parameters: Vec<GenericParam>,
    /// Every bound, whether it was written inline or not.
    predicates: Vec<TokenStream>,
    /// The parameters that the type does not mention.
    loose: Vec<Ident>,
}

/// `<…>`, and `where …`.
pub type Header = (TokenStream, TokenStream);

impl Scope {
    /// Also names each `'_` in the options, which generated impls could not elide.
    pub fn new(generics: &Generics, self_type: &Type, options: &mut Options) -> Self {
        let mut parameters = listed(generics.params.iter().cloned());
        let last = generics.where_clause.as_ref().and_then(|clause| clause.predicates.last());
        let end = quote!(#self_type #last).into_iter().last();
        let end = end.map_or_else(proc_macro2::Span::call_site, |token| token.span());
        let self_type = declare_lifetimes(self_type, &mut parameters).0;
        let mut declare = |ty: &mut Type| {
            let (named, borrows) =
                declare_lifetimes(replace_self(&*ty, &self_type), &mut parameters);
            if let Ok(named) = syn::parse2(named) {
                *ty = named;
            }
            borrows
        };
        let message_borrows = declare(&mut options.message);
        options.context.iter_mut().for_each(|context| _ = declare(context));
        let predicates = predicates(generics)
            .into_iter()
            .map(|predicate| replace_self(predicate, &self_type))
            .collect();
        let loose = parameters
            .iter()
            .map(ident_of)
            .filter(|ident| !mentions(&self_type, ident))
            .cloned()
            .collect();
        Self { self_type, message_borrows, end, parameters, predicates, loose }
    }

    pub fn add_bound(&mut self, predicate: TokenStream) {
        self.predicates.push(replace_self(predicate, &self.self_type));
    }

    /// Whether any type is an event only by a bound.
    pub fn bounds_events(&self) -> bool {
        self.predicates.iter().any(|bound| find_ident(bound, &|ident| ident == "Event").is_some())
    }

    /// A parameter in `tokens` that the type itself does not have.
    pub fn loose_in(&self, tokens: impl ToTokens) -> Option<Ident> {
        find_ident(tokens, &|ident| self.loose.contains(ident))
    }

    pub fn is_parameter(&self, ty: &Type) -> bool {
        let name = type_name(ty);
        self.parameters.iter().any(|parameter| *ident_of(parameter) == name)
    }

    /// For the user's block: all but the loose types and consts.
    pub fn of_inherent_impl(&self) -> Header {
        self.header(|parameter| !self.moves(parameter), None, None)
    }

    /// The parameters that move to methods, and the bounds that go with them.
    pub fn moved(&self) -> (Vec<&GenericParam>, Vec<&TokenStream>) {
        let moved = listed(self.parameters.iter().filter(|parameter| self.moves(parameter)));
        let follows = |predicate: &&TokenStream| {
            moved.iter().any(|parameter| mentions(predicate, ident_of(parameter)))
        };
        let predicates = self.predicates.iter().filter(follows).collect();
        (moved, predicates)
    }

    /// For an impl that mentions the type and `also`.
    pub fn of_impl_for(&self, also: &TokenStream, extra: Option<TokenStream>) -> Header {
        let is_needed = |ident| !self.loose.contains(ident) || mentions(also, ident);
        let needed = listed(self.parameters.iter().map(ident_of).filter(|ident| is_needed(*ident)));
        self.header(|parameter| needed.contains(&ident_of(parameter)), extra, None)
    }

    /// For an impl that mentions the type and a lifetime of its own.
    pub fn of_impl_with(&self, lifetime: &TokenStream) -> Header {
        let own =
            self.parameters.iter().filter(|it| !self.loose.contains(ident_of(it))).map(unbounded);
        (quote!(<#lifetime, #(#own),*>), self.of_impl_for(&TokenStream::new(), None).1)
    }

    /// Whether the type has parameters.
    pub fn is_generic(&self) -> bool {
        self.parameters.len() > self.loose.len()
    }

    pub fn has_parameter_in(&self, tokens: impl ToTokens) -> bool {
        let is_parameter = |ident: &Ident| self.parameters.iter().any(|it| ident_of(it) == ident);
        find_ident(tokens, &|ident| is_parameter(ident) || ident == "Self" && self.is_generic())
            .is_some()
    }

    /// For an impl that has every parameter.
    pub fn of_full_impl(&self, extra: Option<TokenStream>, extra_bounds: TokenStream) -> Header {
        self.header(|_| true, extra, Some(extra_bounds))
    }

    /// The type's own parameters, as arguments.
    pub fn own_arguments(&self) -> TokenStream {
        let own = self
            .parameters
            .iter()
            .filter(|parameter| !self.loose.contains(ident_of(parameter)))
            .map(argument);
        quote!(<#(#own),*>)
    }

    fn moves(&self, parameter: &GenericParam) -> bool {
        !matches!(parameter, GenericParam::Lifetime(_)) && self.loose.contains(ident_of(parameter))
    }

    fn header(
        &self,
        keep: impl Fn(&GenericParam) -> bool,
        extra: Option<TokenStream>,
        extra_bounds: Option<TokenStream>,
    ) -> Header {
        let (kept, left_out): (Vec<_>, Vec<_>) =
            self.parameters.iter().partition(|parameter| keep(parameter));
        let fits = |predicate: &&TokenStream| {
            !left_out.iter().any(|parameter| mentions(predicate, ident_of(parameter)))
        };
        let (kept, predicates) =
            (kept.into_iter().map(unbounded), self.predicates.iter().filter(fits));
        (quote!(<#(#kept,)* #extra>), quote!(where #(#predicates,)* #extra_bounds))
    }
}

/// Names each `'_` in a type, and adds the lifetimes that are new to `parameters`. Says whether
/// the type has any but `'static`.
fn declare_lifetimes(ty: impl ToTokens, parameters: &mut Vec<GenericParam>) -> (TokenStream, bool) {
    let mut borrows = false;
    let named = replace(ty, &mut |place| {
        if !place.is_lifetime() || place.ident == "static" {
            return None;
        }
        borrows = true;
        let ident = if place.ident == "_" {
            format_ident!("__lifetime{}", parameters.len())
        } else {
            place.ident.clone()
        };
        if !parameters.iter().any(|parameter| {
            matches!(parameter, GenericParam::Lifetime(_)) && *ident_of(parameter) == ident
        }) {
            let lifetime = Lifetime { apostrophe: ident.span(), ident: ident.clone() };
            parameters.insert(0, GenericParam::Lifetime(LifetimeParam::new(lifetime)));
        }
        Some(ident.into_token_stream())
    });
    (named, borrows)
}

pub fn ident_of(parameter: &GenericParam) -> &Ident {
    match parameter {
        GenericParam::Lifetime(parameter) => &parameter.lifetime.ident,
        GenericParam::Type(parameter) => &parameter.ident,
        GenericParam::Const(parameter) => &parameter.ident,
    }
}

/// A parameter as it is passed: `'a`, `T` or `N`.
pub fn argument(parameter: &GenericParam) -> TokenStream {
    match parameter {
        GenericParam::Lifetime(parameter) => parameter.lifetime.to_token_stream(),
        _ => ident_of(parameter).to_token_stream(),
    }
}

/// A parameter as it is declared, without bounds or a default.
pub fn unbounded(parameter: &GenericParam) -> TokenStream {
    match parameter {
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => quote!(const #ident: #ty),
        _ => argument(parameter),
    }
}

/// Every bound, inline or in the where clause, as a where predicate.
pub fn predicates(generics: &Generics) -> Vec<TokenStream> {
    let lifetimes = generics.lifetimes().filter(|parameter| !parameter.bounds.is_empty());
    let lifetimes =
        lifetimes.map(|LifetimeParam { lifetime, bounds, .. }| quote!(#lifetime: #bounds));
    let types = generics.type_params().filter(|parameter| !parameter.bounds.is_empty());
    let types = types.map(|syn::TypeParam { ident, bounds, .. }| quote!(#ident: #bounds));
    let written = generics
        .where_clause
        .iter()
        .expand(|clause| &clause.predicates)
        .map(ToTokens::to_token_stream);
    lifetimes.chain(types).chain(written).collect()
}
