//! What only an entity can do in its turn.

use std::rc::Rc;

use super::table::{Current, Entities};
use crate::{EntityError, Result, Turn};

/// The calls of an entity. The prelude brings them to [`Turn`].
///
/// Each fails with [`EntityError::NotAnEntity`] in the turn of a plain actor.
#[expect(clippy::missing_errors_doc, reason = "the common one is given above")]
pub trait EntityTurn {
    /// This entity's key.
    fn entity_key(&mut self) -> Result<String>;

    /// The value of this type that the kind [lends](crate::EntityKind::lend).
    ///
    /// # Errors
    /// It lends none.
    fn lent<T: 'static>(&mut self) -> Result<Rc<T>>;

    /// Names the work that is being invoked. It is the same each time that this work begins again,
    /// and no other work has it, so it serves as an idempotency key elsewhere.
    ///
    /// # Errors
    /// The call is not inside an `invoke`.
    fn work_key(&mut self) -> Result<String>;

    /// Begins the kind's [work](crate::EntityKind::invokes) of this name at the end of the turn, and
    /// cancels any that it had begun before. A chart has `invoke` rows instead.
    ///
    /// # Errors
    /// The kind has no such work.
    fn invoke(&mut self, name: &str) -> Result<()>;

    /// Cancels the work of this name, even an outcome that is already in the mailbox.
    ///
    /// # Errors
    /// As [`invoke`](Self::invoke).
    fn cancel_invoke(&mut self, name: &str) -> Result<()>;
}

fn with_current<M: 'static, T>(
    turn: &mut Turn<M>,
    act: impl FnOnce(&mut Current<M>) -> Result<T, EntityError>,
) -> Result<T> {
    let entities = Entities::of(turn).ok_or(EntityError::NotAnEntity)?;
    let mut table = entities.table();
    Ok(act(table.current.as_mut().ok_or(EntityError::NotAnEntity)?)?)
}

/// Takes back this turn's call for the work, and gives its scope.
fn withdraw<M>(current: &mut Current<M>, name: &str) -> Result<u64, EntityError> {
    let scope = current.kind.scope_of_work(name).ok_or(EntityError::UnknownWork)?;
    current.invoked.retain(|&other| other != scope);
    current.withdrawn.push(scope);
    Ok(scope)
}

impl<M: 'static> EntityTurn for Turn<M> {
    fn entity_key(&mut self) -> Result<String> {
        with_current(self, |current| Ok(current.id.entity.key.to_string()))
    }

    fn lent<T: 'static>(&mut self) -> Result<Rc<T>> {
        with_current(self, |current| {
            let mut lent = current.kind.lent.iter();
            lent.find_map(|value| value.clone().downcast().ok()).ok_or(EntityError::NotLent)
        })
    }

    fn work_key(&mut self) -> Result<String> {
        let serial = self.transaction().and_then(|transaction| transaction.invoking);
        with_current(self, |Current { id, born, .. }| {
            let serial = serial.ok_or(EntityError::NotInvoked)?;
            Ok(format!("{}/{}/{born}.{serial}", id.entity.kind, id.entity.key))
        })
    }

    fn invoke(&mut self, name: &str) -> Result<()> {
        with_current(self, |current| {
            withdraw(current, name).map(|scope| current.invoked.push_back(scope))
        })
    }

    fn cancel_invoke(&mut self, name: &str) -> Result<()> {
        with_current(self, |current| withdraw(current, name)).map(|scope| self.close_scope(scope))
    }
}
