//! The core's one use of the standard library.

extern crate std;

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `act`, and says whether it returned and did not panic.
pub fn completes(act: impl FnOnce()) -> bool {
    catch_unwind(AssertUnwindSafe(act)).is_ok()
}
