//! The arguments of `#[actor(…)]` and `#[state_machine(…)]`.

use std::fmt;

use proc_macro2::{Ident, Span, TokenStream};
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::{Path, Type, TypeParamBound, Visibility, parse_quote};

use crate::errors::Errors;
use crate::tokens::text;

#[derive(Clone, Copy, PartialEq)]
pub enum Macro {
    Actor,
    StateMachine,
}

impl fmt::Display for Macro {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Actor { "actor" } else { "state_machine" })
    }
}

pub struct Options {
    pub message: Type,
    /// If not, `message` is a stub, and an error has been reported.
    pub has_message: bool,
    /// Whether all of them could be read.
    pub is_complete: bool,
    pub library: Path,
    pub fails_unhandled: bool,
    pub error: Option<Type>,
    pub context: Option<Type>,
    pub exhaustive: Option<Ident>,
    pub visibility: Visibility,
    /// For the state enum.
    pub derives: Vec<Path>,
    pub serde: Option<Ident>,
    pub debug: Option<Ident>,
}

impl Options {
    pub fn read(which: Macro, tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self {
            message: parse_quote!(()),
            has_message: false,
            is_complete: false,
            library: parse_quote!(::xactor),
            fails_unhandled: false,
            error: None,
            context: None,
            exhaustive: None,
            visibility: parse_quote!(pub),
            derives: Vec::new(),
            serde: None,
            debug: None,
        };
        let mut seen = Vec::new();
        let parser = syn::meta::parser(|option| {
            let key = text(&option.path);
            if seen.contains(&key) {
                return Err(option.error(format!("`{key}` is given twice; remove one")));
            }
            options.set(which, &key, &option)?;
            seen.push(key);
            Ok(())
        });
        match parser.parse2(tokens) {
            Err(error) => errors.push(error),
            Ok(()) if !options.has_message => {
                let message = format!("name the message enum: `#[{which}(message = Msg)]`");
                errors.push(syn::Error::new(Span::call_site(), message));
            }
            Ok(()) => options.is_complete = true,
        }
        options
    }

    fn set(&mut self, which: Macro, key: &str, option: &ParseNestedMeta<'_>) -> syn::Result<()> {
        match (key, which) {
            ("message", _) => (self.message, self.has_message) = (option.value()?.parse()?, true),
            ("crate", _) => self.library = option.value()?.call(Path::parse_mod_style)?,
            ("unhandled", _) => {
                let policy: Ident = option.value()?.parse()?;
                self.fails_unhandled = policy == "fail";
                if policy != "fail" && policy != "ignore" {
                    return Err(syn::Error::new(
                        policy.span(),
                        "`unhandled` is `fail` or `ignore`",
                    ));
                }
            }
            ("error", Macro::StateMachine) => self.error = Some(option.value()?.parse()?),
            ("context", Macro::StateMachine) => {
                self.context = Some(lendable(option.value()?.parse()?))
            }
            ("exhaustive", Macro::StateMachine) => self.exhaustive = flag(key, option)?,
            ("serde", Macro::StateMachine) => self.serde = flag(key, option)?,
            ("debug", Macro::StateMachine) => self.debug = flag(key, option)?,
            ("derive", Macro::StateMachine) => {
                if !option.input.peek(syn::token::Paren) {
                    return Err(
                        option.error("list the state enum's derives: `derive(PartialOrd, Ord)`")
                    );
                }
                let list;
                syn::parenthesized!(list in option.input);
                self.derives.extend(list.parse_terminated(Path::parse_mod_style, syn::Token![,])?);
            }
            ("visibility", Macro::StateMachine) => self.visibility = option.value()?.parse()?,
            (_, Macro::Actor) => {
                return Err(option.error(
                    "the options are `message = Enum`, `unhandled = fail` and `crate = path`",
                ));
            }
            (_, Macro::StateMachine) => {
                return Err(option.error(
                    "the options are `message = Enum`, `exhaustive`, `unhandled = fail`, `error = \
                     Type`, `context = Type`, `serde`, `debug`, `derive(…)`, `visibility = pub(…)` and \
                     `crate = path`",
                ));
            }
        }
        Ok(())
    }
}

fn flag(key: &str, option: &ParseNestedMeta<'_>) -> syn::Result<Option<Ident>> {
    if option.input.peek(syn::Token![=]) {
        return Err(option.error(format!("`{key}` takes no value; write it or leave it out")));
    }
    Ok(option.path.get_ident().cloned())
}

/// A bare `dyn Trait` would be `'static`, though a context is only lent.
fn lendable(mut context: Type) -> Type {
    if let Type::TraitObject(object) = &mut context
        && !object.bounds.iter().any(|bound| matches!(bound, TypeParamBound::Lifetime(_)))
    {
        object.bounds.push(parse_quote!('_));
    }
    context
}
