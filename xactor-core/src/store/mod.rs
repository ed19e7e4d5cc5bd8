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

/// The new index of each item of a store, once its vacant places are closed up.
pub struct Renumbering(Vec<u32>);

impl Renumbering {
    /// Takes the indexes that are in use, in rising order.
    pub fn new(used: impl Iterator<Item = u32>) -> Self {
        let mut new = Vec::new();
        for (old, index) in used.zip(0..) {
            new.resize(old as usize, NONE);
            new.push(index);
        }
        Self(new)
    }

    /// `NONE` for a place that was vacant.
    pub fn of(&self, old: u32) -> u32 {
        self.0.get(old as usize).copied().unwrap_or(NONE)
    }

    /// Closes up a vector that has an item for each old index, or for the first of them.
    pub fn close_up<T>(&self, items: &mut Vec<T>) {
        let mut old = 0..;
        items.retain(|_| old.next().is_some_and(|old| self.of(old) != NONE));
        items.shrink_to_fit();
    }
}

/// How actors and pending entries move when memory is given back.
pub struct Moves {
    pub slots: Renumbering,
    pub entries: Renumbering,
}

/// How many items a store holds, and how many it has memory for.
#[derive(Clone, Copy)]
pub struct Usage {
    pub used: usize,
    pub capacity: usize,
}
