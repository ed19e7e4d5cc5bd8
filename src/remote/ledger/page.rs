//! Open executions, found by either of their names.

use std::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::remote::wire::Identity;
use crate::{Cause, CorrelationId};

pub struct Entry {
    pub name: Identity,
    pub local: CorrelationId,
    pub hold: Option<Cause>,
}

/// Most entries are written once and never looked up. So they lie in the order that they came in,
/// and only the two small indexes are touched at random.
#[derive(Default)]
pub struct Page {
    /// `None` where one was taken.
    entries: Vec<Option<Entry>>,
    names: Index,
    locals: Index,
}

impl Page {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn by_name(&self, name: Identity) -> Option<&Entry> {
        self.entries[self.names.find(&self.entries, |it| it.name, name)?].as_ref()
    }

    pub fn by_local(&self, local: CorrelationId) -> Option<&Entry> {
        self.entries[self.locals.find(&self.entries, |it| it.local, local)?].as_ref()
    }

    pub fn take_by_name(&mut self, name: Identity) -> Option<Entry> {
        let place = self.names.find(&self.entries, |it| it.name, name)?;
        self.entries[place].take()
    }

    pub fn take_by_local(&mut self, local: CorrelationId) -> Option<Entry> {
        let place = self.locals.find(&self.entries, |it| it.local, local)?;
        self.entries[place].take()
    }

    pub fn push(&mut self, entry: Entry) {
        self.names.push(&self.entries, |it| it.name, &entry);
        self.locals.push(&self.entries, |it| it.local, &entry);
        self.entries.push(Some(entry));
    }

    pub fn drain(&mut self) -> impl Iterator<Item = Entry> {
        self.names.places.clear();
        self.locals.places.clear();
        self.entries.drain(..).flatten()
    }
}

/// Nothing iterates over one, so its order cannot reach a run.
#[derive(Default)]
struct Index {
    places: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Index {
    fn find<K: Hash + Eq>(
        &self,
        entries: &[Option<Entry>],
        key_of: impl Fn(&Entry) -> K,
        key: K,
    ) -> Option<usize> {
        let has_key = |&at: &u32| entries[at as usize].as_ref().is_some_and(|it| key_of(it) == key);
        self.places.find(self.hasher.hash_one(&key), has_key).map(|&at| at as usize)
    }

    /// Notes the entry that is about to follow `entries`.
    fn push<K: Hash>(
        &mut self,
        entries: &[Option<Entry>],
        key_of: impl Fn(&Entry) -> K,
        new: &Entry,
    ) {
        let hash = |entry: &Entry| self.hasher.hash_one(key_of(entry));
        let rehash =
            |&at: &u32| entries[at as usize].as_ref().map_or(self.hasher.hash_one(at), hash);
        self.places.insert_unique(hash(new), entries.len() as u32, rehash);
    }
}
