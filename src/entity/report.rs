use crate::store::{EntityId, StoreError};
use crate::{BoxError, FailureContext};

/// What the entities have for their runtime to pass on.
pub enum Report {
    Failed {
        entity: EntityId,
        error: BoxError,
        context: FailureContext,
    },
    Unreadable {
        entity: EntityId,
        why: String,
    },
    StoreFailed(StoreError),
    /// Its oldest deletion is on disk.
    Deleted(EntityId),
}
