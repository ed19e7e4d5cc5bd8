//! `state = [initial] [parallel | final] Name [(Data)] [{ state, … }]`, or
//! `[initial] chart Name(Chart [: Event | …])`, or `[deep] history Name [=> Default]`

use proc_macro2::{Delimiter, Group};
use syn::parse::{ParseStream, Parser as _};
use syn::punctuated::Punctuated;
use syn::{Attribute, LitStr, Token, Type};

use super::cursor::{Cursor, is_ident};
use crate::block::cfg::Cfg;
use crate::chart::syntax::{Form, MAX_DEPTH, MAX_STATES, State};
use crate::errors::Errors;
use crate::tokens::text;

pub fn parse(cursor: Cursor, cfg: &Cfg, errors: &mut Errors) -> Vec<State> {
    Parser { cfg, errors, count: 0 }.list(cursor, 1)
}

struct Parser<'a> {
    cfg: &'a Cfg,
    errors: &'a mut Errors,
    count: usize,
}

impl Parser<'_> {
    fn list(&mut self, mut cursor: Cursor, depth: usize) -> Vec<State> {
        let mut states = Vec::new();
        let errors = cursor.list(|cursor| {
            let rule = "only doc comments, `#[cfg]` and `#[serde(alias = \"…\")]` go on states";
            let attributes = cursor.attributes(&["doc", "cfg", "serde"], rule)?;
            if self.count > MAX_STATES || !self.cfg.allows(&attributes) {
                return Ok(());
            }
            let state = self.state(cursor, depth)?;
            let aliases =
                aliases(&attributes).map_err(|error| self.errors.push(error)).unwrap_or_default();
            states.push(State { attributes, aliases, ..state });
            if cursor.ends_item() { Ok(()) } else { Err(cursor.expected("`,` after the state")) }
        });
        errors.into_iter().for_each(|error| self.errors.push(error));
        states
    }

    fn state(&mut self, cursor: &mut Cursor, depth: usize) -> syn::Result<State> {
        let initial = cursor.eat_word("initial");
        let form = form(cursor)?;
        let ident = cursor.name("a state's name")?;
        if matches!(cursor.peek(0), Some(proc_macro2::TokenTree::Ident(_)))
            && ident.to_string().starts_with(char::is_lowercase)
        {
            let words =
                "`initial` first, then `parallel`, `final`, `chart`, `history` or `deep history`";
            return Err(syn::Error::new(
                ident.span(),
                format!("`{ident}` cannot come before a state's name; write {words}"),
            ));
        }
        self.count += 1;
        if self.count > MAX_STATES {
            return Err(syn::Error::new(
                ident.span(),
                format!("a chart has at most {MAX_STATES} states; split it into several"),
            ));
        }
        if depth > MAX_DEPTH {
            return Err(syn::Error::new(
                ident.span(),
                format!("states nest at most {MAX_DEPTH} deep; flatten the chart"),
            ));
        }
        let mut state = State {
            attributes: Vec::new(),
            initial,
            form,
            ident,
            data: None,
            data_text: None,
            events: None,
            aliases: Vec::new(),
            children: Vec::new(),
            default: None,
        };
        if form.is_history() {
            state.default =
                cursor.eat("=>").then(|| cursor.name("the history's default state")).transpose()?;
            return Ok(state);
        }
        if form == Form::Chart {
            let missing =
                cursor.expected(&format!("the chart inside: `chart {}(OtherChart)`", state.ident));
            let (chart, events) =
                sub_chart(&cursor.eat_group(Delimiter::Parenthesis).ok_or(missing)?)?;
            (state.data_text, state.events) = (
                Some(text(&chart).replace(" < ", "<").replace(" >", ">").replace(" :: ", "::")),
                events,
            );
            state.data = Some(chart);
        } else if let Some(data) = cursor.eat_group(Delimiter::Parenthesis) {
            let not_a_type = |_| {
                syn::Error::new(
                    data.span(),
                    "a state's data is one type; use a struct or a tuple for more",
                )
            };
            state.data = Some(syn::parse2(data.stream()).map_err(not_a_type)?);
            state.data_text = Some(text(data.stream()));
        }
        if let Some(children) = cursor.eat_group(Delimiter::Brace) {
            state.children = self.list(Cursor::inside(&children), depth + 1);
        }
        Ok(state)
    }
}

fn aliases(attributes: &[Attribute]) -> syn::Result<Vec<LitStr>> {
    let mut aliases = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("serde")) {
        attribute.parse_nested_meta(|option| {
            if !option.path.is_ident("alias") {
                return Err(option.error("a state takes only `alias = \"OldName\"`"));
            }
            aliases.push(option.value()?.parse()?);
            Ok(())
        })?;
    }
    Ok(aliases)
}

/// `Chart`, or `Chart: Event | Event`.
fn sub_chart(parentheses: &Group) -> syn::Result<(Type, Option<Vec<Type>>)> {
    let parser = |input: ParseStream<'_>| {
        let chart = input.parse()?;
        let events = input.parse::<Option<Token![:]>>()?.map(|_| {
            Punctuated::<Type, Token![|]>::parse_separated_nonempty(input).map(Vec::from_iter)
        });
        Ok((chart, events.transpose()?))
    };
    parser.parse2(parentheses.stream()).map_err(|_| {
        let forms =
            "expected one chart, and perhaps its events: `(Chart)` or `(Chart: Event | Event)`";
        syn::Error::new(parentheses.span(), forms)
    })
}

fn form(cursor: &mut Cursor) -> syn::Result<Form> {
    if cursor.eat_word("deep").is_some() {
        return cursor
            .eat_word("history")
            .map(|_| Form::DeepHistory)
            .ok_or_else(|| cursor.expected("`history` after `deep`"));
    }
    let words = [("parallel", Form::Parallel), ("final", Form::Final), ("history", Form::History)];
    let form = match cursor.eat_word_before("chart", is_ident) {
        Some(_) => Some(("chart", Form::Chart)),
        None => words.into_iter().find(|(word, _)| cursor.eat_word(word).is_some()),
    };
    match cursor.eat_word("initial") {
        Some(late) => Err(syn::Error::new(
            late.span(),
            "`initial` comes first, and once: `initial parallel Name`",
        )),
        None => Ok(form.map_or(Form::Plain, |(_, form)| form)),
    }
}
