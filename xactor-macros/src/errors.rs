//! Collects mistakes, so that one compile reports them all.

use std::collections::HashSet;
use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;

use crate::lists::listed;

#[derive(Default)]
pub struct Errors {
    errors: Vec<syn::Error>,
    /// A row with several sources or triggers would repeat its mistake for each.
    seen: HashSet<String>,
}

impl Errors {
    /// Reports a mistake that underlines `tokens`.
    pub fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn push(&mut self, error: syn::Error) {
        if self.seen.insert(format!("{:?} {error}", error.span())) {
            self.errors.push(error);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.errors.is_empty()
    }

    pub fn into_tokens(self) -> TokenStream {
        self.errors.into_iter().map(syn::Error::into_compile_error).collect()
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = (name.len() / 3).max(1) + usize::from(name.len() > 3);
    let name = listed(name.to_lowercase().chars());
    let close = candidates.into_iter().filter(|other| other.len().abs_diff(name.len()) <= allowed);
    let scored = close.map(|other| (edit_distance(&name, &other.to_lowercase()), other));
    scored
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, other)| other)
}

fn edit_distance(from: &[char], to: &str) -> usize {
    let mut row = listed(0..=from.len());
    for wanted in to.chars() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (at, &found) in from.iter().enumerate() {
            let replaced = diagonal + usize::from(found != wanted);
            diagonal = row[at + 1];
            row[at + 1] = replaced.min(row[at] + 1).min(diagonal + 1);
        }
    }
    row[from.len()]
}

/// `a`, `b` and `c`, cut short where a reader would give up.
pub fn list(names: impl IntoIterator<Item = impl Display>) -> String {
    const SHOWN: usize = 12;
    let mut names = listed(names.into_iter().map(|name| format!("`{name}`")));
    if names.len() > SHOWN {
        let more = names.len() - SHOWN + 1;
        names.splice(SHOWN - 1.., [format!("{more} more")]);
    }
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_what_is_close() {
        let states = ["Locked", "Unlocked", "Broken"];
        assert_eq!(nearest("Unlokced", states), Some("Unlocked"));
        assert_eq!(nearest("locked", states), Some("Locked"));
        assert_eq!(nearest("Open", states), None);
    }

    #[test]
    fn lists_read_as_prose() {
        assert_eq!(list(["a"]), "`a`");
        assert_eq!(list(["a", "b", "c"]), "`a`, `b` and `c`");
        assert!(list(0..40).ends_with("`10` and 29 more"));
    }
}
