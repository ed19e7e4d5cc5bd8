//! A trace as one HTML page.

use serde_json::json;

use super::{Step, Trace};

impl Trace {
    /// The run as one HTML page that needs no other file. It steps through the messages, filters
    /// them by actor or execution, and shows the time, the fuel and each chart's active states.
    pub fn html(&self) -> String {
        let actors = json!(Vec::from_iter(self.actors.iter().map(ToString::to_string)));
        let steps = Vec::from_iter(self.steps.iter().map(to_json)).join(",\n");
        let opening = json!(self.opening);
        let run = format!(r#"{{"actors":{actors},"opening":{opening},"steps":[{steps}]}}"#);
        format!(
            include_str!("page.html"),
            style = include_str!("page.css"),
            script = include_str!("page.js"),
            // Only `<` can end the element that holds the data, or open a comment in it.
            run = run.replace('<', "\\u003c"),
        )
    }
}

/// The time is a string, because a script's numbers end at 53 bits.
fn to_json(step: &Step) -> String {
    let delivery =
        step.delivery.as_ref().map(|sent| (sent.from, sent.to, &sent.execution, sent.fuel));
    json!((step.time.to_string(), delivery, &step.text, &step.notes, &step.states)).to_string()
}
