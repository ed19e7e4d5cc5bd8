//! JSON that keeps every value which serde can express.
//!
//! A value is written as serde_json would write it, unless that would lose something. Then it is an
//! object with one key that begins with `$`.
//!
//! | Value | Is written |
//! |---|---|
//! | `Some(None)`, `Some(())` | `{"$some": null}` |
//! | NaN, an infinity, an integer over 64 bits | `{"$float": "NaN"}`, `{"$int": "…"}` |
//! | Bytes | `{"$bytes": [1, 2]}` |
//! | A map, unless its keys are strings in order, with nothing to escape | `{"$map": [[key, value], …]}` |
//! | An address, in what an entity stores | `{"$actor": 5}` |

mod compound;
mod read;
mod write;

use serde::Serialize;
use serde::de::{DeserializeOwned, Error as _};
use serde_json::{Error, Value};

use self::write::Style;

/// How deep a value may nest. Each level takes some of the stack, to write, read or drop.
pub const MAX_DEPTH: usize = 1024;

const SOME: &str = "$some";
const FLOAT: &str = "$float";
const INTEGER: &str = "$int";
const BYTES: &str = "$bytes";
const MAP: &str = "$map";
pub const ACTOR: &str = "$actor";

pub fn to_text(value: &impl Serialize) -> Result<String, Error> {
    write::write(value, Style::Plain)
}

/// With a tag on each address, so that it can be found again.
#[cfg(feature = "entities")]
pub fn to_stored(value: &impl Serialize) -> Result<String, Error> {
    write::write(value, Style::Stored)
}

/// The first address in what [`to_stored`] wrote, with the text before and after its tag. No string
/// can look like one, since its quotation marks are escaped.
#[cfg(feature = "entities")]
pub fn split_at_address(text: &str) -> Option<(&str, crate::ActorRef, &str)> {
    text.match_indices(r#"{"$actor":"#).find_map(|(start, tag)| {
        let rest = &text[start + tag.len()..];
        let (number, after) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit())?);
        let address = crate::ActorRef::from_address(number.parse().ok()?);
        Some((&text[..start], address, after.strip_prefix('}')?))
    })
}

/// The same for equal values, in whatever order they have their fields and their hashed items.
/// Empty fields are left out, so that a new one with such a default changes nothing. It is only to
/// be compared, and may not be JSON.
pub fn to_canonical(value: &impl Serialize) -> Result<String, Error> {
    write::write(value, Style::Canonical)
}

pub fn from_value<T: DeserializeOwned>(value: Value) -> Result<T, Error> {
    T::deserialize(read::Reader(value))
}

/// As `serde_json::from_slice`, with this module's limit on nesting.
pub fn parse<T: DeserializeOwned>(text: &[u8]) -> Result<T, Error> {
    // A map in pairs takes three levels for one.
    if depth(text) > 3 * MAX_DEPTH {
        return Err(too_deep());
    }
    let mut parser = serde_json::Deserializer::from_slice(text);
    parser.disable_recursion_limit();
    T::deserialize(&mut parser).and_then(|value| parser.end().map(|()| value))
}

fn too_deep() -> Error {
    Error::custom(format!("it nests more than {MAX_DEPTH} deep"))
}

fn depth(text: &[u8]) -> usize {
    let (mut depth, mut deepest, mut in_string, mut is_escaped) = (0_usize, 0, false, false);
    for &byte in text {
        match byte {
            _ if std::mem::take(&mut is_escaped) => {}
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// The key and value of an object that has just one.
pub fn only_field(value: &Value) -> Option<(&str, &Value)> {
    let fields = value.as_object().filter(|fields| fields.len() == 1)?;
    fields.iter().next().map(|(key, value)| (key.as_str(), value))
}
