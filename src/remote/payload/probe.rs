//! Looking into a type that has only `Deserialize`.
//!
//! Serde tells a type's names only to a deserializer. So this one follows one path into the type at
//! a time, notes what it finds there, and fails.

use std::any::type_name;
use std::cell::Cell;
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem::discriminant;

use serde::de::value::MapDeserializer;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, IntoDeserializer, MapAccess,
    SeqAccess, VariantAccess, Visitor,
};

use super::{MAX_NESTING, Name};
use crate::runtime::shielded;

/// Whether a type tries variants until one fits, instead of reading the name of one.
pub fn is_untagged<T: DeserializeOwned>() -> bool {
    let outcome = shielded(|| T::deserialize(no_fields::<Stop>()).map(drop));
    !matches!(outcome, Some(Err(Stop::WantsName)))
}

pub fn no_fields<'de, E: de::Error>() -> MapDeserializer<'de, std::iter::Empty<((), ())>, E> {
    MapDeserializer::new(std::iter::empty())
}

#[derive(Clone, Copy)]
pub enum Step {
    Item(usize),
    Member(Name),
    Identify(Name),
}

/// A type in Rust, its name in serde, and one of its variants or nothing.
pub type TypeId = (Name, Name, Name);

#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    Items(TypeId, usize),
    /// Variants or fields. The names of one are next to each other.
    Members(TypeId, &'static [Name]),
    /// What is alike for the names of one member.
    Identity(u64),
}

pub fn follow<T: DeserializeOwned>(path: &[Step]) -> Option<Found> {
    let found = Cell::new(None);
    if path.len() <= MAX_NESTING as usize {
        shielded(|| {
            drop(T::deserialize(Probe {
                path: Some(path),
                found: &found,
                of_enum: "",
                variants_left: 4,
            }))
        });
    }
    found.get()
}

#[derive(Debug, thiserror::Error)]
#[error("the probe has stopped")]
enum Stop {
    WantsName,
    Otherwise,
}

impl de::Error for Stop {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self::Otherwise
    }

    fn invalid_type(_: de::Unexpected, _: &dyn de::Expected) -> Self {
        Self::WantsName
    }

    fn missing_field(_: Name) -> Self {
        Self::WantsName
    }
}

#[derive(Clone, Copy)]
struct Probe<'a> {
    /// `None` off the path, where it makes any value, to get to the next item of a tuple.
    path: Option<&'a [Step]>,
    found: &'a Cell<Option<Found>>,
    /// The name of the enum that it has entered last.
    of_enum: Name,
    /// How many more variants it may make off the path, since a type may recurse without end.
    variants_left: u8,
}

/// A probe inside a value, and the step that it takes there. Off the path, this counts the items
/// that are left.
struct Inside<'a>(Probe<'a>, Step);

impl<'a> Probe<'a> {
    fn enter(self, found: Found, off_path: Step) -> Result<Inside<'a>, Stop> {
        match self.path {
            None => Ok(Inside(self, off_path)),
            Some([step, rest @ ..]) => Ok(Inside(Self { path: Some(rest), ..self }, *step)),
            Some([]) => self.stop(Some(found)),
        }
    }

    fn items<V>(self, variant: Name, count: usize) -> Result<Inside<'a>, Stop> {
        self.enter(Found::Items((type_name::<V>(), "", variant), count), Step::Item(count))
    }

    fn fields<'de, V: Visitor<'de>>(
        self,
        (name, variant): (Name, Name),
        fields: &'static [Name],
        it: V,
    ) -> Result<V::Value, Stop> {
        let found = Found::Members((type_name::<V::Value>(), name, variant), fields);
        let inside = self.enter(found, Step::Item(fields.len()))?;
        if self.path.is_none() { it.visit_seq(inside) } else { it.visit_map(inside) }
    }

    fn stop<T>(self, found: Option<Found>) -> Result<T, Stop> {
        self.found.set(found);
        Err(Stop::Otherwise)
    }
}

macro_rules! make_any {
    ($($visit:ident($($value:expr)?): $($method:ident)*;)*) => {$(
        make_any!(@ $visit ($($value)?) $($method)*);
    )*};
    (@ $visit:ident $value:tt $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
            visitor.$visit $value
        }
    )*};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Stop;

    make_any! {
        visit_bool(false): deserialize_bool;
        visit_u8(1): deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
            deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
            deserialize_f32 deserialize_f64;
        visit_char('1'): deserialize_char;
        // Times and ids are the commonest types that take only some values.
        visit_str("2000-01-01T00:00:00Z"): deserialize_str deserialize_string deserialize_identifier;
        visit_bytes(&[1; 16]): deserialize_bytes deserialize_byte_buf;
        visit_unit(): deserialize_unit deserialize_any deserialize_ignored_any;
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: Name, it: V) -> Result<V::Value, Stop> {
        it.visit_unit()
    }

    fn deserialize_option<V: Visitor<'de>>(self, it: V) -> Result<V::Value, Stop> {
        if self.path.is_none() {
            it.visit_none()
        } else {
            it.visit_some(self.items::<V::Value>("", 1)?.0)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: Name, it: V) -> Result<V::Value, Stop> {
        it.visit_newtype_struct(self.items::<V::Value>("", 1)?.0)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, it: V) -> Result<V::Value, Stop> {
        self.deserialize_tuple(usize::from(self.path.is_some()), it)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, count: usize, it: V) -> Result<V::Value, Stop> {
        self.deserialize_tuple_struct("", count, it)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: Name,
        count: usize,
        it: V,
    ) -> Result<V::Value, Stop> {
        it.visit_seq(self.items::<V::Value>(name, count)?)
    }

    fn deserialize_map<V: Visitor<'de>>(self, it: V) -> Result<V::Value, Stop> {
        if self.path.is_none() {
            it.visit_map(no_fields())
        } else {
            it.visit_map(self.items::<V::Value>("", 2)?)
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: Name,
        fields: &'static [Name],
        it: V,
    ) -> Result<V::Value, Stop> {
        self.fields((name, ""), fields, it)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: Name,
        variants: &'static [Name],
        it: V,
    ) -> Result<V::Value, Stop> {
        let variants_left = self.variants_left.checked_sub(self.path.is_none().into());
        let probe =
            Self { of_enum: name, variants_left: variants_left.ok_or(Stop::Otherwise)?, ..self };
        let found = Found::Members((type_name::<V::Value>(), name, ""), variants);
        it.visit_enum(probe.enter(found, Step::Member(variants.first().ok_or(Stop::Otherwise)?))?)
    }

    /// The compact forms of addresses and ids are the ones that take any numbers.
    fn is_human_readable(&self) -> bool {
        self.path.is_some()
    }
}

impl Inside<'_> {
    fn name(&self) -> Name {
        if let Step::Member(name) | Step::Identify(name) = self.1 { name } else { "" }
    }

    fn identifier<'de, S: DeserializeSeed<'de>>(&self, seed: S) -> Result<S::Value, Stop> {
        if let Step::Item(_) = self.1 {
            return Err(Stop::Otherwise);
        }
        let member = seed.deserialize(IntoDeserializer::<Stop>::into_deserializer(self.name()))?;
        let Step::Identify(_) = self.1 else { return Ok(member) };
        // The derive makes an enum of a type's members. A hand-written impl may use anything.
        let is_derived = type_name::<S::Value>().ends_with("::__Field");
        let identity = BuildHasherDefault::<DefaultHasher>::new().hash_one(discriminant(&member));
        self.0.stop(is_derived.then_some(Found::Identity(identity)))
    }
}

impl<'de> SeqAccess<'de> for Inside<'_> {
    type Error = Stop;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        match &mut self.1 {
            Step::Item(before @ 1..) => {
                *before -= 1;
                seed.deserialize(Probe { path: None, ..self.0 }).map(Some)
            }
            _ if self.0.path.is_none() => Ok(None),
            _ => seed.deserialize(self.0).and(Err(Stop::Otherwise)),
        }
    }
}

impl<'de> MapAccess<'de> for Inside<'_> {
    type Error = Stop;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        self.identifier(seed).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Stop> {
        seed.deserialize(self.0).and(Err(Stop::Otherwise))
    }

    fn next_entry_seed<K: DeserializeSeed<'de>, S: DeserializeSeed<'de>>(
        &mut self,
        key: K,
        value: S,
    ) -> Result<Option<(K::Value, S::Value)>, Stop> {
        match self.1 {
            Step::Item(0) => self.next_value_seed(key).map(|_| None),
            _ => self.next_value_seed(value).map(|_| None),
        }
    }
}

impl<'de> EnumAccess<'de> for Inside<'_> {
    type Error = Stop;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Stop> {
        Ok((self.identifier(seed)?, self))
    }
}

impl<'de> VariantAccess<'de> for Inside<'_> {
    type Error = Stop;

    fn unit_variant(self) -> Result<(), Stop> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        seed.deserialize(self.0)
    }

    fn tuple_variant<V: Visitor<'de>>(self, count: usize, it: V) -> Result<V::Value, Stop> {
        self.0.deserialize_tuple_struct(self.name(), count, it)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [Name],
        it: V,
    ) -> Result<V::Value, Stop> {
        self.0.fields((self.0.of_enum, self.name()), fields, it)
    }
}
