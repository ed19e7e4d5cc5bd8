//! What leaves a simulated node for the program around it: outlets' mail, and answers to asks.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::NodeId;
use crate::{ActorLogic, ActorRef, AskError, Envelope, Handled, NoAnswer, Scheduler, Turn};

/// Names a [`World::ask`](super::World::ask), for [`View::answer`](super::View::answer).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AskId {
    pub(super) node: NodeId,
    pub(super) input: usize,
}

pub struct Ask<M> {
    pub id: AskId,
    pub message: Box<dyn FnOnce(ActorRef) -> M>,
    pub timeout: u64,
}

/// All that has left a node, in all of its lives.
pub struct Outside<M> {
    pub outlets: BTreeMap<ActorRef, Vec<M>>,
    /// `None` while the ask is open.
    pub answers: BTreeMap<AskId, Option<Result<M, AskError>>>,
}

/// Where actors put what leaves. Invariants borrow from the [`Outside`], so that is not shared.
pub struct Tray<M>(Option<Rc<RefCell<Vec<Piece<M>>>>>);

enum Piece<M> {
    Outlet(ActorRef),
    Mail(ActorRef, M),
    Ask(AskId, Option<Result<M, NoAnswer>>),
}

/// A story shows this name.
struct Outlet<M>(Rc<RefCell<Vec<Piece<M>>>>);

#[diagnostic::do_not_recommend]
impl<M: 'static> ActorLogic<M> for Outlet<M> {
    fn start(&mut self, turn: &mut Turn<M>) -> Handled {
        self.0.borrow_mut().push(Piece::Outlet(turn.me()));
        Ok(())
    }

    fn handle(&mut self, _: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        self.0.borrow_mut().push(Piece::Mail(cause.to, cause.payload));
        Ok(())
    }
}

impl<M: 'static> Tray<M> {
    pub fn new() -> Self {
        Self(None)
    }

    pub fn outlet(&mut self, scheduler: &mut Scheduler<M>) -> ActorRef {
        scheduler.spawn(Outlet(self.0.get_or_insert_default().clone()))
    }

    pub fn ask(&mut self, scheduler: &mut Scheduler<M>, to: ActorRef, ask: Ask<M>) {
        let (Ask { id, message, timeout }, pieces) = (ask, self.0.get_or_insert_default().clone());
        pieces.borrow_mut().push(Piece::Ask(id, None));
        scheduler.ask(to, message, timeout, move |outcome| {
            pieces.borrow_mut().push(Piece::Ask(id, Some(outcome)));
        });
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.as_ref().is_none_or(|pieces| pieces.borrow().is_empty())
    }

    pub fn empty_into(&self, outside: &mut Outside<M>) {
        let Some(pieces) = &self.0 else { return };
        for piece in pieces.borrow_mut().drain(..) {
            match piece {
                Piece::Outlet(outlet) => _ = outside.outlets.entry(outlet).or_default(),
                Piece::Mail(outlet, mail) => outside.outlets.entry(outlet).or_default().push(mail),
                Piece::Ask(id, outcome) => {
                    outside.answers.insert(id, outcome.map(|outcome| Ok(outcome?)));
                }
            }
        }
    }
}

impl<M> Outside<M> {
    pub fn new() -> Self {
        Self { outlets: BTreeMap::new(), answers: BTreeMap::new() }
    }

    pub fn close_asks(&mut self) {
        for answer in self.answers.values_mut() {
            answer.get_or_insert(Err(AskError::Closed));
        }
    }
}
