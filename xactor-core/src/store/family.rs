use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::directory::{Directory, Flag, Life};
use super::{NONE, Renumbering, Slot, append};

/// Who spawned whom. It reaches only as far as the last slot that is in a family.
pub struct Families {
    links: Vec<Links>,
    /// The place of each active supervised actor in the order of its siblings.
    pub ranks: BTreeMap<Slot, u64>,
}

/// Siblings form a ring in spawn order, so the first one's `previous` is the last.
#[derive(Clone, Copy)]
struct Links {
    parent: Slot,
    first_child: Slot,
    previous: Slot,
    next: Slot,
}

const ALONE: Links = Links { parent: NONE, first_child: NONE, previous: NONE, next: NONE };

impl Families {
    pub const fn new() -> Self {
        Self { links: Vec::new(), ranks: BTreeMap::new() }
    }

    #[inline]
    fn of(&self, slot: Slot) -> Links {
        self.links.get(slot as usize).copied().unwrap_or(ALONE)
    }

    #[inline]
    fn of_mut(&mut self, slot: Slot) -> &mut Links {
        &mut self.links[slot as usize]
    }

    #[inline]
    pub fn parent(&self, slot: Slot) -> Option<Slot> {
        some(self.of(slot).parent)
    }

    #[inline]
    pub fn has_children(&self, slot: Slot) -> bool {
        self.of(slot).first_child != NONE
    }

    /// In spawn order.
    pub fn children(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        let first = self.of(slot).first_child;
        core::iter::successors(some(first), move |&child| {
            Some(self.of(child).next).filter(|&next| next != first)
        })
    }

    pub fn shrink(&mut self, slots: &Renumbering) {
        slots.close_up(&mut self.links);
        for Links { parent, first_child, previous, next } in &mut self.links {
            [parent, first_child, previous, next].into_iter().for_each(|it| *it = slots.of(*it));
        }
        self.ranks = self.ranks.iter().map(|(&slot, &rank)| (slots.of(slot), rank)).collect();
    }

    #[inline(always)]
    pub fn add_child(&mut self, parent: Slot, child: Slot) {
        if self.links.len() <= parent.max(child) as usize {
            self.reach(parent.max(child));
        }
        match some(self.of_mut(parent).first_child) {
            Some(first) => self.insert_before(parent, first, child),
            None => {
                self.of_mut(parent).first_child = child;
                *self.of_mut(child) = Links { parent, previous: child, next: child, ..ALONE };
            }
        }
    }

    #[inline(never)]
    fn reach(&mut self, slot: Slot) {
        while self.links.len() <= slot as usize {
            append(&mut self.links, ALONE);
        }
    }

    #[inline(always)]
    fn insert_before(&mut self, parent: Slot, next: Slot, slot: Slot) {
        let links = self.links.as_mut_slice();
        let previous = core::mem::replace(&mut links[next as usize].previous, slot);
        links[previous as usize].next = slot;
        let own = &mut links[slot as usize];
        (own.parent, own.previous, own.next) = (parent, previous, next);
    }

    /// Marks `root` and its descendants as swept, and gives those that were active: each after its
    /// own descendants, siblings in spawn order, and a supervisor's children by falling rank.
    pub fn sweep(&self, records: &mut Directory, root: Slot) -> Vec<Slot> {
        // Built backwards: each before its descendants, and the last sibling first.
        let (mut active, mut stack) = (Vec::new(), alloc::vec![root]);
        while let Some(slot) = stack.pop() {
            if records[slot].set(Flag::Swept, true) {
                continue;
            }
            active.extend(records[slot].life.is_active().then_some(slot));
            let first = stack.len();
            stack.extend(self.children(slot));
            if records[slot].is(Flag::Supervisor) {
                stack[first..].sort_by_cached_key(|child| Reverse(self.ranks.get(child)));
            }
        }
        active.reverse();
        active
    }

    /// Forgets an ended actor, and frees every record that no living actor needs as a link.
    #[inline]
    pub fn forget(&mut self, records: &mut Directory, mut slot: Slot) {
        while !self.has_children(slot) {
            match self.remove(records, slot) {
                Some(parent) if records[parent].life == Life::Forgotten => slot = parent,
                _ => return,
            }
        }
        self.keep_as_link(records, slot);
    }

    fn keep_as_link(&mut self, records: &mut Directory, slot: Slot) {
        records[slot].life = Life::Forgotten;
        for nearby in [self.only_child(slot), Some(slot), self.parent(slot)].into_iter().flatten() {
            self.bypass(records, nearby);
        }
    }

    /// Frees the middle one of three forgotten generations. Otherwise a relay in which each actor
    /// spawns the next would keep every record.
    fn bypass(&mut self, records: &mut Directory, slot: Slot) {
        let (Some(parent), Some(child)) = (self.parent(slot), self.only_child(slot)) else {
            return;
        };
        if [parent, slot, child].iter().all(|&member| records[member].life == Life::Forgotten) {
            self.insert_before(parent, slot, child);
            if self.of(parent).first_child == slot {
                self.of_mut(parent).first_child = child;
            }
            self.remove(records, slot);
        }
    }

    fn only_child(&self, slot: Slot) -> Option<Slot> {
        some(self.of(slot).first_child).filter(|&child| self.of(child).next == child)
    }

    /// Gives the parent that it had.
    #[inline(always)]
    fn remove(&mut self, records: &mut Directory, slot: Slot) -> Option<Slot> {
        records.remove(slot);
        let links = self.links.as_mut_slice();
        let own = links.get_mut(slot as usize).filter(|own| own.parent != NONE)?;
        let Links { parent, previous, next, .. } = core::mem::replace(own, ALONE);
        if next != slot {
            links[previous as usize].next = next;
            links[next as usize].previous = previous;
        }
        let first = &mut links[parent as usize].first_child;
        if *first == slot {
            *first = if next == slot { NONE } else { next };
        }
        Some(parent)
    }
}

#[inline]
fn some(slot: Slot) -> Option<Slot> {
    (slot != NONE).then_some(slot)
}
