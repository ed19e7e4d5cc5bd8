//! Whether a machine has started, and whether it has ended.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    New,
    /// It has its states from a snapshot or from `Machine::at`, and has not run since.
    Restored,
    Running,
    Finished,
    Failed,
}

/// A [`Phase`], or `()` for a chart that has nothing to start and cannot end.
pub trait Tracking: Copy {
    const NEW: Self;
    fn get(self) -> Phase;
    fn set(&mut self, phase: Phase);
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
