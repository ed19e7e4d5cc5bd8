/// A wait that doubles with each failure in a row.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Backoff {
    pub first: u64,
    pub longest: u64,
}

impl Backoff {
    pub fn delay(self, doublings: u32) -> u64 {
        self.first.saturating_mul(2_u64.saturating_pow(doublings)).min(self.longest)
    }
}
