//! A trace as one HTML page. Its scripts and styles are in the folder `page`, beside `src`.

mod charts;
mod file;
mod lanes;
mod steps;

use std::collections::BTreeMap;

use serde::Serialize;

use self::charts::Charts;
use self::lanes::Lanes;
use self::steps::{StatesData, StepData};
use super::{Trace, Verdict};

macro_rules! source {
    ($($path:literal),*) => {
        include_str!(concat!("../../../../page/", $($path),*))
    };
}

macro_rules! modules {
    ($($name:literal)*) => {
        &[$((concat!("page/", $name), source!("src/", $name, ".js")),)* ("@dagrejs/dagre", DAGRE)]
    };
}

const DAGRE: &str = source!("vendor/dagre.esm.js");

/// Each by the name that the others import.
const MODULES: &[(&str, &str)] = modules! {
    "controls" "details" "dom" "filter" "keys" "main" "run" "text" "verdict" "view"
    "lanes/pane" "lanes/row"
    "chart/activity" "chart/actors" "chart/drawing" "chart/graph" "chart/layout" "chart/pane" "chart/routes"
    "chart/arrange" "chart/arrow" "chart/segments" "chart/zoom"
};

const STYLE: &str = concat!(
    source!("style/base.css"),
    source!("style/details.css"),
    source!("style/lanes.css"),
    source!("style/chart.css"),
);

/// `page/src/data.d.ts` describes it to the scripts.
#[derive(Serialize)]
struct RunData<'a> {
    verdict: &'a Verdict,
    nodes: &'a [String],
    #[serde(flatten)]
    lanes: Lanes,
    opening: Vec<StatesData<'a>>,
    steps: Vec<StepData<'a>>,
    charts: Charts,
}

impl Trace {
    /// The run as one HTML page that needs no other file. It says how the run ended, shows its
    /// messages as lanes with arrows, and draws each chart as it was at any step.
    pub fn html(&self) -> String {
        let mut charts = Charts::default();
        let run = RunData {
            verdict: &self.verdict,
            nodes: &self.capture.nodes.names,
            lanes: Lanes::of(&self.actors, &mut charts),
            opening: self.opening.iter().map(StatesData::of).collect(),
            steps: self.steps.iter().map(|step| StepData::of(step, &mut charts)).collect(),
            charts,
        };
        let imports = MODULES.iter().map(|&(name, code)| (name, data_url(name, code)));
        format!(
            source!("index.html"),
            licence = source!("vendor/dagre.LICENSE"),
            style = STYLE,
            run = embedded(&run),
            imports = embedded(&BTreeMap::from([("imports", BTreeMap::from_iter(imports))])),
        )
    }
}

/// JSON for a `script` element. Only `<` can end that, or open a comment in it.
fn embedded(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("every key is text");
    json.replace('<', "\\u003c")
}

/// With these in an import map, modules can import each other inside one file.
fn data_url(name: &str, code: &str) -> String {
    let code = format!("{code}\n//# sourceURL={name}");
    let code = code.replace('%', "%25").replace('#', "%23").replace('\n', "%0A");
    format!("data:text/javascript;charset=utf-8,{code}")
}
