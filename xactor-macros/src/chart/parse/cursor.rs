use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::Attribute;
use syn::parse::Parser;

use crate::tokens::is_punct;

pub struct Cursor {
    tokens: Vec<TokenTree>,
    pub position: usize,
    /// Where to point when the tokens have run out.
    end: Span,
}

impl Cursor {
    pub fn new(stream: TokenStream, end: Span) -> Self {
        let mut tokens = Vec::new();
        flatten(stream, &mut tokens);
        Self { tokens, position: 0, end }
    }

    pub fn inside(group: &Group) -> Self {
        Self::new(group.stream(), group.span_close())
    }

    pub fn is_empty(&self) -> bool {
        self.position == self.tokens.len()
    }

    pub fn peek(&self, ahead: usize) -> Option<&TokenTree> {
        self.tokens.get(self.position + ahead)
    }

    pub fn skip(&mut self) {
        self.position = self.tokens.len().min(self.position + 1);
    }

    pub fn since(&self, start: usize) -> TokenStream {
        self.tokens[start..self.position].iter().cloned().collect()
    }

    pub fn sees(&self, symbol: &str) -> bool {
        symbol.chars().enumerate().all(|(ahead, punct)| is_punct(self.peek(ahead), punct))
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        let found = self.sees(symbol);
        self.position += if found { symbol.len() } else { 0 };
        found
    }

    pub fn eat_ident(&mut self) -> Option<Ident> {
        let Some(TokenTree::Ident(ident)) = self.peek(0).cloned() else { return None };
        self.skip();
        Some(ident)
    }

    pub fn eat_word(&mut self, word: &str) -> Option<Ident> {
        matches!(self.peek(0), Some(TokenTree::Ident(ident)) if ident == word)
            .then(|| self.eat_ident())
            .flatten()
    }

    /// A word that is a keyword only if what follows it passes `test`.
    pub fn eat_word_before(&mut self, word: &str, test: fn(&TokenTree) -> bool) -> Option<Ident> {
        self.peek(1).is_some_and(test).then(|| self.eat_word(word)).flatten()
    }

    pub fn eat_group(&mut self, delimiter: Delimiter) -> Option<Group> {
        let Some(TokenTree::Group(group)) = self.peek(0) else { return None };
        let group = (group.delimiter() == delimiter).then(|| group.clone())?;
        self.skip();
        Some(group)
    }

    /// A name that Rust would accept.
    pub fn name(&mut self, what: &str) -> syn::Result<Ident> {
        let is_name = |ident: &Ident| {
            // Only keywords need the slow check, and `Self` is the one with a capital.
            ident != "Self"
                && (ident.to_string().starts_with(char::is_uppercase)
                    || syn::parse2::<Ident>(quote::quote!(#ident)).is_ok())
        };
        let found = matches!(self.peek(0), Some(TokenTree::Ident(ident)) if is_name(ident));
        found.then(|| self.eat_ident()).flatten().ok_or_else(|| self.expected(what))
    }

    /// Attributes with these names. `rule` says so.
    pub fn attributes(&mut self, known: &[&str], rule: &str) -> syn::Result<Vec<Attribute>> {
        let start = self.position;
        while self.eat("#") {
            self.eat_group(Delimiter::Bracket);
        }
        if start == self.position {
            return Ok(Vec::new());
        }
        let attributes = Attribute::parse_outer.parse2(self.since(start))?;
        match attributes
            .iter()
            .find(|attribute| !known.iter().any(|known| attribute.path().is_ident(known)))
        {
            Some(other) => Err(syn::Error::new_spanned(other, rule)),
            None => Ok(attributes),
        }
    }

    pub fn expected(&self, what: &str) -> syn::Error {
        let span = self.peek(0).map_or(self.end, TokenTree::span);
        syn::Error::new(span, format!("expected {what}"))
    }

    /// Reads a list with commas. After a mistake it goes on at the next comma.
    pub fn list(&mut self, mut item: impl FnMut(&mut Self) -> syn::Result<()>) -> Vec<syn::Error> {
        let mut errors = Vec::new();
        while !self.is_empty() {
            errors.extend(item(self).err());
            while !self.is_empty() && !self.eat(",") {
                self.skip();
            }
        }
        errors
    }

    pub fn ends_item(&self) -> bool {
        self.is_empty() || self.sees(",")
    }
}

pub fn is_ident(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Ident(_))
}

/// Opens the invisible groups that `macro_rules!` puts around its fragments.
fn flatten(stream: TokenStream, tokens: &mut Vec<TokenTree>) {
    for token in stream {
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                flatten(group.stream(), tokens)
            }
            token => tokens.push(token),
        }
    }
}
