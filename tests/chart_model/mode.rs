//! The ways to run a chart. The scratch crate has a copy of this file.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    Alone,
    Actor,
}

/// What takes the machine's place after every input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Successor {
    Itself,
    Cloned,
    Restored,
}

pub const SUCCESSORS: [Successor; 3] = [Successor::Itself, Successor::Cloned, Successor::Restored];

/// What each line of a run starts with.
pub fn prefix(seed: u64, host: Host, successor: Successor) -> String {
    format!("{seed} {host:?} {successor:?}: ")
}
