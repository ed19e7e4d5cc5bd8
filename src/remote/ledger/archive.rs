//! What closed executions had spent, in bounded memory.
//!
//! A node numbers its executions in order, and neighbours mostly spend alike. So this is a step
//! function over their names. It never overstates, which would starve a healthy execution. When it
//! is full it forgets those that spent least, which are not the runaways.

use std::collections::BTreeMap;

use crate::remote::wire::Identity;

/// About two megabytes.
const STEPS: usize = 32_768;

/// What each execution from this name on has spent. Each origin's last step is to nothing.
#[derive(Default)]
pub struct Archive(BTreeMap<Identity, u32>);

impl Archive {
    pub fn spent(&self, name: Identity) -> u32 {
        self.0.range(..=name).next_back().map_or(0, |(_, &spent)| spent)
    }

    /// It is quickest if they come in the order of their names.
    pub fn note(&mut self, spenders: impl Iterator<Item = (Identity, u32)>) {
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
            self.make_room();
        }
    }

    /// Leaves half of the steps at most: each that is kept may need another to end it.
    fn make_room(&mut self) {
        self.merge_equal_steps();
        let mut ranks = Vec::from_iter(self.0.iter().map(|(&name, &spent)| (spent, name)));
        if ranks.len() > STEPS / 2 {
            let forgotten = ranks.len() - STEPS / 4;
            let least_kept = *ranks.select_nth_unstable(forgotten).1;
            for (&name, spent) in &mut self.0 {
                if (*spent, name) < least_kept {
                    *spent = 0;
                }
            }
            self.merge_equal_steps();
        }
    }

    fn merge_equal_steps(&mut self) {
        let mut last = 0;
        self.0.retain(|_, &mut spent| std::mem::replace(&mut last, spent) != spent);
    }
}

fn after(name: Identity) -> Identity {
    Identity { number: name.number.saturating_add(1), ..name }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(node: u32, number: u64) -> Identity {
        Identity { node, incarnation: 1, number }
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

    /// The most that a forgotten execution had spent.
    fn most_forgotten((archive, truth): (Archive, [Vec<u32>; 3])) -> u32 {
        let mut most = 0;
        for (node, spends) in (0..).zip(truth) {
            assert_eq!(archive.spent(name(node, spends.len() as u64)), 0);
            for (number, spent) in (0..).zip(spends) {
                let known = archive.spent(name(node, number));
                assert!(known <= spent, "it never overstates");
                most = most.max(if known < spent { spent } else { 0 });
            }
        }
        most
    }

    #[test]
    fn it_is_exact_while_it_has_room() {
        assert_eq!(most_forgotten(fill(10, |rng| rng.u32(..3))), 0);
    }

    #[test]
    fn neighbours_that_spent_alike_take_no_room() {
        let (mut archive, names) = (Archive::default(), (1..100_000).map(|number| name(0, number)));
        names.clone().for_each(|name| archive.note([(name, 7)].into_iter()));
        assert!(names.into_iter().all(|name| archive.spent(name) == 7));
    }

    #[test]
    fn when_full_it_keeps_the_runaways() {
        let spend =
            |rng: &mut fastrand::Rng| if rng.u8(..100) == 0 { 1_000_000 } else { rng.u32(..10) };
        assert!((1..10).contains(&most_forgotten(fill(40, spend))));
    }

    #[test]
    fn it_never_overstates_however_full() {
        assert!(most_forgotten(fill(40, |rng| rng.u32(..))) > 0);
    }
}
