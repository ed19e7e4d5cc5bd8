//! Has `cargo test` run every Rust block of the README and the manual.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    messages: "docs/messages.md",
    actors: "docs/actors.md",
    scheduler: "docs/scheduler.md",
    guarantees: "docs/guarantees.md",
    charts: "docs/charts.md",
    chart_alone: "docs/chart-alone.md",
    chart_parts: "docs/chart-parts.md",
    chart_steps: "docs/chart-steps.md",
    diagrams: "docs/diagrams.md",
    supervision: "docs/supervision.md",
}

#[cfg(feature = "serde")]
pages! {
    games: "docs/games.md",
    snapshots: "docs/snapshots.md",
}

#[cfg(feature = "tokio")]
pages! {
    hosts: "docs/hosts.md",
    questions: "docs/questions.md",
    services: "docs/services.md",
}

#[cfg(feature = "sim")]
pages! {
    recording: "docs/recording.md",
    simulation: "docs/simulation.md",
}

#[cfg(all(feature = "sim", feature = "sqlite"))]
pages! {
    entities: "docs/entities.md",
}

#[cfg(feature = "remote")]
pages! {
    remote: "docs/remote.md",
}

#[cfg(all(feature = "postgres", feature = "sqlite"))]
pages! {
    stores: "docs/stores.md",
}
