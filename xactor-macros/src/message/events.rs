//! An enum's events in the order of their indices, with those that it includes.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use syn::{Type, Variant};

use super::include::{self, List};
use super::model::{EventType, Model};
use super::module;
use crate::errors::{Errors, nearest};
use crate::lists::listed;
use crate::tokens::{name, text};

pub struct Event<'a> {
    pub name: String,
    pub origin: String,
    pub variant: &'a Variant,
    pub source: Source<'a>,
}

pub enum Source<'a> {
    Own {
        kind: &'a EventType<'a>,
        ty: TokenStream,
    },
    /// The enum, the event's place there, and how many that has.
    Included(&'a Type, (usize, usize)),
}

impl Event<'_> {
    /// Its type, in an impl that `local` is local to.
    pub fn type_for(&self, local: &TokenStream) -> TokenStream {
        match &self.source {
            Source::Own { ty, .. } => ty.clone(),
            Source::Included(included, place) => include::event_type(included, *place, local),
        }
    }
}

/// `lists` has the events of each included enum.
pub fn flatten<'a>(model: &'a Model<'a>, lists: Vec<List>) -> Vec<Event<'a>> {
    let (mut events, mut lists, identity) =
        (Vec::new(), lists.into_iter(), include::identity(model));
    for (variant, kind) in &model.variants {
        let own = name(&variant.ident);
        let EventType::Included(included) = kind else {
            let source = Source::Own { kind, ty: module::event_type(model, variant, kind) };
            events.push(Event { origin: format!("{identity}{own}"), name: own, variant, source });
            continue;
        };
        let list = lists.next().map(|list| list.0).unwrap_or_default();
        let count = list.len();
        events.extend(list.into_iter().enumerate().map(|(place, listed)| Event {
            name: format!("{own}.{}", listed.name),
            origin: listed.origin,
            variant,
            source: Source::Included(included, (place, count)),
        }));
    }
    events
}

/// Says for each event whether it was reached before, and reports each variant that does so.
pub fn repeats(events: &[Event<'_>], errors: &mut Errors) -> Vec<bool> {
    let (mut firsts, mut reported) = (HashMap::new(), None);
    let repeats = events.iter().map(|event| {
        let first = *firsts.entry(&event.origin).or_insert(&event.name);
        let is_repeat = *first != event.name;
        if is_repeat && reported.replace(&event.variant.ident) != Some(&event.variant.ident) {
            let second = &event.name;
            errors.at(
                &event.variant.fields,
                format!(
                    "`{second}` is already included, as `{first}`; an event has one variant, so \
                     include its enum in one place"
                ),
            );
        }
        is_repeat
    });
    repeats.collect()
}

/// The event that a `reply` names: a variant, or an included event with or without its prefixes.
pub fn answer<'e, 'a>(
    events: &'e [Event<'a>],
    reply: &TokenStream,
    errors: &mut Errors,
) -> Option<&'e Event<'a>> {
    let wanted = text(reply).replace("r#", "").replace(' ', "");
    if let Some(event) = events.iter().find(|event| event.name == wanted) {
        return Some(event);
    }
    let suffix = format!(".{wanted}");
    let remedy = match listed(events.iter().filter(|it| it.name.ends_with(&suffix)))[..] {
        [only] => return Some(only),
        [first, second, ..] => {
            let (first, second) = (&first.name, &second.name);
            errors.at(reply, format!("`{wanted}` is ambiguous; write `{first}` or `{second}`"));
            return None;
        }
        [] => match nearest(&wanted, events.iter().map(|event| event.name.as_str())) {
            Some(guess) => format!("did you mean `{guess}`?"),
            None => format!(
                "an answer is a message too, so add a variant such as `Answer({wanted})`, and name that"
            ),
        },
    };
    errors.at(reply, format!("`reply` names a variant, and there is no `{wanted}`; {remedy}"));
    None
}
