//! Each mistake in `tests/ui` gives the error beside it. `TRYBUILD=overwrite` rewrites those.
#![cfg(not(target_family = "wasm"))]

#[test]
fn mistakes_are_reported_in_plain_words() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

#[test]
#[cfg(feature = "entities")]
fn a_type_that_cannot_be_stored_is_pointed_at() {
    trybuild::TestCases::new().compile_fail("tests/ui/serde/*.rs");
}
