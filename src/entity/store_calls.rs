//! Calls to the store, which are answered in order, and made again after an error.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::backoff::Backoff;
use crate::store::{Batch, Due, EntityId, KeyRecord, Record, Store, StoreError};

const PAUSES: Backoff = Backoff { first: 20, longest: 1000 };

/// The least time between two reports of one error, in milliseconds.
const REPORT_INTERVAL: u64 = 10_000;

#[derive(Clone)]
pub enum StoreCall {
    Commit(Arc<Batch>),
    Load(EntityId),
    LoadKey(EntityId, Arc<str>),
    Due { after: Option<Due>, limit: usize },
}

/// A recording holds these.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoreReply {
    Committed,
    Record(Option<Record>),
    Key(Option<KeyRecord>),
    Due(Vec<Due>),
    Failed(StoreError),
}

impl StoreCall {
    pub fn make(&self, store: &mut dyn Store) -> StoreReply {
        match self {
            Self::Commit(batch) => store.commit(batch).map(|()| StoreReply::Committed),
            Self::Load(entity) => store.load(entity).map(StoreReply::Record),
            Self::LoadKey(entity, key) => store.load_key(entity, key).map(StoreReply::Key),
            Self::Due { after, limit } => store.due(after.as_ref(), *limit).map(StoreReply::Due),
        }
        .unwrap_or_else(StoreReply::Failed)
    }
}

#[derive(Default)]
pub struct StoreCalls {
    waiting: VecDeque<StoreCall>,
    made: VecDeque<StoreCall>,
    /// How many replies the next commit waits for.
    before_commit: Option<usize>,
    paused_until: u64,
    /// Pauses since a call that had failed went well.
    pauses: u32,
    last_report: Option<(u64, StoreError)>,
    /// When a call last failed, until all have gone well.
    pub failed_at: Option<u64>,
}

impl StoreCalls {
    pub fn add(&mut self, call: StoreCall) {
        self.waiting.push_back(call);
    }

    pub fn len(&self) -> usize {
        self.waiting.len() + self.made.len()
    }

    /// When there is a call to make.
    pub fn next_time(&self) -> Option<u64> {
        (!self.waiting.is_empty()).then_some(self.paused_until)
    }

    pub fn next(&mut self, now: u64) -> Option<StoreCall> {
        let call = self.waiting.pop_front_if(|_| self.paused_until <= now)?;
        self.made.push_back(call.clone());
        Some(call)
    }

    /// The call that the next reply is for.
    pub fn answered(&mut self) -> Option<StoreCall> {
        self.before_commit = self.before_commit.map(|count| count.saturating_sub(1));
        self.made.pop_front()
    }

    /// Says whether a commit is to be added now. It would have to wait for the reads before it, so
    /// it does that here, and the turns that they allow can join it.
    pub fn take_place_for_commit(&mut self) -> bool {
        self.before_commit = Some(self.before_commit.unwrap_or(self.len())).filter(|&it| it > 0);
        self.before_commit.is_none()
    }

    pub fn is_commit_waiting(&self) -> bool {
        self.before_commit.is_some_and(|count| count > 0)
    }

    pub fn note_success(&mut self, now: u64) {
        if self.made.is_empty() && self.paused_until <= now {
            (self.pauses, self.failed_at) = (0, None);
        }
    }

    pub fn try_again(&mut self, call: StoreCall, now: u64) {
        if self.paused_until <= now {
            self.paused_until = now.saturating_add(PAUSES.delay(self.pauses));
            self.pauses = self.pauses.saturating_add(1);
        }
        self.failed_at = Some(now);
        self.waiting.push_back(call);
    }

    /// Whether an error has not been reported lately.
    pub fn is_news(&mut self, error: &StoreError, now: u64) -> bool {
        let is_recent = |(time, last): &(u64, StoreError)| {
            last.kind() == error.kind() && now < time.saturating_add(REPORT_INTERVAL)
        };
        let is_news = !self.last_report.as_ref().is_some_and(is_recent);
        if is_news {
            self.last_report = Some((now, error.clone()));
        }
        is_news
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commit_waits_for_the_reads_before_it_and_for_no_later_one() {
        let mut calls = StoreCalls::default();
        let read = |calls: &mut StoreCalls| {
            calls.add(StoreCall::Load(EntityId::new("kind", "key")));
            calls.next(0);
        };
        (0..2).for_each(|_| read(&mut calls));
        let places = [(); 3].map(|()| {
            let has_place = calls.take_place_for_commit();
            read(&mut calls);
            calls.answered();
            has_place
        });
        assert_eq!(places, [false, false, true]);
    }
}
