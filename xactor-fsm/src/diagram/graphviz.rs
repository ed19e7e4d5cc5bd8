use core::fmt::{self, Display, Formatter, Write};

use super::{Drawing, Node};
use crate::info::StateKind;

pub struct Graphviz<'a>(pub(super) &'a Drawing);

impl Display for Graphviz<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let drawing = self.0;
        writeln!(f, "digraph \"{}\" {{", Text(drawing.name))?;
        writeln!(
            f,
            "  graph [compound=true, newrank=true, labeljust=l, fontname=Helvetica, fontsize=12];"
        )?;
        writeln!(f, "  node [shape=box, style=rounded, fontname=Helvetica, fontsize=12];")?;
        writeln!(f, "  edge [fontname=Helvetica, fontsize=10];")?;
        self.children(f, drawing.root, 1)?;
        for (&(from, to), labels) in &drawing.edges {
            write!(f, "  s{from} -> s{to} [label=\"")?;
            labels.iter().try_for_each(|label| write!(f, "  {}  \\l", Text(label)))?;
            f.write_char('"')?;
            for (end, node) in [("ltail", from), ("lhead", to)] {
                if self.is_cluster(node) {
                    // One rank more leaves room for the arrow outside the frame.
                    write!(f, ", {end}=cluster{node}, minlen=2")?;
                }
            }
            writeln!(f, "];")?;
        }
        writeln!(f, "}}")
    }
}

impl Graphviz<'_> {
    fn children(&self, f: &mut Formatter<'_>, parent: usize, depth: usize) -> fmt::Result {
        let (node, indent) = (&self.0.nodes[parent], depth * 2);
        let is_parallel = node.kind == Some(StateKind::Parallel);
        let frame = if is_parallel { "style=\"rounded,dashed\"" } else { "style=rounded" };
        for &child in &node.children {
            let label = Label(&self.0.nodes[child]);
            if self.is_cluster(child) {
                writeln!(f, "{:indent$}subgraph cluster{child} {{", "")?;
                writeln!(f, "{:indent$}  label={label}; {frame};", "")?;
                // An edge needs a node to start or end at, and is then cut at the border.
                writeln!(f, "{:indent$}  s{child} [shape=point, style=invis];", "")?;
                self.children(f, child, depth + 1)?;
                writeln!(f, "{:indent$}}}", "")?;
                continue;
            }
            let look = match self.0.nodes[child].kind {
                None => "style=dotted",
                Some(StateKind::Final) => "peripheries=2",
                Some(StateKind::History | StateKind::DeepHistory) => "shape=ellipse",
                Some(_) => frame,
            };
            writeln!(f, "{:indent$}s{child} [label={label}, {look}];", "")?;
        }
        let Some(initial) = node.initial else { return Ok(()) };
        writeln!(f, "{:indent$}start{parent} [shape=point, width=0.12];", "")?;
        write!(f, "{:indent$}start{parent} -> s{initial}", "")?;
        if self.is_cluster(initial) {
            write!(f, " [lhead=cluster{initial}]")?;
        }
        writeln!(f, ";")
    }

    fn is_cluster(&self, node: usize) -> bool {
        !self.0.nodes[node].children.is_empty()
    }
}

struct Label<'a>(&'a Node);

impl Display for Label<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let node = self.0;
        let line_end = if node.inner_rows.is_empty() { "" } else { "\\l" };
        write!(f, "\"{}{line_end}", Text(&node.title))?;
        node.inner_rows.iter().try_for_each(|row| write!(f, "{}\\l", Text(row)))?;
        f.write_char('"')
    }
}

/// Inside quotes, Graphviz still reads backslash escapes and HTML entities.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '"' | '\\' => write!(f, "\\{character}"),
            '&' => f.write_str("&amp;"),
            _ => f.write_char(character),
        })
    }
}
