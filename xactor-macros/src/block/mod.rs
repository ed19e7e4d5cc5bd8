//! What both attribute macros share: an `impl` block, its options and its methods.

pub mod callee;
pub mod cfg;
pub mod generics;
pub mod lifecycle;
pub mod method;
pub mod options;
pub mod parameter;

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, Generics, ImplItem, Token, Type};

use self::cfg::Cfg;
use self::generics::{Header, Scope};
use self::method::Method;
use self::options::{Macro, Options};
use self::parameter::Parameter;
use crate::errors::Errors;
use crate::tokens::{generated_at, is_punct, last_segment, squashed, type_name};

/// Whether the library has its feature `alloc`.
pub const HAS_ALLOC: bool = cfg!(any(feature = "alloc", test));

/// Whether it has its feature `serde`.
pub const HAS_SERDE: bool = cfg!(any(feature = "serde", test));

/// The last two are slips, taken here so that they give one error.
const TABLES: [&str; 4] = ["states", "transitions", "state", "transition"];

pub struct Block {
    pub options: Options,
    pub scope: Scope,
    pub cfg: Cfg,
    /// The last segment of the type.
    pub name: Ident,
    pub methods: Vec<Method>,
    /// `states!` and `transitions!`.
    pub tables: Vec<syn::Macro>,
    attributes: Vec<Attribute>,
    impl_span: Span,
    other_items: Vec<TokenStream>,
}

impl Block {
    /// Reads the macro's input. `Err` is what to expand to instead: an error, or the same call
    /// again with its `#[cfg]`s resolved.
    pub fn read(
        which: Macro,
        options: TokenStream,
        item: TokenStream,
        errors: &mut Errors,
    ) -> Result<Self, TokenStream> {
        let parser = |input: ParseStream<'_>| Self::parse(which, options.clone(), input, errors);
        let block = parser.parse2(item.clone()).map_err(|error| {
            // The item comes back, so that its uses still compile.
            TokenStream::from_iter([error.into_compile_error(), item.clone()])
        })?;
        match block.cfg.resolve(which, &block.options, &options, &item) {
            Some(again) => Err(again),
            None => Ok(block),
        }
    }

    fn parse(
        which: Macro,
        options: TokenStream,
        input: ParseStream<'_>,
        errors: &mut Errors,
    ) -> syn::Result<Self> {
        let mut attributes = input.call(Attribute::parse_outer)?;
        let misplaced =
            format!("`#[{which}]` goes on a type's own impl block: `impl Type {{ … }}`");
        let impl_span = input
            .parse::<Token![impl]>()
            .map_err(|error| syn::Error::new(error.span(), &misplaced))?
            .span;
        let mut generics: Generics = input.parse()?;
        let self_type: Type = input.parse()?;
        let name = last_segment(&self_type).filter(|_| !input.peek(Token![for]));
        let name =
            name.ok_or_else(|| syn::Error::new_spanned(&self_type, &misplaced))?.ident.clone();
        generics.where_clause = input.parse()?;
        let body;
        syn::braced!(body in input);
        let inner = body.call(Attribute::parse_inner)?;
        attributes.extend(
            inner.into_iter().map(|inner| Attribute { style: syn::AttrStyle::Outer, ..inner }),
        );

        let mut options = Options::read(which, options, errors);
        let cfg = Cfg::read(&mut attributes, body.fork().parse()?);
        let scope = Scope::new(&generics, &self_type, &mut options);
        let (methods, tables, other_items) = (Vec::new(), Vec::new(), Vec::new());
        let mut block =
            Self { options, scope, cfg, name, methods, tables, attributes, impl_span, other_items };
        while !body.is_empty() {
            block.parse_item(&body)?;
        }
        Ok(block)
    }

    fn parse_item(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        if let Some(method) = Method::parse(input)? {
            self.methods.push(method);
            return Ok(());
        }
        let ahead = input.fork();
        ahead.call(Attribute::parse_outer)?;
        if ahead.peek2(Token![!])
            && ahead.parse::<Ident>().is_ok_and(|name| TABLES.iter().any(|table| name == table))
        {
            let attributes = input.call(Attribute::parse_outer)?;
            let table = input.parse()?;
            input.parse::<Option<Token![;]>>()?;
            if self.cfg.allows(&attributes) {
                self.tables.push(table);
            }
        } else {
            self.other_items.push(other_item(input)?);
        }
        Ok(())
    }

    /// The methods that this build has.
    pub fn live_methods(&self) -> impl Iterator<Item = &Method> {
        self.methods.iter().filter(|method| self.cfg.allows(&method.attributes))
    }

    /// The user's block, without its tables, and with the shorthands in signatures spelled out.
    pub fn rewritten(
        &self,
        extra_docs: Option<&str>,
        is_in_table: impl Fn(&Method) -> bool,
    ) -> TokenStream {
        let Self { attributes, other_items, .. } = self;
        let keyword = Ident::new("impl", self.impl_span);
        let Scope { self_type, .. } = &self.scope;
        let (parameters, bounds) = self.scope.of_inherent_impl();
        let methods = self
            .methods
            .iter()
            .map(|method| method.rewritten(&self.scope, &self.options, is_in_table(method)));
        let extra_docs = extra_docs.iter();
        quote! {
            #(#attributes)*
            #(#[doc = #extra_docs])*
            #keyword #parameters #self_type #bounds {
                #(#other_items)*
                #(#methods)*
            }
        }
    }

    /// Hides generated items, which reach the library as `__x`.
    pub fn enclose(&self, items: &TokenStream) -> TokenStream {
        let library = &self.options.library;
        quote!(const _: () = { use #library::__private as __x; #items };)
    }

    /// `M: Message,` for a generic message. A bound on any other would only repeat rustc's errors.
    pub fn message_bound(&self) -> Option<TokenStream> {
        let message = &self.options.message;
        self.scope.is_parameter(message).then(|| quote!(#message: __x::Message,))
    }

    /// Bounds the events that a library's actor handles, so that it need not list them.
    pub fn bound_events<'e>(&mut self, events: impl Iterator<Item = &'e Type>) {
        let Options { message, library, .. } = &self.options;
        if !self.scope.is_parameter(message) {
            return;
        }
        // `Ended` may be the signal, and a bound cannot elide a lifetime.
        let needs_bound = |event: &&Type| {
            ![type_name(message), "Ended".into()].contains(&type_name(event))
                && !squashed(event).contains("'_")
        };
        for event in events.filter(needs_bound) {
            self.scope.add_bound(quote!(#event: #library::__private::Event<#message>));
        }
    }

    /// Bounds a parameter that is used as a sub-chart with these events.
    pub fn bound_sub_chart(&mut self, chart: &Type, events: &[Type]) {
        if !self.scope.is_parameter(chart) {
            return;
        }
        let library = &self.options.library;
        let events = events.iter().filter(|_| !self.scope.message_borrows);
        let handles = quote!(#(+ #library::__private::Handles<#events>)*);
        self.scope.add_bound(quote!(#chart: #library::__private::Chart #handles));
    }

    /// Puts what an event declares as its reply into `__declared`, unless a bound hides that from
    /// rustc.
    pub fn declare_reply(&self, event: Option<&Type>) -> TokenStream {
        let message = &self.options.message;
        match event.filter(|_| !self.scope.is_parameter(message) && !self.scope.bounds_events()) {
            Some(event) => quote!(let __declared = __x::declared::<#event, #message, _>();),
            None => quote!(let __declared = __x::PhantomData::<(__x::Unchecked, ())>;),
        }
    }

    /// Makes the `Reply` that a parameter asks for, as `__reply`.
    pub fn make_reply(
        &self,
        reply: &Parameter<'_>,
        event: Option<&Type>,
        turn: &TokenStream,
    ) -> TokenStream {
        let (declared, answer) = (self.declare_reply(event), reply.answer());
        quote_spanned! {generated_at(reply.written.ty.span())=>
            #declared let __reply = __x::reply::<#answer, _, _>(__declared, #turn);
        }
    }

    /// The message for a stub impl, and its declaration if the options gave none.
    pub fn stub_message(&self) -> (TokenStream, Option<TokenStream>) {
        if self.options.has_message {
            (self.options.message.to_token_stream(), None)
        } else {
            (quote!(__Message), Some(quote!(__Message,)))
        }
    }

    /// The header of a stub impl that mentions `used`. An option that could not be read may have
    /// been the one to use a parameter.
    pub fn stub_header(&self, used: &TokenStream, extra: Option<TokenStream>) -> Header {
        if self.options.is_complete {
            self.scope.of_full_impl(extra, TokenStream::new())
        } else {
            self.scope.of_impl_for(used, extra)
        }
    }

    /// Lets these events be sent to the type's addresses; `None` lets any.
    pub fn handles(&self, events: Option<Vec<&Type>>) -> TokenStream {
        let self_type = &self.scope.self_type;
        let handles = |event: TokenStream, extra: Option<TokenStream>| {
            let (parameters, bounds) = self.scope.of_impl_for(&event, extra);
            quote!(impl #parameters __x::Handles<#event> for #self_type #bounds {})
        };
        match events {
            // Only an actor has an address, and its messages do not borrow.
            _ if self.scope.message_borrows => TokenStream::new(),
            None => handles(quote!(__Event), Some(quote!(__Event))),
            Some(events) => {
                let second = events.is_empty().then(|| quote!([__x::NoEvent; 2]));
                let events = events.into_iter().map(ToTokens::to_token_stream);
                let events = events.chain([quote!(__x::NoEvent)]).chain(second);
                events.map(|event| handles(event, None)).collect()
            }
        }
    }
}

/// An item that is no method or table. A half-typed one runs to the next `;` or braces.
fn other_item(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    if input.fork().parse::<ImplItem>().is_ok() {
        return input.parse::<ImplItem>().map(ToTokens::into_token_stream);
    }
    let mut item = TokenStream::new();
    loop {
        let token: TokenTree = input.parse()?;
        let is_last = match &token {
            TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
            other => is_punct(Some(other), ';'),
        };
        item.extend([token]);
        if is_last || input.is_empty() {
            return Ok(item);
        }
    }
}
