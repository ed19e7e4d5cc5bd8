//! The scheduler's data structures. They refer to each other by `u32` index, and run no user code.

pub mod census;
pub mod deadlines;
pub mod directory;
pub mod executions;
pub mod family;
pub mod mail;
pub mod parked;
pub mod pending;
pub mod plain_timers;
pub mod timers;

use alloc::vec::Vec;

/// An actor's place in the [`directory::Directory`]. Unlike its address, it is reused.
pub type Slot = u32;

/// The index that refers to nothing.
pub const NONE: u32 = u32::MAX;

/// Pushes, and gives the new element's index.
///
/// A large vector grows by three eighths, because doubling would nearly double what an idle
/// actor can cost.
#[inline]
pub fn append<T>(items: &mut Vec<T>, item: T) -> u32 {
    let index = items.len();
    if index == items.capacity() {
        grow(items);
    }
    items.push(item);
    index as u32
}

#[cold]
fn grow<T>(items: &mut Vec<T>) {
    // Leaves the top bit of an index free for tags, with room for the last growth.
    assert!(items.len() < 1 << 30, "a scheduler holds at most a billion of anything");
    items.reserve_exact((items.len() / 8 * 3).max(8));
}

/// Removes the unused items at the end, and gives their memory back.
pub fn trim<T>(items: &mut Vec<T>, is_unused: impl Fn(&T) -> bool) {
    items.truncate(items.iter().rposition(|item| !is_unused(item)).map_or(0, |last| last + 1));
    items.shrink_to_fit();
}

/// How many items a store holds, and how many it has memory for.
#[derive(Clone, Copy)]
pub struct Usage {
    pub used: usize,
    pub capacity: usize,
}
