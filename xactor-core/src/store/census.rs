//! Working out who has filled a limit.

use alloc::vec;
use alloc::vec::Vec;

use super::Slot;
use super::directory::Directory;
use super::family::Families;

/// What a census found of one actor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Bystander,
    /// Some of its descendants filled the limit.
    Ancestor,
    Filler,
    /// It is in a family that fills the limit by multiplying, though no member takes much.
    Runaway,
}

/// How much of a limit each actor takes, by slot, and how much belongs to no actor.
pub struct Shares {
    pub actors: Vec<u64>,
    pub host: u64,
    /// That of senders who have been forgotten.
    pub unknown: u64,
}

pub struct Census {
    pub verdicts: Vec<Verdict>,
    pub host_is_filler: bool,
}

/// A family is a runaway only if its members take at most this much each, on average. Otherwise
/// they can be told apart.
const SMALL_SHARE: u64 = 256;

/// The longest cycle of kinds that spawn each other which counts as multiplying.
const GENERATIONS: usize = 8;

/// The least share that counts as large among these. It is a quarter of the share that a random
/// unit belongs to, so any number of small ones beside a large one leave it as it is.
fn large_among(shares: impl Iterator<Item = u64>) -> u64 {
    let (sum, squares) = shares
        .map(u128::from)
        .fold((0, 0), |(sum, squares), share| (sum + share, squares + share * share));
    (squares / (4 * sum).max(1)).max(1) as u64
}

/// Whether most of a family are of the same kind as a near ancestor. A tree of supervisors, pools and
/// sessions is not like that, however large it is.
fn multiplies(records: &Directory, families: &Families, root: Slot) -> bool {
    let (mut family, mut members, mut repeats) = (vec![root], 0_usize, 0);
    while let Some(member) = family.pop() {
        let ancestors = core::iter::successors(families.parent(member), |&it| families.parent(it));
        let is_alike = |it: Slot| records[it].kind == records[member].kind;
        repeats += usize::from(ancestors.take(GENERATIONS).any(is_alike));
        members += 1;
        family.extend(families.children(member));
    }
    repeats * 2 > members
}

impl Census {
    /// Follows the large shares from the roots down through the families.
    pub fn take(records: &Directory, families: &Families, shares: &Shares) -> Self {
        let mut order = Vec::from_iter(records.slots().filter(|&s| families.parent(s).is_none()));
        let roots = order.len();
        let mut next = 0;
        while let Some(&slot) = order.get(next) {
            order.extend(families.children(slot));
            next += 1;
        }
        let (mut totals, mut sizes) = (shares.actors.clone(), vec![1_u32; shares.actors.len()]);
        for &slot in order.iter().rev() {
            if let Some(parent) = families.parent(slot) {
                totals[parent as usize] += totals[slot as usize];
                sizes[parent as usize] += sizes[slot as usize];
            }
        }
        let total = |slot: Slot| totals[slot as usize];
        order.truncate(roots);
        let outside = [shares.host, shares.unknown];
        let large = large_among(order.iter().map(|&root| total(root)).chain(outside));
        let mut verdicts = vec![Verdict::Bystander; totals.len()];

        // Each with whether the large shares have branched above it.
        let mut suspects =
            Vec::from_iter(order.into_iter().filter(|&r| total(r) >= large).map(|r| (r, false)));
        while let Some((slot, has_branched)) = suspects.pop() {
            let own = shares.actors[slot as usize];
            let large = large_among(families.children(slot).map(total).chain([own]));
            let large_children = || families.children(slot).filter(|&child| total(child) >= large);
            let branches = large_children().nth(1).is_some();
            if branches
                && (has_branched || !records[slot].life.is_active())
                && u64::from(sizes[slot as usize]) * SMALL_SHARE >= total(slot)
                && multiplies(records, families, slot)
            {
                let mut family = vec![slot];
                while let Some(member) = family.pop() {
                    verdicts[member as usize] = Verdict::Runaway;
                    family.extend(families.children(member));
                }
                continue;
            }
            verdicts[slot as usize] =
                if own >= large { Verdict::Filler } else { Verdict::Ancestor };
            suspects.extend(large_children().map(|child| (child, has_branched || branches)));
        }
        Self { verdicts, host_is_filler: shares.host >= large }
    }
}
