//! A serializer that translates addresses, and passes the rest on.

use serde::ser::{self, Error, Serialize, Serializer};

use super::{IS_HUMAN_READABLE, Outward, Shape, Walk};
use crate::ActorRef;
use crate::remote::wire::Address;

/// Wraps a serializer, one of its compounds, or a value on its way to either.
pub struct Encoding<'w, 'f, T>(pub T, pub &'w Walk<Outward<'f>>);

impl<T: Serialize + ?Sized> Serialize for Encoding<'_, '_, &T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.1.nested(S::Error::custom, || self.0.serialize(Encoding(serializer, self.1)))
    }
}

/// The number inside an address, which serde shows only as something to serialise.
fn number_of(address: &(impl Serialize + ?Sized)) -> postcard::Result<u64> {
    postcard::from_bytes(postcard::to_slice(address, &mut [0; 10])?)
}

macro_rules! pass_on {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method(self, $($argument: $type),*) -> Result<S::Ok, S::Error> {
            self.0.$method($($argument),*)
        }
    )*};
}

macro_rules! open_compounds {
    ($($method:ident($($argument:ident: $type:ty),*) -> $compound:ident)*) => {$(
        type $compound = Encoding<'w, 'f, S::$compound>;

        fn $method(self, $($argument: $type),*) -> Result<Self::$compound, S::Error> {
            Ok(Encoding(self.0.$method($($argument),*)?, self.1))
        }
    )*};
}

macro_rules! open_lists {
    ($($method:ident($($argument:ident: $type:ty),*) -> $compound:ident::$add:ident)*) => {$(
        type $compound = Encoding<'w, 'f, S::$compound>;

        fn $method(self, $($argument: $type,)* length: usize) -> Result<Self::$compound, S::Error> {
            let mut list = self.0.$method($($argument,)* length + 1)?;
            ser::$compound::$add(&mut list, &Shape::LIST)?;
            Ok(Encoding(list, self.1))
        }
    )*};
}

type Name = &'static str;

impl<'w, 'f, S: Serializer> Serializer for Encoding<'w, 'f, S> {
    type Ok = S::Ok;
    type Error = S::Error;

    pass_on! {
        serialize_bool(v: bool) serialize_char(v: char) serialize_f32(v: f32) serialize_f64(v: f64)
        serialize_i8(v: i8) serialize_i16(v: i16) serialize_i32(v: i32) serialize_i64(v: i64)
        serialize_u8(v: u8) serialize_u16(v: u16) serialize_u32(v: u32) serialize_u64(v: u64)
        serialize_i128(v: i128) serialize_u128(v: u128)
        serialize_str(v: &str) serialize_bytes(v: &[u8])
        serialize_unit()
        serialize_unit_variant(name: Name, index: u32, variant: Name)
    }

    open_compounds! {
        serialize_map(length: Option<usize>) -> SerializeMap
        serialize_struct(name: Name, length: usize) -> SerializeStruct
        serialize_struct_variant(name: Name, index: u32, variant: Name, length: usize)
            -> SerializeStructVariant
    }

    open_lists! {
        serialize_tuple() -> SerializeTuple::serialize_element
        serialize_tuple_struct(name: Name) -> SerializeTupleStruct::serialize_field
        serialize_tuple_variant(name: Name, index: u32, variant: Name)
            -> SerializeTupleVariant::serialize_field
    }

    type SerializeSeq = Encoding<'w, 'f, S::SerializeSeq>;

    fn serialize_seq(self, length: Option<usize>) -> Result<Self::SerializeSeq, S::Error> {
        let mut list = self.0.serialize_seq(length.map(|length| length + 1))?;
        ser::SerializeSeq::serialize_element(&mut list, &Shape::LIST)?;
        Ok(Encoding(list, self.1))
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
        let actor = ActorRef::from_address(number_of(value).map_err(S::Error::custom)?);
        match self.1.translate.borrow_mut()(actor).map_err(S::Error::custom)? {
            Address::Mine(number) => (Shape::MINE, number).serialize(self.0),
            Address::Yours(number) => (Shape::YOURS, number).serialize(self.0),
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        index: u32,
        variant: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        self.0.serialize_newtype_variant(name, index, variant, &Encoding(value, self.1))
    }

    fn is_human_readable(&self) -> bool {
        IS_HUMAN_READABLE
    }
}

macro_rules! compounds {
    ($($compound:ident { $($method:ident($($key:ident)?))* })*) => {$(
        impl<C: ser::$compound> ser::$compound for Encoding<'_, '_, C> {
            type Ok = C::Ok;
            type Error = C::Error;

            $(fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($key: Name,)?
                value: &T,
            ) -> Result<(), C::Error> {
                self.0.$method($($key,)? &Encoding(value, self.1))
            })*

            fn end(self) -> Result<C::Ok, C::Error> {
                self.0.end()
            }
        }
    )*};
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(key) }
    SerializeStructVariant { serialize_field(key) }
}
