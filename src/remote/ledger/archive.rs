//! What closed executions had spent, in bounded memory.
//!
//! A node numbers its executions in order, and neighbours mostly spend alike. So this is a step
//! function over their names. It may overstate, but never understates: that would make fuel.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use crate::remote::wire::ExecutionName;

/// About two megabytes.
const STEPS: usize = 32_768;

/// What each execution from this name on has spent. Each origin's last step is to nothing.
#[derive(Default)]
pub struct Archive(BTreeMap<ExecutionName, u32>);

impl Archive {
    pub fn spent(&self, name: ExecutionName) -> u32 {
        self.0.range(..=name).next_back().map_or(0, |(_, &spent)| spent)
    }

    /// It is quickest if they come in the order of their names.
    pub fn note(&mut self, spenders: impl Iterator<Item = (ExecutionName, u32)>) {
        let mut spenders = spenders.peekable();
        while let Some((first, spent)) = spenders.next() {
            let mut end = after(first);
            while spenders.next_if_eq(&(end, spent)).is_some() {
                end = after(end);
            }
            for name in [end, first] {
                self.0.insert(name, self.spent(name));
            }
            self.0.range_mut(first..end).for_each(|(_, step)| *step = spent.max(*step));
        }
        if self.0.len() > STEPS {
            self.coarsen();
        }
    }

    /// Merges the neighbours that differ least, so a runaway does not starve those beside it.
    fn coarsen(&mut self) {
        let mut steps = Vec::from_iter(mem::take(&mut self.0));
        // Executions that are yet to come lie beyond these.
        let origins = steps.chunk_by(|one, next| one.0.origin() == next.0.origin());
        let lasts = BTreeSet::from_iter(origins.filter_map(|steps| Some(steps.last()?.0)));
        for ignored_bits in 0..=u32::BITS {
            steps.dedup_by(|(name, spent), (kept_name, kept)| {
                let merges = u64::from(*spent ^ *kept) >> ignored_bits == 0
                    && name.origin() == kept_name.origin()
                    && !lasts.contains(name);
                if merges {
                    *kept = (*kept).max(*spent);
                }
                merges
            });
            if steps.len() <= STEPS / 2 {
                break;
            }
        }
        self.0 = BTreeMap::from_iter(steps);
    }
}

fn after(name: ExecutionName) -> ExecutionName {
    ExecutionName { number: name.number.saturating_add(1), ..name }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(node: u32, number: u64) -> ExecutionName {
        ExecutionName { node, incarnation: 1, number }
    }

    /// Notes pages of executions of three origins, some of them again, and gives the truth.
    fn fill(pages: usize, spend: fn(&mut fastrand::Rng) -> u32) -> (Archive, [Vec<u32>; 3]) {
        let (mut rng, mut archive) = (fastrand::Rng::with_seed(1), Archive::default());
        let mut truth = [(); 3].map(|()| vec![0; pages * 1000]);
        for page in 0..pages {
            let spenders = (0..3000).map(|place| {
                let number = if rng.u8(..10) == 0 { rng.usize(..=page) } else { page };
                let (node, number, spent) =
                    (place / 1000, number * 1000 + place % 1000, spend(&mut rng));
                truth[node][number] = truth[node][number].max(spent);
                (name(node as u32, number as u64), spent)
            });
            archive.note(spenders);
            assert!(archive.0.len() <= STEPS);
        }
        (archive, truth)
    }

    /// By how much it overstates at most.
    fn error((archive, truth): (Archive, [Vec<u32>; 3])) -> u32 {
        let mut most = 0;
        for (node, spends) in (0..).zip(truth) {
            assert_eq!(archive.spent(name(node, spends.len() as u64)), 0);
            for (number, spent) in (0..).zip(spends) {
                let excess = archive.spent(name(node, number)).checked_sub(spent);
                most = most.max(excess.expect("it never understates"));
            }
        }
        most
    }

    #[test]
    fn it_is_exact_while_it_has_room() {
        assert_eq!(error(fill(10, |rng| rng.u32(..3))), 0);
    }

    #[test]
    fn a_few_runaways_cost_their_neighbours_little() {
        assert!(
            error(fill(40, |rng| if rng.u8(..100) == 0 { 1_000_000 } else { rng.u32(..10) })) < 16
        );
    }

    #[test]
    fn it_never_understates_however_full() {
        assert!(error(fill(40, |rng| rng.u32(..))) > 0);
    }
}
