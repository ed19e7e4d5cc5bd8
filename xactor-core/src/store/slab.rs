use alloc::vec::Vec;
use core::mem;
use core::ops::{Index, IndexMut};

use super::{NONE, append};

/// Values with stable indices. Freed places are reused, so steady use allocates nothing.
pub struct Slab<T> {
    entries: Vec<Entry<T>>,
    vacant: u32,
}

enum Entry<T> {
    Vacant { next: u32 },
    Full(T),
}

impl<T> Slab<T> {
    pub const fn new() -> Self {
        Self { entries: Vec::new(), vacant: NONE }
    }

    #[inline]
    pub fn insert(&mut self, value: T) -> u32 {
        let index = self.vacant;
        match self.entries.get_mut(index as usize) {
            Some(entry @ &mut Entry::Vacant { next }) => {
                self.vacant = next;
                *entry = Entry::Full(value);
                index
            }
            _ => append(&mut self.entries, Entry::Full(value)),
        }
    }

    #[inline]
    pub fn remove(&mut self, index: u32) -> T {
        let next = mem::replace(&mut self.vacant, index);
        match mem::replace(&mut self.entries[index as usize], Entry::Vacant { next }) {
            Entry::Full(value) => value,
            Entry::Vacant { .. } => vacant(),
        }
    }

    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        match self.entries.get(index as usize)? {
            Entry::Full(value) => Some(value),
            Entry::Vacant { .. } => None,
        }
    }
}

#[cold]
fn vacant() -> ! {
    unreachable!("an index outlived its slab entry")
}

impl<T> Index<u32> for Slab<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        self.get(index).unwrap_or_else(|| vacant())
    }
}

impl<T> IndexMut<u32> for Slab<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        match self.entries.get_mut(index as usize) {
            Some(Entry::Full(value)) => value,
            _ => vacant(),
        }
    }
}

/// A member of a doubly linked list inside a slab. The list's owner keeps its first index.
pub struct Linked<T> {
    pub value: T,
    pub next: u32,
    previous: u32,
}

impl<T> Slab<Linked<T>> {
    /// Adds a member after `previous`, or in front if that is `NONE`.
    #[inline(always)]
    pub fn link(&mut self, first: &mut u32, previous: u32, value: T) -> u32 {
        let next = if previous == NONE { *first } else { self[previous].next };
        let index = self.insert(Linked { value, next, previous });
        match previous {
            NONE => *first = index,
            _ => self[previous].next = index,
        }
        if next != NONE {
            self[next].previous = index;
        }
        index
    }

    #[inline]
    pub fn unlink(&mut self, first: &mut u32, index: u32) -> T {
        let Linked { value, next, previous } = self.remove(index);
        match previous {
            NONE => *first = next,
            _ => self[previous].next = next,
        }
        if next != NONE {
            self[next].previous = previous;
        }
        value
    }
}
