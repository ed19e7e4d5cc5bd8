//! The example `two_phase_commit`, as a user runs it.

#[path = "../support/example.rs"]
mod support;

/// Its exit code, and all that it prints.
fn run(seed: &str, arguments: &[&str]) -> (Option<i32>, String) {
    let mut example = support::example("two_phase_commit");
    let output = example.args(arguments).env("XACTOR_SEED", seed).output().expect("it starts");
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn it_passes_four_thousand_seeds_and_misses_only_the_bugs_row() {
    let (code, printed) = run("", &["--seeds", "4000"]);
    assert_eq!(code, Some(0), "{printed}");
    assert!(printed.starts_with("4000 runs passed"), "{printed}");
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
