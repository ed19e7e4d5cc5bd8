//! Catching a run's panics, without printing each of the thousands that shrinking repeats.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use super::Violation;

thread_local! {
    /// Inside a run: whether panics are printed as usual.
    static IS_LOUD: Cell<Option<bool>> = const { Cell::new(None) };
    static LAST: RefCell<Option<Violation>> = const { RefCell::new(None) };
}

/// Runs `run`, and turns its panic into a violation. Other threads' panics are left alone.
pub fn contain(
    is_loud: bool,
    run: impl FnOnce() -> Result<(), Box<Violation>>,
) -> Option<Violation> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    LAST.take();
    let outer = IS_LOUD.replace(Some(is_loud));
    let result = panic::catch_unwind(AssertUnwindSafe(run));
    IS_LOUD.set(outer);
    result.map_or_else(|_| Some(last()), |checked| checked.err().map(|violation| *violation))
}

/// The panic that was caught last.
pub fn last() -> Violation {
    LAST.take().unwrap_or(Violation::Panic { message: "no message".into(), location: None })
}

pub fn message(payload: &(dyn Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref().copied()).unwrap_or("no message")
}

fn install_hook() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let is_loud = IS_LOUD.get();
        if is_loud.is_some() {
            let message = message(panic.payload()).into();
            let location = panic.location().map(ToString::to_string);
            LAST.set(Some(Violation::Panic { message, location }));
        }
        if is_loud != Some(false) {
            usual(panic);
        }
    }));
}
