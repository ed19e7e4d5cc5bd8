//! What a host is told about one kind of entity.

use std::any::{Any, type_name};
use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;

use super::logic::{ActorEntity, ChartEntity, Decode, Logic};
use super::reference::Entity;
use crate::{ChartInfo, Handled, Turn, milliseconds};

const KIND_BYTES: usize = 64;
const MINUTE: u64 = 60_000;

/// The scope of a kind's first named work. A chart's own are far above, and users' far below.
const FIRST_WORK_SCOPE: u64 = 1 << 62;

type Create<M> = Box<dyn Fn(&str) -> Box<dyn Logic<M>>>;
type Migration = Box<dyn Fn(&mut Value)>;
type Work<M> = Box<dyn Fn(&dyn Any, &mut Turn<M>) -> Handled>;

pub struct Kind<M> {
    pub name: &'static str,
    pub type_name: &'static str,
    pub chart: Option<&'static ChartInfo>,
    pub create: Create<M>,
    pub decode: Decode<M>,
    pub migrations: Vec<Migration>,
    pub lent: Vec<Rc<dyn Any>>,
    works: Vec<(&'static str, Work<M>)>,
    pub idle_after: u64,
    pub key_lifetime: u64,
}

impl<M> Kind<M> {
    pub fn version(&self) -> u32 {
        self.migrations.len() as u32 + 1
    }

    pub fn scope_of_work(&self, name: &str) -> Option<u64> {
        let place = self.works.iter().position(|work| work.0 == name)?;
        Some(FIRST_WORK_SCOPE + place as u64)
    }

    pub fn work_in(&self, scope: u64) -> Option<&(&'static str, Work<M>)> {
        self.works.get(usize::try_from(scope.checked_sub(FIRST_WORK_SCOPE)?).ok()?)
    }
}

/// How a host makes, keeps and upgrades the entities of the type `T`. Give it to
/// [`Host::add_kind`](crate::Host::add_kind).
#[must_use = "a kind does nothing until it is given to `add_kind`"]
pub struct EntityKind<M, T> {
    pub(super) kind: Kind<M>,
    entity: PhantomData<fn() -> T>,
}

impl<M: 'static, T: Entity> EntityKind<M, T> {
    /// Entities of a `#[state_machine]` that has the option `serde`. `create` is given the key of a
    /// new one.
    pub fn chart(create: impl Fn(&str) -> T + 'static) -> Self
    where
        T: ChartEntity<M>,
    {
        Self::new(Some(T::INFO), Box::new(move |key| create(key).into_logic()), T::DECODE)
    }

    /// Entities of an `#[actor]`. `create` is given the key of a new one, and `#[start]` runs only
    /// then.
    pub fn actor<P: 'static>(create: impl Fn(&str) -> T + 'static) -> Self
    where
        T: ActorEntity<M, P>,
    {
        Self::new(None, Box::new(move |key| create(key).into_logic()), T::DECODE)
    }

    fn new(chart: Option<&'static ChartInfo>, create: Create<M>, decode: Decode<M>) -> Self {
        const {
            assert!(
                !T::KIND.is_empty() && T::KIND.len() <= KIND_BYTES,
                "`Entity::KIND` must have 1 to 64 bytes"
            );
        }
        let kind = Kind {
            name: T::KIND,
            type_name: type_name::<T>(),
            chart,
            create,
            decode,
            migrations: Vec::new(),
            lent: Vec::new(),
            works: Vec::new(),
            idle_after: MINUTE,
            key_lifetime: 24 * 60 * MINUTE,
        };
        Self { kind, entity: PhantomData }
    }

    /// Lends its entities a value that cannot be stored, such as an HTTP client. They get it by its
    /// type, from [`lent`](crate::EntityTurn::lent).
    pub fn lend(mut self, value: impl Any) -> Self {
        self.kind.lent.insert(0, Rc::new(value));
        self
    }

    /// Raises the kind's version, which begins at 1, and says how to bring a record of the version
    /// before up to it. `migrate` is given an actor's JSON, or a chart's snapshot.
    pub fn migration(mut self, migrate: impl Fn(&mut Value) + 'static) -> Self {
        self.kind.migrations.push(Box::new(migrate));
        self
    }

    /// Names work that an entity begins with [`invoke`](crate::EntityTurn::invoke). What `work`
    /// starts through the turn is started again after a crash, unless it had ended.
    pub fn invokes(
        mut self,
        name: &'static str,
        work: impl Fn(&T, &mut Turn<M>) -> Handled + 'static,
    ) -> Self {
        let work = move |data: &dyn Any, turn: &mut Turn<M>| {
            work(data.downcast_ref().expect("a kind has one type"), turn)
        };
        self.kind.works.push((name, Box::new(work)));
        self
    }

    /// How long an idle entity stays in memory, in place of a minute.
    pub fn idle_after(mut self, time: Duration) -> Self {
        self.kind.idle_after = milliseconds(time).max(1);
        self
    }

    /// How long an idempotency key is kept after its answer, in place of 24 hours.
    pub fn keep_keys_for(mut self, time: Duration) -> Self {
        self.kind.key_lifetime = milliseconds(time);
        self
    }
}

impl<M, T> fmt::Debug for EntityKind<M, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Kind { name, .. } = self.kind;
        let mut fields = f.debug_struct("EntityKind");
        fields.field("name", &name).field("version", &self.kind.version()).finish_non_exhaustive()
    }
}
