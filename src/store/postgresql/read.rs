//! The queries.

use postgres::types::Type;
use postgres::{Client, Row};

use crate::store::sql::{Failure, first_key, signed};
use crate::store::{Due, EntityId, KeyRecord, Mail, Record};

pub(super) fn mail(client: &mut Client, store: &[u8]) -> Result<Vec<Mail>, Failure> {
    let rows = client.query_typed(
        "SELECT kind, key, number, body FROM xactor_mail WHERE store = $1 ORDER BY number",
        &[(&store, Type::BYTEA)],
    )?;
    let decode =
        |row| Ok(Mail { number: unsigned(row, 2)?, to: entity(row)?, body: row.try_get(3)? });
    rows.iter().map(decode).collect()
}

/// The inner failure is the row's own, and says nothing against the connection.
pub(super) fn record(
    client: &mut Client,
    store: &[u8],
    entity: &EntityId,
) -> Result<Option<Result<Record, Failure>>, Failure> {
    let (kind, key) = (entity.kind.as_bytes(), entity.key.as_bytes());
    let row = client.query_typed_opt(
        "SELECT version, states, deadline, body FROM xactor_entities
         WHERE store = (SELECT $1) AND kind = $2 AND key = $3",
        &[(&store, Type::BYTEA), (&kind, Type::BYTEA), (&key, Type::BYTEA)],
    )?;
    let decode = |row: Row| -> Result<_, Box<dyn std::error::Error>> {
        Ok(Record {
            version: row.try_get::<_, i64>(0)?.try_into()?,
            states: row.try_get(1)?,
            deadline: row.try_get::<_, Option<i64>>(2)?.map(u64::try_from).transpose()?,
            body: row.try_get(3)?,
        })
    };
    let damaged = |error| Failure::damaged(format_args!("the record of {entity}"), error);
    Ok(row.map(|row| decode(row).map_err(damaged)))
}

pub(super) fn key(
    client: &mut Client,
    store: &[u8],
    entity: &EntityId,
    name: &str,
) -> Result<Option<KeyRecord>, Failure> {
    let names = [store, entity.kind.as_bytes(), entity.key.as_bytes(), name.as_bytes()];
    let row = client.query_typed_opt(
        "SELECT answer, expires FROM xactor_keys
         WHERE store = (SELECT $1) AND kind = $2 AND key = $3 AND name = $4",
        &names.each_ref().map(|name| (name as _, Type::BYTEA)),
    )?;
    row.map(|row| Ok(KeyRecord { answer: row.try_get(0)?, expires: unsigned(&row, 1)? }))
        .transpose()
}

pub(super) fn due(
    client: &mut Client,
    store: &[u8],
    after: Option<&Due>,
    limit: usize,
) -> Result<Vec<Due>, Failure> {
    let rows = client.query_typed(
        "SELECT kind, key, deadline FROM xactor_entities
         WHERE store = (SELECT $1) AND deadline IS NOT NULL AND (deadline, kind, key) >= ($2, $3, $4)
         ORDER BY deadline, kind, key LIMIT $5",
        &[
            (&store, Type::BYTEA),
            (&after.map_or(0, |after| signed(after.deadline)), Type::INT8),
            (&after.map_or("", |after| &after.entity.kind).as_bytes(), Type::BYTEA),
            (&first_key(after.map(|after| &*after.entity.key)), Type::BYTEA),
            (&signed(limit), Type::INT8),
        ],
    )?;
    rows.iter().map(|row| Ok(Due { deadline: unsigned(row, 2)?, entity: entity(row)? })).collect()
}

pub(super) fn list(
    client: &mut Client,
    store: &[u8],
    kind: &str,
    state: Option<&str>,
    after: Option<&str>,
    limit: usize,
) -> Result<Vec<String>, Failure> {
    // No state has a NUL in its name, and the server would refuse it as text.
    if state.is_some_and(|state| state.contains('\0')) {
        return Ok(Vec::new());
    }
    let rows = client.query_typed(
        "SELECT key FROM xactor_entities
         WHERE store = (SELECT $1) AND kind = $2 AND key >= $3
             AND ($4 IS NULL OR $4 = ANY (string_to_array(states, ' ')))
         ORDER BY key LIMIT $5",
        &[
            (&store, Type::BYTEA),
            (&kind.as_bytes(), Type::BYTEA),
            (&first_key(after), Type::BYTEA),
            (&state, Type::TEXT),
            (&signed(limit), Type::INT8),
        ],
    )?;
    rows.iter().map(|row| name(row, 0).map(str::to_owned)).collect()
}

/// From the first two columns.
fn entity(row: &Row) -> Result<EntityId, Failure> {
    Ok(EntityId::new(name(row, 0)?, name(row, 1)?))
}

fn name(row: &Row, column: usize) -> Result<&str, Failure> {
    str::from_utf8(row.try_get(column)?).map_err(|error| damaged(row, column, error))
}

pub(super) fn unsigned(row: &Row, column: usize) -> Result<u64, Failure> {
    row.try_get::<_, i64>(column)?.try_into().map_err(|error| damaged(row, column, error))
}

fn damaged(row: &Row, column: usize, error: impl std::error::Error) -> Failure {
    Failure::damaged(format_args!("a row's `{}`", row.columns()[column].name()), error)
}
