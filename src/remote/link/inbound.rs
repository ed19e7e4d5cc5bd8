//! Putting batches back in order.

use std::collections::BTreeMap;

use super::WINDOW;
use crate::remote::wire::Receipt;

#[derive(Default)]
pub struct Inbound {
    /// Never more than the window.
    waiting: BTreeMap<u64, Vec<u8>>,
    /// The batch after the last one delivered, if it came in order, as most do.
    next: Option<Vec<u8>>,
    receipt: Receipt,
    /// The last new batch was a second copy.
    is_in_gap: bool,
}

impl Inbound {
    pub fn receipt(&self) -> Receipt {
        self.receipt
    }

    /// Keeps a batch, unless it is known. Says whether it is the first of a run whose first copies
    /// never came.
    pub fn accept(&mut self, number: u64, resent: bool, records: &[u8]) -> bool {
        let Receipt { received, delivered } = &mut self.receipt;
        if number <= *received || number > *delivered + WINDOW || self.waiting.contains_key(&number)
        {
            return false;
        }
        if number == *delivered + 1 {
            (self.next, *received) = (Some(records.to_vec()), number);
        } else {
            self.waiting.insert(number, records.to_vec());
        }
        while self.waiting.contains_key(&(*received + 1)) {
            *received += 1;
        }
        !std::mem::replace(&mut self.is_in_gap, resent) && resent
    }

    pub fn has_next(&self) -> bool {
        self.receipt.delivered < self.receipt.received
    }

    pub fn take(&mut self) -> Option<Vec<u8>> {
        let records =
            self.next.take().or_else(|| self.waiting.remove(&(self.receipt.delivered + 1)))?;
        self.receipt.delivered += 1;
        Some(records)
    }
}
