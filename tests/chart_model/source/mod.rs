//! A chart as a Rust module of the scratch crate.

mod rows;
mod states;

use std::collections::BTreeMap;

use crate::chart::{Chart, Flavor, Id, Input, Kind, Message};

pub fn module(seed: u64, chart: &Chart) -> String {
    let roots = chart.ids().filter(|&id| chart.is_root(id));
    let roots = BTreeMap::from_iter(roots.map(|root| (chart.table_of(root), root)));
    let tables =
        roots.into_values().map(|root| Writer { chart, root, methods: Vec::new() }.table());
    let inputs = chart.inputs.iter().map(|input| match input {
        Input::Send(Message(event, number)) => format!("Send(Msg::{event:?}({number}))"),
        Input::Time(now) => format!("Time({now})"),
    });
    let runs = match chart.flavor {
        Flavor::Plain => format!("alone!({seed}, identity); as_actor::<Table0>({seed}, INPUTS);"),
        Flavor::Invoking => format!("as_actor::<Table0>({seed}, INPUTS);"),
        Flavor::Async => format!("alone!({seed}, poll_to_end);"),
    };
    let (tables, inputs) = (join(tables, "\n"), join(inputs, ", "));
    format!(
        "use crate::driver::{{Input::*, *}};\n\n{tables}\n\
         const INPUTS: &[Input] = &[{inputs}];\n\npub fn run() {{ {runs} }}\n"
    )
}

fn join(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    Vec::from_iter(parts).join(separator)
}

/// Writes one `#[state_machine]`.
struct Writer<'a> {
    chart: &'a Chart,
    root: Id,
    methods: Vec<String>,
}

impl Writer<'_> {
    fn table(mut self) -> String {
        let (chart, root) = (self.chart, self.root);
        let rows = chart.rows.iter().filter(|row| chart.root_of(row.sources[0]) == root);
        let rows = join(rows.filter(|row| !row.is_mark).map(|row| self.row(row)), ",\n        ");
        let (states, methods) = (self.members(root), self.methods.join("\n    "));
        let with_data = chart.declared_in(root).filter(|&id| chart.states[id].has_data);
        let aliases = join(with_data.map(|id| format!("type {} = u32;", self.data_type(id))), "\n");
        let (name, shown) = (format!("Table{}", chart.table_of(root)), self.shown_data());
        format!(
            "{aliases}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct {name} {{ count: u32 }}

#[state_machine(message = Msg, serde)]
impl {name} {{
    states! {{ {states} }}
    transitions! {{
        {rows}
    }}
    {methods}
}}

impl Show for {name} {{
    fn show_data(machine: &Machine<Self>, words: &mut Vec<String>) {{
        number(words, \"count\", Some(&machine.data().count));{shown}
    }}
}}
"
        )
    }

    fn shown_data(&self) -> String {
        let lines = self.chart.declared_in(self.root).filter_map(|state| {
            let function = match self.chart.kind(state) {
                Kind::Sub => "sub_chart",
                _ if self.chart.states[state].has_data => "number",
                _ => return None,
            };
            let (name, getter) = (self.chart.name(state), self.data_name(state));
            Some(format!("\n        {function}(words, {name:?}, machine.state_data().{getter}());"))
        });
        lines.collect()
    }
}
