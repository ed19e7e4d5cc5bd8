//! What a step needs only where several regions are active.

use core::ops::Range;

use super::pass::Offer;

/// What a region offers when its row is `defer`.
pub const DEFER: u32 = u32::MAX - 1;
const NOTHING: u32 = u32::MAX;

/// The row that each of `R` regions offers.
pub struct Offers<const R: usize>(pub [u32; R]);

impl<const R: usize> Offers<R> {
    pub const NONE: Self = Self([NOTHING; R]);

    #[inline]
    pub fn any(&self, regions: Range<usize>) -> bool {
        self.0[regions].iter().any(|&row| row != NOTHING)
    }

    /// What firing the offers would come to.
    #[inline]
    pub fn choice(&mut self, exits: &[(u16, u16)]) -> Offer {
        let moves = |&row: &u32| exits[row as usize].0 < exits[row as usize].1;
        self.resolve(exits).map_or(Offer::Deferred, |rows| Offer::chosen(rows.iter().any(moves)))
    }

    /// Offers what the sub-chart in a region has chosen, as the row `staying` or the one after it.
    /// Says whether it has chosen anything.
    #[inline]
    pub fn add_sub_chart(&mut self, region: usize, choice: Offer, staying: u32) -> bool {
        self.0[region] = match choice {
            Offer::Unhandled => return false,
            Offer::Deferred => DEFER,
            Offer::Stays => staying,
            Offer::Fired => staying + 1,
        };
        true
    }

    /// The rows that fire, in region order; `None` if the message is deferred.
    ///
    /// `exits` has the states that each row may exit, as a half-open range. Of two rows that
    /// would exit the same state, the earlier one fires.
    #[inline]
    pub fn resolve(&mut self, exits: &[(u16, u16)]) -> Option<&[u32]> {
        if self.0.contains(&DEFER) {
            return None;
        }
        // Ranges nest or are apart, and come in order, so only the last kept one can overlap.
        let (mut kept, mut exited_up_to) = (0, 0);
        for region in 0..R {
            let row = self.0[region];
            let Some(&(first, end)) = exits.get(row as usize) else { continue };
            if first < end {
                if first < exited_up_to {
                    continue;
                }
                exited_up_to = end;
            }
            self.0[kept] = row;
            kept += 1;
        }
        Some(&self.0[..kept])
    }
}

/// A deep history's memory: what is active in `owner`, which lies in `region` and holds `inner`.
/// Every other region aims at the owner.
#[inline]
pub fn remember<S: Copy, const R: usize>(
    active: &[S; R],
    owner: S,
    region: usize,
    inner: Range<usize>,
) -> [S; R] {
    core::array::from_fn(|at| if at == region || inner.contains(&at) { active[at] } else { owner })
}

/// Aims a goal at what a history has saved: the place of its owner's region, and those inside.
#[inline]
pub fn recall<S: Copy, const R: usize>(
    goal: &mut [S; R],
    saved: &[S; R],
    region: usize,
    inner: Range<usize>,
) {
    goal[region] = saved[region];
    goal[inner.clone()].copy_from_slice(&saved[inner]);
}

/// Rows exit last first.
#[inline]
pub fn backward(rows: &[u32]) -> impl Iterator<Item = &u32> {
    rows.iter().rev()
}
