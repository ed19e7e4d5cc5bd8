//! An example, as a process.

use std::process::Command;

macro_rules! features {
    ($($name:literal)*) => { [$(($name, cfg!(feature = $name))),*] };
}

/// Goes through Cargo, since `cargo test --test NAME` alone would not rebuild an example. With this
/// test's features, nothing else has to be built again.
pub fn example(name: &str) -> Command {
    let features = features! {
        "entities" "host" "metrics" "nats" "postgres" "record" "remote" "serde" "sim" "sqlite"
        "tokio" "tracing"
    };
    let mut cargo = Command::new(env!("CARGO"));
    // Cargo has set these for this test. They would have ring's build script run again.
    let is_for_test = |name: &str| name.starts_with("CARGO_PKG_") || name == "CARGO_MANIFEST_DIR";
    let names = std::env::vars_os().map(|it| it.0);
    names.filter(|it| it.to_str().is_some_and(is_for_test)).for_each(|it| _ = cargo.env_remove(it));
    let output = cargo
        .args(["build", "--offline", "--message-format=json-render-diagnostics", "--example", name])
        .args(features.iter().filter(|it| it.1).flat_map(|it| ["--features", it.0]))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .expect("Cargo runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    let executable = |it: serde_json::Value| it["executable"].as_str().map(Command::new);
    messages.map(Result::unwrap).find_map(executable).expect("Cargo names the example")
}
