//! How long users wait for the compiler.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use crate::charts::source;
use crate::race::Plan;

const BENCH: &str = env!("CARGO_MANIFEST_DIR");

const ACTIX: &str = "use actix::prelude::*;
    struct Counter(u32); impl Actor for Counter { type Context = Context<Self>; }
    #[derive(Message)] #[rtype(u32)] struct Add(u32);
    impl Handler<Add> for Counter { type Result = u32; fn handle(&mut self, add: Add, _: &mut Context<Self>) -> u32 { self.0 += add.0; self.0 } }
    #[actix::main] async fn main() { println!(\"{:?}\", Counter(0).start().send(Add(1)).await); }";

pub fn report(plan: &Plan) {
    // These take minutes at any size.
    if !plan.size(true, false) || plan.is_one_lap() {
        return;
    }
    let mut table =
        plan.table("Compile time, s", &["xactor", "statig", "smlang", "rust-fsm", "actix"]);
    let libraries = ["xactor", "statig", "smlang", "rust-fsm"];
    table.row("compile 1,000 rows after a touch", || {
        let projects = libraries.map(|library| project(library, &ring(library, 20)));
        best_of(5, &projects, "check", |project| {
            cargo(project, "check");
            let main = project.join("src/main.rs");
            fs::write(&main, fs::read(&main).unwrap()).unwrap();
        })
    });
    table.row("compile a first program, clean", || {
        let program = |library| {
            if library == "xactor" {
                include_str!("../../examples/turnstile.rs").to_owned()
            } else {
                ring(library, 1)
            }
        };
        let mut projects = Vec::from(libraries.map(|library| project(library, &program(library))));
        projects.push(project("actix", ACTIX));
        best_of(3, &projects, "build", |project| cargo(project, "clean"))
    });
}

fn ring(library: &str, rows_per_state: usize) -> String {
    source::ring(library, rows_per_state) + "fn main() { println!(\"{}\", run(&EVENTS)); }"
}

/// A crate that depends on one library, at the version that this one has.
fn project(library: &str, program: &str) -> PathBuf {
    let folder = Path::new(BENCH).join("target/compile-time").join(library);
    let dependency = match library {
        "xactor" => format!("{{ package = \"xactor-rs\", path = '{BENCH}/..' }}"),
        _ => "\"*\"".to_owned(),
    };
    fs::create_dir_all(folder.join("src")).unwrap();
    // Cargo builds a dependency incrementally only if it is a path, as xactor is here alone.
    let manifest = format!(
        "[package]\nname = \"program\"\nedition = \"2024\"\n[dependencies]\n{library} = {dependency}\n\
         [profile.dev.package.\"*\"]\nincremental = false\n[workspace]\n"
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(Path::new(BENCH).join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    fs::write(folder.join("src/main.rs"), program).unwrap();
    cargo(&folder, "fetch");
    folder
}

fn best_of(
    rounds: usize,
    projects: &[PathBuf],
    command: &str,
    prepare: impl Fn(&Path),
) -> Vec<f64> {
    let mut best = vec![f64::MAX; projects.len()];
    for _ in 0..rounds {
        for (project, best) in projects.iter().zip(&mut best) {
            prepare(project);
            let start = Instant::now();
            cargo(project, command);
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    best
}

fn cargo(project: &Path, command: &str) {
    let output = Command::new(env!("CARGO"))
        .arg(command)
        .current_dir(project)
        .env_remove("CARGO_TARGET_DIR")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
