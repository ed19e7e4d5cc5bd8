use xactor_core::Metadata;

use crate::ChartInfo;

impl ChartInfo {
    /// The chart that a transition or an actor's description refers to, if any.
    pub fn of(table: Metadata) -> Option<&'static Self> {
        table.get()
    }
}
