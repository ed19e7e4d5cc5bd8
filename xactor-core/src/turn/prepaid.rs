//! Paying now for a call that must not fail later.

use super::Turn;
use crate::Result;

/// One unit of fuel, paid in advance. See [`Turn::prepay`].
#[derive(Debug)]
#[must_use = "the unit is lost unless it is given to `Turn::redeem`"]
#[non_exhaustive]
pub struct Prepaid;

impl<M> Turn<M> {
    /// Pays one unit now, for one call in a later turn whose execution may have run dry.
    ///
    /// # Errors
    /// The execution is out of fuel.
    pub fn prepay(&mut self) -> Result<Prepaid> {
        self.spend(1).map(|()| Prepaid)
    }

    /// Runs `act` on the prepaid unit alone. The execution keeps the fuel that it has, and only
    /// the hard ceiling on waiting mail can refuse a call.
    pub fn redeem<T>(&mut self, _: Prepaid, act: impl FnOnce(&mut Self) -> T) -> T {
        let own = self.executions.get_mut(self.acting.execution).replace_fuel(1);
        let was_exempt = core::mem::replace(&mut self.limits.is_exempt, true);
        let lent = Lent { turn: self, own, was_exempt };
        act(lent.turn)
    }
}

/// Gives the execution its own fuel back, even after a panic.
struct Lent<'a, M> {
    turn: &'a mut Turn<M>,
    own: u32,
    was_exempt: bool,
}

impl<M> Drop for Lent<'_, M> {
    fn drop(&mut self) {
        self.turn.limits.is_exempt = self.was_exempt;
        self.turn.executions.get_mut(self.turn.acting.execution).replace_fuel(self.own);
    }
}
