//! What a row's actions read, and what they take for good.

use proc_macro2::Ident;

use super::expression::Site;
use super::model::Chart;
use super::syntax::Action;
use super::table::Case;
use super::tree::StateId;
use crate::block::parameter::{Access, Role};
use crate::lists::Expand;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Thing {
    Event,
    Data(StateId),
}

pub struct Use<'a> {
    pub case: &'a Case<'a>,
    /// The method, or the word `raise`; `None` for a block.
    pub by: Option<&'a Ident>,
    pub owns: bool,
}

impl Chart<'_> {
    /// What the case's actions use, in order.
    pub fn uses<'c>(&self, case: &'c Case<'c>) -> Vec<(Thing, Use<'c>)> {
        let mut uses = Vec::new();
        for action in &case.row.actions {
            let by = match action {
                Action::Raise(word, _) => Some(word),
                _ => action.call().map(|call| &call.ident),
            };
            if let Some(expression) = action.expression() {
                let names = self.names_in(case, Site::Action, &expression);
                let data = names.data.into_iter().map(|(_, state)| Thing::Data(state));
                let things = data.chain(names.event.map(|_| Thing::Event));
                uses.extend(things.map(|thing| (thing, Use { case, by, owns: false })));
            }
            let (first, callee) = (uses.len(), action.call().and_then(|call| self.calls.get(call)));
            for parameter in callee.iter().expand(|callee| &callee.parameters) {
                let thing = match parameter.role {
                    Role::On | Role::Event => Thing::Event,
                    Role::Data(state) => Thing::Data(state),
                    _ => continue,
                };
                // A method that asks twice has been reported for that.
                if uses[first..].iter().all(|(other, _)| *other != thing) {
                    uses.push((thing, Use { case, by, owns: parameter.access == Access::Owned }));
                }
            }
        }
        uses
    }
}
