//! `#[cfg]` on methods, states and rows.
//!
//! An attribute macro sees those unresolved, but rustc does resolve `#[cfg_attr]` on the block
//! itself. So the macro calls itself once more, with a `cfg_attr` for each condition that leaves a
//! mark if it holds.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::{Attribute, Meta};

use super::options::{Macro, Options};
use crate::tokens::{is_punct, squashed};

const ASKED: &str = "__xactor_cfg_asked";
const HOLDS: &str = "__xactor_cfg_holds_";

/// Deeper than any state that a chart may have, so that this search is bounded too.
const MAX_DEPTH: usize = 64;

pub struct Cfg {
    conditions: Vec<Condition>,
    asked: bool,
}

struct Condition {
    key: String,
    tokens: TokenStream,
    holds: bool,
}

impl Cfg {
    /// Finds the conditions in a block's body, and takes the marks off its attributes.
    pub fn read(attributes: &mut Vec<Attribute>, body: TokenStream) -> Self {
        let mut cfg = Self { conditions: Vec::new(), asked: false };
        cfg.search(body, 0);
        attributes.retain(|attribute| {
            let mark = attribute.path().get_ident().map(Ident::to_string).unwrap_or_default();
            let position =
                mark.strip_prefix(HOLDS).and_then(|position| position.parse::<usize>().ok());
            if let Some(condition) = position.and_then(|position| cfg.conditions.get_mut(position))
            {
                condition.holds = true;
            }
            cfg.asked |= mark == ASKED;
            position.is_none() && mark != ASKED
        });
        cfg
    }

    fn search(&mut self, tokens: TokenStream, depth: usize) {
        let mut previous = None;
        for token in tokens {
            if let TokenTree::Group(group) = &token {
                let in_table = depth > 0 || is_punct(previous.as_ref(), '!');
                if is_punct(previous.as_ref(), '#') {
                    self.add(group.stream());
                } else if depth < MAX_DEPTH && (in_table || group.delimiter() == Delimiter::None) {
                    self.search(group.stream(), depth + usize::from(in_table));
                }
            }
            previous = Some(token);
        }
    }

    fn add(&mut self, attribute: TokenStream) {
        let Some(tokens) = syn::parse2(attribute).ok().as_ref().and_then(condition_of).cloned()
        else {
            return;
        };
        let key = squashed(&tokens);
        if self.conditions.iter().all(|condition| condition.key != key) {
            self.conditions.push(Condition { key, tokens, holds: false });
        }
    }

    /// The second call, if it is needed and has not been made.
    pub fn resolve(
        &self,
        which: Macro,
        options: &Options,
        written: &TokenStream,
        item: &TokenStream,
    ) -> Option<TokenStream> {
        if self.asked || self.conditions.is_empty() {
            return None;
        }
        let (library, which, asked) =
            (&options.library, format_ident!("{which}"), Ident::new(ASKED, Span::call_site()));
        let marks =
            self.conditions.iter().enumerate().map(|(position, Condition { tokens, .. })| {
                let mark = format_ident!("{HOLDS}{position}");
                quote!(#[cfg_attr(all(#tokens), #mark)])
            });
        Some(quote!(#[#library::#which(#written)] #[#asked] #(#marks)* #item))
    }

    /// Whether this build has an item with these attributes.
    pub fn allows(&self, attributes: &[Attribute]) -> bool {
        attributes.iter().filter_map(|attribute| condition_of(&attribute.meta)).all(|tokens| {
            let key = squashed(tokens);
            self.conditions.iter().any(|condition| condition.holds && condition.key == key)
        })
    }
}

fn condition_of(attribute: &Meta) -> Option<&TokenStream> {
    attribute.require_list().ok().filter(|list| list.path.is_ident("cfg")).map(|list| &list.tokens)
}
