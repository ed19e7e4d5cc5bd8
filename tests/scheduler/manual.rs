//! The page of guarantees and the tests that it cites stay in step.

use std::collections::BTreeSet;

const PAGE: &str = include_str!("../../docs/guarantees.md");

const TESTS: [&str; 7] = [
    include_str!("families.rs"),
    include_str!("fuel.rs"),
    include_str!("lifecycle.rs"),
    include_str!("observers.rs"),
    include_str!("order.rs"),
    include_str!("purity.rs"),
    include_str!("timers.rs"),
];

#[test]
fn each_of_the_36_guarantees_has_a_test() {
    let listed = PAGE.lines().filter_map(|line| line.split_once(". ")?.0.parse::<u32>().ok());
    let listed = Vec::from_iter(listed);
    assert_eq!(listed, Vec::from_iter(1..=36));
    let names = TESTS.iter().flat_map(|file| file.split("#[test]\nfn guarantee_").skip(1));
    let tested = BTreeSet::from_iter(names.map(|name| name[..2].parse::<u32>().unwrap()));
    assert_eq!(Vec::from_iter(tested), listed);
}
