use core::fmt;
use core::marker::PhantomData;

use self::cell::Shared;
use crate::{ActorRef, Open};

/// Beside an address: that actor had the name last, and its mail may wait for a successor.
const VACANT: u64 = 1 << 63;
/// Beside an address: that supervisor is about to start the first actor of this name.
const RESERVED: u64 = 1 << 62;

/// Where a message can go: an [`ActorRef`], a [`Name`], an `EntityRef`, or a reference to one of
/// the last two.
#[diagnostic::on_unimplemented(
    message = "a message cannot be sent to `{Self}`",
    label = "not an address or a name",
    note = "give an `ActorRef`, or a `&Name`"
)]
pub trait Recipient<P> {
    /// The address that takes its mail now, if it has one.
    fn mailbox(&self) -> Option<ActorRef>;

    /// The name, if it is one.
    fn name(&self) -> Option<Name>;

    /// What the scheduler's finder is given, if it is neither an address nor a name.
    #[doc(hidden)]
    #[inline(always)]
    fn lookup(&self) -> Option<&dyn core::any::Any> {
        None
    }
}

impl<P> Recipient<P> for ActorRef<P> {
    #[inline(always)]
    fn mailbox(&self) -> Option<ActorRef> {
        Some(self.untyped())
    }

    #[inline(always)]
    fn name(&self) -> Option<Name> {
        None
    }
}

impl<P> Recipient<P> for Name<P> {
    #[inline]
    fn mailbox(&self) -> Option<ActorRef> {
        let address = cell::get(&self.address) & !VACANT;
        (address != 0 && address & RESERVED == 0).then_some(ActorRef::from_address(address))
    }

    fn name(&self) -> Option<Name> {
        Some(self.untyped())
    }
}

impl<P> Recipient<P> for &Name<P> {
    #[inline]
    fn mailbox(&self) -> Option<ActorRef> {
        Name::mailbox(self)
    }

    fn name(&self) -> Option<Name> {
        Name::name(self)
    }
}

/// A typed address that follows an actor across restarts. Clones are the same name, and can go to
/// other threads.
///
/// It can be sent to and asked like an address, and such mail waits through a restart.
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
            .filter(|&address| address != 0 && address & (VACANT | RESERVED) == 0)
            .map(|address| ActorRef::from_address(address).assume())
    }

    /// Gives the name to an actor, or to nobody. A supervisor does this for its named children.
    pub fn set(&self, actor: Option<ActorRef<P>>) {
        cell::set(&self.address, actor.map_or(0, ActorRef::address));
    }

    /// Takes the name from `actor`, if that has it. Mail for the name still goes to its address.
    pub fn vacate(&self, actor: ActorRef) {
        if self.mailbox() == Some(actor) {
            cell::set(&self.address, actor.address() | VACANT);
        }
    }

    pub(crate) fn reserve(&self, supervisor: ActorRef) {
        cell::set(&self.address, supervisor.address() | RESERVED);
    }

    pub(crate) fn reserved_by(&self) -> Option<ActorRef> {
        let address = cell::get(&self.address);
        (address & RESERVED != 0).then_some(ActorRef::from_address(address & !RESERVED))
    }

    /// The same name, open to any message.
    pub fn untyped(&self) -> Name {
        self.assume()
    }

    /// Claims that the named actor handles what `Q` does.
    pub fn assume<Q>(&self) -> Name<Q> {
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
