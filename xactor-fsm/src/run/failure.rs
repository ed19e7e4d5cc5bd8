//! How a step fails, and how that becomes the chart's own error type.

use core::marker::PhantomData;

use xactor_core::Error;

/// Why a step failed. They are kept apart so that `E` need not hold an [`Error`].
pub enum Failure<E> {
    Action(E),
    Runtime(Error),
}

/// The result of a step, or of part of one.
pub type Stepped<T, E> = Result<T, Failure<E>>;

impl<E> From<Error> for Failure<E> {
    #[inline]
    fn from(error: Error) -> Self {
        Self::Runtime(error)
    }
}

#[diagnostic::on_unimplemented(
    message = "this method fails with `{Self}`, which does not convert to `{E}`",
    label = "fails with `{Self}`",
    note = "implement `From` for the chart's error type, or name another with `error = Type`; a boxed one takes any `Error`"
)]
pub trait IntoChartError<E> {
    fn into_chart_error(self) -> E;
}

#[diagnostic::do_not_recommend]
impl<E: From<Cause>, Cause> IntoChartError<E> for Cause {
    #[inline]
    fn into_chart_error(self) -> E {
        self.into()
    }
}

#[inline]
pub fn failure<Cause: IntoChartError<E>, E>(cause: Cause) -> Failure<E> {
    Failure::Action(cause.into_chart_error())
}

#[diagnostic::on_unimplemented(
    message = "this chart can fail by itself, and `{Self}` has no way to say so",
    label = "needs `From<xactor::Error>`",
    note = "`always`, `done`, `raise`, `defer` and sub-charts have limits, and `unhandled = fail` is an error",
    note = "implement `From<xactor::Error>` for `{Self}`"
)]
pub trait FromRuntimeError: Sized {
    fn convert(error: Error) -> Option<Self>;
}

#[diagnostic::do_not_recommend]
impl<E: From<Error>> FromRuntimeError for E {
    #[inline]
    fn convert(error: Error) -> Option<Self> {
        Some(error.into())
    }
}

/// `Conversion::<E>(PhantomData).convert(error)` is the inherent method if `E` can hold the
/// error, and otherwise that of [`NoConversion`].
pub struct Conversion<E>(pub PhantomData<E>);

impl<E: From<Error>> Conversion<E> {
    #[inline]
    pub fn convert(self, error: Error) -> Option<E> {
        Some(error.into())
    }
}

pub trait NoConversion<E>: Sized {
    #[inline]
    fn convert(self, _: Error) -> Option<E> {
        None
    }
}

impl<E> NoConversion<E> for Conversion<E> {}
