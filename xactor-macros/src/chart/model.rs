//! What the checks and the generator work on.

use super::bind::Calls;
use super::table::Table;
use super::tree::Tree;
use super::waits::Waits;
use crate::block::Block;
use crate::block::callee::Callee;

/// A chart whose names are all resolved.
pub struct Chart<'a> {
    pub block: &'a Block,
    pub tree: &'a Tree<'a>,
    pub table: &'a Table<'a>,
    pub waits: &'a Waits,
    pub calls: &'a Calls<'a>,
    pub stop: Option<Callee<'a>>,
}
