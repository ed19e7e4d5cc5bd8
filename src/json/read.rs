//! From JSON to any value.

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};
use serde_json::{Error, Value};

use super::{ACTOR, BYTES, FLOAT, INTEGER, MAP, SOME, only_field};

pub struct Reader(pub Value);

type Pairs = std::vec::IntoIter<(Reader, Reader)>;

impl Reader {
    fn tag(&self) -> Option<&'static str> {
        let (key, _) = only_field(&self.0)?;
        [SOME, FLOAT, INTEGER, BYTES, MAP, ACTOR].into_iter().find(|&tag| tag == key)
    }

    /// What is under its tag.
    fn content(mut self, tag: &str) -> Value {
        self.0[tag].take()
    }

    fn into_map<'de>(self) -> Result<MapDeserializer<'de, Pairs, Error>, Error> {
        let pair = |pair| match pair {
            Value::Array(pair) => <[Value; 2]>::try_from(pair).ok().map(|it| it.map(Self).into()),
            _ => None,
        };
        let pairs = match if self.tag() == Some(MAP) { self.content(MAP) } else { self.0 } {
            Value::Array(pairs) => pairs.into_iter().map(pair).collect(),
            Value::Object(fields) => Some(Vec::from_iter(
                fields.into_iter().map(|(key, it)| (Self(key.into()), Self(it))),
            )),
            _ => None,
        };
        let pairs = pairs.ok_or_else(|| Error::custom("a map must be a list of pairs"))?;
        Ok(MapDeserializer::new(pairs.into_iter()))
    }

    /// Apart from `deserialize_any`, which recurses, and so should have a small frame.
    fn visit_scalar<'de, V: Visitor<'de>>(self, tag: &str, visitor: V) -> Result<V::Value, Error> {
        let content = self.content(tag);
        let text = content.as_str().unwrap_or_default();
        match (tag, text.parse()) {
            (ACTOR, _) => content.deserialize_any(visitor),
            (BYTES, _) => visitor.visit_byte_buf(serde_json::from_value(content)?),
            (FLOAT, _) => visitor.visit_f64(text.parse().map_err(Error::custom)?),
            (_, Ok(signed)) => visitor.visit_i128(signed),
            (_, Err(_)) => visitor.visit_u128(text.parse().map_err(Error::custom)?),
        }
    }
}

impl<'de> Deserializer<'de> for Reader {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match (self.tag(), self.0) {
            (Some(SOME), value) => visitor.visit_some(Self(Self(value).content(SOME))),
            (None | Some(MAP), map @ Value::Object(_)) => {
                Self(map).into_map()?.deserialize_any(visitor)
            }
            (Some(tag), value) => Self(value).visit_scalar(tag, visitor),
            (None, Value::Array(items)) => {
                SeqDeserializer::new(items.into_iter().map(Self)).deserialize_any(visitor)
            }
            (None, plain) => plain.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.tag() {
            Some(SOME) => self.deserialize_any(visitor),
            _ if self.0.is_null() => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.0 {
            Value::String(name) => visitor.visit_enum(name.into_deserializer()),
            Value::Object(_) => visitor.visit_enum(MapAccessDeserializer::new(self.into_map()?)),
            _ => self.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

impl IntoDeserializer<'_, Error> for Reader {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
