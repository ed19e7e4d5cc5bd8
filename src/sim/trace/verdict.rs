//! How a run ended.

/// What the page says first. A run that fails does so in its last step.
#[derive(Clone, Default, serde::Serialize)]
pub struct Verdict {
    /// What was wrong, if anything.
    pub failure: Option<String>,
    /// Which run it is, such as `Seed 3`.
    pub run: Option<String>,
    /// What else its reader should know, such as how far it was shrunk.
    pub remark: Option<String>,
    /// The shell command that makes it again.
    pub command: Option<String>,
}
