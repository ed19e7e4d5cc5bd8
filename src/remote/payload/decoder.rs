//! A deserializer that translates addresses, and passes the rest on.

use std::fmt;

use serde::de::value::SeqDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, Error, IntoDeserializer, MapAccess, SeqAccess, Visitor,
};

use super::aliases::pick;
use super::members::{Enum, Struct};
use super::{IS_HUMAN_READABLE, Inward, Name, Shape, Walk};
use crate::ActorRef;
use crate::remote::wire::{Address, Identity};

/// Wraps a deserializer, and each visitor, seed and access that could lead to an address.
pub struct Decoding<'w, 'f, T>(pub T, pub &'w Walk<Inward<'f>>);

macro_rules! pass_on {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(
            self,
            $($argument: $type,)*
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            self.0.$method($($argument,)* Decoding(visitor, self.1))
        }
    )*};
}

/// Asked for a sequence, MessagePack would make one of bytes, whose first is no [`Shape`].
macro_rules! take_as_it_is {
    ($($method:ident($($type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Result<V::Value, D::Error> {
            self.0.deserialize_any(Decoding(visitor, self.1))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Decoding<'_, '_, D> {
    type Error = D::Error;

    pass_on! {
        deserialize_bool() deserialize_char() deserialize_f32() deserialize_f64()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_unit() deserialize_unit_struct(name: Name) deserialize_identifier()
        deserialize_map()
    }

    take_as_it_is! {
        deserialize_option() deserialize_seq() deserialize_tuple(usize)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: Name,
        fields: &'static [Name],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_any(Struct(Decoding(visitor, self.1), fields))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: Name,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.deserialize_struct(name, &[], visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: Name,
        variants: &'static [Name],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_any(Enum(Decoding(visitor, self.1), variants))
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.1.is_buffered.set(true);
        self.0.deserialize_any(Decoding(visitor, self.1))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.1.has_passed_over.set(true);
        self.0.deserialize_ignored_any(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: Name,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        if name == ActorRef::SERDE_NAME {
            self.0.deserialize_any(Addressed(Decoding(visitor, self.1)))
        } else {
            self.0.deserialize_newtype_struct(name, Decoding(visitor, self.1))
        }
    }

    fn is_human_readable(&self) -> bool {
        IS_HUMAN_READABLE
    }
}

macro_rules! visit_plain {
    ($($method:ident($type:ty))*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<V::Value, E> {
            self.0.$method(value)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Decoding<'_, '_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    visit_plain! {
        visit_bool(bool) visit_char(char) visit_f32(f32) visit_f64(f64)
        visit_i8(i8) visit_i16(i16) visit_i32(i32) visit_i64(i64) visit_i128(i128)
        visit_u8(u8) visit_u16(u16) visit_u32(u32) visit_u64(u64) visit_u128(u128)
        visit_bytes(&[u8]) visit_borrowed_bytes(&'de [u8])
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<V::Value, E> {
        self.0.visit_borrowed_str(pick(text, &[]))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        self.0.visit_map(Decoding(map, self.1))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<V::Value, A::Error> {
        match required(array.next_element())? {
            Shape::LIST => self.0.visit_seq(Decoding(array, self.1)),
            Shape::BYTES => {
                let bytes: &[u8] = required(array.next_element())?;
                let mut list = SeqDeserializer::new(bytes.iter().copied());
                let value = self.0.visit_seq(&mut list)?;
                list.end().map(|()| value)
            }
            Shape::NONE => self.0.visit_none(),
            Shape::SOME => required(array.next_element_seed(Decoding(Present(self.0), self.1))),
            shape => self.visit_address(shape, array),
        }
    }

    fn visit_unit<E: Error>(self) -> Result<V::Value, E> {
        self.0.visit_unit()
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.1.nested(D::Error::custom, || self.0.visit_newtype_struct(Decoding(inner, self.1)))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Decoding<'_, '_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, inner: D) -> Result<S::Value, D::Error> {
        self.1.nested(D::Error::custom, || self.0.deserialize(Decoding(inner, self.1)))
    }
}

macro_rules! next {
    ($($method:ident -> $value:ty),*) => {$(
        fn $method<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<$value, A::Error> {
            self.0.$method(Decoding(seed, self.1))
        }
    )*

        fn size_hint(&self) -> Option<usize> {
            self.0.size_hint()
        }
    };
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Decoding<'_, '_, A> {
    type Error = A::Error;

    next!(next_element_seed -> Option<S::Value>);
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Decoding<'_, '_, A> {
    type Error = A::Error;

    next!(next_key_seed -> Option<S::Value>, next_value_seed -> S::Value);
}

pub fn required<T, E: Error>(element: Result<Option<T>, E>) -> Result<T, E> {
    element?.ok_or_else(|| E::custom("an array is cut short"))
}

impl<'de, V: Visitor<'de>> Decoding<'_, '_, V> {
    fn visit_address<A: SeqAccess<'de>>(
        self,
        shape: u8,
        mut rest: A,
    ) -> Result<V::Value, A::Error> {
        let mut next = || required(rest.next_element::<u64>());
        let address = match shape {
            Shape::MINE => Address::Mine(next()?),
            Shape::YOURS => Address::Yours(next()?),
            Shape::RELAYED => {
                let (number, node, incarnation) = (next()?, next()? as u32, next()?);
                Address::Relayed { number, home: Identity { node, incarnation, number: next()? } }
            }
            _ => return Err(Error::custom("an array is not of the expected shape")),
        };
        let actor = self.1.translate.borrow_mut()(address).map_err(A::Error::custom)?;
        self.0.visit_newtype_struct(actor.address().into_deserializer())
    }
}

/// Gives an address's visitor nothing else, as it would take a list of one number too.
struct Addressed<'w, 'f, V>(Decoding<'w, 'f, V>);

impl<'de, V: Visitor<'de>> Visitor<'de> for Addressed<'_, '_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an address")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<V::Value, A::Error> {
        self.0.visit_address(required(array.next_element())?, array)
    }
}

/// Gives an option's visitor its value.
struct Present<V>(V);

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for Present<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.0.visit_some(inner)
    }
}
