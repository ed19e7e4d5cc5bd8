//! What holds for every run of a simulation.

use std::error::Error;

use crate::Budgets;
use crate::remote::{Node, NodeError, Settings};
use crate::runtime::Backlog;

pub struct Rules<M> {
    /// `None` where the messages have no serde.
    pub protocol: Option<NewNode<M>>,
    pub budgets: Budgets,
    pub backlog: Backlog,
    pub settings: Settings,
    pub last_time: u64,
    pub step_limit: u64,
    pub allows: fn(&(dyn Error + 'static)) -> bool,
}

type NewNode<M> = fn(&str, u64, Settings) -> Result<Node<M>, NodeError>;

impl<M> Default for Rules<M> {
    fn default() -> Self {
        Self {
            protocol: None,
            budgets: Budgets::default(),
            backlog: Backlog::DEFAULT,
            settings: Settings::default(),
            last_time: u64::MAX,
            step_limit: 1_000_000,
            allows: |_| false,
        }
    }
}

impl<M> Copy for Rules<M> {}

impl<M> Clone for Rules<M> {
    fn clone(&self) -> Self {
        *self
    }
}
