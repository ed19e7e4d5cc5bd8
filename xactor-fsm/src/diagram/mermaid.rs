use alloc::format;
use alloc::string::String;
use core::fmt::{self, Display, Formatter, Write};

use super::drawing::{Drawing, Node, Shape};
use crate::info::StateKind;

/// Mermaid's default `maxTextSize`, which a diagram cannot raise for itself.
const MAX_TEXT_SIZE: usize = 50_000;

pub(super) fn text(drawing: &Drawing) -> String {
    let text = format!("{}", Mermaid(drawing));
    match text.encode_utf16().count() {
        ..=MAX_TEXT_SIZE => text,
        size => format!(
            "%% This diagram has {size} characters, and Mermaid draws at most {MAX_TEXT_SIZE}. \
             Raise its maxTextSize, or use Graphviz.\n{text}"
        ),
    }
}

struct Mermaid<'a>(&'a Drawing);

impl Display for Mermaid<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let drawing = self.0;
        writeln!(f, "stateDiagram-v2")?;
        self.children(f, drawing.root, 1)?;
        for ((from, to), labels) in &drawing.edges {
            write!(f, "  s{from} --> s{to}")?;
            for (place, label) in labels.iter().enumerate() {
                write!(f, "{}{}", if place == 0 { " : " } else { "<br>" }, Text(&label.text))?;
            }
            writeln!(f)?;
        }
        let mut proxies =
            (0..drawing.nodes.len()).filter(|&at| drawing.nodes[at].shape == Shape::Proxy);
        if proxies.clone().next().is_some() {
            writeln!(f, "  classDef proxy stroke-dasharray:3")?;
        }
        proxies.try_for_each(|proxy| writeln!(f, "  class s{proxy} proxy"))
    }
}

impl Mermaid<'_> {
    fn children(&self, f: &mut Formatter<'_>, parent: usize, depth: usize) -> fmt::Result {
        let (node, indent) = (&self.0.nodes[parent], depth * 2);
        // A state is drawn in the frame that names it last, so an arrow to a deeper one comes first.
        let is_deep = node.initial.as_ref().is_some_and(|(to, _)| !node.children.contains(to));
        if is_deep {
            initial(f, node, indent)?;
        }
        for &child in &node.children {
            let inner = &self.0.nodes[child];
            if inner.shape == Shape::Fork {
                writeln!(f, "{:indent$}state s{child} <<fork>>", "")?;
                continue;
            }
            // Mermaid 11 fails on some frames between `--` dividers, so a word marks regions.
            let mark =
                if inner.shape == Shape::State(StateKind::Parallel) { " (parallel)" } else { "" };
            // States are known by number, because a name may be one of Mermaid's keywords.
            writeln!(f, "{:indent$}state \"{}{mark}\" as s{child}", "", Text(&inner.title))?;
            for row in &inner.inner_rows {
                writeln!(f, "{:indent$}s{child} : {}", "", Text(&row.text))?;
            }
            if !inner.children.is_empty() {
                writeln!(f, "{:indent$}state s{child} {{", "")?;
                self.children(f, child, depth + 1)?;
                writeln!(f, "{:indent$}}}", "")?;
            }
            if inner.shape == Shape::State(StateKind::Final) {
                writeln!(f, "{:indent$}s{child} --> [*]", "")?;
            }
        }
        if is_deep { Ok(()) } else { initial(f, node, indent) }
    }
}

fn initial(f: &mut Formatter<'_>, node: &Node, indent: usize) -> fmt::Result {
    let Some((target, label)) = &node.initial else { return Ok(()) };
    let colon = if label.text.is_empty() { "" } else { " : " };
    writeln!(f, "{:indent$}[*] --> s{target}{colon}{}", "", Text(&label.text))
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
