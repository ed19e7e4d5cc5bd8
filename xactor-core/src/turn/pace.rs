/// The number of the last turn that the current run may take, and whether this one needs cleanup,
/// as it does when it has spawned or ended an actor.
///
/// The need is the sign bit, so that one test after each turn covers both.
#[derive(Default)]
pub struct Pace(i64);

const CLEANUP: i64 = i64::MIN;
/// The cleanup is for more than ended actors.
const MORE: i64 = 1 << 62;

impl Pace {
    /// No cleanup may be needed.
    #[inline]
    pub fn allow_until(&mut self, last_turn: u64) {
        self.0 = last_turn.min(MORE as u64 - 1).cast_signed();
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
        self.0 |= CLEANUP | MORE;
    }

    #[inline]
    pub fn note_ending(&mut self) {
        self.0 |= CLEANUP;
    }

    #[inline]
    pub fn has_only_endings(&self) -> bool {
        self.0 & (CLEANUP | MORE) == CLEANUP
    }

    #[inline]
    pub fn finish_cleanup(&mut self) {
        self.0 &= !(CLEANUP | MORE);
    }
}
