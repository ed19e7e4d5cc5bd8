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
pub struct Entry {
    pub due: Due,
    pub timer: u32,
}

impl Entry {
    #[inline]
    fn rank(&self) -> u128 {
        u128::from(self.due.deadline) << 64 | u128::from(self.due.order)
    }
}

impl Ord for Entry {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl PartialOrd for Entry {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A priority queue of timers, earliest first.
///
/// A heap is quick to push to and slow to pop from, so whenever it has outgrown the sorted run
/// beside it, a pop sorts it into that run.
pub struct Deadlines {
    heap: BinaryHeap<Reverse<Entry>>,
    run: Vec<Reverse<Entry>>,
}

/// A heap this small is as quick as a sort.
const SMALL_HEAP: usize = 64;

impl Deadlines {
    pub const fn new() -> Self {
        Self { heap: BinaryHeap::new(), run: Vec::new() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.heap.len() + self.run.len()
    }

    #[inline]
    pub fn push(&mut self, entry: Entry) {
        self.heap.push(Reverse(entry));
    }

    #[inline]
    pub fn peek(&self) -> Option<Entry> {
        self.heap.peek().max(self.run.last()).map(|entry| entry.0)
    }

    #[inline]
    pub fn pop(&mut self) {
        if self.heap.len() > SMALL_HEAP.max(self.run.len()) {
            self.sort();
        }
        if self.heap.peek() > self.run.last() {
            self.heap.pop();
        } else {
            self.run.pop();
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&Entry) -> bool) {
        self.heap.retain(|entry| keep(&entry.0));
        self.run.retain(|entry| keep(&entry.0));
    }

    #[cold]
    fn sort(&mut self) {
        let mut all = core::mem::take(&mut self.heap).into_vec();
        all.append(&mut self.run);
        all.sort_unstable();
        self.heap = core::mem::replace(&mut self.run, all).into();
    }
}
