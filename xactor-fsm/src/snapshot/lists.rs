//! Writing and reading lists with no allocator.

use core::fmt;
use core::marker::PhantomData;

use serde::de::{SeqAccess, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An iterator, as a list. It is counted first, since some formats need the length.
pub struct Listed<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Listed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.0.clone().count()))?;
        self.0.clone().try_for_each(|item| list.serialize_element(&item))?;
        list.end()
    }
}

/// What is built from a list, item by item.
pub trait Collect<'de>: Default {
    fn add_next<A: SeqAccess<'de>>(&mut self, list: &mut A) -> Result<bool, A::Error>;
}

/// The body of [`Collect::add_next`], for an item that needs no seed.
pub fn with_next<'de, A: SeqAccess<'de>, Item: Deserialize<'de>>(
    list: &mut A,
    add: impl FnOnce(Item) -> Result<(), A::Error>,
) -> Result<bool, A::Error> {
    list.next_element()?.map_or(Ok(false), |item| add(item).map(|()| true))
}

pub struct Collected<C>(pub C);

impl<'de, C: Collect<'de>> Deserialize<'de> for Collected<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Collector(PhantomData))
    }
}

struct Collector<C>(PhantomData<C>);

impl<'de, C: Collect<'de>> Visitor<'de> for Collector<C> {
    type Value = Collected<C>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Collected<C>, A::Error> {
        let mut collected = C::default();
        while collected.add_next(&mut list)? {}
        Ok(Collected(collected))
    }
}
