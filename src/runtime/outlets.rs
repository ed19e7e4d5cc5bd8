//! Addresses whose mail leaves the runtime, and their readers' progress.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{Output, Outputs, Runtime};
use crate::{ActorLogic, ActorRef, Envelope, Handled, Turn};

/// How long a reader may be behind before its progress is judged, in milliseconds.
const PATIENCE: u64 = 5000;

/// It is cut off if, at that pace, catching up would take this many times as long again.
const SLOWEST: usize = 4;

/// The error of an [`Outlet`](crate::Outlet)'s actor whose reader did not keep up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an outlet's reader fell behind by more than its capacity, and stayed behind")]
#[non_exhaustive]
pub struct OutletFull;

#[derive(Clone, Default)]
pub struct Outlets(Rc<RefCell<Readers>>);

#[derive(Default)]
struct Readers {
    all: BTreeMap<ActorRef, Reader>,
    behind: BTreeMap<ActorRef, Lag>,
}

struct Reader {
    capacity: usize,
    /// At most this many. The driver corrects it once it is over the capacity.
    unread: usize,
    is_cut_off: bool,
}

struct Lag {
    next_check: u64,
    /// How many it has read since the last check.
    read: usize,
    feeders: BTreeSet<ActorRef>,
}

impl Outlets {
    pub fn set_unread(&self, outlet: ActorRef, unread: usize) {
        let Readers { all, behind } = &mut *self.0.borrow_mut();
        let Some(reader) = all.get_mut(&outlet) else { return };
        let read = std::mem::replace(&mut reader.unread, unread).saturating_sub(unread);
        if unread <= reader.capacity {
            behind.remove(&outlet);
        } else if let Some(lag) = behind.get_mut(&outlet) {
            lag.read += read;
        }
    }

    pub fn contains(&self, outlet: ActorRef) -> bool {
        self.0.borrow().all.contains_key(&outlet)
    }

    #[inline]
    pub fn next_check(&self) -> Option<u64> {
        self.0.borrow().behind.values().map(|lag| lag.next_check).min()
    }

    /// The origins of mail for readers that are behind by `backlog` or more.
    #[inline]
    pub fn feeders(&self, backlog: usize) -> Vec<ActorRef> {
        let Readers { all, behind } = &*self.0.borrow();
        if behind.is_empty() {
            return Vec::new();
        }
        let far_behind = behind.iter().filter(|(outlet, _)| all[outlet].excess() >= backlog);
        Vec::from_iter(far_behind.flat_map(|(_, lag)| &lag.feeders).copied())
    }

    /// Judges the readers whose check is due, and gives those that are to be cut off.
    #[inline]
    pub fn check(&self, now: u64) -> Vec<ActorRef> {
        let Readers { all, behind } = &mut *self.0.borrow_mut();
        if behind.is_empty() {
            return Vec::new();
        }
        let due = behind.iter_mut().filter(|(_, lag)| lag.next_check <= now);
        Vec::from_iter(due.filter_map(|(outlet, lag)| {
            let reader = all.get_mut(outlet)?;
            lag.next_check = now.saturating_add(PATIENCE);
            reader.is_cut_off = std::mem::take(&mut lag.read) * SLOWEST < reader.excess();
            reader.is_cut_off.then_some(*outlet)
        }))
    }
}

impl Reader {
    fn excess(&self) -> usize {
        self.unread.saturating_sub(self.capacity)
    }
}

/// Passes everything on at once, so that no turn waits and nothing is lost. A story shows its name.
struct Outlet<M> {
    address: ActorRef,
    outlets: Outlets,
    outputs: Outputs<M>,
    /// The limit on waiting mail, which holds for a reader too.
    most_unread: usize,
}

#[diagnostic::do_not_recommend]
impl<M: 'static> ActorLogic<M> for Outlet<M> {
    fn handle(&mut self, turn: &mut Turn<M>, cause: Envelope<M>) -> Handled {
        let outlet = self.address;
        self.outputs
            .borrow_mut()
            .push_back(Output::Mail { outlet, message: Box::new(cause.payload) });
        let Readers { all, behind } = &mut *self.outlets.0.borrow_mut();
        let reader = all.get_mut(&outlet).expect("an outlet has a reader until it is dropped");
        reader.unread += 1;
        if reader.excess() > 0 {
            let next_check = turn.now().saturating_add(PATIENCE);
            let lag =
                behind.entry(outlet).or_insert(Lag { next_check, read: 0, feeders: [].into() });
            lag.feeders.extend(turn.origin());
        }
        reader.is_cut_off = reader.excess() > self.most_unread;
        if reader.is_cut_off { Err(OutletFull.into()) } else { Ok(()) }
    }
}

impl<M> Drop for Outlet<M> {
    fn drop(&mut self) {
        let (outlet, Readers { all, behind }) = (self.address, &mut *self.outlets.0.borrow_mut());
        behind.remove(&outlet);
        let is_cut_off = all.remove(&outlet).is_some_and(|reader| reader.is_cut_off);
        self.outputs.borrow_mut().push_back(Output::OutletClosed { outlet, is_cut_off });
    }
}

impl<M: 'static> Runtime<M> {
    pub(super) fn open_outlet(&mut self, capacity: usize) {
        let address = self.scheduler.next_address();
        let reader = Reader { capacity, unread: 0, is_cut_off: false };
        self.outlets.0.borrow_mut().all.insert(address, reader);
        let (outlets, outputs) = (self.outlets.clone(), self.outputs.clone());
        let most_unread = self.scheduler.limits().waiting;
        self.scheduler.spawn(Outlet { address, outlets, outputs, most_unread });
    }

    /// The outlets that may be over their capacity, with what each is thought to have unread. The
    /// driver answers with [`Unread`](super::Input::Unread) where that is wrong.
    #[inline]
    pub fn outlets_behind(&self) -> Vec<(ActorRef, usize)> {
        let Readers { all, behind } = &*self.outlets.0.borrow();
        if behind.is_empty() {
            return Vec::new();
        }
        Vec::from_iter(behind.keys().map(|outlet| (*outlet, all[outlet].unread)))
    }
}
