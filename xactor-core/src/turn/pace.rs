/// How many more turns the current run may take, and whether there are *chores*: an actor was
/// spawned or has ended, and the scheduler has yet to see to its logic.
///
/// Chores are the sign bit, so that one test after each turn covers both.
#[derive(Default)]
pub struct Pace(i64);

const CHORES: i64 = i64::MIN;

impl Pace {
    /// There must be no chores.
    #[inline]
    pub fn allow(&mut self, turns: usize) {
        self.0 = i64::try_from(turns).unwrap_or(i64::MAX);
    }

    #[inline]
    pub fn turns_left(&self) -> u64 {
        (self.0 & !CHORES).cast_unsigned()
    }

    /// Says whether the next turn can follow at once.
    #[inline(always)]
    pub fn count_turn(&mut self) -> bool {
        self.0 -= 1;
        self.0 > 0
    }

    #[inline]
    pub fn has_chores(&self) -> bool {
        self.0 < 0
    }

    #[inline]
    pub fn add_chores(&mut self) {
        self.0 |= CHORES;
    }

    #[inline]
    pub fn finish_chores(&mut self) {
        self.0 &= !CHORES;
    }
}
