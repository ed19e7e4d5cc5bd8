use core::time::Duration;

/// What `after(…)` and `every(…)` take: a number in the host's unit, a `Duration`, or an `Option` of one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a delay",
    label = "not a delay",
    note = "`after` and `every` take an integer, a `Duration`, or an `Option` of one"
)]
pub trait Delay {
    /// The delay in the host's unit; `None` for never.
    fn ticks(&self) -> Option<u64>;
}

/// A duration in the unit of xactor's hosts. It rounds up, and saturates.
pub const fn milliseconds(duration: Duration) -> u64 {
    let fraction = duration.subsec_nanos().div_ceil(1_000_000) as u64;
    duration.as_secs().saturating_mul(1000).saturating_add(fraction)
}

impl Delay for Duration {
    #[inline]
    fn ticks(&self) -> Option<u64> {
        Some(milliseconds(*self))
    }
}

impl<D: Delay> Delay for Option<D> {
    fn ticks(&self) -> Option<u64> {
        self.as_ref()?.ticks()
    }
}

#[diagnostic::do_not_recommend]
impl<D: Delay> Delay for &D {
    fn ticks(&self) -> Option<u64> {
        D::ticks(self)
    }
}

macro_rules! integer_delays {
    ($($integer:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Delay for $integer {
            /// A negative delay is already due.
            #[inline]
            fn ticks(&self) -> Option<u64> {
                Some(u64::try_from(*self).unwrap_or(0))
            }
        }
    )*};
}

integer_delays!(u8 u16 u32 u64 usize i32 i64);
