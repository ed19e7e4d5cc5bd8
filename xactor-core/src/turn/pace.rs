/// How many more turns the current run may take, and whether this one needs cleanup, as it
/// does when it has spawned or ended an actor.
///
/// The need is the sign bit, so that one test after each turn covers both.
#[derive(Default)]
pub struct Pace(i64);

const CLEANUP: i64 = i64::MIN;

impl Pace {
    /// No cleanup may be needed.
    #[inline]
    pub fn allow(&mut self, turns: usize) {
        self.0 = i64::try_from(turns).unwrap_or(i64::MAX);
    }

    #[inline]
    pub fn turns_left(&self) -> u64 {
        (self.0 & !CLEANUP).cast_unsigned()
    }

    /// Says whether the next turn can follow at once.
    #[inline(always)]
    pub fn count_turn(&mut self) -> bool {
        self.0 -= 1;
        self.0 > 0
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
