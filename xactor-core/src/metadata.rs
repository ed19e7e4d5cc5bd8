use core::any::Any;
use core::fmt;
use core::panic::RefUnwindSafe;

/// A constant that describes a logic's structure, such as a chart's table. The core only passes it
/// on, to tools that know its type.
#[derive(Clone, Copy)]
pub struct Metadata(&'static dyn Constant);

trait Constant: Any + Sync + RefUnwindSafe {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + Eq + Sync + RefUnwindSafe> Constant for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref().is_some_and(|other| core::ptr::eq(self, other) || self == other)
    }
}

impl Metadata {
    /// For a logic that has none.
    pub const NONE: Self = Self(&());

    /// Wraps a constant.
    pub const fn new<T: Any + Eq + Sync + RefUnwindSafe>(constant: &'static T) -> Self {
        Self(constant)
    }

    /// The constant, if it is a `T`.
    pub fn get<T: Any>(self) -> Option<&'static T> {
        (self.0 as &dyn Any).downcast_ref()
    }
}

impl PartialEq for Metadata {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(other.0 as &dyn Any)
    }
}

impl Eq for Metadata {}

impl fmt::Debug for Metadata {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Metadata")
    }
}
