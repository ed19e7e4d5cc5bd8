//! A list, a struct or a map that is being written.

use std::ops::Range;

use serde::ser::{self, Serialize};
use serde_json::Error;

use super::MAP;
use super::write::{Style, Writer};

/// What a field usually has by default.
const EMPTY: [&[u8]; 8] = [b"null", b"false", b"0", b"0.0", b"-0.0", b"\"\"", b"[]", b"{}"];

pub struct Compound<'a> {
    writer: &'a mut Writer,
    /// Where its bracket is.
    start: usize,
    /// Where each key and value is, if they may have to be written again.
    entries: Vec<(Range<usize>, Range<usize>)>,
    /// What closes the variant around it.
    end: &'static [u8],
}

type Written = Result<(), Error>;

impl<'a> Compound<'a> {
    #[inline]
    pub fn open(writer: &'a mut Writer, bracket: u8, end: &'static [u8]) -> Self {
        writer.text.push(bracket);
        Self { start: writer.text.len() - 1, writer, entries: Vec::new(), end }
    }

    /// Writes after a separator, unless it is the first, and says where.
    #[inline]
    fn part(
        &mut self,
        separator: u8,
        write: impl FnOnce(&mut Writer) -> Written,
    ) -> Result<Range<usize>, Error> {
        if self.writer.text.len() > self.start + 1 {
            self.writer.text.push(separator);
        }
        let start = self.writer.text.len();
        write(self.writer).map(|()| start..self.writer.text.len())
    }

    pub fn item(&mut self, item: &(impl Serialize + ?Sized), may_move: bool) -> Written {
        let item = self.part(b',', |writer| writer.inner(item))?;
        self.entries.extend(may_move.then_some((item, 0..0)));
        Ok(())
    }

    fn field(&mut self, name: &str, value: &(impl Serialize + ?Sized)) -> Written {
        let (before, is_canonical) =
            (self.writer.text.len(), self.writer.style == Style::Canonical);
        let key = self.part(b',', |writer| writer.plain(name))?;
        let value = self.part(b':', |writer| writer.inner(value))?;
        if is_canonical && EMPTY.contains(&&self.writer.text[value.clone()]) {
            self.writer.text.truncate(before);
        } else if is_canonical
            || !self.entries.is_empty()
            || before == self.start + 1 && name.starts_with('$')
        {
            self.entries.push((key, value));
        }
        Ok(())
    }

    pub fn close_list(mut self) -> Written {
        if !self.entries.is_empty() {
            self.rewrite([b"[", b"", b"", b""]);
        }
        self.close(b']')
    }

    fn close_object(mut self) -> Written {
        if self.entries.is_empty() {
            return self.close(b'}');
        }
        if self.writer.style == Style::Canonical {
            self.rewrite([b"{", b"", b":", b""]);
        } else if !self.reads_back_as_object() {
            self.rewrite([b"[", b"[", b",", b"]"]);
            self.writer.text.push(b']');
            self.writer.tag(self.start, MAP);
            self.writer.text.extend(self.end);
            return Ok(());
        }
        self.close(b'}')
    }

    /// A reader sorts an object's keys, drops a repeated one, and takes a lone `$` one for a tag.
    fn reads_back_as_object(&self) -> bool {
        let name = |key: &Range<usize>| match &self.writer.text[key.clone()] {
            [b'"', name @ .., b'"'] if !name.contains(&b'\\') => Some(name),
            _ => None,
        };
        let names = || self.entries.iter().map(|entry| name(&entry.0));
        let is_tag = |name: &[u8]| self.entries.len() == 1 && name.starts_with(b"$");
        names().all(|name| name.is_some_and(|name| !is_tag(name)))
            && names().is_sorted_by(|a, b| a < b)
    }

    /// Writes its entries again, with this bracket, and these before, inside and after each. The
    /// canonical style sorts them.
    fn rewrite(&mut self, [bracket, before, inside, after]: [&[u8]; 4]) {
        let (start, text) = (self.start, &mut self.writer.text);
        let old = text.split_off(start);
        let part = |part: &Range<usize>| {
            old.get(part.start.wrapping_sub(start)..part.end.wrapping_sub(start))
                .unwrap_or_default()
        };
        if self.writer.style == Style::Canonical {
            self.entries.sort_by_key(|entry| part(&entry.0));
        }
        text.extend(bracket);
        for (place, (key, value)) in self.entries.iter().enumerate() {
            let comma = &b","[..place.min(1)];
            text.extend(
                [comma, before, part(key), inside, part(value), after].into_iter().flatten(),
            );
        }
    }

    #[inline]
    fn close(self, bracket: u8) -> Written {
        self.writer.text.push(bracket);
        self.writer.text.extend(self.end);
        Ok(())
    }
}

macro_rules! lists {
    ($($trait:ident::$method:ident)*) => {$(
        impl ser::$trait for Compound<'_> {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
                self.item(value, false)
            }

            fn end(self) -> Written {
                self.close_list()
            }
        }
    )*};
}

lists! {
    SerializeSeq::serialize_element SerializeTuple::serialize_element
    SerializeTupleStruct::serialize_field SerializeTupleVariant::serialize_field
}

macro_rules! structs {
    ($($trait:ident)*) => {$(
        impl ser::$trait for Compound<'_> {
            type Ok = ();
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Written {
                self.field(name, value)
            }

            fn end(self) -> Written {
                self.close_object()
            }
        }
    )*};
}

structs! { SerializeStruct SerializeStructVariant }

impl ser::SerializeMap for Compound<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        self.item(key, true)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        let value = self.part(b':', |writer| writer.inner(value))?;
        self.entries.last_mut().into_iter().for_each(|entry| entry.1 = value.clone());
        Ok(())
    }

    fn end(self) -> Written {
        self.close_object()
    }
}
