/// The first time after `now` that is a whole number of periods after `due`; `None` if time ends
/// before it.
#[doc(hidden)]
#[inline]
pub fn next_tick(due: u64, period: u64, now: u64) -> Option<u64> {
    let late = now.saturating_sub(due);
    // A division takes longer than the rest of a tick.
    let skipped = if late < period { 0 } else { late - late % period };
    (due + skipped).checked_add(period)
}
