//! One balance of fuel for each execution that crosses nodes, under `Budgets::fuel`.
//!
//! If each message opened an execution with the fuel that it carries, two replies to every message
//! would double the fuel on every hop.
//!
//! The executions that crossed last are held open, on two pages. Those before them are closed, and
//! what they had spent goes to an archive.

mod archive;
mod page;

use std::mem;

use self::archive::Archive;
use self::page::{Entry, Page};
use super::agents::Payer;
use super::wire::{Charge, Identity};
use crate::{CorrelationId, Scheduler};

/// Both pages fit a processor's cache.
const PAGE_ENTRIES: usize = 4096;

/// Each use writes its execution on the current page, so it stays open for at least one more page.
pub struct Ledger {
    current: Page,
    previous: Page,
    /// How many entries outlasted their page at the last turn.
    lingering: usize,
    /// The current one, and the one before.
    archives: [Archive; 2],
    expired_at: u64,
    last_name: Identity,
}

impl Ledger {
    pub fn new(life: Identity) -> Self {
        Self {
            current: Page::default(),
            previous: Page::default(),
            lingering: 0,
            archives: Default::default(),
            expired_at: 0,
            last_name: life,
        }
    }

    /// What a record that leaves in this local execution carries.
    pub fn charge<M>(&mut self, scheduler: &mut Scheduler<M>, payer: Payer) -> Charge {
        let Payer { correlation: local, cause } = payer;
        let fuel = scheduler.fuel_of(local);
        if let Some(entry) = self.current.by_local(local) {
            return Charge { execution: entry.name, fuel };
        }
        let name =
            self.previous.take_by_local(local).map(|entry| entry.name).unwrap_or_else(|| {
                self.last_name.number += 1;
                self.last_name
            });
        self.write(scheduler, Entry { name, local, hold: Some(cause) });
        Charge { execution: name, fuel }
    }

    /// The local execution of a record that arrives, left with the smaller of the two balances.
    /// `None` if there is no balance to keep, so that any fresh execution will do.
    pub fn account<M>(
        &mut self,
        scheduler: &mut Scheduler<M>,
        charge: Charge,
    ) -> Option<CorrelationId> {
        if !scheduler.limits().is_metered() {
            return None;
        }
        let local = match self.current.by_name(charge.execution) {
            Some(entry) => entry.local,
            None => self.reopen(scheduler, charge.execution),
        };
        scheduler.limit_fuel(local, charge.fuel);
        Some(local)
    }

    #[cfg(feature = "sim")]
    pub fn name_of(&self, local: CorrelationId) -> Option<Identity> {
        self.current.by_local(local).or(self.previous.by_local(local)).map(|entry| entry.name)
    }

    /// Forgets the executions that have not been used for between one and three times `keep`.
    pub fn expire<M>(&mut self, scheduler: &mut Scheduler<M>, now: u64, keep: u64) {
        if scheduler.limits().is_metered() && now.saturating_sub(self.expired_at) >= keep {
            self.turn_page(scheduler);
            self.archives = [Archive::default(), mem::take(&mut self.archives[0])];
            self.expired_at = now;
        }
    }

    fn reopen<M>(&mut self, scheduler: &mut Scheduler<M>, name: Identity) -> CorrelationId {
        let held = match self.previous.by_name(name) {
            // Only a turn can hold it again, so it goes on lingering. That turn may close it.
            Some(&Entry { local, hold: None, .. }) if spent(scheduler, local) > 0 => {
                self.archives[0].note([(name, spent(scheduler, local))].into_iter());
                return local;
            }
            Some(_) => self.previous.take_by_name(name).filter(|entry| entry.hold.is_some()),
            None => None,
        };
        let entry = held.unwrap_or_else(|| {
            let (local, cause) = scheduler.open_execution();
            let [recent, older] = &self.archives;
            if let spent @ 1.. = recent.spent(name).max(older.spent(name)) {
                scheduler.limit_fuel(local, scheduler.limits().fuel - spent);
            }
            Entry { name, local, hold: Some(cause) }
        });
        let local = entry.local;
        self.write(scheduler, entry);
        local
    }

    fn write<M>(&mut self, scheduler: &mut Scheduler<M>, entry: Entry) {
        // Each turn goes over the entries that linger, so as many new ones must pay for it.
        if self.current.len() >= PAGE_ENTRIES.max(self.lingering) {
            self.turn_page(scheduler);
        }
        self.current.push(entry);
    }

    /// Lets go of the previous page. An execution that stays open even so, in a mailbox or a kept
    /// cause, *lingers*: it keeps its name, or it would have a second balance on every node.
    fn turn_page<M>(&mut self, scheduler: &mut Scheduler<M>) {
        let mut spenders = Vec::from_iter(
            (self.previous.drain())
                .map(|Entry { name, local, .. }| (name, spent(scheduler, local), local))
                .filter(|&(_, spent, _)| spent > 0),
        );
        mem::swap(&mut self.previous, &mut self.current);
        self.lingering = 0;
        if spenders.is_empty() {
            return;
        }
        spenders.sort_unstable_by_key(|&(name, ..)| name);
        self.archives[0].note(spenders.iter().map(|&(name, spent, _)| (name, spent)));

        // Keeping a cause makes the scheduler release those that were dropped.
        drop(scheduler.open_execution());
        for (name, _, local) in spenders.into_iter().filter(|it| spent(scheduler, it.2) > 0) {
            self.previous.push(Entry { name, local, hold: None });
            self.lingering += 1;
        }
    }
}

/// What an execution lacks of a whole budget; nothing if it is closed.
fn spent<M>(scheduler: &Scheduler<M>, local: CorrelationId) -> u32 {
    scheduler.limits().fuel - scheduler.fuel_of(local)
}
