use core::fmt::{self, Display, Formatter, Write};

use super::Drawing;
use crate::StateKind;

pub struct Mermaid<'a>(pub(super) &'a Drawing);

impl Display for Mermaid<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let drawing = self.0;
        writeln!(f, "stateDiagram-v2")?;
        self.children(f, drawing.root(), 1)?;
        if drawing.has_root_rows() {
            self.declare(f, drawing.root(), 1)?;
        }
        for edge in &drawing.edges {
            writeln!(f, "  s{} --> s{} : {}", edge.from, edge.to, Text(&edge.label))?;
        }
        Ok(())
    }
}

impl Mermaid<'_> {
    fn children(&self, f: &mut Formatter<'_>, parent: usize, depth: usize) -> fmt::Result {
        let (node, indent) = (&self.0.nodes[parent], depth * 2);
        for (place, &child) in node.children.iter().enumerate() {
            let inner = &self.0.nodes[child];
            let is_region = !matches!(inner.kind, StateKind::History | StateKind::DeepHistory);
            if node.kind == StateKind::Parallel && place > 0 && is_region {
                writeln!(f, "{:indent$}--", "")?;
            }
            self.declare(f, child, depth)?;
            if !inner.children.is_empty() {
                writeln!(f, "{:indent$}state s{child} {{", "")?;
                self.children(f, child, depth + 1)?;
                writeln!(f, "{:indent$}}}", "")?;
            }
            if inner.kind == StateKind::Final {
                writeln!(f, "{:indent$}s{child} --> [*]", "")?;
            }
        }
        node.initial.map_or(Ok(()), |initial| writeln!(f, "{:indent$}[*] --> s{initial}", ""))
    }

    /// States are known by number, because a name may be one of Mermaid's keywords.
    fn declare(&self, f: &mut Formatter<'_>, index: usize, depth: usize) -> fmt::Result {
        let (node, indent) = (&self.0.nodes[index], depth * 2);
        write!(f, "{:indent$}state \"{}", "", Text(&node.title))?;
        node.inner_rows.iter().try_for_each(|row| write!(f, "<br>{}", Text(row)))?;
        writeln!(f, "\" as s{index}")
    }
}

/// Mermaid reads labels as Markdown and HTML, so nearly all punctuation goes as an entity.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut previous = ' ';
        let mut characters = self.0.chars().peekable();
        while let Some(character) = characters.next() {
            let inside_word = previous.is_alphanumeric()
                && characters.peek().is_some_and(|c| c.is_alphanumeric());
            let plain = match character {
                // `direction LR` is a command wherever it stands in a line.
                ' ' => {
                    previous != 'n' || !characters.peek().is_some_and(|c| "TBRLtbrl".contains(*c))
                }
                '_' => inside_word,
                _ => character.is_alphanumeric() || "/(),|".contains(character),
            };
            if plain { f.write_char(character) } else { write!(f, "#{};", u32::from(character)) }?;
            previous = character;
        }
        Ok(())
    }
}
