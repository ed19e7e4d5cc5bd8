//! Traits that rustc checks in place of others, so that its error has a remedy in it.

use xactor_core::Handles;

use crate::chart::Chart;

/// A chart of the messages `M` that is not async.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a sub-chart of a chart of `{M}`",
    label = "cannot be a sub-chart here",
    note = "a sub-chart has `#[state_machine(message = {M})]` on its impl, and no `async fn`"
)]
pub trait SubChartOf<M>: Chart {
    /// Charts that contain each other make a cycle through `INFO`, which rustc reports once, under
    /// this name.
    const DOES_NOT_CONTAIN_ITSELF: bool = {
        _ = Self::INFO.name;
        true
    };
}

/// `<If<{ … }> as Then<T>>::Type` is `T`. If the constant has an error, rustc says nothing more
/// about any code that uses the type.
pub struct If<const HOLDS: bool>;

pub trait Then<T> {
    type Type;
}

impl<T> Then<T> for If<true> {
    type Type = T;
}

#[diagnostic::on_unimplemented(
    message = "the sub-chart `{Self}` has no row for `{E}`",
    label = "not an event of the sub-chart",
    note = "remove it from this list, or give `{Self}` a row for it"
)]
pub trait HasRowFor<E> {}

#[diagnostic::do_not_recommend]
impl<T: Handles<E>, E> HasRowFor<E> for T {}

/// For `machine.clone()`, rustc shows only this name.
#[diagnostic::on_unimplemented(
    message = "a machine of `{Self}` cannot be cloned",
    label = "cannot be cloned",
    note = "derive `Clone` for `{Self}` and for the data of its states, and for its messages if it \
            has a `defer` row"
)]
pub trait CloneWithStateDataAndDeferredMessages: Chart<Memory: Clone> + Clone {}

#[diagnostic::do_not_recommend]
impl<T: Chart<Memory: Clone> + Clone> CloneWithStateDataAndDeferredMessages for T {}

#[diagnostic::on_unimplemented(
    message = "a block in a row gives no value, and this one gives `{Self}`",
    label = "gives `{Self}`",
    note = "end it with `;`",
    note = "to fail, or to give a state its data, call a method that returns that"
)]
pub trait NoValue {}

#[diagnostic::do_not_recommend]
impl NoValue for () {}
#[diagnostic::do_not_recommend]
impl NoValue for ! {}

#[inline(always)]
pub fn no_value(_: impl NoValue) {}
