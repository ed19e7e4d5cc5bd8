/// The number of the last turn that the current run may take, and whether this one needs cleanup,
/// as it does when it has spawned or ended an actor.
///
/// The need is the sign bit, so that one test after each turn covers both.
#[derive(Default)]
pub struct Pace(i64);

const CLEANUP: i64 = i64::MIN;

impl Pace {
    /// No cleanup may be needed.
    #[inline]
    pub fn allow_until(&mut self, last_turn: u64) {
        self.0 = i64::try_from(last_turn).unwrap_or(i64::MAX);
    }

    /// Says whether another turn can follow this one at once.
    #[inline(always)]
    pub fn allows_after(&self, turn: u64) -> bool {
        turn.cast_signed() < self.0
    }

    #[inline]
    pub fn needs_cleanup(&self) -> bool {
        self.0 < 0
    }

    #[inline]
    pub fn request_cleanup(&mut self) {
        self.0 |= CLEANUP;
    }

    #[inline]
    pub fn finish_cleanup(&mut self) {
        self.0 &= !CLEANUP;
    }
}
