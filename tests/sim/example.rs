//! The example `two_phase_commit`, as a user runs it.

use std::process::Command;

/// Its exit code, and all that it prints.
fn run(seed: &str, arguments: &[&str]) -> (Option<i32>, String) {
    // The same features as this test, so that only the example has to be built.
    let features = if cfg!(feature = "tracing") { "--all-features" } else { "--features=sim" };
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--offline", features, "--example", "two_phase_commit", "--"])
        .args(arguments)
        .env("XACTOR_SEED", seed)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .expect("Cargo runs");
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn it_passes_ten_thousand_seeds_and_misses_only_the_bugs_row() {
    let (code, printed) = run("", &[]);
    assert_eq!(code, Some(0), "{printed}");
    assert!(printed.starts_with("10000 runs passed"), "{printed}");
    let missed = Vec::from_iter(printed.lines().filter(|line| line.contains("never fired")));
    assert!(matches!(missed[..], [row] if row.contains("[is_reckless]")), "{printed}");
}

#[test]
fn the_bug_gives_the_same_short_story_every_time_and_its_seed_reruns_it() {
    let (code, printed) = run("", &["--bug"]);
    assert_eq!(code, Some(1), "{printed}");
    assert!(printed.lines().filter(|line| line.contains(" ms  ")).count() <= 20, "{printed}");
    assert!(printed.contains("[Prepared + after(150) => Committed]"), "{printed}");
    let seed = printed.split("XACTOR_SEED=").nth(1).unwrap().split(' ').next().unwrap();
    assert_eq!(run(seed, &["--bug"]), (code, printed.clone()));
    assert!(run(seed, &[]).1.starts_with("1 run passed"));
    assert!(run("seven", &[]).1.contains("XACTOR_SEED is \"seven\", and must be a whole number"));
}
