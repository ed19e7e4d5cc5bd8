//! Facts about a chart, as types. A macro cannot see the table of a sub-chart, so it leaves what
//! follows from them to rustc.

use xactor_core::Error;

#[cfg(feature = "alloc")]
use crate::store::parking::{Nothing, Parked, Whole};

pub enum Yes {}
pub enum No {}

pub trait Flag {
    /// The context of a sub-chart, if the flag is whether it takes one.
    type Context<C: ?Sized>: ?Sized;

    fn lend<'a, C: ?Sized>(context: &'a mut C, none: &'a mut ()) -> &'a mut Self::Context<C>;
}

impl Flag for Yes {
    type Context<C: ?Sized> = C;

    #[inline(always)]
    fn lend<'a, C: ?Sized>(context: &'a mut C, _: &'a mut ()) -> &'a mut C {
        context
    }
}

impl Flag for No {
    type Context<C: ?Sized> = ();

    #[inline(always)]
    fn lend<'a, C: ?Sized>(_: &'a mut C, none: &'a mut ()) -> &'a mut () {
        none
    }
}

/// What a chart takes over from its sub-charts. Every chart implements it.
pub trait Needs {
    /// Whether it, or a sub-chart, has a `defer` row.
    type Defers: Need;
    /// Whether it can fail with anything but an [`Error`].
    type HasOwnErrors: Need;
}

pub trait Need {
    const IS_SET: bool;
    type Or<Other: Need>: Need;

    /// The error of a chart that names none.
    type Error: From<Error>;
    /// How a chart with no `defer` of its own stores a held message.
    #[cfg(feature = "alloc")]
    type Parked<M>: Parked<M, ()>;
}

impl Need for Yes {
    const IS_SET: bool = true;
    type Or<Other: Need> = Self;

    #[cfg(feature = "alloc")]
    type Error = xactor_core::BoxError;
    #[cfg(not(feature = "alloc"))]
    type Error = Error;
    #[cfg(feature = "alloc")]
    type Parked<M> = Whole<M>;
}

impl Need for No {
    const IS_SET: bool = false;
    type Or<Other: Need> = Other;

    type Error = Error;
    #[cfg(feature = "alloc")]
    type Parked<M> = Nothing;
}
