//! A store that lasts as long as the process.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::Store;
use super::data::{Batch, Due, EntityId, KeyRecord, Mail, Opening, Record};
use super::error::{StoreError, StoreErrorKind};

/// A store in memory. A clone is another connection to the same one, so a test can drop a host and
/// give the clone to the next. A host with no store, and each simulated node, has one of these.
#[derive(Debug, Default)]
pub struct Memory {
    tables: Arc<Mutex<Tables>>,
    /// It lives for as long as this owner does.
    claim: Option<Arc<()>>,
}

type KeyName = (EntityId, Arc<str>);

#[derive(Debug, Default)]
struct Tables {
    owner: Weak<()>,
    last: Opening,
    records: BTreeMap<EntityId, Record>,
    deadlines: BTreeSet<Due>,
    keys: BTreeMap<KeyName, KeyRecord>,
    expiries: BTreeSet<(u64, KeyName)>,
    mail: BTreeMap<u64, Mail>,
}

impl Memory {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }

    fn tables(&self) -> MutexGuard<'_, Tables> {
        self.tables.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Memory {
    fn clone(&self) -> Self {
        Self { tables: self.tables.clone(), claim: None }
    }
}

impl Tables {
    fn set_record(&mut self, entity: &EntityId, record: Option<&Record>) {
        let due =
            |record: &Record| Some(Due { deadline: record.deadline?, entity: entity.clone() });
        let old = match record {
            Some(record) => self.records.insert(entity.clone(), record.clone()),
            None => self.records.remove(entity),
        };
        old.as_ref().and_then(due).inspect(|old| _ = self.deadlines.remove(old));
        self.deadlines.extend(record.and_then(due));
    }

    fn set_key(&mut self, name: KeyName, key: Option<&KeyRecord>) {
        if let Some(old) = self.keys.remove(&name) {
            self.expiries.remove(&(old.expires, name.clone()));
        }
        if let Some(key) = key {
            self.expiries.insert((key.expires, name.clone()));
            self.keys.insert(name, key.clone());
        }
    }
}

impl Store for Memory {
    fn acquire(&mut self) -> Result<Option<Opening>, StoreError> {
        self.claim = None;
        let claim = Arc::new(());
        let mut tables = self.tables();
        if tables.owner.strong_count() > 0 {
            return Ok(None);
        }
        tables.owner = Arc::downgrade(&claim);
        let opening = Opening { mail: tables.mail.values().cloned().collect(), ..tables.last };
        drop(tables);
        self.claim = Some(claim);
        Ok(Some(opening))
    }

    fn commit(&mut self, batch: &Batch) -> Result<(), StoreError> {
        let mut tables = self.tables();
        if self.claim.is_none() || !(0..=1).contains(&batch.number.wrapping_sub(tables.last.number))
        {
            return Err(StoreError::new(
                StoreErrorKind::Replaced,
                "another host owns the store in memory",
            ));
        }
        if batch.is_empty() {
            return Ok(());
        }
        let Batch { number, time, .. } = *batch;
        tables.last = Opening { number, time, mail: Vec::new() };
        batch
            .records
            .iter()
            .for_each(|(entity, record)| tables.set_record(entity, record.as_ref()));
        for (entity, key, record) in &batch.keys {
            tables.set_key((entity.clone(), key.clone()), record.as_ref());
        }
        while let Some((_, name)) = tables.expiries.first().filter(|first| first.0 < time).cloned()
        {
            tables.set_key(name, None);
        }
        batch.mail_handled.iter().for_each(|number| _ = tables.mail.remove(number));
        tables.mail.extend(batch.mail_sent.iter().map(|mail| (mail.number, mail.clone())));
        Ok(())
    }

    fn load(&mut self, entity: &EntityId) -> Result<Option<Record>, StoreError> {
        Ok(self.tables().records.get(entity).cloned())
    }

    fn load_key(&mut self, entity: &EntityId, key: &str) -> Result<Option<KeyRecord>, StoreError> {
        Ok(self.tables().keys.get(&(entity.clone(), key.into())).cloned())
    }

    fn due(&mut self, after: Option<&Due>, limit: usize) -> Result<Vec<Due>, StoreError> {
        let from = after.map_or(Bound::Unbounded, Bound::Excluded);
        Ok(self.tables().deadlines.range((from, Bound::Unbounded)).take(limit).cloned().collect())
    }

    fn list(
        &mut self,
        kind: &str,
        state: Option<&str>,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<String>, StoreError> {
        let (tables, first) = (self.tables(), EntityId::new(kind, after.unwrap_or("")));
        let from = if after.is_some() { Bound::Excluded(first) } else { Bound::Included(first) };
        let records = tables.records.range((from, Bound::Unbounded));
        let found =
            records.take_while(|(entity, _)| *entity.kind == *kind).filter(|(_, record)| {
                state.is_none_or(|state| record.states.split_whitespace().any(|name| name == state))
            });
        Ok(found.take(limit).map(|(entity, _)| entity.key.to_string()).collect())
    }
}
