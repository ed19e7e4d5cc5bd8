//! The states as a tree, numbered in declaration order.

use std::collections::BTreeMap;
use std::ops::Range;

use proc_macro2::Ident;

use super::syntax::{self, Form, Syntax, flatten};
use crate::errors::{Errors, list, nearest};
use crate::lists::Expand;
use crate::tokens::name;

/// A state's place in declaration order. Then come the histories, and last the whole chart.
pub type StateId = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Leaf,
    Compound,
    Parallel,
    Final,
    Chart,
    History,
    DeepHistory,
}

pub struct Node<'a> {
    /// `None` for the whole chart.
    pub written: Option<&'a syntax::State>,
    pub name: String,
    pub kind: Kind,
    pub parent: Option<StateId>,
    /// Without the histories.
    pub children: Vec<StateId>,
    pub histories: Vec<StateId>,
    /// Where a compound state leads when it is entered by default, and a history that has nothing
    /// to restore.
    pub defaults: Vec<StateId>,
    /// The place of the `initial` row that gives those.
    pub initial_row: Option<usize>,
    /// Itself and the states inside it.
    pub span: Range<StateId>,
    /// The innermost region that it is or lies in; 0 outside any.
    pub region: usize,
    /// The regions inside it.
    pub regions: Range<usize>,
}

impl<'a> Node<'a> {
    pub fn data(&self) -> Option<&'a syn::Type> {
        self.written?.data.as_ref()
    }

    pub fn ident(&self) -> Option<&'a Ident> {
        self.written.map(|written| &written.ident)
    }

    pub fn mark(&self) -> Option<&'a Ident> {
        self.written?.initial.as_ref()
    }

    pub fn is_history(&self) -> bool {
        matches!(self.kind, Kind::History | Kind::DeepHistory)
    }
}

pub struct Tree<'a> {
    nodes: Vec<Node<'a>>,
    by_name: BTreeMap<String, StateId>,
    /// Without the histories.
    pub state_count: usize,
    /// With the whole chart as the first.
    pub region_count: usize,
}

impl<'a> std::ops::Index<StateId> for Tree<'a> {
    type Output = Node<'a>;

    fn index(&self, id: StateId) -> &Node<'a> {
        &self.nodes[id]
    }
}

impl std::ops::IndexMut<StateId> for Tree<'_> {
    fn index_mut(&mut self, id: StateId) -> &mut Self::Output {
        &mut self.nodes[id]
    }
}

impl<'a> Tree<'a> {
    pub fn build(syntax: &'a Syntax, errors: &mut Errors) -> Self {
        let (mut states, mut histories) = (Vec::new(), Vec::new());
        flatten(&syntax.states, None, &mut states, &mut histories);
        let (state_count, root) = (states.len(), states.len() + histories.len());
        let mut tree =
            Self { nodes: Vec::new(), by_name: BTreeMap::new(), state_count, region_count: 1 };
        for (written, parent) in states.iter().chain(&histories) {
            tree.nodes.push(Node::new(Some(written), Some(parent.unwrap_or(root))));
        }
        tree.nodes.push(Node::new(None, None));
        for (id, (written, parent)) in states.into_iter().chain(histories).enumerate() {
            if *tree.by_name.entry(name(&written.ident)).or_insert(id) != id {
                errors.at(
                    &written.ident,
                    format!(
                        "there is already a state `{}`; names are unique in a chart",
                        written.ident
                    ),
                );
            }
            let parent = &mut tree.nodes[parent.unwrap_or(root)];
            if written.form.is_history() { &mut parent.histories } else { &mut parent.children }
                .push(id);
        }
        let mut aliases = BTreeMap::new();
        for (id, node) in tree.nodes.iter().enumerate() {
            for alias in node.written.iter().expand(|written| &written.aliases) {
                if tree.by_name.contains_key(&alias.value())
                    || *aliases.entry(alias.value()).or_insert(id) != id
                {
                    errors.at(
                        alias,
                        "a state has this name already, so it cannot be an alias; remove it",
                    );
                }
            }
        }
        tree.measure(root, 0);
        for id in 0..=root {
            tree.check_node(id, errors);
        }
        tree
    }

    fn measure(&mut self, id: StateId, region: usize) {
        let first_region = self.region_count;
        for child in self[id].children.clone() {
            let is_region = self[id].kind == Kind::Parallel;
            self.region_count += usize::from(is_region);
            self.measure(child, if is_region { self.region_count - 1 } else { region });
        }
        for history in self[id].histories.clone() {
            self[history].region = region;
        }
        let start = if id == self.root() { 0 } else { id };
        let end = self[id].children.last().map_or(start + 1, |&last| self[last].span.end);
        let node = &mut self.nodes[id];
        (node.span, node.region, node.regions) =
            (start..end, region, first_region..self.region_count);
    }

    fn check_node(&self, id: StateId, errors: &mut Errors) {
        let node = &self[id];
        let (name, at) = (&node.name, node.ident());
        let is_region = node.parent.is_some_and(|parent| self[parent].kind == Kind::Parallel);
        let initial = node.mark();
        let has_inside = node.written.is_some_and(|written| !written.children.is_empty());
        match node.kind {
            _ if initial.is_some() && node.is_history() => {
                errors.at(initial, "a history cannot be initial; mark a state instead")
            }
            _ if initial.is_some() && is_region => {
                errors.at(
                    initial,
                    format!(
                        "`{name}` is a region, and all regions are entered together; remove \
                         `initial`"
                    ),
                );
            }
            Kind::Final if has_inside => errors.at(
                at,
                format!("`{name}` is final, so it has no states inside; remove them or `final`"),
            ),
            Kind::Chart if has_inside => errors.at(
                at,
                format!("`{name}` has the states of its sub-chart inside, and no others; move these there"),
            ),
            Kind::Final if is_region => {
                errors.at(
                    at,
                    format!(
                        "`{name}` is a region, so it cannot be final; put a final state inside \
                         each region"
                    ),
                );
            }
            Kind::Parallel if node.children.is_empty() => {
                errors.at(
                    at,
                    format!(
                        "`{name}` is parallel, so it needs regions: `parallel {name} {{ First, \
                         Second }}`"
                    ),
                );
            }
            _ => {}
        }
    }

    pub fn root(&self) -> StateId {
        self.nodes.len() - 1
    }

    pub fn states(&self) -> Range<StateId> {
        0..self.state_count
    }

    pub fn sub_charts(&self) -> impl Iterator<Item = StateId> + Clone {
        self.states().filter(|&state| self[state].kind == Kind::Chart)
    }

    /// The state itself, or the owner of a history.
    pub fn place_of(&self, id: StateId) -> StateId {
        self[id].parent.filter(|_| self[id].is_history()).unwrap_or(id)
    }

    pub fn get(&self, ident: &Ident) -> Option<StateId> {
        if ident == "_" { Some(self.root()) } else { self.by_name.get(&name(ident)).copied() }
    }

    /// The state that an unknown name is most likely meant to be.
    pub fn guess(&self, ident: &Ident) -> Option<StateId> {
        nearest(&name(ident), self.by_name.keys().map(String::as_str))
            .map(|name| self.by_name[name])
    }

    pub fn find(&self, ident: &Ident, errors: &mut Errors) -> Option<StateId> {
        let found = self.get(ident);
        if found.is_none() {
            let remedy = match self.guess(ident) {
                Some(guess) => format!("did you mean `{}`?", self[guess].name),
                None => format!(
                    "add it to `states!`, which has {}",
                    list(self.states().map(|id| &self[id].name))
                ),
            };
            errors.at(ident, format!("there is no state `{ident}`; {remedy}"));
        }
        found
    }

    /// The state and its ancestors, innermost first.
    pub fn line(&self, id: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    pub fn is_inside(&self, inner: StateId, outer: StateId) -> bool {
        self.line(inner).skip(1).any(|ancestor| ancestor == outer)
    }

    /// The child of `outer` that is or holds `inner`.
    pub fn child_toward(&self, outer: StateId, inner: StateId) -> Option<StateId> {
        self.line(inner).find(|&id| self[id].parent == Some(outer))
    }

    /// The innermost state that has both ends inside it.
    pub fn common(&self, a: StateId, b: StateId) -> StateId {
        self.line(a).skip(1).find(|&ancestor| self.is_inside(b, ancestor)).unwrap_or(self.root())
    }

    /// Whether `state` is active whenever `known` is.
    pub fn implies(&self, known: StateId, state: StateId) -> bool {
        let holds_known = |id: StateId| id == known || self.is_inside(known, id);
        self.line(state).take_while(|&id| !holds_known(id)).all(|id| {
            self[id].parent.is_some_and(|parent| {
                self[parent].kind == Kind::Parallel || self[parent].children.len() == 1
            })
        })
    }

    /// Whether the two lie in different regions of one parallel state.
    pub fn are_concurrent(&self, a: StateId, b: StateId) -> bool {
        a != b
            && !self.is_inside(a, b)
            && !self.is_inside(b, a)
            && self[self.common(a, b)].kind == Kind::Parallel
    }
}

impl<'a> Node<'a> {
    fn new(written: Option<&'a syntax::State>, parent: Option<StateId>) -> Self {
        let kind = written.map_or(Kind::Compound, |written| match written.form {
            Form::Plain if written.children.is_empty() => Kind::Leaf,
            Form::Plain => Kind::Compound,
            Form::Parallel => Kind::Parallel,
            Form::Final => Kind::Final,
            Form::Chart => Kind::Chart,
            Form::History => Kind::History,
            Form::DeepHistory => Kind::DeepHistory,
        });
        let name = written.map_or("_".to_owned(), |written| name(&written.ident));
        let (children, histories) = (Vec::new(), Vec::new());
        Self {
            written,
            name,
            kind,
            parent,
            children,
            histories,
            defaults: Vec::new(),
            initial_row: None,
            span: 0..0,
            region: 0,
            regions: 0..0,
        }
    }
}
