//! What actions return, and state data.

/// The return type of an action that can fail, where the row wants a `T` from it.
#[diagnostic::on_unimplemented(
    message = "this method cannot return `{Self}`",
    label = "returns `{Self}`",
    note = "return `()` or a `Result<(), _>`; in a chart, also the data of a state that the \
            row enters"
)]
pub trait Fallible<T> {
    type Error;
    fn result(self) -> Result<T, Self::Error>;
}

#[diagnostic::do_not_recommend]
impl<T, E> Fallible<T> for Result<T, E> {
    type Error = E;

    #[inline(always)]
    fn result(self) -> Self {
        self
    }
}

#[diagnostic::on_unimplemented(
    message = "this state can be entered without a value, and `{Self}` has no `Default`",
    label = "needs `Default`",
    note = "implement `Default` for `{Self}`, or have every row that enters the state return one \
            from an action",
    note = "the start and a history enter states without a value: a history does not bring old \
            data back, so keep what must survive in the chart's own fields"
)]
pub trait EnteredByDefault {
    fn by_default() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> EnteredByDefault for T {
    #[inline]
    fn by_default() -> Self {
        T::default()
    }
}

/// Runs an expression that may only read. In a closure, `?` and `return` cannot leave the step.
#[inline(always)]
pub fn read<R>(expression: impl Fn() -> R) -> R {
    expression()
}

/// Runs an expression of an action.
#[inline(always)]
pub fn act<R>(expression: impl FnOnce() -> R) -> R {
    expression()
}

const ACTIVE: &str = "an active state has its data";

#[inline]
pub fn fill<T: EnteredByDefault>(slot: &mut Option<T>) {
    slot.get_or_insert_with(T::by_default);
}

#[inline]
pub fn data<T>(slot: &Option<T>) -> &T {
    slot.as_ref().expect(ACTIVE)
}

#[inline]
pub fn data_mut<T>(slot: &mut Option<T>) -> &mut T {
    slot.as_mut().expect(ACTIVE)
}

#[inline]
pub fn take<T>(slot: &mut Option<T>) -> T {
    slot.take().expect(ACTIVE)
}
