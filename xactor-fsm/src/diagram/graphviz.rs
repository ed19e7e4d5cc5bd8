use core::fmt::{self, Display, Formatter, Write};

use super::{Drawing, Edge};
use crate::StateKind;

pub struct Graphviz<'a>(pub(super) &'a Drawing);

impl Display for Graphviz<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let drawing = self.0;
        writeln!(f, "digraph \"{}\" {{", Text(drawing.name))?;
        writeln!(f, "  graph [compound=true, fontname=Helvetica, fontsize=12];")?;
        writeln!(f, "  node [shape=box, style=rounded, fontname=Helvetica, fontsize=12];")?;
        writeln!(f, "  edge [fontname=Helvetica, fontsize=10];")?;
        self.children(f, drawing.root(), 1)?;
        if drawing.has_root_rows() {
            writeln!(
                f,
                "  s{} [label={}, style=dotted];",
                drawing.root(),
                Label(drawing, drawing.root())
            )?;
        }
        drawing.edges.iter().try_for_each(|edge| self.edge(f, edge))?;
        writeln!(f, "}}")
    }
}

impl Graphviz<'_> {
    fn children(&self, f: &mut Formatter<'_>, parent: usize, depth: usize) -> fmt::Result {
        let (node, indent) = (&self.0.nodes[parent], depth * 2);
        for &child in &node.children {
            let label = Label(self.0, child);
            let is_region = node.kind == StateKind::Parallel;
            let style = if is_region { "\"rounded,dashed\"" } else { "rounded" };
            let look = match self.0.nodes[child].kind {
                StateKind::Leaf => "",
                StateKind::Final => ", peripheries=2",
                StateKind::History | StateKind::DeepHistory => ", shape=ellipse",
                StateKind::Compound | StateKind::Parallel => {
                    writeln!(f, "{:indent$}subgraph cluster{child} {{", "")?;
                    writeln!(f, "{:indent$}  label={label}; style={style};", "")?;
                    // An edge needs a node to start or end at, and is then cut at the border.
                    writeln!(f, "{:indent$}  s{child} [shape=point, width=0.02];", "")?;
                    self.children(f, child, depth + 1)?;
                    writeln!(f, "{:indent$}}}", "")?;
                    continue;
                }
            };
            writeln!(f, "{:indent$}s{child} [label={label}, style={style}{look}];", "")?;
        }
        let Some(initial) = node.initial else { return Ok(()) };
        writeln!(f, "{:indent$}start{parent} [shape=point, width=0.12];", "")?;
        write!(f, "{:indent$}start{parent} -> s{initial}", "")?;
        if self.is_cluster(initial) {
            write!(f, " [lhead=cluster{initial}]")?;
        }
        writeln!(f, ";")
    }

    fn edge(&self, f: &mut Formatter<'_>, &Edge { from, to, ref label }: &Edge) -> fmt::Result {
        write!(f, "  s{from} -> s{to} [label=\" {} \"", Text(label))?;
        for (end, this, other) in [("ltail", from, to), ("lhead", to, from)] {
            if self.is_cluster(this) && !self.0.is_inside(other, this) {
                write!(f, ", {end}=cluster{this}")?;
            }
        }
        writeln!(f, "];")
    }

    fn is_cluster(&self, node: usize) -> bool {
        node != self.0.root() && !self.0.nodes[node].children.is_empty()
    }
}

struct Label<'a>(&'a Drawing, usize);

impl Display for Label<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let node = &self.0.nodes[self.1];
        write!(f, "\"{}\\n", Text(&node.title))?;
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
