use xactor_core::ChartTable;

use crate::ChartInfo;

impl ChartInfo {
    /// The chart that a transition or an actor's description refers to, if any.
    pub fn of(table: ChartTable) -> Option<&'static Self> {
        (table.0 as &'static dyn core::any::Any).downcast_ref()
    }
}
