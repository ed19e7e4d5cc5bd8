//! The crates in `tests/macros/crates`, which need manifests of their own.

use std::process::{Command, Output};

fn cargo(workspace: &str, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO"))
        .args(arguments)
        .args(["--quiet", "--offline", "--color=never"])
        .current_dir(format!("{}/tests/macros/crates/{workspace}", env!("CARGO_MANIFEST_DIR")))
        .env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/user-crates"))
        .output()
        .unwrap()
}

fn assert_quiet_success(output: &Output) {
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(output.status.success());
}

#[test]
fn every_edition_works_with_a_renamed_dependency() {
    for edition in ["edition2018", "edition2021", "edition2024"] {
        assert_quiet_success(&cargo("editions", &["run", "--bin", edition]));
    }
}

#[test]
fn an_enum_is_included_from_another_crate() {
    assert_quiet_success(&cargo("includes", &["run"]));
}

#[test]
fn firmware_links_with_no_allocator() {
    assert_quiet_success(&cargo("firmware", &["build", "--lib"]));
}

#[test]
fn what_needs_an_allocator_says_so() {
    let output = cargo("firmware", &["check", "--features=mistakes", "--message-format=short"]);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_eq!(errors, include_str!("crates/firmware/mistakes.stderr"));
}
