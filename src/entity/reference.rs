//! Naming an entity.

use std::any::Any;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::store::EntityId;
use crate::{ActorRef, EntityError, Name, Recipient};

/// The most bytes that an entity's key may have.
pub const KEY_BYTES: usize = 512;
const IDEMPOTENCY_KEY_BYTES: usize = 1024;

/// An actor or a chart that is known by a kind and a key. Give its [`EntityKind`](crate::EntityKind)
/// to a host.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an entity",
    label = "it has no kind",
    note = "add `impl xactor::Entity for {Self} {{ const KIND: &str = \"…\"; }}`"
)]
pub trait Entity: 'static {
    /// The name that its records are stored under, such as `account`. It has at most 64 bytes.
    const KIND: &'static str;
}

/// An entity, or one of its idempotency keys.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Addressee {
    pub entity: EntityId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<Arc<str>>,
}

impl Addressee {
    pub fn of(entity: &EntityId) -> Self {
        Self { entity: entity.clone(), key: None }
    }

    pub fn check_lengths(&self) -> Result<(), EntityError> {
        let check = |text: &str, limit: usize| match text.len() > limit {
            true => Err(EntityError::KeyTooLong(limit as u32)),
            false => Ok(()),
        };
        check(&self.entity.key, KEY_BYTES)?;
        check(self.key.as_deref().unwrap_or(""), IDEMPOTENCY_KEY_BYTES)
    }
}

/// The entity of the type `T` that has one key. It can be sent to and asked like an address, and
/// stays good for ever. It is serialised as its key.
pub struct EntityRef<T> {
    to: Arc<Addressee>,
    entity: PhantomData<fn() -> T>,
}

/// An [`EntityRef`] with an idempotency key, for an ask or a request.
pub struct Idempotent<T> {
    to: Arc<Addressee>,
    entity: PhantomData<fn() -> T>,
}

impl<T: Entity> EntityRef<T> {
    /// The key is any text of at most [`KEY_BYTES`]. A message for a longer one is refused.
    pub fn new(key: impl AsRef<str>) -> Self {
        let to = Addressee { entity: EntityId::new(T::KIND, key.as_ref()), key: None };
        Self { to: Arc::new(to), entity: PhantomData }
    }
}

impl<T> EntityRef<T> {
    /// Its key.
    pub fn key(&self) -> &str {
        &self.to.entity.key
    }

    /// Its kind and key, for a [`Store`](crate::store::Store).
    pub fn id(&self) -> &EntityId {
        &self.to.entity
    }

    /// Asks with one `key` have one effect between them, and all get the first one's answer. The
    /// key belongs to this entity, and has at most 1,024 bytes.
    pub fn idempotent(&self, key: impl AsRef<str>) -> Idempotent<T> {
        let to = Addressee { entity: self.id().clone(), key: Some(key.as_ref().into()) };
        Idempotent { to: Arc::new(to), entity: PhantomData }
    }
}

macro_rules! recipients {
    ($($recipient:ty),*) => {$(
        impl<T> Recipient<T> for $recipient {
            fn mailbox(&self) -> Option<ActorRef> {
                None
            }

            fn name(&self) -> Option<Name> {
                None
            }

            fn lookup(&self) -> Option<&dyn Any> {
                Some(&self.to)
            }
        }
    )*};
}

recipients!(EntityRef<T>, &EntityRef<T>, Idempotent<T>, &Idempotent<T>);

// Derives would ask each of these traits of `T` too.
impl<T> Clone for EntityRef<T> {
    fn clone(&self) -> Self {
        Self { to: self.to.clone(), entity: PhantomData }
    }
}

impl<T> Clone for Idempotent<T> {
    fn clone(&self) -> Self {
        Self { to: self.to.clone(), entity: PhantomData }
    }
}

impl<T> PartialEq for EntityRef<T> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl<T> Eq for EntityRef<T> {}

impl<T> PartialOrd for EntityRef<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for EntityRef<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(other.key())
    }
}

impl<T> Hash for EntityRef<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl<T> fmt::Debug for EntityRef<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.id())
    }
}

impl<T> fmt::Debug for Idempotent<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, with the key {:?}", self.to.entity, self.to.key.as_deref().unwrap_or(""))
    }
}

impl<T> Serialize for EntityRef<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.key())
    }
}

impl<'de, T: Entity> Deserialize<'de> for EntityRef<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::new)
    }
}
