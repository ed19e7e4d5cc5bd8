//! A serializer that translates addresses, and passes the rest on.

use std::any::type_name;

use serde::de::DeserializeOwned;
use serde::ser::{self, Error, Serialize, Serializer};

use super::aliases::MARK;
use super::probe::TypeId;
use super::renames::Note;
use super::{IS_HUMAN_READABLE, Name, Outward, Shape, Walk};
use crate::ActorRef;
use crate::remote::wire::Address;

/// Wraps a serializer, one of its compounds, or a value on its way to either.
pub struct Encoding<'w, 'f, T>(pub T, pub &'w Walk<Outward<'f>>);

impl<T: Serialize + ?Sized> Serialize for Encoding<'_, '_, &T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.1.value.set(type_name::<T>());
        self.1.nested(S::Error::custom, || self.0.serialize(Encoding(serializer, self.1)))
    }
}

/// A number, which serde shows only as something to serialise.
fn number_of<N: DeserializeOwned>(number: &(impl Serialize + ?Sized)) -> Option<N> {
    postcard::from_bytes(postcard::to_slice(number, &mut [0; 10]).ok()?).ok()
}

struct Bytes(Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

macro_rules! pass_on {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method(self, $($argument: $type),*) -> Result<S::Ok, S::Error> {
            self.0.$method($($argument),*)
        }
    )*};
}

impl<'w, 'f, S: Serializer> Serializer for Encoding<'w, 'f, S> {
    type Ok = S::Ok;
    type Error = S::Error;

    pass_on! {
        serialize_bool(v: bool) serialize_f32(v: f32) serialize_f64(v: f64)
        serialize_i8(v: i8) serialize_i16(v: i16) serialize_i32(v: i32) serialize_i64(v: i64)
        serialize_u8(v: u8) serialize_u16(v: u16) serialize_u32(v: u32) serialize_u64(v: u64)
        serialize_i128(v: i128) serialize_u128(v: u128)
        serialize_bytes(v: &[u8]) serialize_unit()
    }

    type SerializeSeq = Encoding<'w, 'f, S::SerializeSeq>;
    type SerializeTuple = Self::SerializeSeq;
    type SerializeTupleStruct = Self::SerializeSeq;
    type SerializeTupleVariant = Encoding<'w, 'f, S::SerializeTupleVariant>;
    type SerializeMap = Entries<'w, 'f, S::SerializeMap>;
    type SerializeStruct = Fields<'w, 'f, S::SerializeStruct>;
    type SerializeStructVariant = Fields<'w, 'f, S::SerializeStructVariant>;

    fn serialize_char(self, character: char) -> Result<S::Ok, S::Error> {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Result<S::Ok, S::Error> {
        match text.starts_with(MARK) {
            true => self.0.serialize_str(&format!("{MARK}{text}")),
            false => self.0.serialize_str(text),
        }
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Self::SerializeSeq, S::Error> {
        let mut list = self.0.serialize_seq(length.map(|length| length + 1))?;
        ser::SerializeSeq::serialize_element(&mut list, &Shape::LIST)?;
        Ok(Encoding(list, self.1))
    }

    /// As numbers, half of all bytes would take two.
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<S::Ok, S::Error> {
        let mut items = items.into_iter();
        if type_name::<I::Item>() == type_name::<&u8>() {
            let bytes = items.map(|byte| number_of(&byte).unwrap_or_default()).collect();
            return (Shape::BYTES, Bytes(bytes)).serialize(self.0);
        }
        let (least, most) = items.size_hint();
        let mut list = self.serialize_seq(most.filter(|&most| most == least))?;
        items.try_for_each(|item| ser::SerializeSeq::serialize_element(&mut list, &item))?;
        ser::SerializeSeq::end(list)
    }

    fn serialize_tuple(self, length: usize) -> Result<Self::SerializeSeq, S::Error> {
        self.serialize_seq(Some(length))
    }

    fn serialize_tuple_struct(
        self,
        _: Name,
        length: usize,
    ) -> Result<Self::SerializeSeq, S::Error> {
        self.serialize_seq(Some(length))
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Self::SerializeMap, S::Error> {
        // A struct with a `flatten` field is written as a map of unknown length.
        let map = self.1.begin_map();
        let flat = length.is_none().then_some(map);
        Ok(Entries {
            inner: Encoding(self.0.serialize_map(length)?, self.1),
            flat,
            count: 0,
            data_from: 0,
        })
    }

    fn serialize_struct(
        self,
        name: Name,
        length: usize,
    ) -> Result<Self::SerializeStruct, S::Error> {
        Ok(Fields::new(self.0.serialize_struct(name, length)?, self.1, name, ""))
    }

    fn serialize_unit_variant(
        self,
        name: Name,
        index: u32,
        variant: Name,
    ) -> Result<S::Ok, S::Error> {
        self.0.serialize_unit_variant(name, index, self.1.variant_names(name, variant))
    }

    fn serialize_tuple_variant(
        self,
        name: Name,
        index: u32,
        variant: Name,
        length: usize,
    ) -> Result<Self::SerializeTupleVariant, S::Error> {
        let names = self.1.begin_variant(name, variant);
        let mut list = self.0.serialize_tuple_variant(name, index, names, length + 1)?;
        ser::SerializeTupleVariant::serialize_field(&mut list, &Shape::LIST)?;
        Ok(Encoding(list, self.1))
    }

    fn serialize_struct_variant(
        self,
        name: Name,
        index: u32,
        variant: Name,
        length: usize,
    ) -> Result<Self::SerializeStructVariant, S::Error> {
        let names = self.1.begin_variant(name, variant);
        let fields = self.0.serialize_struct_variant(name, index, names, length)?;
        Ok(Fields::new(fields, self.1, name, variant))
    }

    /// MessagePack would make it an array.
    fn serialize_unit_struct(self, _: Name) -> Result<S::Ok, S::Error> {
        self.0.serialize_unit()
    }

    fn serialize_none(self) -> Result<S::Ok, S::Error> {
        (Shape::NONE,).serialize(self.0)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        (Shape::SOME, Encoding(value, self.1)).serialize(self.0)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        if name != ActorRef::SERDE_NAME {
            return self.0.serialize_newtype_struct(name, &Encoding(value, self.1));
        }
        let actor = ActorRef::from_address(
            number_of(value).ok_or_else(|| S::Error::custom("an address is a number"))?,
        );
        match self.1.translate.borrow_mut()(actor).map_err(S::Error::custom)? {
            Address::Mine(number) => (Shape::MINE, number).serialize(self.0),
            Address::Yours(number) => (Shape::YOURS, number).serialize(self.0),
            Address::Relayed { number, home } => {
                (Shape::RELAYED, number, home.node, home.incarnation, home.number).serialize(self.0)
            }
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        index: u32,
        variant: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        self.0.serialize_newtype_variant(
            name,
            index,
            self.1.begin_variant(name, variant),
            &Encoding(value, self.1),
        )
    }

    fn is_human_readable(&self) -> bool {
        IS_HUMAN_READABLE
    }
}

macro_rules! compounds {
    ($($compound:ident of $inner:ident { $($method:ident as $passed:ident)* })*) => {$(
        impl<C: ser::$inner> ser::$compound for Encoding<'_, '_, C> {
            type Ok = C::Ok;
            type Error = C::Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), C::Error> {
                self.0.$passed(&Encoding(value, self.1))
            })*

            fn end(self) -> Result<C::Ok, C::Error> {
                self.0.end()
            }
        }
    )*};
}

compounds! {
    SerializeSeq of SerializeSeq { serialize_element as serialize_element }
    SerializeTuple of SerializeSeq { serialize_element as serialize_element }
    SerializeTupleStruct of SerializeSeq { serialize_field as serialize_element }
    SerializeTupleVariant of SerializeTupleVariant { serialize_field as serialize_field }
}

impl<F> Walk<F> {
    #[inline(always)]
    fn variant_names(&self, name: Name, variant: Name) -> Name {
        self.aliases.all_names((name, "", variant), self.value.get())
    }

    /// A variant with data is a map from its names to that.
    #[inline(always)]
    fn begin_variant(&self, name: Name, variant: Name) -> Name {
        self.begin_map();
        self.variant_names(name, variant)
    }

    #[inline(always)]
    fn begin_map(&self) -> u32 {
        self.maps.update(|maps| maps + 1);
        self.maps.get()
    }
}

/// Wraps the entries of a map.
pub struct Entries<'w, 'f, C> {
    inner: Encoding<'w, 'f, C>,
    /// Its number, if it may hold both fields and data.
    flat: Option<u32>,
    count: u32,
    /// The place after its last field.
    data_from: u32,
}

impl<C> Entries<'_, '_, C> {
    fn note_data(&self) {
        if let Some(map) = self.flat.filter(|_| self.data_from < self.count) {
            self.inner.1.notes.borrow_mut().push((map, Note::Data(self.data_from..self.count)));
        }
    }
}

impl<C: ser::SerializeMap> ser::SerializeMap for Entries<'_, '_, C> {
    type Ok = C::Ok;
    type Error = C::Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), C::Error> {
        // Serde gives a field's name as a `str`, which no collection can have as its key.
        if type_name::<T>() == type_name::<str>() {
            self.note_data();
            self.data_from = self.count + 1;
        }
        self.count += 1;
        self.inner.0.serialize_key(&Encoding(key, self.inner.1))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), C::Error> {
        self.inner.0.serialize_value(&Encoding(value, self.inner.1))
    }

    fn end(self) -> Result<C::Ok, C::Error> {
        self.note_data();
        self.inner.0.end()
    }
}

/// Wraps the fields of a struct or a variant.
pub struct Fields<'w, 'f, C> {
    inner: Encoding<'w, 'f, C>,
    owner: TypeId,
    /// The number of their map.
    map: u32,
}

impl<'w, 'f, C> Fields<'w, 'f, C> {
    #[inline(always)]
    fn new(inner: C, walk: &'w Walk<Outward<'f>>, name: Name, variant: Name) -> Self {
        let owner = (walk.value.get(), name, variant);
        Self { inner: Encoding(inner, walk), owner, map: walk.begin_map() }
    }

    #[inline(always)]
    fn names(&self, key: Name) -> Name {
        let (rust_type, name, variant) = self.owner;
        self.inner.1.aliases.all_names((name, variant, key), rust_type)
    }
}

macro_rules! fields {
    ($($compound:ident)*) => {$(
        impl<C: ser::$compound> ser::$compound for Fields<'_, '_, C> {
            type Ok = C::Ok;
            type Error = C::Error;

            #[inline]
            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                key: Name,
                value: &T,
            ) -> Result<(), C::Error> {
                self.inner.0.serialize_field(self.names(key), &Encoding(value, self.inner.1))
            }

            fn skip_field(&mut self, key: Name) -> Result<(), C::Error> {
                self.inner.1.notes.borrow_mut().push((self.map, Note::Skipped(self.names(key))));
                Ok(())
            }

            fn end(self) -> Result<C::Ok, C::Error> {
                self.inner.0.end()
            }
        }
    )*};
}

fields!(SerializeStruct SerializeStructVariant);
