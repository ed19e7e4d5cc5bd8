//! Decoding structs and enums, which another build may have with other members.
//!
//! Fields that this build lacks are passed over. Those that the sender lacks are left to serde's
//! defaults, even all of a variant's.

use std::fmt;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny, MapAccess, SeqAccess,
    VariantAccess, Visitor, value,
};

use super::Name;
use super::aliases::pick;
use super::decoder::{Decoding, required};
use super::probe::no_fields;

/// A struct's visitor or its map, with the names of its fields.
pub struct Struct<'w, 'f, T>(pub Decoding<'w, 'f, T>, pub &'static [Name]);

impl<'de, V: Visitor<'de>> Visitor<'de> for Struct<'_, '_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        let Self(Decoding(visitor, walk), fields) = self;
        visitor.visit_map(Struct(Decoding(map, walk), fields))
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<V::Value, A::Error> {
        let value = self.0.visit_seq(&mut array)?;
        while array.next_element::<IgnoredAny>()?.is_some() {}
        Ok(value)
    }

    /// It was a unit struct.
    fn visit_unit<E: Error>(self) -> Result<V::Value, E> {
        self.visit_map(no_fields())
    }
}

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for Struct<'_, '_, V> {
    type Value = V::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        inner.deserialize_any(self)
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Struct<'_, '_, A> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let Self(Decoding(map, _), fields) = self;
        map.next_key_seed(Key(seed, fields))
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.0.next_value_seed(seed)
    }
}

#[inline]
fn identifier<'de, E>(names: &'de str, known: &[Name]) -> BorrowedStrDeserializer<'de, E> {
    BorrowedStrDeserializer::new(pick(names, known))
}

/// Gives a field's name to its seed.
struct Key<S>(S, &'static [Name]);

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Key<S> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, inner: D) -> Result<S::Value, D::Error> {
        inner.deserialize_str(self)
    }
}

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for Key<S> {
    type Value = S::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a field")
    }

    #[inline]
    fn visit_borrowed_str<E: Error>(self, names: &'de str) -> Result<S::Value, E> {
        self.0.deserialize(identifier(names, self.1))
    }
}

/// An enum's visitor, with the names of its variants.
pub struct Enum<'w, 'f, V>(pub Decoding<'w, 'f, V>, pub &'static [Name]);

impl<'de, V: Visitor<'de>> Enum<'_, '_, V> {
    #[inline]
    fn visit<A: MapAccess<'de>>(
        self,
        names: &'de str,
        content: Option<A>,
    ) -> Result<V::Value, A::Error> {
        let Self(Decoding(visitor, walk), variants) = self;
        visitor.visit_enum(Variant {
            name: identifier(names, variants),
            content: Decoding(content, walk),
        })
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Enum<'_, '_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_borrowed_str<E: Error>(self, names: &'de str) -> Result<V::Value, E> {
        self.visit(names, None::<value::MapDeserializer<'de, std::iter::Empty<((), ())>, E>>)
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<V::Value, A::Error> {
        self.visit(required(map.next_key())?, Some(map))
    }
}

struct Variant<'de, 'w, 'f, A: MapAccess<'de>> {
    name: BorrowedStrDeserializer<'de, A::Error>,
    /// The map whose next value it is; `None` if the sender's variant is a unit.
    content: Decoding<'w, 'f, Option<A>>,
}

impl<'de, 'w, 'f, A: MapAccess<'de>> EnumAccess<'de> for Variant<'de, 'w, 'f, A> {
    type Error = A::Error;
    type Variant = Decoding<'w, 'f, Option<A>>;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        Ok((seed.deserialize(self.name)?, self.content))
    }
}

impl<'de, A: MapAccess<'de>> VariantAccess<'de> for Decoding<'_, '_, Option<A>> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.map_or(Ok(()), |mut map| map.next_value::<IgnoredAny>().map(drop))
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        match self.0 {
            Some(mut map) => map.next_value_seed(Decoding(seed, self.1)),
            None => seed.deserialize(no_fields()),
        }
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, A::Error> {
        match self.0 {
            Some(_) => self.struct_variant(&[], visitor),
            None => visitor.visit_seq(value::SeqDeserializer::new(std::iter::empty::<()>())),
        }
    }

    #[inline]
    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [Name],
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        match self.0 {
            Some(mut map) => map.next_value_seed(Struct(Decoding(visitor, self.1), fields)),
            None => visitor.visit_map(no_fields()),
        }
    }
}
