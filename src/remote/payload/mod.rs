//! Messages as bytes, with their addresses translated.
//!
//! They are MessagePack, with variants and fields by name, so that two builds may differ in
//! them. Every array begins with its [`Shape`], so that options and
//! addresses can be told from lists even where the type asks for "any value", as `untagged` does.
//! After a message come [notes](renames::Note) on its maps.

mod aliases;
mod decoder;
mod encoder;
mod members;
mod probe;
#[cfg(test)]
mod rename_tests;
mod renames;

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::aliases::Aliases;
use self::decoder::Decoding;
use self::encoder::Encoding;
use self::renames::Noted;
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

type Name = &'static str;

/// `M`'s side of serde, so that a node's other methods need no bounds.
pub struct Codec<M> {
    /// The variants, as other nodes see them.
    pub variants: &'static [Name],
    pub encode: Encode<M>,
    pub decode: Decode<M>,
}

type Encode<M> = Box<dyn Fn(&M, &mut Vec<u8>, Outward) -> Result<(), String>>;
/// It is given the name of the variant that was sent, and the bytes after its index.
type Decode<M> = Box<dyn Fn(&str, &[u8], Inward) -> Result<M, String>>;

impl<M: Message + Serialize + DeserializeOwned + 'static> Codec<M> {
    pub fn new() -> Self {
        let form = Form::of::<M>();
        Self {
            variants: M::NAMES,
            encode: Box::new(|message, to, translate| {
                wire::append(to, &message.index());
                form.encode(message, to, translate)
            }),
            decode: Box::new(|sent, bytes, translate| form.decode(sent, bytes, translate)),
        }
    }
}

/// The index of a message's variant in its sender's enum, and the rest. Serde's form need not name
/// the variant.
#[inline]
pub fn split_variant(message: &[u8]) -> Option<(usize, &[u8])> {
    postcard::take_from_bytes(message).ok()
}

/// What serde makes of a message enum.
struct Form {
    aliases: Aliases,
    is_untagged: bool,
}

/// What the wrappers around one message's serializer or deserializer share.
struct Walk<F> {
    translate: RefCell<F>,
    aliases: &'static Aliases,
    depth: Cell<u32>,
    /// The Rust type of the value that was begun last.
    value: Cell<Name>,
    /// Serde may have buffered a value, to read it again without the wrappers.
    is_buffered: Cell<bool>,
    has_passed_over: Cell<bool>,
    /// How many maps have been begun.
    maps: Cell<u32>,
    notes: RefCell<Vec<Noted<'static>>>,
}

impl<F> Walk<F> {
    fn new(translate: F, aliases: &'static Aliases) -> Self {
        Self {
            aliases,
            translate: RefCell::new(translate),
            depth: Cell::new(0),
            value: Cell::new(""),
            is_buffered: Cell::new(false),
            has_passed_over: Cell::new(false),
            maps: Cell::new(0),
            notes: RefCell::default(),
        }
    }

    #[inline]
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
    /// The number of the sender's proxy, and the identity of the actor behind it.
    const RELAYED: u8 = 5;
    /// A list of bytes, as one value.
    const BYTES: u8 = 6;
}

impl Form {
    /// Worked out once for each type, since a simulation makes nodes by the million.
    fn of<M: DeserializeOwned + 'static>() -> &'static Self {
        static FORMS: Mutex<BTreeMap<TypeId, &Form>> = Mutex::new(BTreeMap::new());
        let mut forms = FORMS.lock().unwrap_or_else(PoisonError::into_inner);
        forms.entry(TypeId::of::<M>()).or_insert_with(|| {
            let is_untagged = probe::is_untagged::<M>();
            Box::leak(Box::new(Self { aliases: Aliases::of::<M>(), is_untagged }))
        })
    }

    fn encode<M: Serialize>(
        &'static self,
        message: &M,
        to: &mut Vec<u8>,
        translate: Outward,
    ) -> Result<(), String> {
        let mut serializer = rmp_serde::Serializer::new(&mut *to).with_struct_map();
        let walk = Walk::new(translate, &self.aliases);
        walk.value.set(std::any::type_name::<M>());
        shielded(|| message.serialize(Encoding(&mut serializer, &walk)))?;
        walk.notes.into_inner().iter().for_each(|note| wire::append(to, note));
        Ok(())
    }

    fn decode<M: Message + Serialize + DeserializeOwned>(
        &'static self,
        sent: &str,
        bytes: &[u8],
        translate: Inward,
    ) -> Result<M, String> {
        let mut translated = Vec::new();
        let mut translate =
            |address| translate(address).inspect(|&actor| translated.push((actor, address)));
        let walk = Walk::<Inward>::new(&mut translate, &self.aliases);
        // The result is handed on where it lies: a copy of one that was just written stalls.
        let result = read::<M>(bytes, &walk);
        let is_buffered = walk.is_buffered.get() || self.is_untagged;
        if let (Ok(message), true) = (&result, is_buffered || walk.has_passed_over.get()) {
            let read_as = M::NAMES[message.index()];
            if self.is_untagged && read_as != sent {
                return Err(format!("it reads as `{read_as}`, which was not sent"));
            }
            self.check(message, bytes, translated, is_buffered)?;
        }
        result
    }

    /// Writes a message again, to see whether serde has made something else of what was sent.
    #[cold]
    fn check<M: Serialize + DeserializeOwned>(
        &'static self,
        message: &M,
        sent: &[u8],
        mut translated: Vec<(ActorRef, Address)>,
        is_buffered: bool,
    ) -> Result<(), String> {
        translated.sort_unstable_by_key(|it| it.0);
        let (mut held, mut again) = (Vec::new(), Vec::with_capacity(sent.len()));
        self.encode(message, &mut again, &mut |actor| {
            held.push(actor);
            let found = translated.binary_search_by_key(&actor, |it| it.0);
            Ok(found.map_or(Address::Mine(0), |at| translated[at].1))
        })?;
        let reads_alike = |bytes: &[u8]| {
            self.length_when_read::<M>(bytes).is_ok_and(|it| self.length(message) == Ok(it))
        };

        // From its buffer, serde reads a number as an address as readily as the reverse. So the
        // message must hold only addresses that were translated for it, and those only as addresses.
        held.sort_unstable();
        let mut rest = translated.iter();
        let are_sound = held.iter().all(|actor| rest.any(|it| it.0 == *actor))
            // The others are in fields that were passed over, unless longer numbers for them show.
            && (held.len() == translated.len() || reads_alike(sent));
        if is_buffered && !are_sound {
            return Err(
                "an `untagged`, `tag` or `flatten` type confuses a number and an address".into()
            );
        }
        if again == sent { Ok(()) } else { renames::check(sent, &again, reads_alike) }
    }

    /// The length of what `bytes` are read as, if their addresses are the longest numbers.
    fn length_when_read<M: Serialize + DeserializeOwned>(
        &'static self,
        bytes: &[u8],
    ) -> Result<usize, String> {
        let mut longest = (0..).map(|nth| ActorRef::from_address(u64::MAX - nth));
        let mut translate = |_| longest.next().ok_or_else(String::new);
        self.length(&read::<M>(bytes, &Walk::new(&mut translate, &self.aliases))?)
    }

    /// A message's length, with all its addresses alike.
    fn length<M: Serialize>(&'static self, message: &M) -> Result<usize, String> {
        let mut bytes = Vec::new();
        self.encode(message, &mut bytes, &mut |_| Ok(Address::Mine(0)))?;
        Ok(bytes.len())
    }
}

#[inline(always)]
fn read<M: DeserializeOwned>(bytes: &[u8], walk: &Walk<Inward>) -> Result<M, String> {
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes);
    shielded(|| M::deserialize(Decoding(&mut deserializer, walk)))
}

/// A panic in a user's impl costs one message, and not the rest of its batch.
#[inline]
fn shielded<T, E: ToString>(act: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    let result = catch_unwind(AssertUnwindSafe(act)).map_err(|_| "its serde impl panicked")?;
    result.map_err(|error| error.to_string())
}
