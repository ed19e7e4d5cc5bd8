//! From any value to JSON.

use serde::ser::{self, Serialize, Serializer};
use serde_json::{Error, Map, Value};

use super::{ACTOR, BYTES, FLOAT, INTEGER, MAP, MAX_DEPTH, SOME, only_field, too_deep};

#[derive(Clone, Copy)]
pub struct Writer {
    pub depth: usize,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    Canonical,
    Stored,
}

impl Writer {
    fn inner(self, value: &(impl Serialize + ?Sized)) -> Result<Value, Error> {
        if self.depth == MAX_DEPTH {
            return Err(too_deep());
        }
        value.serialize(Self { depth: self.depth + 1, ..self })
    }

    fn compound(self, variant: Option<&'static str>) -> Result<Compound, Error> {
        Ok(Compound { writer: self, variant, keys: Vec::new(), values: Vec::new() })
    }
}

fn tagged(tag: &str, value: Value) -> Value {
    Map::from_iter([(tag.to_owned(), value)]).into()
}

fn pairs(pairs: impl Iterator<Item = (Value, Value)>) -> Value {
    tagged(MAP, pairs.map(|(key, value)| Value::from(vec![key, value])).collect())
}

/// Keeps users' own keys from being taken for tags.
fn object(fields: Map<String, Value>) -> Value {
    match fields.len() == 1 && fields.keys().all(|key| key.starts_with('$')) {
        true => pairs(fields.into_iter().map(|(key, value)| (key.into(), value))),
        false => fields.into(),
    }
}

fn in_variant(variant: Option<&str>, value: Value) -> Value {
    match variant {
        Some(variant) => object(Map::from_iter([(variant.to_owned(), value)])),
        None => value,
    }
}

macro_rules! plain {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, value: $type) -> Result<Value, Error> {
            Ok(value.into())
        }
    )*};
}

macro_rules! compound {
    ($($method:ident($($type:ty),*) $variant_method:ident)*) => {$(
        fn $method(self, $(_: $type),*) -> Result<Compound, Error> {
            self.compound(None)
        }

        fn $variant_method(self, _: &str, _: u32, name: &'static str, _: usize) -> Result<Compound, Error> {
            self.compound(Some(name))
        }
    )*};
}

impl Serializer for Writer {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Compound;
    type SerializeTuple = Compound;
    type SerializeTupleStruct = Compound;
    type SerializeTupleVariant = Compound;
    type SerializeMap = Compound;
    type SerializeStruct = Compound;
    type SerializeStructVariant = Compound;

    plain! {
        serialize_bool(bool) serialize_str(&str)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
    }

    compound! {
        serialize_tuple_struct(&'static str, usize) serialize_tuple_variant
        serialize_struct(&'static str, usize) serialize_struct_variant
    }

    fn serialize_i128(self, value: i128) -> Result<Value, Error> {
        Ok(i64::try_from(value)
            .map_or_else(|_| tagged(INTEGER, value.to_string().into()), Value::from))
    }

    fn serialize_u128(self, value: u128) -> Result<Value, Error> {
        Ok(u64::try_from(value)
            .map_or_else(|_| tagged(INTEGER, value.to_string().into()), Value::from))
    }

    fn serialize_f32(self, value: f32) -> Result<Value, Error> {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Result<Value, Error> {
        Ok(if value.is_finite() { value.into() } else { tagged(FLOAT, value.to_string().into()) })
    }

    fn serialize_char(self, value: char) -> Result<Value, Error> {
        Ok(value.to_string().into())
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<Value, Error> {
        Ok(tagged(BYTES, value.into()))
    }

    fn serialize_none(self) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value, Error> {
        let value = value.serialize(self)?;
        let is_ambiguous =
            value.is_null() || only_field(&value).is_some_and(|(key, _)| key == SOME);
        Ok(if is_ambiguous { tagged(SOME, value) } else { value })
    }

    fn serialize_unit(self) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, name: &str) -> Result<Value, Error> {
        Ok(name.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &str,
        value: &T,
    ) -> Result<Value, Error> {
        let is_tagged = self.style == Style::Stored && name == crate::ActorRef::SERDE_NAME;
        self.inner(value).map(|value| if is_tagged { tagged(ACTOR, value) } else { value })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &str,
        value: &T,
    ) -> Result<Value, Error> {
        Ok(in_variant(Some(name), self.inner(value)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound, Error> {
        self.compound(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound, Error> {
        self.compound(None)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound, Error> {
        self.compound(None)
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<Value, Error> {
        let mut items =
            items.into_iter().map(|item| self.inner(&item)).collect::<Result<Vec<_>, _>>()?;
        // To serde a set is a sequence, so only its type's name says that its order is chance.
        let collection = std::any::type_name::<I>().split('<').next();
        if self.style == Style::Canonical
            && collection.is_some_and(|name| name.ends_with("HashSet"))
        {
            items.sort_by_cached_key(Value::to_string);
        }
        Ok(items.into())
    }
}

pub struct Compound {
    writer: Writer,
    variant: Option<&'static str>,
    keys: Vec<Value>,
    values: Vec<Value>,
}

impl Compound {
    fn push(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        self.writer.inner(value).map(|value| self.values.push(value))
    }
}

/// Whether a value is what a field usually has by default.
fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(value) => !value,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
    }
}

fn fields(pairs: impl Iterator<Item = (Value, Value)>) -> Value {
    let name = |key| if let Value::String(name) = key { name } else { String::new() };
    object(pairs.map(|(key, value)| (name(key), value)).collect())
}

macro_rules! sequences {
    ($($trait:ident::$method:ident)*) => {$(
        impl ser::$trait for Compound {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
                self.push(value)
            }

            fn end(self) -> Result<Value, Error> {
                Ok(in_variant(self.variant, self.values.into()))
            }
        }
    )*};
}

sequences! {
    SerializeSeq::serialize_element SerializeTuple::serialize_element
    SerializeTupleStruct::serialize_field SerializeTupleVariant::serialize_field
}

macro_rules! structs {
    ($($trait:ident)*) => {$(
        impl ser::$trait for Compound {
            type Ok = Value;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Result<(), Error> {
                self.push(value)?;
                if self.values.pop_if(|it| self.writer.style == Style::Canonical && is_empty(it)).is_none() {
                    self.keys.push(key.into());
                }
                Ok(())
            }

            fn end(self) -> Result<Value, Error> {
                Ok(in_variant(self.variant, fields(self.keys.into_iter().zip(self.values))))
            }
        }
    )*};
}

structs! { SerializeStruct SerializeStructVariant }

impl ser::SerializeMap for Compound {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.writer.inner(key).map(|key| self.keys.push(key))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.push(value)
    }

    fn end(self) -> Result<Value, Error> {
        let mut all = Vec::from_iter(self.keys.into_iter().zip(self.values));
        if self.writer.style == Style::Canonical {
            all.sort_by_cached_key(|(key, _)| key.to_string());
        }
        // An object would sort its keys, and drop a repeated one.
        let is_plain = all.iter().all(|(key, _)| key.is_string())
            && all.is_sorted_by(|(a, _), (b, _)| a.as_str() < b.as_str());
        Ok(if is_plain { fields(all.into_iter()) } else { pairs(all.into_iter()) })
    }
}
