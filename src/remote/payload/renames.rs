//! Finding a field that was renamed with no alias that a node can see.
//!
//! Serde hides the aliases in some types, and users forget others. The receiver then passes over
//! the new name, and gives the old one its default. That shows when what was sent is set beside
//! what was read.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rmpv::ValueRef;
use serde::{Deserialize, Serialize};

use super::aliases::{names_in, pick};

/// What a map's bytes do not show, after the number of that map in the message.
pub type Noted<'a> = (u32, Note<'a>);

#[derive(Serialize, Deserialize)]
pub enum Note<'a> {
    /// A field that `skip_serializing_if` left out.
    Skipped(&'a str),
    /// The keys in these places are no fields, but those of a flattened map.
    Data(Range<u32>),
}

/// The names in one map that only the sender has, and those that only the receiver has.
type Mismatch<'a> = (Vec<&'a str>, Vec<&'a str>);

/// Stands for the value of a skipped field. No message holds it otherwise.
const ABSENT: ValueRef = ValueRef::Ext(0, &[]);

/// Is paired with each key that is [data](Note::Data).
const DATA: ValueRef = ValueRef::Ext(1, &[]);

/// Refuses a message in which one struct had a field passed over and another made up.
///
/// `held` is what was read of `sent`, written again. `reads_alike` says whether other bytes are
/// read as the same.
pub fn check(sent: &[u8], held: &[u8], reads_alike: impl Fn(&[u8]) -> bool) -> Result<(), String> {
    let mut mismatches = BTreeSet::new();
    compare(&with_notes(sent)?, &with_notes(held)?, &mut mismatches);
    for (unknown, missing) in mismatches {
        // A name that is not the receiver's own may be one of its aliases. Serde refuses a field
        // that it knows if that comes twice.
        let mut unread = unknown.iter().filter(|name| {
            with_twice(sent, name, &missing).is_some_and(|bytes| reads_alike(&bytes))
        });
        let explained = unknown.len().saturating_sub(missing.len());
        if let Some(name) = unread.nth(explained) {
            let (name, missing) = (pick(name, &[]), pick(missing[0], &[]));
            return Err(format!(
                "it has a field `{name}` and no `{missing}`, as if one was renamed. Keep the old \
                 name with `#[serde(rename)]`, or add a field and remove one in two upgrades"
            ));
        }
    }
    Ok(())
}

fn compare<'a>(sent: &ValueRef<'a>, held: &ValueRef<'a>, found: &mut BTreeSet<Mismatch<'a>>) {
    match (sent, held) {
        (ValueRef::Array(sent), ValueRef::Array(held)) => {
            sent.iter().zip(held).for_each(|(sent, held)| compare(sent, held, found));
        }
        (ValueRef::Map(sent), ValueRef::Map(held)) => {
            let mut places = BTreeMap::new();
            for (at, (key, _)) in held.iter().enumerate() {
                for identity in identities(key) {
                    // Serde gives a flattened map the fields of a flattened `tag` enum too.
                    let place = places.entry(identity).or_insert(at);
                    *place = if data_key(key).is_some() { *place } else { at };
                }
            }
            let (mut unknown, mut missing) = (vec![], Vec::from_iter(held.iter().map(Some)));
            for (key, value) in sent {
                let place = identities(key).iter().find_map(|it| places.get(it).copied());
                if let Some(at) = place {
                    missing[at] = None;
                    compare(value, &held[at].1, found);
                }
                // A field that a flattened map has taken is as unknown as one that is passed over.
                if place.is_none_or(|at| data_key(&held[at].0).is_some()) && *value != ABSENT {
                    unknown.extend(text_of(key));
                }
            }
            let missing = Vec::from_iter(missing.iter().flatten().filter_map(|it| text_of(&it.0)));
            if !unknown.is_empty() && !missing.is_empty() {
                found.insert((unknown, missing));
            }
        }
        _ => {}
    }
}

/// What a key is known by: each of its names, or else its bytes.
fn identities<'a>(key: &ValueRef<'a>) -> Vec<Result<&'a str, Vec<u8>>> {
    let key = data_key(key).unwrap_or(key);
    text_of(key).map_or_else(|| vec![Err(write(key))], |text| names_in(text).map(Ok).collect())
}

/// The key itself, if it is marked as data.
fn data_key<'k, 'a>(key: &'k ValueRef<'a>) -> Option<&'k ValueRef<'a>> {
    match key {
        ValueRef::Array(pair) if pair.first() == Some(&DATA) => pair.get(1),
        _ => None,
    }
}

fn text_of<'a>(key: &ValueRef<'a>) -> Option<&'a str> {
    if let ValueRef::String(text) = key { text.into_str() } else { None }
}

/// A message, with its skipped fields put back, and its keys that are data marked.
fn with_notes(mut bytes: &[u8]) -> Result<ValueRef<'_>, String> {
    let mut value = rmpv::decode::read_value_ref(&mut bytes).map_err(|error| error.to_string())?;
    let mut notes = BTreeMap::<u32, Vec<_>>::new();
    while let Ok(((map, note), rest)) = postcard::take_from_bytes::<Noted>(bytes) {
        notes.entry(map).or_default().push(note);
        bytes = rest;
    }
    let mut number = 0;
    each_map(&mut value, &mut |map| {
        number += 1;
        // No key is marked twice, whatever the notes say, since that would nest without bound.
        let mut next = 0;
        for note in notes.remove(&number).unwrap_or_default() {
            match note {
                Note::Skipped(name) => map.push((name.into(), ABSENT)),
                Note::Data(Range { start, end }) => {
                    let places = next.max(start as usize)..end as usize;
                    for (key, _) in map.get_mut(places).unwrap_or_default() {
                        *key = ValueRef::Array(vec![DATA, std::mem::replace(key, ValueRef::Nil)]);
                    }
                    next = next.max(end as usize);
                }
            }
        }
    });
    Ok(value)
}

/// A message with the field `name` twice, in each map that has none of `missing`.
fn with_twice(mut bytes: &[u8], name: &str, missing: &[&str]) -> Option<Vec<u8>> {
    let mut value = rmpv::decode::read_value_ref(&mut bytes).ok()?;
    each_map(&mut value, &mut |map| {
        let find = |name| map.iter().find(|(key, _)| text_of(key) == Some(name));
        if missing.iter().all(|name| find(name).is_none()) {
            map.extend(find(name).cloned());
        }
    });
    Some(write(&value))
}

/// Visits maps in the order in which they begin, and nothing that `visit` adds.
fn each_map<'a>(
    value: &mut ValueRef<'a>,
    visit: &mut impl FnMut(&mut Vec<(ValueRef<'a>, ValueRef<'a>)>),
) {
    match value {
        ValueRef::Array(items) => items.iter_mut().for_each(|item| each_map(item, visit)),
        ValueRef::Map(map) => {
            let count = map.len();
            visit(map);
            for (key, value) in &mut map[..count] {
                each_map(key, visit);
                each_map(value, visit);
            }
        }
        _ => {}
    }
}

fn write(value: &ValueRef) -> Vec<u8> {
    let mut bytes = Vec::new();
    rmpv::encode::write_value_ref(&mut bytes, value).expect("a vector has room");
    bytes
}
