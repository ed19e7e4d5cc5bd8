//! Building and running the crate that holds the charts.

use std::fs;
use std::path::Path;
use std::process::Command;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
const SCRATCH: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/chart-model");

pub fn path_of(seed: u64) -> String {
    format!("{SCRATCH}/src/chart{seed}.rs")
}

fn manifest() -> String {
    format!(
        r#"[package]
name = "chart-model"
edition = "2024"

[dependencies]
serde = {{ version = "1", features = ["derive"] }}
serde_json = "1"
xactor-rs = {{ path = {PROJECT:?}, features = ["serde"] }}

[profile.dev.package.chart-model]
debug = false
incremental = false

[workspace]
"#
    )
}

/// What the charts print. Each is a seed and the text of a module.
pub fn run(modules: &[(u64, String)]) -> String {
    let scratch = Path::new(SCRATCH);
    fs::create_dir_all(scratch.join("src")).unwrap();
    // These versions have been downloaded.
    fs::copy(Path::new(PROJECT).join("Cargo.lock"), scratch.join("Cargo.lock")).unwrap();
    let (mut declarations, mut calls) = (String::new(), String::new());
    for (seed, module) in modules {
        fs::write(path_of(*seed), module).unwrap();
        declarations += &format!("mod chart{seed};\n");
        calls += &format!("    chart{seed}::run();\n");
    }
    let main = format!(
        "#![allow(unused)]\nmod driver;\nmod mode;\n{declarations}\nfn main() {{\n{calls}}}\n"
    );
    for (file, text) in [
        ("Cargo.toml", manifest().as_str()),
        ("src/main.rs", &main),
        ("src/driver.rs", include_str!("driver.rs")),
        ("src/mode.rs", include_str!("mode.rs")),
    ] {
        fs::write(scratch.join(file), text).unwrap();
    }

    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--offline", "--color=never"])
        .current_dir(scratch)
        // Shared with the crates of `tests/macros`, so that the macros are built once for all.
        .env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/user-crates"))
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "in {SCRATCH}:\n{errors}");
    eprint!("{errors}");
    String::from_utf8(output.stdout).unwrap()
}
