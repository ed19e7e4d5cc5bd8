//! A recipient that can be kept, and looked up later.

use core::any::Any;

use crate::{ActorRef, Name, Open, Recipient};

#[cfg(feature = "entities")]
pub type Lookup = alloc::sync::Arc<crate::entity::Addressee>;
/// None can be made. The box keeps the code that passes one on from counting as unreachable.
#[cfg(not(feature = "entities"))]
pub type Lookup = alloc::boxed::Box<core::convert::Infallible>;

#[derive(Clone)]
pub enum Target {
    Address(ActorRef),
    Name(Name),
    Entity(Lookup),
}

impl Target {
    #[inline]
    pub fn of<P>(to: &impl Recipient<P>) -> Self {
        match (to.name(), to.lookup().and_then(<dyn Any>::downcast_ref::<Lookup>)) {
            (Some(name), _) => Self::Name(name),
            (None, Some(entity)) => Self::Entity(Lookup::clone(entity)),
            (None, None) => to.mailbox().map_or_else(Self::nobody, Self::Address),
        }
    }

    #[cold]
    pub fn nobody() -> Self {
        Self::Name(Name::new())
    }
}

macro_rules! recipients {
    ($($recipient:ty),*) => {$(
        impl Recipient<Open> for $recipient {
            #[inline]
            fn mailbox(&self) -> Option<ActorRef> {
                match self {
                    Target::Address(to) => Some(*to),
                    Target::Name(to) => to.mailbox(),
                    Target::Entity(_) => None,
                }
            }

            fn name(&self) -> Option<Name> {
                if let Target::Name(name) = self { Some(name.clone()) } else { None }
            }

            fn lookup(&self) -> Option<&dyn Any> {
                if let Target::Entity(entity) = self { Some(entity) } else { None }
            }
        }
    )*};
}

recipients!(Target, &Target);
