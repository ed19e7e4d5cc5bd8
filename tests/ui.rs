//! Each mistake in `tests/ui` gives the error beside it. `TRYBUILD=overwrite` rewrites those.
#![cfg(not(target_family = "wasm"))]

#[test]
fn mistakes_are_reported_in_plain_words() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
