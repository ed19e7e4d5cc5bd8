//! Drawing a chart from its [`ChartInfo`].

mod drawing;
mod graphviz;
mod labels;
pub mod mermaid;

use alloc::format;
use alloc::string::String;

pub use self::drawing::{Drawing, Label, Shape};
pub use self::labels::row_text;
use crate::info::ChartInfo;

impl ChartInfo {
    /// The chart as a Mermaid `stateDiagram-v2`.
    ///
    /// Mermaid draws at most 50,000 characters, unless its `maxTextSize` is raised. A longer
    /// diagram is whole, and begins with a comment that says so.
    pub fn mermaid(&self) -> String {
        mermaid::text(&Drawing::of(self))
    }

    /// The chart in Graphviz's DOT language.
    pub fn graphviz(&self) -> String {
        format!("{}", graphviz::Graphviz(&Drawing::of(self)))
    }
}
