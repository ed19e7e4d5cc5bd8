use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

/// An actor's address: a number counted from 1 and never reused. It keeps nothing alive.
///
/// `P` says which events may be sent to it; see [`Handles`].
pub struct ActorRef<P = Open> {
    address: u64,
    protocol: PhantomData<fn() -> P>,
}

/// The protocol of an address that takes any message.
#[derive(Debug)]
pub enum Open {}

/// The protocol of an address that takes the event `E` alone.
#[derive(Debug)]
pub struct Only<E>(PhantomData<fn(E)>);

/// Says that `E` may be sent to an `ActorRef<Self>`. Both macros implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not handle `{E}`",
    label = "`{Self}` has no row or method for `{E}`",
    note = "a typed address takes an event's own type, from the enum's module, and not the enum",
    note = "handle `{E}` in `{Self}`, or send to `address.untyped()` to skip the check"
)]
pub trait Handles<E> {}

/// Every protocol handles this too, and one with no event also a pair of it. Given one impl alone,
/// rustc would infer the event from it, and report a wrong send as mismatched types.
#[doc(hidden)]
#[derive(Debug)]
pub enum NoEvent {}

#[diagnostic::do_not_recommend]
impl<E> Handles<E> for Open {}
#[diagnostic::do_not_recommend]
impl<E> Handles<E> for Only<E> {}

impl ActorRef {
    /// The actor with this number, if there is one: calls check that, this does not.
    #[inline]
    pub const fn from_address(address: u64) -> Self {
        Self { address, protocol: PhantomData }
    }

    /// Claims that the actor handles what `P` does. If it does not, such messages go unhandled.
    pub const fn assume<P>(self) -> ActorRef<P> {
        ActorRef { address: self.address, protocol: PhantomData }
    }
}

impl<P> ActorRef<P> {
    /// The actor's number.
    pub const fn address(self) -> u64 {
        self.address
    }

    /// The same address, open to any message.
    pub const fn untyped(self) -> ActorRef {
        ActorRef::from_address(self.address)
    }

    /// The same address, narrowed to one event: a request's reply address.
    pub const fn only<E>(self) -> ActorRef<Only<E>>
    where
        P: Handles<E>,
    {
        self.untyped().assume()
    }
}

// Derives would ask each of these traits of `P` too.
impl<P> Copy for ActorRef<P> {}

impl<P> Clone for ActorRef<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P, Q> PartialEq<ActorRef<Q>> for ActorRef<P> {
    fn eq(&self, other: &ActorRef<Q>) -> bool {
        self.address == other.address
    }
}

impl<P> Eq for ActorRef<P> {}

impl<P> PartialOrd for ActorRef<P> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<P> Ord for ActorRef<P> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.address.cmp(&other.address)
    }
}

impl<P> Hash for ActorRef<P> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address.hash(state);
    }
}

impl<P> fmt::Debug for ActorRef<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ActorRef({})", self.address)
    }
}

impl<P> fmt::Display for ActorRef<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address.fmt(f)
    }
}
