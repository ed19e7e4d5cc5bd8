use core::fmt::{self, Display, Formatter, Write};

use super::Drawing;
use crate::info::StateKind;

pub struct Mermaid<'a>(pub(super) &'a Drawing);

impl Display for Mermaid<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let drawing = self.0;
        writeln!(f, "stateDiagram-v2")?;
        self.children(f, drawing.root, 1)?;
        for ((from, to), labels) in &drawing.edges {
            write!(f, "  s{from} --> s{to}")?;
            for (place, label) in labels.iter().enumerate() {
                write!(f, "{}{}", if place == 0 { " : " } else { "<br>" }, Text(label))?;
            }
            writeln!(f)?;
        }
        let mut proxies = (0..drawing.nodes.len()).filter(|&at| drawing.nodes[at].kind.is_none());
        if proxies.clone().next().is_some() {
            writeln!(f, "  classDef proxy stroke-dasharray:3")?;
        }
        proxies.try_for_each(|proxy| writeln!(f, "  class s{proxy} proxy"))
    }
}

impl Mermaid<'_> {
    fn children(&self, f: &mut Formatter<'_>, parent: usize, depth: usize) -> fmt::Result {
        let (node, indent) = (&self.0.nodes[parent], depth * 2);
        for &child in &node.children {
            let inner = &self.0.nodes[child];
            // Mermaid 11 fails on some frames between `--` dividers, so a word marks regions.
            let mark = if inner.kind == Some(StateKind::Parallel) { " (parallel)" } else { "" };
            // States are known by number, because a name may be one of Mermaid's keywords.
            writeln!(f, "{:indent$}state \"{}{mark}\" as s{child}", "", Text(&inner.title))?;
            for row in &inner.inner_rows {
                writeln!(f, "{:indent$}s{child} : {}", "", Text(row))?;
            }
            if !inner.children.is_empty() {
                writeln!(f, "{:indent$}state s{child} {{", "")?;
                self.children(f, child, depth + 1)?;
                writeln!(f, "{:indent$}}}", "")?;
            }
            if inner.kind == Some(StateKind::Final) {
                writeln!(f, "{:indent$}s{child} --> [*]", "")?;
            }
        }
        node.initial.map_or(Ok(()), |initial| writeln!(f, "{:indent$}[*] --> s{initial}", ""))
    }
}

/// Mermaid reads labels as Markdown and HTML, so nearly all punctuation goes as an entity.
#[derive(Debug)]
pub struct Text<'a>(pub &'a str);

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
