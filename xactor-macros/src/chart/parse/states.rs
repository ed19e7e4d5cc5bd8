//! `state = [initial] [parallel | final] Name [(Data)] [{ state, … }]`, or
//! `[deep] history Name [=> Default]`

use proc_macro2::Delimiter;

use super::cursor::Cursor;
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
            let attributes = cursor.attributes()?;
            if self.count > MAX_STATES || !self.cfg.allows(&attributes) {
                return Ok(());
            }
            states.push(State { attributes, ..self.state(cursor, depth)? });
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
            let words = "`initial` first, then `parallel`, `final`, `history` or `deep history`";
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
            children: Vec::new(),
            default: None,
        };
        if form.is_history() {
            state.default =
                cursor.eat("=>").then(|| cursor.name("the history's default state")).transpose()?;
            return Ok(state);
        }
        if let Some(data) = cursor.eat_group(Delimiter::Parenthesis) {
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

fn form(cursor: &mut Cursor) -> syn::Result<Form> {
    if cursor.eat_word("deep").is_some() {
        return cursor
            .eat_word("history")
            .map(|_| Form::DeepHistory)
            .ok_or_else(|| cursor.expected("`history` after `deep`"));
    }
    let words = [("parallel", Form::Parallel), ("final", Form::Final), ("history", Form::History)];
    let form = words.into_iter().find(|(word, _)| cursor.eat_word(word).is_some());
    match cursor.eat_word("initial") {
        Some(late) => Err(syn::Error::new(
            late.span(),
            "`initial` comes first, and once: `initial parallel Name`",
        )),
        None => Ok(form.map_or(Form::Plain, |(_, form)| form)),
    }
}
