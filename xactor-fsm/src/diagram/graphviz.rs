use core::fmt::{self, Display, Formatter, Write};

use super::drawing::{Drawing, Node, Shape};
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
            write!(f, "  {}{from} -> s{to} [label=\"", self.bottom(from))?;
            labels.iter().try_for_each(|label| write!(f, "{}", Lines(&label.text, "  ")))?;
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
        let is_parallel = node.shape == Shape::State(StateKind::Parallel);
        let frame = if is_parallel { "style=\"rounded,dashed\"" } else { "style=rounded" };
        for &child in &node.children {
            let label = Label(&self.0.nodes[child]);
            if self.is_cluster(child) {
                writeln!(f, "{:indent$}subgraph cluster{child} {{", "")?;
                writeln!(f, "{:indent$}  label={label}; {frame};", "")?;
                self.anchors(f, child, indent + 2)?;
                self.children(f, child, depth + 1)?;
                writeln!(f, "{:indent$}}}", "")?;
                continue;
            }
            let look = match self.0.nodes[child].shape {
                Shape::Proxy => "style=dotted",
                Shape::Fork => "style=filled, fillcolor=black, height=0.06, fixedsize=true",
                Shape::State(StateKind::Final) => "peripheries=2",
                Shape::State(StateKind::History | StateKind::DeepHistory) => "shape=ellipse",
                Shape::State(_) => frame,
            };
            writeln!(f, "{:indent$}s{child} [label={label}, {look}];", "")?;
        }
        let Some((initial, ref label)) = node.initial else { return Ok(()) };
        writeln!(f, "{:indent$}start{parent} [shape=point, width=0.12];", "")?;
        write!(f, "{:indent$}start{parent} -> s{initial}", "")?;
        if !label.text.is_empty() {
            write!(f, " [label=\"{}\"]", Lines(&label.text, "  "))?;
        }
        if self.is_cluster(initial) {
            write!(f, " [lhead=cluster{initial}]")?;
        }
        writeln!(f, ";")
    }

    /// An edge needs a node to start or end at, and is then cut at the border. With one node above
    /// a frame's states and one below, frames do not lie side by side with no room for the edge.
    fn anchors(&self, f: &mut Formatter<'_>, frame: usize, indent: usize) -> fmt::Result {
        let (look, tie) = ("[shape=point, style=invis]", "[style=invis, weight=0]");
        writeln!(f, "{:indent$}s{frame} {look}; bottom{frame} {look};", "")?;
        for &child in &self.0.nodes[frame].children {
            let bottom = self.bottom(child);
            writeln!(
                f,
                "{:indent$}s{frame} -> s{child} {tie}; {bottom}{child} -> bottom{frame} {tie};",
                ""
            )?;
        }
        Ok(())
    }

    /// The prefix of the node that edges leave.
    fn bottom(&self, node: usize) -> &'static str {
        if self.is_cluster(node) { "bottom" } else { "s" }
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
        node.inner_rows.iter().try_for_each(|row| write!(f, "{}", Lines(&row.text, "")))?;
        f.write_char('"')
    }
}

/// Graphviz breaks no line itself, and refuses one of over 16,384 bytes.
const LINE_LENGTH: usize = 60;

/// A row, on as many lines as it needs, each with a margin on both sides.
#[derive(Clone, Copy)]
struct Lines<'a>(&'a str, &'static str);

impl Display for Lines<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (Self(mut rest, margin), mut indent) = (*self, "");
        while !rest.is_empty() {
            let end = match rest.char_indices().nth(LINE_LENGTH) {
                Some((limit, _)) => rest[..limit].rfind(' ').map_or(limit, |space| space + 1),
                None => rest.len(),
            };
            write!(f, "{margin}{indent}{}{margin}\\l", Text(&rest[..end]))?;
            (rest, indent) = (&rest[end..], "    ");
        }
        Ok(())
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
