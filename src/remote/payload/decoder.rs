//! A deserializer that translates addresses, and passes the rest on.

use std::fmt;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error, IntoDeserializer, MapAccess,
    SeqAccess, VariantAccess, Visitor,
};

use super::{Inward, Packed, Walk};
use crate::ActorRef;

/// Wraps a deserializer, and each visitor, seed and access that could lead to an address.
pub struct Decoding<'w, 'f, T>(pub T, pub &'w Walk<Inward<'f>>);

type Name = &'static str;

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

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Decoding<'_, '_, D> {
    type Error = D::Error;

    pass_on! {
        deserialize_bool() deserialize_char() deserialize_f32() deserialize_f64()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_unit() deserialize_unit_struct(name: Name) deserialize_identifier()
        deserialize_seq() deserialize_map() deserialize_tuple(length: usize)
        deserialize_tuple_struct(name: Name, length: usize)
        deserialize_struct(name: Name, fields: &'static [Name])
        deserialize_enum(name: Name, variants: &'static [Name])
    }

    /// Serde would buffer the value and read it again without this wrapper, so an address in it
    /// would go untranslated.
    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, D::Error> {
        Err(Error::custom("types that need `deserialize_any`, as `untagged` does, cannot be sent"))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, D::Error> {
        Err(Error::custom("it has a field that this node does not know"))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.deserialize_seq(Optional(Some(visitor)))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: Name,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        if name != ActorRef::SERDE_NAME {
            return self.0.deserialize_newtype_struct(name, Decoding(visitor, self.1));
        }
        let address = Packed::deserialize(self.0)?.into();
        let actor = self.1.translate.borrow_mut()(address).map_err(D::Error::custom)?;
        visitor.visit_newtype_struct(actor.address().into_deserializer())
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! visit_plain {
    ($($method:ident($type:ty))*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<V::Value, E> {
            self.0.$method(value)
        }
    )*};
}

macro_rules! visit_nested {
    ($($method:ident($access:ident))*) => {$(
        fn $method<A: $access<'de>>(self, access: A) -> Result<V::Value, A::Error> {
            self.0.$method(Decoding(access, self.1))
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
        visit_str(&str) visit_borrowed_str(&'de str)
        visit_bytes(&[u8]) visit_borrowed_bytes(&'de [u8])
    }

    visit_nested! { visit_seq(SeqAccess) visit_map(MapAccess) visit_enum(EnumAccess) }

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

impl<'de, 'w, 'f, A: EnumAccess<'de>> EnumAccess<'de> for Decoding<'w, 'f, A> {
    type Error = A::Error;
    type Variant = Decoding<'w, 'f, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let (name, variant) = self.0.variant_seed(seed)?;
        Ok((name, Decoding(variant, self.1)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Decoding<'_, '_, A> {
    type Error = A::Error;

    pass_on! { tuple_variant(length: usize) struct_variant(fields: &'static [Name]) }

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.0.newtype_variant_seed(Decoding(seed, self.1))
    }
}

/// Reads a list of none or one for an option's visitor, which it holds until that is used.
struct Optional<V>(Option<V>);

impl<V> Optional<V> {
    fn take<E: Error>(&mut self) -> Result<V, E> {
        self.0.take().ok_or_else(|| E::custom("an option was read twice"))
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Optional<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an option")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<V::Value, A::Error> {
        match list.next_element_seed(&mut self)? {
            Some(value) => Ok(value),
            None => self.take()?.visit_none(),
        }
    }
}

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for &mut Optional<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, inner: D) -> Result<V::Value, D::Error> {
        self.take()?.visit_some(inner)
    }
}
