//! Describing an actor without knowing its type.

use alloc::vec::Vec;

use super::Scheduler;
use crate::{ActorRef, Metadata};

/// What a tool can show of an active actor. See [`Scheduler::describe`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// The type of its logic, as [`core::any::type_name`] gives it.
    pub logic: &'static str,
    /// Its structure, such as a chart's table.
    pub table: Metadata,
    /// A chart's active leaves, in declaration order. Other actors have none.
    pub states: Vec<&'static str>,
}

impl<M> Scheduler<M> {
    /// An actor's type and active states, if it is active.
    pub fn describe<P>(&self, actor: ActorRef<P>) -> Option<Description> {
        let (arena, logic) = self.active_logic(actor.untyped())?;
        Some(arena.describe(logic))
    }
}
