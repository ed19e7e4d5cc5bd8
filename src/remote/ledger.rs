//! One balance of fuel for each execution that crosses nodes.
//!
//! If each message opened an execution with the fuel that it carries, two replies to every message
//! would double the fuel on every hop.

use std::mem;

use foldhash::HashMap;

use super::agents::Payer;
use super::wire::{Charge, ExecutionName};
use crate::{CorrelationId, Scheduler};

/// Bounds the memory of a node that sees many short executions, to a few megabytes.
const PAGE_ENTRIES: usize = 16_384;

/// Each use writes its execution on the current page. The page before is dropped whole, so an
/// execution outlives its last use by at least one page.
pub struct Ledger {
    current: Page,
    previous: Page,
    turned_at: u64,
    last_name: ExecutionName,
}

/// Nothing iterates over these, so their order cannot reach a run.
#[derive(Default)]
struct Page {
    payers: HashMap<ExecutionName, Payer>,
    names: HashMap<CorrelationId, ExecutionName>,
}

impl Ledger {
    pub fn new(node: &str, incarnation: u64) -> Self {
        let node = crc32fast::hash(node.as_bytes());
        let last_name = ExecutionName { node, incarnation, number: 0 };
        Self { current: Page::default(), previous: Page::default(), turned_at: 0, last_name }
    }

    /// What a record that leaves in this local execution carries.
    pub fn charge<M>(&mut self, scheduler: &Scheduler<M>, payer: Payer) -> Charge {
        let fuel = scheduler.fuel_of(payer.correlation);
        if let Some(&execution) = self.current.names.get(&payer.correlation) {
            return Charge { execution, fuel };
        }
        let execution = self.previous.names.get(&payer.correlation).copied().unwrap_or_else(|| {
            self.last_name.number += 1;
            self.last_name
        });
        self.write(execution, payer, scheduler.now());
        Charge { execution, fuel }
    }

    /// The local execution of a record that arrives, left with the smaller of the two balances.
    pub fn account<M>(&mut self, scheduler: &mut Scheduler<M>, charge: Charge) -> CorrelationId {
        let correlation = match self.current.payers.get(&charge.execution) {
            Some(payer) => payer.correlation,
            None => {
                let kept = self.previous.payers.remove(&charge.execution);
                let payer = kept.unwrap_or_else(|| Payer::fresh(scheduler));
                let correlation = payer.correlation;
                self.write(charge.execution, payer, scheduler.now());
                correlation
            }
        };
        scheduler.limit_fuel(correlation, charge.fuel);
        correlation
    }

    #[cfg(feature = "sim")]
    pub fn name_of(&self, local: CorrelationId) -> Option<ExecutionName> {
        self.current.names.get(&local).or(self.previous.names.get(&local)).copied()
    }

    /// Forgets the executions that have not been used for between one and two times `keep`.
    pub fn expire(&mut self, now: u64, keep: u64) {
        if now.saturating_sub(self.turned_at) >= keep {
            self.turn_page(now);
        }
    }

    fn write(&mut self, name: ExecutionName, payer: Payer, now: u64) {
        if self.current.payers.len() >= PAGE_ENTRIES {
            self.turn_page(now);
        }
        self.current.names.insert(payer.correlation, name);
        self.current.payers.insert(name, payer);
    }

    fn turn_page(&mut self, now: u64) {
        mem::swap(&mut self.previous, &mut self.current);
        self.current.payers.clear();
        self.current.names.clear();
        self.turned_at = now;
    }
}
