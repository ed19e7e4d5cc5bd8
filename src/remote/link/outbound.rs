//! Gathering records into batches, and sending each until it is received.

use std::collections::VecDeque;

use super::{RECEIPT_BATCHES, WINDOW};
use crate::remote::wire::{Kind, OVERHEAD, Receipt, Record, Records};

/// Large enough to spread a carrier's cost for a frame, and small enough to deliver in one go.
const BATCH_BYTES: usize = 64 << 10;

/// No batch is sent beyond this much that is under way, which a carrier may have to store.
const WINDOW_BYTES: usize = 4 << 20;

/// The wait for a silent node doubles this many times.
const DOUBLINGS: u32 = 5;

#[derive(Default)]
pub struct Outbound {
    /// Those after the last one delivered. The last grows until it is sent.
    batches: VecDeque<Batch>,
    /// For the last batch.
    writer: Records,
    receipt: Receipt,
    sent: u64,
    bytes: usize,
    messages: usize,
    /// When the wait for the oldest batch that is not received began.
    waiting_since: u64,
    /// When a batch was last delivered, or none was under way.
    pub moved_at: u64,
    /// Resends since the other node was last heard.
    unanswered: u32,
    /// It was heard since the wait began, so it is there and lacks the batch.
    was_heard: bool,
    /// When the last batch began to wait for more records, if it does.
    lingering_since: Option<u64>,
}

#[derive(Default)]
struct Batch {
    records: Vec<u8>,
    messages: usize,
    /// It holds more than the ends of actors.
    is_urgent: bool,
}

impl Outbound {
    /// The size of all that is not delivered.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// How many messages are not delivered.
    pub fn messages(&self) -> usize {
        self.messages
    }

    /// The numbers of the last batch that is delivered, and of the last that is written.
    pub fn progress(&self) -> (u64, u64) {
        (self.receipt.delivered, self.written())
    }

    /// The records of each batch that is not delivered, and whether it has been sent.
    pub fn undelivered(&self) -> impl Iterator<Item = (&[u8], bool)> {
        let numbered = (self.receipt.delivered + 1..).zip(&self.batches);
        numbered.map(|(number, batch)| (&batch.records[..], number <= self.sent))
    }

    #[inline]
    pub fn write(&mut self, record: &Record, message: &[u8], frame_bytes: usize) {
        let limit = BATCH_BYTES.min(frame_bytes - OVERHEAD);
        let bytes = if let Record::Returned(_, inside) = record { inside } else { message }.len();
        let has_room = |batch: &Batch| batch.records.len() + bytes < limit;
        if self.written() == self.sent || !self.batches.back().is_some_and(has_room) {
            // Under load, a batch is about as long as the last.
            let room = self.batches.back().map_or(256, |last| last.records.len().min(limit));
            self.batches.push_back(Batch { records: Vec::with_capacity(room), ..Batch::default() });
            (self.writer, self.lingering_since) = (Records::default(), None);
        }
        let Some(batch) = self.batches.back_mut() else { return };
        let (before, messages) = (
            batch.records.len(),
            usize::from(matches!(record, Record::Mail(_) | Record::Returned(..))),
        );
        self.writer.write(&mut batch.records, record, message);
        batch.messages += messages;
        batch.is_urgent |= !matches!(record, Record::Ended { .. } | Record::Released { .. });
        self.messages += messages;
        self.bytes += batch.records.len() - before;
    }

    pub fn confirm(&mut self, receipt: Receipt, now: u64) {
        let received = receipt.received.min(self.sent);
        self.was_heard = received <= self.receipt.received;
        self.unanswered = 0;
        if received > self.receipt.received {
            (self.receipt.received, self.waiting_since) = (received, now);
        }
        if self.batches.is_empty() || self.receipt.delivered < receipt.delivered.min(received) {
            self.moved_at = now;
        }
        while self.receipt.delivered < receipt.delivered.min(received)
            && let Some(batch) = self.batches.pop_front()
        {
            self.receipt.delivered += 1;
            self.bytes -= batch.records.len();
            self.messages -= batch.messages;
        }
    }

    pub fn next_deadline(&self, resend_after: u64) -> Option<u64> {
        let lingers_until = self.lingering_since.map(|since| lingers_until(since, resend_after));
        lingers_until.into_iter().chain(self.resend_at(resend_after)).min()
    }

    fn resend_at(&self, resend_after: u64) -> Option<u64> {
        let wait = resend_after.saturating_mul(1 << self.unanswered.min(DOUBLINGS));
        (self.receipt.received < self.sent).then(|| self.waiting_since.saturating_add(wait))
    }

    pub fn transmit(
        &mut self,
        now: u64,
        resend_after: u64,
        may_linger: bool,
        mut send: impl FnMut(Kind, &[u8]),
    ) {
        let last = self.last_due(now, resend_after, may_linger);
        let Receipt { received, delivered } = self.receipt;
        let mut send = |number: u64, resent| {
            let batch = &self.batches[(number - delivered - 1) as usize];
            send(Kind::Batch { number, resent }, &batch.records);
        };
        if self.resend_at(resend_after).is_some_and(|resend_at| resend_at <= now) {
            // A silent node gets one batch, so that copies do not pile up in the carrier.
            let last = if self.was_heard { self.sent } else { received + 1 };
            (received + 1..=last).for_each(|number| send(number, true));
            (self.waiting_since, self.was_heard) = (now, false);
            self.unanswered = self.unanswered.saturating_add(1);
        }
        if self.sent < last {
            (self.sent + 1..=last).for_each(|number| send(number, false));
            if delivered == self.sent {
                self.moved_at = now;
            }
            if received == self.sent {
                (self.waiting_since, self.was_heard) = (now, false);
            }
            self.sent = last;
        }
    }

    /// A frame costs as much as hundreds of messages. So the last batch waits a moment for more, if
    /// it holds only ends, as after every request, or if many are under way.
    fn last_due(&mut self, now: u64, resend_after: u64, may_linger: bool) -> u64 {
        let (written, delivered) = (self.written(), self.receipt.delivered);
        let since = self.lingering_since.take().unwrap_or(now);
        let window_end = delivered + self.window();
        if may_linger
            && (self.sent + 1..=window_end).contains(&written)
            && now < lingers_until(since, resend_after)
            && (written - delivered > RECEIPT_BATCHES
                || self.batches.back().is_some_and(|batch| !batch.is_urgent))
        {
            self.lingering_since = Some(since);
            return written - 1;
        }
        written.min(window_end)
    }

    /// How many batches may be under way.
    fn window(&self) -> u64 {
        if self.bytes <= WINDOW_BYTES {
            return WINDOW;
        }
        let mut bytes = 0;
        let fitting = self.batches.iter().take(WINDOW as usize).take_while(|batch| {
            bytes += batch.records.len();
            bytes - batch.records.len() < WINDOW_BYTES
        });
        fitting.count() as u64
    }

    fn written(&self) -> u64 {
        self.receipt.delivered + self.batches.len() as u64
    }
}

/// A millisecond, by default.
fn lingers_until(since: u64, resend_after: u64) -> u64 {
    since.saturating_add(resend_after / 500)
}
