/// The limits that a scheduler enforces.
///
/// The default never runs dry: it bounds what grows, and not what lasts. At a limit, only the calls
/// of those who filled it fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Budgets {
    /// What each execution starts with. It is `u32::MAX` by default, and is then never used up.
    pub fuel: u32,
    /// How many messages, timers and pending entries may wait. Ten million by default.
    #[cfg_attr(feature = "serde", serde(default = "ten_million"))]
    pub waiting: usize,
    /// How many actors may be alive. Ten million by default.
    #[cfg_attr(feature = "serde", serde(default = "ten_million"))]
    pub actors: usize,
    /// Tells `Budgets::fuel(u32::MAX)` from the default.
    #[cfg_attr(feature = "serde", serde(default))]
    metered: bool,
}

const fn ten_million() -> usize {
    10_000_000
}

impl Budgets {
    /// Gives each execution this much fuel, which is never refilled. It is for actors that are not
    /// trusted, and for tests that must end.
    pub const fn fuel(fuel: u32) -> Self {
        Self { fuel, waiting: ten_million(), actors: ten_million(), metered: fuel == u32::MAX }
    }

    /// Sets how many messages, timers and pending entries may wait.
    #[must_use]
    pub const fn with_waiting(self, waiting: usize) -> Self {
        Self { waiting, ..self }
    }

    /// Sets how many actors may be alive.
    #[must_use]
    pub const fn with_actors(self, actors: usize) -> Self {
        Self { actors, ..self }
    }

    /// Whether executions can run dry.
    pub const fn is_metered(&self) -> bool {
        self.metered || self.fuel != u32::MAX
    }
}

impl Default for Budgets {
    fn default() -> Self {
        Self { fuel: u32::MAX, waiting: ten_million(), actors: ten_million(), metered: false }
    }
}
