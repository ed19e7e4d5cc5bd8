use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::{NONE, Usage, append};
use crate::{CorrelationId, Error, Result};

/// An open execution's place in [`Executions`].
pub type ExecutionId = u32;

/// An execution that has sent this many times what it has waiting is a long job, and no backlog.
const LONG_CHAIN: u32 = 256;

/// The open executions, each with its fuel.
///
/// Every waiting message, running turn and kept cause holds its execution. A fresh one is freed
/// with its last hold; one that the host named stays until it is idle at a reap.
pub struct Executions {
    /// `None` if executions never run dry.
    budget: Option<u32>,
    used: usize,
    open: Vec<Execution>,
    vacant: ExecutionId,
    last_fresh: u64,
    named: BTreeMap<CorrelationId, ExecutionId>,
    maybe_idle: Vec<ExecutionId>,
}

pub struct Execution {
    number: u64,
    /// The address that its input was sent to, or 0.
    pub origin: u64,
    /// How many of its holds are kept causes and deferred messages.
    pub kept: u32,
    /// While vacant, the next vacant place.
    fuel: u32,
    /// The fuel plus the holds, wrapping. A send turns a unit into a hold and leaves this alone, so
    /// a turn that sends once updates each of the two once, and neither waits for the other.
    fuel_and_holds: u32,
    fresh: bool,
    /// Otherwise its fuel only counts its holds, and is refilled when it runs out.
    is_metered: bool,
    retention: Retention,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Retention {
    Vacant,
    WhileHeld,
    UntilReaped,
    /// `UntilReaped`, and listed in `maybe_idle`.
    Listed,
}

impl Execution {
    #[inline]
    pub fn fuel(&self) -> u32 {
        if self.is_metered { self.fuel } else { u32::MAX }
    }

    #[inline]
    pub fn is_metered(&self) -> bool {
        self.is_metered
    }

    /// Lowers its fuel to `fuel`, if it has more. From now on it can run dry.
    pub fn limit(&mut self, fuel: u32) {
        self.replace_fuel(self.fuel().min(fuel));
        self.is_metered = true;
    }

    #[inline]
    pub fn pay(&mut self, units: u32) -> Result<()> {
        self.pay_into_holds(units)?;
        self.fuel_and_holds = self.fuel_and_holds.wrapping_sub(units);
        Ok(())
    }

    /// Pays, and holds the execution once for each unit.
    #[inline]
    pub fn pay_into_holds(&mut self, needed: u32) -> Result<()> {
        if self.fuel < needed {
            self.refill(needed)?;
        }
        self.fuel -= needed;
        Ok(())
    }

    /// [`pay_into_holds`](Self::pay_into_holds) for one unit, if that needs no refill.
    #[inline(always)]
    pub fn try_pay_into_hold(&mut self) -> bool {
        self.fuel.checked_sub(1).map(|left| self.fuel = left).is_some()
    }

    /// Undoes [`try_pay_into_hold`](Self::try_pay_into_hold).
    #[inline]
    pub fn refund_hold(&mut self) {
        self.fuel += 1;
    }

    #[cold]
    fn refill(&mut self, needed: u32) -> Result<()> {
        if self.is_metered {
            return Err(Error::OutOfFuel { needed, left: self.fuel });
        }
        self.replace_fuel(u32::MAX);
        Ok(())
    }

    #[inline]
    pub fn hold(&mut self) {
        self.fuel_and_holds = self.fuel_and_holds.wrapping_add(1);
    }

    #[inline]
    pub fn replace_fuel(&mut self, fuel: u32) -> u32 {
        self.fuel_and_holds = self.fuel_and_holds.wrapping_sub(self.fuel).wrapping_add(fuel);
        core::mem::replace(&mut self.fuel, fuel)
    }

    #[inline]
    fn is_held(&self) -> bool {
        self.fuel_and_holds != self.fuel
    }
}

impl Executions {
    pub const fn new(budget: Option<u32>) -> Self {
        Self {
            budget,
            used: 0,
            open: Vec::new(),
            vacant: NONE,
            last_fresh: 0,
            named: BTreeMap::new(),
            maybe_idle: Vec::new(),
        }
    }

    #[inline]
    pub fn usage(&self) -> Usage {
        Usage { used: self.used, capacity: self.open.capacity() }
    }

    /// Gives back the vacant places at the end. The lowest of the others are used first from now.
    /// None can move, since users' kept causes refer to them.
    pub fn shrink(&mut self) {
        while self.open.pop_if(|execution| execution.retention == Retention::Vacant).is_some() {}
        self.open.shrink_to_fit();
        self.maybe_idle.shrink_to_fit();
        self.vacant = NONE;
        for (id, execution) in self.open.iter_mut().enumerate().rev() {
            if execution.retention == Retention::Vacant {
                execution.fuel = core::mem::replace(&mut self.vacant, id as ExecutionId);
            }
        }
    }

    #[inline]
    pub fn get(&self, id: ExecutionId) -> &Execution {
        &self.open[id as usize]
    }

    #[inline]
    pub fn get_mut(&mut self, id: ExecutionId) -> &mut Execution {
        &mut self.open[id as usize]
    }

    /// Never panics, so that it costs nothing where the name goes unread.
    #[inline]
    pub fn name(&self, id: ExecutionId) -> CorrelationId {
        let (number, fresh) = self.open.get(id as usize).map_or((0, true), |e| (e.number, e.fresh));
        CorrelationId { number, fresh, hint: id }
    }

    /// Opens a fresh execution, held once.
    #[inline]
    pub fn hold_fresh(&mut self) -> ExecutionId {
        self.last_fresh += 1;
        self.insert(self.last_fresh, true, Retention::WhileHeld)
    }

    /// Holds the execution of this name, which is opened if need be.
    pub fn hold_named(&mut self, name: CorrelationId) -> ExecutionId {
        if let Some(id) = self.find(name) {
            self.get_mut(id).hold();
            return id;
        }
        let id = self.insert(name.number, name.fresh, Retention::UntilReaped);
        self.named.insert(name, id);
        id
    }

    #[inline]
    pub fn release(&mut self, id: ExecutionId) {
        let execution = &mut self.open[id as usize];
        execution.fuel_and_holds = execution.fuel_and_holds.wrapping_sub(1);
        if !execution.is_held() {
            self.went_idle(id);
        }
    }

    pub fn fuel_of(&self, name: CorrelationId) -> u32 {
        self.find(name).map_or(self.budget.unwrap_or(u32::MAX), |id| self.get(id).fuel())
    }

    /// Each origin with how much mail one of its executions has waiting.
    pub fn backlogs(&self) -> impl Iterator<Item = (u64, u32)> {
        self.open.iter().map(|execution| {
            let Execution { origin, kept, fuel, fuel_and_holds, retention, .. } = *execution;
            let mail = fuel_and_holds.wrapping_sub(fuel).wrapping_sub(kept);
            let spent = self.budget.unwrap_or(u32::MAX).saturating_sub(fuel);
            let is_backlog = retention != Retention::Vacant && spent / LONG_CHAIN <= mail;
            (origin, if is_backlog { mail } else { 0 })
        })
    }

    /// Forgets the named executions that nothing holds.
    pub fn reap(&mut self) {
        while let Some(id) = self.maybe_idle.pop() {
            self.get_mut(id).retention = Retention::UntilReaped;
            if !self.get(id).is_held() {
                self.named.remove(&self.name(id));
                self.free(id);
            }
        }
    }

    pub fn find(&self, name: CorrelationId) -> Option<ExecutionId> {
        let hinted =
            self.open.get(name.hint as usize).is_some_and(|e| e.retention != Retention::Vacant);
        if hinted && self.name(name.hint) == name {
            return Some(name.hint);
        }
        self.named.get(&name).copied()
    }

    #[inline]
    fn insert(&mut self, number: u64, fresh: bool, retention: Retention) -> ExecutionId {
        self.used += 1;
        let fuel = self.budget.unwrap_or(u32::MAX);
        let execution = Execution {
            number,
            origin: 0,
            kept: 0,
            fuel,
            fuel_and_holds: fuel.wrapping_add(1),
            is_metered: self.budget.is_some(),
            fresh,
            retention,
        };
        let id = self.vacant;
        match self.open.get_mut(id as usize) {
            Some(place) => {
                self.vacant = core::mem::replace(place, execution).fuel;
                id
            }
            None => append(&mut self.open, execution),
        }
    }

    #[inline]
    fn went_idle(&mut self, id: ExecutionId) {
        if self.get(id).retention == Retention::WhileHeld { self.free(id) } else { self.list(id) }
    }

    #[cold]
    fn list(&mut self, id: ExecutionId) {
        if core::mem::replace(&mut self.get_mut(id).retention, Retention::Listed)
            != Retention::Listed
        {
            self.maybe_idle.push(id);
        }
    }

    #[inline]
    fn free(&mut self, id: ExecutionId) {
        self.used -= 1;
        let next = core::mem::replace(&mut self.vacant, id);
        let execution = self.get_mut(id);
        (execution.retention, execution.fuel) = (Retention::Vacant, next);
    }
}
