//! The text of `states!`.

use std::collections::BTreeSet;

use super::{Writer, join};
use crate::chart::{Id, Kind, Trigger};

impl Writer<'_> {
    pub fn members(&self, state: Id) -> String {
        join(self.chart.members(state).map(|member| self.declaration(member)), ", ")
    }

    fn marked_by(&self, state: Id) -> Option<Id> {
        self.chart.rows_of(state).find(|row| row.is_mark).map(|row| row.targets[0])
    }

    fn declaration(&self, state: Id) -> String {
        let (chart, kind) = (self.chart, self.chart.kind(state));
        let mark = if self.marked_by(chart.parent(state)) == Some(state) { "initial " } else { "" };
        let keyword = match kind {
            Kind::Parallel => "parallel ",
            Kind::Final => "final ",
            Kind::Shallow => "history ",
            Kind::Deep => "deep history ",
            Kind::Sub => "chart ",
            _ => "",
        };
        let mut text = format!("{mark}{keyword}{}", chart.name(state));
        if chart.states[state].has_data || kind == Kind::Sub {
            text += &format!("({}{})", self.data_type(state), self.listed_events(state));
        }
        if matches!(kind, Kind::Compound | Kind::Parallel) {
            text += &format!(" {{ {} }}", self.members(state));
        } else if let Some(default) = self.marked_by(state) {
            text += &format!(" => {}", chart.name(default));
        }
        text
    }

    /// Every other sub-chart lists its events, unless it may take any.
    fn listed_events(&self, state: Id) -> String {
        let chart = self.chart;
        if chart.kind(state) != Kind::Sub || (state - self.root).is_multiple_of(2) {
            return String::new();
        }
        let inside = Vec::from_iter(chart.ids().filter(|&id| chart.is_inside(id, state)));
        let mut events = BTreeSet::new();
        for trigger in inside.iter().flat_map(|&id| chart.rows_of(id)).flat_map(|row| &row.triggers)
        {
            match trigger {
                Trigger::Event(event) => drop(events.insert(format!("{event:?}"))),
                Trigger::Any => return String::new(),
                _ => {}
            }
        }
        let nests = inside.iter().any(|&id| chart.kind(id) == Kind::Sub);
        if nests { String::new() } else { format!(": {}", join(events, " | ")) }
    }

    pub fn data_type(&self, state: Id) -> String {
        let chart = self.chart;
        match chart.kind(state) {
            Kind::Sub => format!("Table{}", chart.table_of(chart.root_in(state))),
            _ => format!("Data{}{}", chart.table_of(state), chart.name(state)),
        }
    }

    pub fn data_name(&self, state: Id) -> String {
        self.chart.name(state).to_lowercase()
    }
}
