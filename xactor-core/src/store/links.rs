use alloc::collections::BTreeMap;

use super::Slot;

/// What one actor's end does to another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    Signals,
    Stops,
}

/// Who follows whose end, indexed from both sides so that either can end cheaply.
pub struct Links {
    /// By leader, in the order that the links were made.
    followers: BTreeMap<(Slot, u64), (Slot, Link)>,
    /// By follower, then leader.
    orders: BTreeMap<(Slot, Slot, Link), u64>,
    last_order: u64,
}

impl Links {
    pub const fn new() -> Self {
        Self { followers: BTreeMap::new(), orders: BTreeMap::new(), last_order: 0 }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.orders.is_empty()
    }

    /// Makes the link, unless it exists.
    pub fn add(&mut self, leader: Slot, follower: Slot, link: Link) {
        self.orders.entry((follower, leader, link)).or_insert_with(|| {
            self.last_order += 1;
            self.followers.insert((leader, self.last_order), (follower, link));
            self.last_order
        });
    }

    pub fn remove(&mut self, leader: Slot, follower: Slot, link: Link) {
        if let Some(order) = self.orders.remove(&(follower, leader, link)) {
            self.followers.remove(&(leader, order));
        }
    }

    /// Removes the oldest link to `leader`.
    pub fn take_follower(&mut self, leader: Slot) -> Option<(Slot, Link)> {
        let (_, &(follower, link)) = self.followers.range((leader, 0)..(leader + 1, 0)).next()?;
        self.remove(leader, follower, link);
        Some((follower, link))
    }

    /// Removes every link from `follower`.
    pub fn stop_following(&mut self, follower: Slot) {
        let own = (follower, 0, Link::Signals)..(follower + 1, 0, Link::Signals);
        while let Some((&(_, leader, link), _)) = self.orders.range(own.clone()).next() {
            self.remove(leader, follower, link);
        }
    }
}
