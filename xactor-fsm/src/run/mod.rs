//! The parts of a step that are the same for every chart.

pub mod failure;
pub mod frame;
#[cfg(feature = "alloc")]
pub mod held;
pub mod input;
#[cfg(feature = "alloc")]
pub mod parking;
pub mod regions;
mod settle;
pub mod values;

/// A chart's deferred messages, or `()` for a chart with no `defer`.
pub trait Holding {
    const NEW: Self;
    const CAN_HOLD: bool = true;

    #[inline]
    fn count(&self) -> usize {
        0
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn get_mut(&mut self) -> Option<&mut held::Held> {
        None
    }
}

impl Holding for () {
    const NEW: Self = ();
    const CAN_HOLD: bool = false;
}
