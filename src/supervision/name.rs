use core::fmt;
use core::marker::PhantomData;

use self::cell::Shared;
use crate::{ActorRef, Open};

/// A typed address that follows an actor across restarts. Clones are the same name, and can go to
/// other threads.
pub struct Name<P = Open> {
    address: Shared,
    protocol: PhantomData<fn() -> P>,
}

impl<P> Name<P> {
    /// A name that nobody has yet.
    pub fn new() -> Self {
        Self { address: Shared::default(), protocol: PhantomData }
    }

    /// Who has the name; `None` before the first start, and while a supervisor waits to restart.
    pub fn get(&self) -> Option<ActorRef<P>> {
        Some(cell::get(&self.address))
            .filter(|&address| address != 0)
            .map(|address| ActorRef::from_address(address).assume())
    }

    /// Gives the name to an actor, or to nobody. A supervisor does this for its named children.
    pub fn set(&self, actor: Option<ActorRef<P>>) {
        cell::set(&self.address, actor.map_or(0, ActorRef::address));
    }

    pub(super) fn untyped(&self) -> Name {
        self.assume()
    }

    pub(crate) fn assume<Q>(&self) -> Name<Q> {
        Name { address: self.address.clone(), protocol: PhantomData }
    }
}

impl<P> Clone for Name<P> {
    fn clone(&self) -> Self {
        Self { address: self.address.clone(), protocol: PhantomData }
    }
}

impl<P> Default for Name<P> {
    fn default() -> Self {
        Self::new()
    }
}

impl<P> fmt::Debug for Name<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Name").field(&self.get()).finish()
    }
}

#[cfg(target_has_atomic = "64")]
mod cell {
    use core::sync::atomic::{AtomicU64, Ordering};

    pub type Shared = alloc::sync::Arc<AtomicU64>;

    pub fn get(cell: &Shared) -> u64 {
        cell.load(Ordering::Acquire)
    }

    pub fn set(cell: &Shared, address: u64) {
        cell.store(address, Ordering::Release);
    }
}

/// Small processors cannot share 64 bits between threads, so there a name stays on its own.
#[cfg(not(target_has_atomic = "64"))]
mod cell {
    pub type Shared = alloc::rc::Rc<core::cell::Cell<u64>>;

    pub fn get(cell: &Shared) -> u64 {
        cell.get()
    }

    pub fn set(cell: &Shared, address: u64) {
        cell.set(address);
    }
}
