//! Random charts, compiled and run in every way, which must agree with a plain model.
//!
//! `CHART_SEEDS=100..400 cargo test --test chart_model` tries other seeds, and more of them.

mod chart;
mod features;
mod generate;
mod mode;
mod model;
mod scratch;
mod source;
mod tree;

use std::collections::BTreeSet;

use chart::{Chart, Flavor};
use features::{FEATURES, Feature};
use mode::{Host, SUCCESSORS, Successor};

/// Compiling is nearly all of the cost, so these are few, and picked to cover every feature.
const SEEDS: &[u64] = &[64, 223, 257];

/// How many charts are compiled at once, which bounds rustc's memory.
const BATCH: usize = 25;

#[test]
fn the_default_seeds_exercise_every_feature() {
    let seen = BTreeSet::from_iter(SEEDS.iter().flat_map(|&seed| features_of(seed)));
    let missing = Vec::from_iter(FEATURES.iter().filter(|feature| !seen.contains(feature)));
    assert!(missing.is_empty(), "no chart has {missing:?}; try the seeds {:?}", covering_seeds());
}

#[test]
fn charts_agree_with_the_model() {
    let mut disagreements = Vec::new();
    for batch in seeds().chunks(BATCH) {
        let charts = Vec::from_iter(batch.iter().map(|&seed| (seed, generate::chart(seed))));
        let modules = charts.iter().map(|(seed, chart)| (*seed, source::module(*seed, chart)));
        let output = scratch::run(&Vec::from_iter(modules));
        for (seed, chart) in &charts {
            disagreements
                .extend(modes(chart).filter_map(|mode| compare(*seed, chart, mode, &output)));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

fn seeds() -> Vec<u64> {
    let Ok(text) = std::env::var("CHART_SEEDS") else { return SEEDS.to_vec() };
    let range = text.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    range.filter(|range| !range.is_empty()).expect("CHART_SEEDS is like 100..400").collect()
}

fn features_of(seed: u64) -> BTreeSet<Feature> {
    let chart = generate::chart(seed);
    let runs = modes(&chart).filter_map(|(host, successor)| model::run(&chart, host, successor));
    runs.flat_map(|run| run.features).collect()
}

/// New default seeds, for when the generator has changed.
fn covering_seeds() -> Vec<u64> {
    let mut unseen = Vec::from_iter((0..300).map(|seed| (seed, features_of(seed))));
    let mut seeds = Vec::new();
    while let Some((seed, best)) = unseen.iter().max_by_key(|(_, new)| new.len()).cloned()
        && !best.is_empty()
    {
        unseen.iter_mut().for_each(|(_, new)| new.retain(|feature| !best.contains(feature)));
        seeds.push(seed);
    }
    seeds
}

fn modes(chart: &Chart) -> impl Iterator<Item = (Host, Successor)> {
    let hosts: &[Host] = match chart.flavor {
        Flavor::Plain => &[Host::Alone, Host::Actor],
        Flavor::Invoking => &[Host::Actor],
        Flavor::Async => &[Host::Alone],
    };
    hosts.iter().flat_map(|&host| SUCCESSORS.map(|successor| (host, successor)))
}

/// Describes the first line that differs.
fn compare(seed: u64, chart: &Chart, mode: (Host, Successor), output: &str) -> Option<String> {
    let prefix = mode::prefix(seed, mode.0, mode.1);
    let seen = Vec::from_iter(output.lines().filter_map(|line| line.strip_prefix(&prefix)));
    let expected = model::run(chart, mode.0, mode.1).expect("it comes to rest").lines;
    let place = (0..expected.len()).find(|&at| seen.get(at) != Some(&expected[at].as_str()))?;
    let (input, before) = match place.checked_sub(1) {
        Some(last) => (format!("input {last}, {:?}", chart.inputs[last]), expected[last].as_str()),
        None => ("the start".to_owned(), ""),
    };
    Some(format!(
        "{prefix}at {input}, in {}\n  before:   {before}\n  expected: {}\n  seen:     {}",
        scratch::path_of(seed),
        expected[place],
        seen.get(place).unwrap_or(&"nothing"),
    ))
}
