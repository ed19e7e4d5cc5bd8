//! How a search of the rows is made, and what comes of it.
//!
//! A chart fires a row where it finds it. But a sub-chart in a region must first only choose, since
//! another region may defer the message or leave the state. Its second pass finds the same rows
//! without running a guard again.

/// What came of offering a trigger to the active states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    Fired,
    Deferred,
    Unhandled,
    /// The rows that [`Choose`] has found have no target.
    Stays,
}

impl Offer {
    #[inline]
    pub const fn chosen(has_target: bool) -> Self {
        if has_target { Self::Fired } else { Self::Stays }
    }
}

pub trait Pass {
    const CHOOSES: bool = false;
    const RECALLS: bool = false;

    /// The same pass over a sub-chart, which has for each region the case whose guard has passed.
    fn inside(guards: &mut [u32]) -> impl Pass;

    fn note(&mut self, _region: usize, _case: u32) {}

    fn has_passed(&mut self, _region: usize, _case: u32) -> bool {
        false
    }
}

/// Chooses and fires.
pub struct Once;

pub struct Choose<'a>(&'a mut [u32]);

/// Fires what [`Choose`] has found.
pub struct Fire<'a>(&'a [u32]);

impl Pass for Once {
    #[inline(always)]
    fn inside(_: &mut [u32]) -> impl Pass {
        Self
    }
}

impl Pass for Choose<'_> {
    const CHOOSES: bool = true;

    #[inline]
    fn inside(guards: &mut [u32]) -> impl Pass {
        guards.fill(u32::MAX);
        Choose(guards)
    }

    #[inline]
    fn note(&mut self, region: usize, case: u32) {
        self.0[region] = case;
    }
}

impl Pass for Fire<'_> {
    const RECALLS: bool = true;

    #[inline]
    fn inside(guards: &mut [u32]) -> impl Pass {
        Fire(guards)
    }

    #[inline]
    fn has_passed(&mut self, region: usize, case: u32) -> bool {
        self.0[region] == case
    }
}
