//! What stands for `lease.rs` on a processor that has no `Arc`.

use core::ops::Range;

use super::{Deferred, Turn};
use crate::Result;

/// A lease of nothing.
#[derive(Clone, Debug)]
pub struct Lease;

#[derive(Default)]
pub struct Leases;

impl Leases {
    pub fn shrink(&mut self) {}
}

impl Lease {
    /// The only one.
    pub const NONE: Self = Self;

    /// It has none.
    pub fn scope(&self) -> Option<u64> {
        None
    }
}

#[doc(hidden)]
impl<M> Turn<M> {
    pub fn lease(&mut self, _: Range<u64>) -> Result<Lease> {
        Ok(Lease)
    }

    pub fn is_foreign(&self, _: &Lease) -> bool {
        false
    }

    pub fn take_over(&mut self, _: &Deferred, _: &Lease, _: &Lease) -> Option<Deferred> {
        None
    }

    pub(crate) fn has_dropped_leases(&self) -> bool {
        false
    }

    pub(crate) fn end_dropped_leases(&mut self) {}
}
