//! From any value to JSON text.
//!
//! It is written straight out, since an entity is encoded after each turn. What turns out to need a
//! tag is rewritten once it is complete.

use serde::ser::{self, Serialize, Serializer};
use serde_json::Error;

use super::compound::Compound;
use super::{ACTOR, BYTES, FLOAT, INTEGER, MAP, MAX_DEPTH, SOME, too_deep};

pub struct Writer {
    pub text: Vec<u8>,
    pub style: Style,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    Canonical,
    Stored,
}

type Written = Result<(), Error>;

pub fn write(value: &impl Serialize, style: Style) -> Result<String, Error> {
    let mut writer = Writer { text: Vec::with_capacity(256), style, depth: 0 };
    value.serialize(&mut writer)?;
    String::from_utf8(writer.text).map_err(ser::Error::custom)
}

impl Writer {
    pub fn inner(&mut self, value: &(impl Serialize + ?Sized)) -> Written {
        if self.depth == MAX_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        value.serialize(&mut *self)?;
        self.depth -= 1;
        Ok(())
    }

    /// As serde_json writes it.
    #[inline]
    pub fn plain(&mut self, value: &(impl Serialize + ?Sized)) -> Written {
        serde_json::to_writer(&mut self.text, value)
    }

    /// Puts what has been written since `start` under a tag.
    pub fn tag(&mut self, start: usize, tag: &str) {
        self.text.splice(start..start, format!(r#"{{"{tag}":"#).bytes());
        self.text.push(b'}');
    }

    fn tagged(&mut self, tag: &str, value: &(impl Serialize + ?Sized)) -> Written {
        let start = self.text.len();
        self.plain(value).map(|()| self.tag(start, tag))
    }

    /// Gives what closes it. A name must not be taken for a tag.
    fn open_variant(&mut self, name: &str) -> Result<&'static [u8], Error> {
        if name.starts_with('$') {
            self.text.extend(format!(r#"{{"{MAP}":[["#).bytes());
            self.plain(name)?;
            self.text.push(b',');
            return Ok(b"]]}");
        }
        self.text.push(b'{');
        self.plain(name)?;
        self.text.push(b':');
        Ok(b"}")
    }
}

macro_rules! plain {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, value: $type) -> Written {
            self.plain(&value)
        }
    )*};
}

macro_rules! compound {
    ($($method:ident $variant_method:ident $bracket:literal)*) => {$(
        fn $method(self, _: &str, _: usize) -> Result<Compound<'a>, Error> {
            Ok(Compound::open(self, $bracket, b""))
        }

        fn $variant_method(self, _: &str, _: u32, name: &str, _: usize) -> Result<Compound<'a>, Error> {
            let end = self.open_variant(name)?;
            Ok(Compound::open(self, $bracket, end))
        }
    )*};
}

impl<'a> Serializer for &'a mut Writer {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Compound<'a>;
    type SerializeTuple = Compound<'a>;
    type SerializeTupleStruct = Compound<'a>;
    type SerializeTupleVariant = Compound<'a>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeStructVariant = Compound<'a>;

    plain! {
        serialize_bool(bool) serialize_char(char) serialize_str(&str)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
    }

    compound! {
        serialize_tuple_struct serialize_tuple_variant b'['
        serialize_struct serialize_struct_variant b'{'
    }

    fn serialize_i128(self, value: i128) -> Written {
        match i64::try_from(value) {
            Ok(value) => self.plain(&value),
            Err(_) => self.tagged(INTEGER, &value.to_string()),
        }
    }

    fn serialize_u128(self, value: u128) -> Written {
        match u64::try_from(value) {
            Ok(value) => self.plain(&value),
            Err(_) => self.tagged(INTEGER, &value.to_string()),
        }
    }

    fn serialize_f32(self, value: f32) -> Written {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Written {
        if value.is_finite() { self.plain(&value) } else { self.tagged(FLOAT, &value.to_string()) }
    }

    fn serialize_bytes(self, value: &[u8]) -> Written {
        self.tagged(BYTES, value)
    }

    fn serialize_none(self) -> Written {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        let start = self.text.len();
        value.serialize(&mut *self)?;
        let first_key = self.text[start..].strip_prefix(b"{\"").unwrap_or_default();
        if self.text[start..] == *b"null" || first_key.starts_with(SOME.as_bytes()) {
            self.tag(start, SOME);
        }
        Ok(())
    }

    fn serialize_unit(self) -> Written {
        self.plain(&())
    }

    fn serialize_unit_struct(self, _: &str) -> Written {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, name: &str) -> Written {
        self.plain(name)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Written {
        let start = self.text.len();
        self.inner(value)?;
        if self.style == Style::Stored && name == crate::ActorRef::SERDE_NAME {
            self.tag(start, ACTOR);
        }
        Ok(())
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &str,
        value: &T,
    ) -> Written {
        let end = self.open_variant(name)?;
        self.inner(value).map(|()| self.text.extend(end))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'a>, Error> {
        Ok(Compound::open(self, b'[', b""))
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound<'a>, Error> {
        self.serialize_seq(None)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'a>, Error> {
        Ok(Compound::open(self, b'{', b""))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Written {
        // To serde a set is a sequence, so only its type's name says that its order is chance.
        let collection = || std::any::type_name::<I>().split('<').next();
        let is_sorted = self.style == Style::Canonical
            && collection().is_some_and(|name| name.ends_with("HashSet"));
        let mut list = Compound::open(self, b'[', b"");
        items.into_iter().try_for_each(|item| list.item(&item, is_sorted))?;
        list.close_list()
    }
}
