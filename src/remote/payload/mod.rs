//! Messages as bytes, with their addresses translated.
//!
//! They are MessagePack, with variants and fields by name, so that two builds that disagree get an
//! error and not another value. Every array begins with its [`Shape`], so that options and
//! addresses can be told from lists even where the type asks for "any value", as `untagged` does.

mod decoder;
mod encoder;

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::decoder::Decoding;
use self::encoder::Encoding;
use super::wire::{self, Address};
use crate::{ActorRef, Message};

/// How deep the values in a message may nest. Encoding and decoding recurse, so this bounds the
/// stack.
const MAX_NESTING: u32 = 128;

/// Serde's buffers claim to be human-readable whatever the format is, and a value must be read in
/// the form that it was written in.
const IS_HUMAN_READABLE: bool = true;

type Outward<'a> = &'a mut dyn FnMut(ActorRef) -> Result<Address, String>;
type Inward<'a> = &'a mut dyn FnMut(Address) -> Result<ActorRef, String>;

/// `M`'s side of serde, so that a node's other methods need no bounds.
pub struct Codec<M> {
    pub encode: fn(&M, &mut Vec<u8>, Outward) -> Result<(), String>,
    pub decode: fn(&[u8], Inward) -> Result<M, String>,
}

impl<M: Message + Serialize + DeserializeOwned> Codec<M> {
    pub fn new() -> Self {
        Self { encode, decode }
    }
}

/// What the wrappers around one message's serializer or deserializer share.
struct Walk<F> {
    translate: RefCell<F>,
    depth: Cell<u32>,
    /// Serde may have buffered a value, to read it again without the wrappers.
    is_buffered: Cell<bool>,
}

impl<F> Walk<F> {
    fn new(translate: F) -> Self {
        Self {
            translate: RefCell::new(translate),
            depth: Cell::new(0),
            is_buffered: Cell::new(false),
        }
    }

    fn nested<T, E>(
        &self,
        error: fn(String) -> E,
        visit: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let depth = self.depth.get();
        if depth == MAX_NESTING {
            return Err(error(format!("its values nest more than {MAX_NESTING} deep")));
        }
        self.depth.set(depth + 1);
        let result = visit();
        self.depth.set(depth);
        result
    }
}

/// The first element of an array, which says what the rest is.
struct Shape;

impl Shape {
    const LIST: u8 = 0;
    const NONE: u8 = 1;
    const SOME: u8 = 2;
    /// The number of one of the sender's actors.
    const MINE: u8 = 3;
    /// The number of one of the receiver's.
    const YOURS: u8 = 4;
}

/// The variant's index goes first, since serde's form need not name it.
fn encode<M: Message + Serialize>(
    message: &M,
    to: &mut Vec<u8>,
    translate: Outward,
) -> Result<(), String> {
    wire::append(to, &message.index());
    serialize(message, to, translate)
}

fn serialize(message: &impl Serialize, to: impl Write, translate: Outward) -> Result<(), String> {
    let mut serializer = rmp_serde::Serializer::new(to).with_struct_map();
    shielded(|| message.serialize(Encoding(&mut serializer, &Walk::new(translate))))
}

fn decode<M: Message + Serialize + DeserializeOwned>(
    bytes: &[u8],
    translate: Inward,
) -> Result<M, String> {
    let (index, bytes) =
        postcard::take_from_bytes::<usize>(bytes).map_err(|_| "it names no variant")?;
    let mut translated = Vec::new();
    let mut translate = |address| translate(address).inspect(|&actor| translated.push(actor));
    let walk = Walk::<Inward>::new(&mut translate);
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes);
    let message = shielded(|| M::deserialize(Decoding(&mut deserializer, &walk)))?;
    if message.index() != index {
        return Err(format!("it reads as `{}`, which was not sent", M::NAMES[message.index()]));
    }
    if walk.is_buffered.get() {
        check_addresses(&message, translated)?;
    }
    Ok(message)
}

/// From its buffer, serde reads a number as an address as readily as the reverse. So the message
/// must turn out to hold the very addresses that were translated for it.
fn check_addresses(message: &impl Serialize, mut translated: Vec<ActorRef>) -> Result<(), String> {
    let mut held = Vec::new();
    serialize(message, io::sink(), &mut |actor| {
        held.push(actor);
        Ok(Address::Mine(0))
    })?;
    held.sort_unstable();
    translated.sort_unstable();
    if held != translated {
        return Err(
            "an `untagged`, `tag` or `flatten` type confuses a number and an address".into()
        );
    }
    Ok(())
}

/// A panic in a user's impl costs one message, and not the rest of its batch.
fn shielded<T, E: ToString>(act: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    let result = catch_unwind(AssertUnwindSafe(act)).map_err(|_| "its serde impl panicked")?;
    result.map_err(|error| error.to_string())
}
