//! Words for incidents and reports.

/// `1 turn`, or `2 turns`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
