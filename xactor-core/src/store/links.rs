use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::slab::Slab;
use super::{NONE, Slot, append};

/// What one actor's end does to another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    Signals,
    Stops,
}

/// The two sides of a link.
const LEADER: usize = 0;
const FOLLOWER: usize = 1;

/// How many of an actor's oldest links are found by a scan.
const AT_HAND: usize = 4;

/// Who follows whose end. Each link is in a ring of its leader's and one of its follower's, both
/// in the order that the links were made, so that either can end cheaply.
pub struct Links {
    ties: Slab<Tie>,
    /// Each actor's oldest link on each side. It reaches only as far as the last slot with one.
    oldest: Vec<[u32; 2]>,
    /// The links that were at hand on neither side when they were made.
    crowded: BTreeMap<Pair, u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    actors: [Slot; 2],
    link: Link,
}

struct Tie {
    pair: Pair,
    older: [u32; 2],
    newer: [u32; 2],
}

enum Search {
    Found(u32),
    Missing { is_crowded: bool },
}

impl Links {
    pub const fn new() -> Self {
        Self { ties: Slab::new(), oldest: Vec::new(), crowded: BTreeMap::new() }
    }

    /// Whether the actor leads or follows any other.
    #[inline]
    pub fn involve(&self, slot: Slot) -> bool {
        self.oldest.get(slot as usize).is_some_and(|&oldest| oldest != [NONE; 2])
    }

    /// Makes the link, unless it exists.
    pub fn add(&mut self, leader: Slot, follower: Slot, link: Link) {
        while self.oldest.len() <= leader.max(follower) as usize {
            append(&mut self.oldest, [NONE; 2]);
        }
        let pair = Pair { actors: [leader, follower], link };
        let Search::Missing { is_crowded } = self.search(pair) else { return };
        let id = self.ties.insert(Tie { pair, older: [NONE; 2], newer: [NONE; 2] });
        self.join_ring(id, LEADER, leader);
        self.join_ring(id, FOLLOWER, follower);
        if is_crowded {
            self.crowded.insert(pair, id);
        }
    }

    pub fn remove(&mut self, leader: Slot, follower: Slot, link: Link) {
        if let Search::Found(id) = self.search(Pair { actors: [leader, follower], link }) {
            self.untie(id);
        }
    }

    /// Removes the oldest link to `leader`.
    #[inline]
    pub fn take_follower(&mut self, leader: Slot) -> Option<(Slot, Link)> {
        let Pair { actors, link } = self.untie(self.oldest(leader, LEADER)?);
        Some((actors[FOLLOWER], link))
    }

    /// Removes every link from `follower`.
    #[inline]
    pub fn stop_following(&mut self, follower: Slot) {
        while let Some(id) = self.oldest(follower, FOLLOWER) {
            self.untie(id);
        }
    }

    #[inline]
    fn oldest(&self, slot: Slot, side: usize) -> Option<u32> {
        self.oldest.get(slot as usize).map(|oldest| oldest[side]).filter(|&id| id != NONE)
    }

    /// A link only ever moves towards the front of a ring, so one that was at hand stays so.
    #[inline]
    fn search(&self, pair: Pair) -> Search {
        let missing = Search::Missing { is_crowded: false };
        let (Some(by_leader), Some(by_follower)) = (
            self.oldest(pair.actors[LEADER], LEADER),
            self.oldest(pair.actors[FOLLOWER], FOLLOWER),
        ) else {
            return missing;
        };
        for (side, oldest) in [(FOLLOWER, by_follower), (LEADER, by_leader)] {
            let mut id = oldest;
            for place in 1..=AT_HAND {
                if self.ties[id].pair == pair {
                    return Search::Found(id);
                }
                id = self.ties[id].newer[side];
                if id == oldest && place < AT_HAND {
                    return missing;
                }
            }
        }
        self.crowded
            .get(&pair)
            .map_or(Search::Missing { is_crowded: true }, |&id| Search::Found(id))
    }

    #[inline(always)]
    fn join_ring(&mut self, id: u32, side: usize, actor: Slot) {
        let oldest = &mut self.oldest[actor as usize][side];
        let (older, newer) = if *oldest == NONE {
            *oldest = id;
            (id, id)
        } else {
            let newest = core::mem::replace(&mut self.ties[*oldest].older[side], id);
            self.ties[newest].newer[side] = id;
            (newest, *oldest)
        };
        let tie = &mut self.ties[id];
        (tie.older[side], tie.newer[side]) = (older, newer);
    }

    fn untie(&mut self, id: u32) -> Pair {
        let Tie { pair, older, newer } = self.ties.remove(id);
        for side in [LEADER, FOLLOWER] {
            let oldest = &mut self.oldest[pair.actors[side] as usize][side];
            if newer[side] == id {
                *oldest = NONE;
                continue;
            }
            if *oldest == id {
                *oldest = newer[side];
            }
            self.ties[older[side]].newer[side] = newer[side];
            self.ties[newer[side]].older[side] = older[side];
        }
        if !self.crowded.is_empty() {
            self.crowded.remove(&pair);
        }
        pair
    }
}
