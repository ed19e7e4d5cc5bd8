use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::{Ordering, Reverse};

/// When a timer is due, and its place among those due at the same time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Due {
    pub deadline: u64,
    pub order: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Deadline {
    pub due: Due,
    pub timer: u32,
}

impl Deadline {
    #[inline]
    fn rank(&self) -> u128 {
        u128::from(self.due.deadline) << 64 | u128::from(self.due.order)
    }
}

impl Ord for Deadline {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl PartialOrd for Deadline {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A priority queue of timers, earliest first.
///
/// A heap is slow to pop from once it is large. So whenever it would outgrow the sorted run beside
/// it, it is sorted into that run.
pub struct Deadlines {
    /// Pushed since the last look at the front.
    unsorted: Vec<Reverse<Deadline>>,
    heap: BinaryHeap<Reverse<Deadline>>,
    run: Vec<Reverse<Deadline>>,
}

/// A heap this small is as quick as a sort.
const SMALL_HEAP: usize = 64;

/// How many entries of the run are fetched from memory together.
const BATCH: usize = 64;

impl Deadlines {
    pub const fn new() -> Self {
        Self { unsorted: Vec::new(), heap: BinaryHeap::new(), run: Vec::new() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.unsorted.len() + self.heap.len() + self.run.len()
    }

    #[inline]
    pub fn push(&mut self, entry: Deadline) {
        self.unsorted.push(Reverse(entry));
    }

    #[inline]
    pub fn peek(&mut self) -> Option<Deadline> {
        if !self.unsorted.is_empty() {
            self.order();
        }
        self.heap.peek().max(self.run.last()).map(|entry| entry.0)
    }

    /// Removes what [`peek`](Self::peek) gave. Now and then it shows the entries that come soon.
    #[inline]
    pub fn pop(&mut self, soon: impl FnOnce(&[Reverse<Deadline>])) {
        if self.heap.peek() > self.run.last() {
            self.heap.pop();
        } else if self.run.pop().is_some() && self.run.len().is_multiple_of(BATCH) {
            soon(&self.run[self.run.len().saturating_sub(BATCH)..]);
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&Deadline) -> bool) {
        self.unsorted.retain(|entry| keep(&entry.0));
        self.heap.retain(|entry| keep(&entry.0));
        self.run.retain(|entry| keep(&entry.0));
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.unsorted.capacity() + self.heap.capacity() + self.run.capacity()
    }

    /// Gives back spare memory, and renumbers each timer.
    pub fn shrink(&mut self, mut renumber: impl FnMut(u32) -> u32) {
        let Self { unsorted, heap, run } = core::mem::replace(self, Self::new());
        let all = unsorted.iter().chain(&heap).chain(&run);
        self.unsorted
            .extend(all.map(|old| Reverse(Deadline { timer: renumber(old.0.timer), ..old.0 })));
    }

    fn order(&mut self) {
        if self.unsorted.len() + self.heap.len() <= SMALL_HEAP.max(self.run.len()) {
            return self.unsorted.drain(..).for_each(|entry| self.heap.push(entry));
        }
        if self.run.capacity() < self.unsorted.len() {
            core::mem::swap(&mut self.run, &mut self.unsorted);
        }
        self.run.append(&mut self.unsorted);
        self.run.extend(self.heap.drain());
        self.run.sort_unstable();
    }
}
