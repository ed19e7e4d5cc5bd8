use core::any::Any;
use core::fmt;

/// A chart's states and rows, sealed. `ChartInfo::of` opens it; the core does not know that type.
#[derive(Clone, Copy)]
pub struct ChartTable(#[doc(hidden)] pub &'static (dyn Any + Send + Sync));

impl ChartTable {
    /// For a logic that is no chart.
    #[doc(hidden)]
    pub const NONE: Self = Self(&());
}

/// A constant has no one address to compare, so transitions are told apart by their other fields.
impl PartialEq for ChartTable {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for ChartTable {}

// It refers to constants alone, so `Notice` keeps these.
impl core::panic::UnwindSafe for ChartTable {}
impl core::panic::RefUnwindSafe for ChartTable {}

impl fmt::Debug for ChartTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ChartTable")
    }
}
