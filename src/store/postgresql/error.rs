//! Sorts the client's errors.

use std::error::Error as _;

use postgres::error::SqlState;

use crate::store::StoreErrorKind::Unavailable;
use crate::store::sql::Failure;

const DAMAGE: [SqlState; 4] = [
    SqlState::DATA_CORRUPTED,
    SqlState::INDEX_CORRUPTED,
    SqlState::UNDEFINED_COLUMN,
    SqlState::UNDEFINED_TABLE,
];

impl From<postgres::Error> for Failure {
    fn from(error: postgres::Error) -> Self {
        // The server's detail is left out, since it may quote a row.
        match (error.as_db_error(), error.source()) {
            (Some(said), _) if DAMAGE.contains(said.code()) => Self::damaged("it", said.message()),
            (Some(said), _) => Self::new(Unavailable, said.message()),
            (None, Some(source)) => Self::new(Unavailable, format_args!("{error}: {source}")),
            (None, None) => Self::new(Unavailable, error),
        }
    }
}
