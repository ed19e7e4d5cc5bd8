//! Whether a chart can hold deferred messages.

#[cfg(feature = "alloc")]
use super::held::Held;

/// A chart's deferred messages, or `()` for a chart that holds none.
pub trait Holding: Clone {
    const NEW: Self;

    #[inline(always)]
    fn count(&self) -> usize {
        0
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn get(&self) -> Option<&Held> {
        None
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn get_mut(&mut self) -> Option<&mut Held> {
        None
    }
}

impl Holding for () {
    const NEW: Self = ();
}

#[cfg(feature = "alloc")]
impl Holding for Held {
    const NEW: Self = Self::EMPTY;

    #[inline]
    fn count(&self) -> usize {
        self.count
    }

    #[inline]
    fn get(&self) -> Option<&Self> {
        Some(self)
    }

    #[inline]
    fn get_mut(&mut self) -> Option<&mut Self> {
        Some(self)
    }
}
