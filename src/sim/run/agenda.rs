//! What is going to happen, and what can happen now.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, VecDeque};

/// Events wait for their time, then in a lane. A lane keeps its order; between lanes, the run
/// chooses.
pub struct Agenda<E> {
    later: BinaryHeap<Entry<E>>,
    entries_made: u64,
    lanes: Vec<Lane<E>>,
    /// The lanes that have an event and are not held.
    ready: Vec<usize>,
}

struct Lane<E> {
    due: VecDeque<E>,
    is_held: bool,
}

struct Entry<E> {
    /// The time, then the order of entry.
    rank: (u64, u64),
    lane: usize,
    event: E,
}

impl<E> Agenda<E> {
    pub fn new(lanes: usize) -> Self {
        let lanes = (0..lanes).map(|_| Lane { due: VecDeque::new(), is_held: false }).collect();
        Self { later: BinaryHeap::new(), entries_made: 0, lanes, ready: Vec::new() }
    }

    pub fn add(&mut self, time: u64, lane: usize, event: E) {
        self.entries_made += 1;
        self.later.push(Entry { rank: (time, self.entries_made), lane, event });
    }

    pub fn next_time(&self) -> Option<u64> {
        self.later.peek().map(|entry| entry.rank.0)
    }

    /// Moves what is due into its lanes, and says how many lanes are ready.
    #[inline]
    pub fn release(&mut self, now: u64) -> usize {
        while self.next_time().is_some_and(|time| time <= now)
            && let Some(entry) = self.later.pop()
        {
            let lane = &mut self.lanes[entry.lane];
            if lane.due.is_empty() && !lane.is_held {
                self.ready.push(entry.lane);
            }
            lane.due.push_back(entry.event);
        }
        self.ready.len()
    }

    /// The first event of one of the ready lanes.
    pub fn take(&mut self, which: usize) -> E {
        let due = &mut self.lanes[self.ready[which]].due;
        if due.len() == 1 {
            self.ready.remove(which);
        }
        due.pop_front().expect("a ready lane has an event")
    }

    pub fn hold(&mut self, index: usize, is_held: bool) {
        let lane = &mut self.lanes[index];
        match (std::mem::replace(&mut lane.is_held, is_held), is_held) {
            (false, true) => self.ready.retain(|&ready| ready != index),
            (true, false) if !lane.due.is_empty() => self.ready.push(index),
            _ => {}
        }
    }
}

/// The earliest is the greatest, for the heap.
impl<E> Ord for Entry<E> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.rank.cmp(&self.rank)
    }
}

impl<E> PartialOrd for Entry<E> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<E> PartialEq for Entry<E> {
    fn eq(&self, other: &Self) -> bool {
        self.rank == other.rank
    }
}

impl<E> Eq for Entry<E> {}
