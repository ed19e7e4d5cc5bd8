//! `row = sources + triggers [[guard]] [/ action]… [=> [reenter] Target [& Target]…]`

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::parse::Parser as _;
use syn::punctuated::Punctuated;

use super::cursor::{Cursor, is_ident};
use crate::block::cfg::Cfg;
use crate::chart::syntax::{
    Action, Call, Guard, MAX_CASES, MAX_DEPTH, Mention, Row, Syntax, Trigger, TriggerKind,
};
use crate::errors::Errors;
use crate::tokens::{text, type_name};

pub fn parse(mut cursor: Cursor, cfg: &Cfg, syntax: &mut Syntax, errors: &mut Errors) {
    let cases = |row: &Row| row.sources.len() * row.triggers.len();
    let mut count: usize = syntax.rows.iter().map(cases).sum();
    let found = cursor.list(|cursor| {
        if count > MAX_CASES {
            return Ok(());
        }
        let attributes =
            cursor.attributes(&["doc", "cfg"], "only doc comments and `#[cfg]` go on rows")?;
        let known = syntax.mentions.len();
        let row = Row { attributes, ..Parser { mentions: &mut syntax.mentions }.row(cursor)? };
        if !cfg.allows(&row.attributes) {
            syntax.mentions.truncate(known);
            return Ok(());
        }
        count += cases(&row);
        if count > MAX_CASES {
            let message = format!(
                "a table has at most {MAX_CASES} pairs of a source and a trigger; move shared \
                 rows to a parent state"
            );
            return Err(syn::Error::new_spanned(row.tokens, message));
        }
        syntax.rows.push(row);
        Ok(())
    });
    found.into_iter().for_each(|error| errors.push(error));
}

struct Parser<'a> {
    mentions: &'a mut Vec<Mention>,
}

impl Parser<'_> {
    fn row(&mut self, cursor: &mut Cursor) -> syn::Result<Row> {
        let start = cursor.position;
        let sources = separated(cursor, "|", |cursor| match cursor.eat_word("_") {
            Some(any) => Ok(any),
            None => self.state(cursor, "a row: `State + Event [guard] / action => Target`"),
        })?;
        if let Some(any) =
            sources.iter().find(|source| *source == "_").filter(|_| sources.len() > 1)
        {
            return Err(syn::Error::new(
                any.span(),
                "`_` is the whole chart; give it a row of its own",
            ));
        }
        if !cursor.eat("+") {
            return Err(cursor.expected("`+` and a trigger after the state"));
        }
        let triggers = separated(cursor, "|", |cursor| self.trigger(cursor))?;
        let (guard, otherwise) = match cursor.eat_group(Delimiter::Bracket) {
            Some(brackets) if text(brackets.stream()) == "else" => (None, Some(brackets)),
            Some(brackets) => {
                (Some((self.whole_guard(Cursor::inside(&brackets), 0)?, brackets)), None)
            }
            None => (None, None),
        };
        let mut actions = Vec::new();
        while cursor.eat("/") {
            actions.push(self.action(cursor)?);
        }
        let (mut reenter, mut targets) = (None, Vec::new());
        if cursor.eat("=>") {
            reenter = cursor.eat_word_before("reenter", is_ident);
            targets =
                separated(cursor, "&", |cursor| self.state(cursor, "the target state after `=>`"))?;
        } else if let Some(arrow) = ["->", "="].into_iter().find(|arrow| cursor.sees(arrow)) {
            let start = cursor.position;
            cursor.eat(arrow);
            let remedy = format!("a row's target comes after `=>`; write that for `{arrow}`");
            return Err(syn::Error::new_spanned(cursor.since(start), remedy));
        }
        if !cursor.ends_item() {
            let order = "a row is `State + Event [guard] / action => Target`, in that order";
            return Err(cursor.expected(&format!("`,` to end the row; {order}")));
        }
        Ok(Row {
            attributes: Vec::new(),
            tokens: cursor.since(start),
            sources,
            triggers,
            guard,
            otherwise,
            actions,
            reenter,
            targets,
        })
    }

    fn state(&mut self, cursor: &mut Cursor, what: &str) -> syn::Result<Ident> {
        self.name(cursor, what, Mention::State)
    }

    /// A name that is missing is mentioned too, so that an editor can offer some.
    fn name(
        &mut self,
        cursor: &mut Cursor,
        what: &str,
        mention: fn(Ident) -> Mention,
    ) -> syn::Result<Ident> {
        let name = cursor.name(what);
        self.mentions.push(mention(name.clone().unwrap_or_else(|_| format_ident!("__missing"))));
        name
    }

    fn call(&mut self, cursor: &mut Cursor, what: &str) -> syn::Result<Call> {
        let ident = self.name(cursor, what, Mention::Method)?;
        let parentheses = self.group(cursor, Delimiter::Parenthesis);
        let arguments = parentheses.as_ref().map(|parentheses| {
            let parser = Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated;
            parser
                .parse2(parentheses.stream())
                .map_err(|error| syn::Error::new(parentheses.span(), error))
        });
        let arguments =
            arguments.transpose()?.into_iter().flatten().map(ToTokens::into_token_stream);
        Ok(Call { ident, arguments: arguments.collect(), parentheses })
    }

    /// A group with an expression in it. rustc judges that.
    fn group(&mut self, cursor: &mut Cursor, delimiter: Delimiter) -> Option<Group> {
        cursor
            .eat_group(delimiter)
            .inspect(|group| self.mentions.push(Mention::Expression(group.clone())))
    }

    /// What is inside the parentheses that come next.
    fn expression(&mut self, cursor: &mut Cursor, what: &str) -> syn::Result<TokenStream> {
        let missing = cursor.expected(what);
        let inner = self.group(cursor, Delimiter::Parenthesis).map(|group| group.stream());
        inner.filter(|inner| !inner.is_empty()).ok_or(missing)
    }

    fn trigger(&mut self, cursor: &mut Cursor) -> syn::Result<Trigger> {
        let start = cursor.position;
        let words = [
            ("_", TriggerKind::Any),
            ("entry", TriggerKind::Entry),
            ("exit", TriggerKind::Exit),
            ("always", TriggerKind::Always),
            ("done", TriggerKind::Done),
            ("initial", TriggerKind::Initial),
        ];
        let is_path = crate::tokens::is_punct(cursor.peek(1), ':');
        let kind = if is_path {
            None
        } else if cursor.eat_word("after").is_some() {
            Some(TriggerKind::After(self.expression(cursor, "a delay: `after(100)`")?))
        } else if cursor.eat_word_before("every", is_parentheses).is_some() {
            Some(TriggerKind::Every(self.expression(cursor, "a period: `every(100)`")?))
        } else {
            words
                .into_iter()
                .find(|(word, _)| cursor.eat_word(word).is_some())
                .map(|(_, kind)| kind)
        };
        let kind = match kind {
            Some(kind) => kind,
            None => self.event(cursor)?,
        };
        let tokens = cursor.since(start);
        let text = match &kind {
            TriggerKind::Event(ty) => type_name(ty),
            TriggerKind::After(delay) => format!("after({})", text(delay)),
            TriggerKind::Every(period) => format!("every({})", text(period)),
            _ => text(&tokens),
        };
        Ok(Trigger { kind, tokens, text })
    }

    fn event(&mut self, cursor: &mut Cursor) -> syn::Result<TriggerKind> {
        let what = "a trigger: an event, `_`, `entry`, `exit`, `always`, `done`, `initial`, `after(…)` or `every(…)`";
        let (start, missing) = (cursor.position, cursor.expected(what));
        cursor.eat("::");
        while cursor.eat_ident().is_some() && cursor.eat("::") {}
        skip_generic_arguments(cursor);
        let tokens = cursor.since(start);
        let Ok(ty) = syn::parse2::<syn::TypePath>(tokens.clone()) else {
            // `msg::` is on its way to being an event.
            let completed = quote!(#tokens __missing);
            if syn::parse2::<syn::TypePath>(completed.clone()).is_ok() {
                self.mentions.push(Mention::Event(completed));
            }
            return Err(missing);
        };
        self.mentions.push(Mention::Event(tokens));
        match cursor.peek(0) {
            Some(TokenTree::Group(fields)) if fields.delimiter() != Delimiter::Bracket => {
                Err(syn::Error::new(
                    fields.span(),
                    "a trigger is only the event's name; read its fields in a `[guard]` or an \
                     action",
                ))
            }
            _ => Ok(TriggerKind::Event(Box::new(syn::Type::Path(ty)))),
        }
    }

    fn action(&mut self, cursor: &mut Cursor) -> syn::Result<Action> {
        if let Some(word) = cursor.eat_word("raise") {
            return Ok(Action::Raise(
                word,
                self.expression(cursor, "an event to raise: `raise(Event)`")?,
            ));
        }
        if let Some(word) = cursor.eat_word_before("invoke", is_parentheses)
            && let Some(parentheses) = cursor.eat_group(Delimiter::Parenthesis)
        {
            let (mut inside, what) = (Cursor::inside(&parentheses), "one method: `invoke(work)`");
            let call = self.call(&mut inside, what)?;
            return if inside.is_empty() {
                Ok(Action::Invoke(word, call))
            } else {
                Err(inside.expected(what))
            };
        }
        if let Some(block) = self.group(cursor, Delimiter::Brace) {
            return Ok(Action::Block(block));
        }
        let word = cursor
            .eat_word("defer")
            .map(Action::Defer)
            .or_else(|| cursor.eat_word("ignore").map(Action::Ignore));
        let what = "an action after `/`: a method, `{ a block }`, `raise(…)`, `invoke(…)`, `defer` or `ignore`";
        word.map_or_else(|| self.call(cursor, what).map(Action::Method), Ok)
    }

    fn whole_guard(&mut self, mut cursor: Cursor, depth: usize) -> syn::Result<Guard> {
        let join = |mut parts: Vec<Guard>, many: fn(Vec<Guard>) -> Guard| {
            if parts.len() == 1 { parts.remove(0) } else { many(parts) }
        };
        let alternatives = separated(&mut cursor, "||", |cursor| {
            Ok(join(separated(cursor, "&&", |cursor| self.guard_term(cursor, depth))?, Guard::All))
        })?;
        if !cursor.is_empty() {
            return Err(cursor.expected(
                "`&&` or `||`; put any other test in braces, as in `[{ self.count > 0 }]`",
            ));
        }
        Ok(join(alternatives, Guard::Any))
    }

    fn guard_term(&mut self, cursor: &mut Cursor, depth: usize) -> syn::Result<Guard> {
        if depth > MAX_DEPTH {
            Err(cursor.expected(&format!(
                "a guard that nests at most {MAX_DEPTH} deep; move part of it into a method"
            )))
        } else if cursor.eat("!") {
            Ok(Guard::Not(Box::new(self.guard_term(cursor, depth + 1)?)))
        } else if let Some(inner) = cursor.eat_group(Delimiter::Parenthesis) {
            self.whole_guard(Cursor::inside(&inner), depth + 1)
        } else if cursor.eat_word("in").is_some() {
            self.state(cursor, "a state after `in`").map(Guard::In)
        } else if let Some(expression) = self.group(cursor, Delimiter::Brace) {
            Ok(Guard::Expression(expression))
        } else if let Some(word) = cursor.eat_word("else") {
            Err(syn::Error::new(word.span(), "`else` stands alone in its brackets: `[else]`"))
        } else {
            let what =
                "a method, `in State`, or an expression in braces, as in `[{ self.count > 0 }]`";
            self.call(cursor, what).map(Guard::Method)
        }
    }
}

fn separated<T>(
    cursor: &mut Cursor,
    separator: &str,
    mut item: impl FnMut(&mut Cursor) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let mut items = vec![item(cursor)?];
    while cursor.eat(separator) {
        items.push(item(cursor)?);
    }
    Ok(items)
}

fn is_parentheses(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis)
}

fn skip_generic_arguments(cursor: &mut Cursor) {
    let mut depth = usize::from(cursor.eat("<"));
    while depth > 0 && !cursor.is_empty() && !cursor.sees("=>") {
        if cursor.eat("<") {
            depth += 1;
        } else if cursor.eat(">") {
            depth -= 1;
        } else if !cursor.eat("->") {
            cursor.skip();
        }
    }
}
