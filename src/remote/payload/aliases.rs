//! Finding the aliases in a message type.
//!
//! Serde lets a new build read an old name. For an old build to read a new one, the sender writes
//! all the names that it knows for that variant or field, and the receiver picks its own.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;

use super::Name;
use super::probe::{Found, Step, TypeId, follow};

/// Goes before each name in a list of them. Unicode keeps it for programs' internal use, and text
/// that begins with it is sent with a second one.
pub const MARK: char = '\u{10FFFF}';

/// A member as a serializer sees it: its type's name, its variant if it is a field of one, and its own.
pub type Member = (Name, Name, Name);

/// The names to write for a member, by the path of each type that has it.
#[derive(Default)]
pub struct Aliases(BTreeMap<Member, BTreeMap<Name, Name>>);

impl Aliases {
    /// It leaks its strings, which serde wants static.
    pub fn of<T: DeserializeOwned>() -> Self {
        let (mut aliases, mut seen, mut paths) = (Self::default(), BTreeSet::new(), vec![vec![]]);
        while let Some(path) = paths.pop() {
            let then = |step| [&path[..], &[step]].concat();
            match follow::<T>(&path) {
                Some(Found::Items(id, count)) if seen.insert(id) => {
                    paths.extend((0..count).map(Step::Item).map(then));
                }
                Some(Found::Members(id, names)) if seen.insert(id) => {
                    let members = Vec::from_iter(
                        names.iter().map(|&name| (follow::<T>(&then(Step::Identify(name))), name)),
                    );
                    for same in members.chunk_by(|a, b| a.0.is_some() && a.0 == b.0) {
                        aliases.add(id, &Vec::from_iter(same.iter().map(|it| it.1)));
                        // A variant's fields are looked up under whichever name is its own.
                        paths.extend(same.iter().map(|it| then(Step::Member(it.1))));
                    }
                }
                _ => {}
            }
        }
        aliases.0.retain(|_, types| types.values().any(|names| names.starts_with(MARK)));
        aliases
    }

    fn add(&mut self, (rust_type, name, variant): TypeId, names: &[Name]) {
        let path = rust_type.split('<').next().unwrap_or(rust_type);
        for &own in names {
            let all = [own].into_iter().chain(names.iter().copied().filter(|&name| name != own));
            let list = all.flat_map(|name| [MARK].into_iter().chain(name.chars()));
            let list = if names.len() > 1 { String::from_iter(list).leak() } else { own };
            self.0.entry((name, variant, own)).or_default().insert(path, list);
        }
    }

    /// `value` is the Rust type that is being written, perhaps inside a pointer.
    #[inline(always)]
    pub fn all_names(&self, member: Member, value: Name) -> Name {
        if self.0.is_empty() { member.2 } else { self.find(member, value).unwrap_or(member.2) }
    }

    fn find(&self, member: Member, value: Name) -> Option<Name> {
        let types = self.0.get(&member)?;
        types.iter().find(|&(path, _)| types.len() == 1 || value.contains(path)).map(|it| *it.1)
    }
}

/// Text as it was before it was written; of a list of names, the first that is `known`.
#[inline(always)]
pub fn pick<'a>(text: &'a str, known: &[Name]) -> &'a str {
    if text.starts_with(MARK) { pick_marked(text, known) } else { text }
}

#[cold]
fn pick_marked<'a>(text: &'a str, known: &[Name]) -> &'a str {
    names_in(text).find(|name| known.contains(name)).or(names_in(text).next()).unwrap_or(text)
}

/// The names in a list of them, or other text as it was before it was written.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let rest = text.strip_prefix(MARK);
    let is_list = rest.is_some_and(|rest| !rest.starts_with(MARK));
    rest.unwrap_or(text).split(move |character| is_list && character == MARK)
}
