//! Messages as bytes, with their addresses translated.
//!
//! They are MessagePack, with variants and fields by name, so that two builds that disagree get an
//! error and not another value. An option is a list of none or one, since MessagePack would
//! confuse `Some(None)` with `None`.

mod decoder;
mod encoder;

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::decoder::Decoding;
use self::encoder::Encoding;
use super::wire::Address;
use crate::ActorRef;

/// How deep the values in a message may nest. Encoding and decoding recurse, so this bounds the
/// stack.
pub const MAX_NESTING: u32 = 128;

type Outward<'a> = &'a mut dyn FnMut(ActorRef) -> Result<Address, String>;
type Inward<'a> = &'a mut dyn FnMut(Address) -> Result<ActorRef, String>;

/// `M`'s side of serde, so that a node's other methods need no bounds.
pub struct Codec<M> {
    pub encode: fn(&M, &mut Vec<u8>, Outward) -> Result<(), String>,
    pub decode: fn(&[u8], Inward) -> Result<M, String>,
}

impl<M: Serialize + DeserializeOwned> Codec<M> {
    pub fn new() -> Self {
        Self { encode, decode }
    }
}

/// What the wrappers around one message's serializer or deserializer share.
struct Walk<F> {
    translate: RefCell<F>,
    depth: Cell<u32>,
}

impl<F> Walk<F> {
    fn new(translate: F) -> Self {
        Self { translate: RefCell::new(translate), depth: Cell::new(0) }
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

/// An [`Address`] inside a message: whether it is the sender's, and its number.
#[derive(Serialize, Deserialize)]
struct Packed(bool, u64);

impl From<Address> for Packed {
    fn from(address: Address) -> Self {
        match address {
            Address::Mine(number) => Self(true, number),
            Address::Yours(number) => Self(false, number),
        }
    }
}

impl From<Packed> for Address {
    fn from(Packed(is_mine, number): Packed) -> Self {
        if is_mine { Self::Mine(number) } else { Self::Yours(number) }
    }
}

fn encode<M: Serialize>(message: &M, to: &mut Vec<u8>, translate: Outward) -> Result<(), String> {
    let mut serializer = rmp_serde::Serializer::new(to).with_struct_map();
    shielded(|| message.serialize(Encoding(&mut serializer, &Walk::new(translate))))
}

fn decode<M: DeserializeOwned>(bytes: &[u8], translate: Inward) -> Result<M, String> {
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes);
    shielded(|| M::deserialize(Decoding(&mut deserializer, &Walk::new(translate))))
}

/// A panic in a user's impl costs one message, and not the rest of its batch.
fn shielded<T, E: ToString>(act: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    let result = catch_unwind(AssertUnwindSafe(act)).map_err(|_| "its serde impl panicked")?;
    result.map_err(|error| error.to_string())
}
