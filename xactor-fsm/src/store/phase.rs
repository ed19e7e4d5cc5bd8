//! Whether a machine has started, and whether it has ended.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    New,
    /// It has its states from a snapshot of the same chart, and has not run since.
    Restored,
    /// It has them from another chart's or from `Machine::at`, so rows may be ready to fire.
    Unsettled,
    Running,
    Finished,
    Failed,
}

/// A [`Phase`], or `()` for a chart that has nothing to start and cannot end.
pub trait Tracking: Copy {
    const NEW: Self;
    fn get(self) -> Phase;
    fn set(&mut self, phase: Phase);

    /// For each state with a `done` row, whether it was placed done and has yet to raise that.
    fn owed_dones(&mut self) -> &mut [bool] {
        &mut []
    }
}

/// The phase of a chart in which `N` states have a `done` row.
#[derive(Clone, Copy)]
pub struct WithDones<const N: usize>(Phase, [bool; N]);

impl<const N: usize> Tracking for WithDones<N> {
    const NEW: Self = Self(Phase::New, [false; N]);

    #[inline(always)]
    fn get(self) -> Phase {
        self.0
    }

    #[inline]
    fn set(&mut self, phase: Phase) {
        self.0 = phase;
    }

    fn owed_dones(&mut self) -> &mut [bool] {
        &mut self.1
    }
}

impl Tracking for Phase {
    const NEW: Self = Self::New;

    #[inline(always)]
    fn get(self) -> Phase {
        self
    }

    #[inline]
    fn set(&mut self, phase: Phase) {
        *self = phase;
    }
}

impl Tracking for () {
    const NEW: Self = ();

    #[inline(always)]
    fn get(self) -> Phase {
        Phase::Running
    }

    #[inline]
    fn set(&mut self, _: Phase) {}
}
