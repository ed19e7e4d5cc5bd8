//! A trace as a Mermaid sequence diagram.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use xactor_fsm::__private::MermaidText;

use super::{Trace, excerpt};

/// A longer label pushes the lifelines off the screen.
const LABEL_LENGTH: usize = 80;

impl Trace {
    /// The run as a Mermaid `sequenceDiagram`, with an arrow for each turn and a note for each row
    /// that fired. Mermaid suits runs of a few hundred turns; for more, use [`html`](Self::html).
    pub fn mermaid(&self) -> String {
        Diagram(self).to_string()
    }
}

struct Diagram<'a>(&'a Trace);

impl Display for Diagram<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Trace { actors, steps, .. } = self.0;
        let mut involved = BTreeSet::new();
        for step in steps {
            involved.extend(step.main_notes().map(|&(actor, _)| actor));
            involved.extend(
                step.delivery().iter().flat_map(|sent| [sent.from, Some(sent.to)]).flatten(),
            );
        }
        writeln!(f, "sequenceDiagram\n  participant outside")?;
        // By number, because a name may be one of Mermaid's keywords.
        for &actor in &involved {
            writeln!(f, "  participant a{actor} as {}", label(&actors[actor].to_string()))?;
        }
        let everyone = involved.last().map_or("outside".into(), |last| format!("outside,a{last}"));
        for step in steps {
            let text = label(&format!("{} ms, {}", step.time, step.text));
            match step.delivery().map(|delivery| (delivery.from, delivery.to)) {
                Some((Some(from), to)) => writeln!(f, "  a{from}->>a{to}: {text}")?,
                Some((None, to)) => writeln!(f, "  outside->>a{to}: {text}")?,
                None => writeln!(f, "  Note over {everyone}: {text}")?,
            }
            for (actor, note) in step.main_notes() {
                writeln!(f, "  Note over a{actor}: {}", label(&note.to_string()))?;
            }
        }
        Ok(())
    }
}

fn label(text: &str) -> String {
    MermaidText(&excerpt(text, LABEL_LENGTH)).to_string()
}
