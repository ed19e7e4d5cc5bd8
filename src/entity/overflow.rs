//! Deferred messages for which an entity's record has no room.
//!
//! A record is encoded after each turn, so it holds only a few. Mail from other entities must not be
//! lost, and stays in the store as mail until there is room or the chart's states have changed.

use super::body::MOST_BYTES;
use super::table::{Arrival, Letter, Slot, StoredMail, Waiting};

/// How many messages a record may hold: before stored mail overflows, and before others are refused.
const ROOM_FOR_MAIL: usize = 16;
pub const MOST_HELD: usize = 256;

impl<M> Slot<M> {
    fn held(&self) -> usize {
        self.live.as_ref().map_or(0, |live| live.arrivals.len())
    }

    /// Whether its record could hold this message too.
    pub fn has_room(&self, mail: Option<&StoredMail>) -> bool {
        let bytes = self.record.as_ref().map_or(0, |record| record.body.len());
        match mail {
            // It must not pass older mail that has overflowed.
            Some(mail) if self.overflow.range(..mail.number).next().is_some() => false,
            Some(mail) => self.held() < ROOM_FOR_MAIL && bytes + mail.bytes < MOST_BYTES / 2,
            None => self.held() < MOST_HELD,
        }
    }

    pub fn overflow(&mut self, letter: Letter<M>, mail: StoredMail) {
        self.overflow.insert(mail.number, (letter, mail));
    }

    /// After a turn, has the oldest overflow offered again: all of it if the states have changed, and
    /// otherwise as much as the record has released.
    pub fn offer_overflow(&mut self, has_moved: bool, held_before: usize, now: u64) {
        let count = if has_moved { usize::MAX } else { held_before.saturating_sub(self.held()) };
        let oldest = Vec::from_iter((0..count).map_while(|_| self.overflow.pop_first()));
        for (_, (letter, mail)) in oldest.into_iter().rev() {
            self.queue.push_front((
                Waiting::Again(letter),
                Arrival { time: now, sequence: 0, mail: Some(mail), key: None },
            ));
        }
    }
}
