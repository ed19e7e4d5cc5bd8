//! The queries. A column can hold any type, so each row may fail to decode.

use rusqlite::types::{FromSqlError, Type};
use rusqlite::{Connection, Error, OptionalExtension, Row};

use crate::store::sql::{Failure, first_key, signed};
use crate::store::{Due, EntityId, KeyRecord, Mail, Opening, Record};

/// A row's own failure, which says nothing against the connection.
type Decoded<T> = Result<T, Failure>;

/// The number of the last batch, if the store still has this epoch.
pub(super) fn last_number(connection: &Connection, epoch: i64) -> Result<u64, Failure> {
    let mut query = connection.prepare_cached("SELECT number FROM store WHERE epoch = ?1")?;
    query.query_row([epoch], |row| unsigned(row, 0)).optional()?.ok_or_else(Failure::replaced)
}

pub(super) fn opening(connection: &Connection) -> Result<(i64, Opening), Failure> {
    let mut query =
        connection.prepare("SELECT kind, key, number, body FROM mail ORDER BY number")?;
    let mail = query.query_and_then([], |row| {
        let number = unsigned(row, 2)?;
        let mail = entity(row).and_then(|to| Ok(Mail { number, to, body: row.get(3)? }));
        mail.map_err(|error| Failure::damaged(format_args!("mail number {number}"), error))
    })?;
    let mail = mail.collect::<Result<_, _>>()?;
    Ok(connection.query_row("SELECT epoch, number, time FROM store", [], |row| {
        let (number, time) = (unsigned(row, 1)?, unsigned(row, 2)?);
        Ok((row.get(0)?, Opening { number, time, mail }))
    })?)
}

pub(super) fn record(
    connection: &Connection,
    entity: &EntityId,
) -> Result<Option<Decoded<Record>>, Failure> {
    let decode = |row: &Row<'_>| -> rusqlite::Result<_> {
        let deadline = row.get::<_, Option<i64>>(2)?.map(|_| unsigned(row, 2)).transpose()?;
        Ok(Record { version: row.get(0)?, states: row.get(1)?, deadline, body: row.get(3)? })
    };
    let mut query = connection.prepare_cached(
        "SELECT version, states, deadline, body FROM entities WHERE kind = ?1 AND key = ?2",
    )?;
    let name = (entity.kind.as_bytes(), entity.key.as_bytes());
    let record = query.query_row(name, |row| Ok(decode(row))).optional()?;
    let damaged = |error| Failure::damaged(format_args!("the record of {entity}"), error);
    Ok(record.map(|record| record.map_err(damaged)))
}

pub(super) fn key(
    connection: &Connection,
    entity: &EntityId,
    key: &str,
) -> Result<Option<Decoded<KeyRecord>>, Failure> {
    let decode = |row: &Row<'_>| -> rusqlite::Result<_> {
        Ok(KeyRecord { answer: row.get(0)?, expires: unsigned(row, 1)? })
    };
    let mut query = connection.prepare_cached(
        "SELECT answer, expires FROM keys WHERE kind = ?1 AND key = ?2 AND name = ?3",
    )?;
    let name = (entity.kind.as_bytes(), entity.key.as_bytes(), key.as_bytes());
    let record = query.query_row(name, |row| Ok(decode(row))).optional()?;
    let damaged = |error| Failure::damaged(format_args!("the key {key:?} of {entity}"), error);
    Ok(record.map(|record| record.map_err(damaged)))
}

/// The limit is applied here, so that a row that is left out does not make a page short.
pub(super) fn due(
    connection: &Connection,
    after: Option<&Due>,
    limit: usize,
) -> Result<Vec<Due>, Failure> {
    let mut query = connection.prepare_cached(
        "SELECT kind, key, deadline FROM entities
         WHERE deadline IS NOT NULL AND (deadline, kind, key) >= (?1, ?2, ?3)
         ORDER BY deadline, kind, key",
    )?;
    let first = (
        after.map_or(0, |after| signed(after.deadline)),
        after.map_or("", |after| &after.entity.kind).as_bytes(),
        first_key(after.map(|after| &*after.entity.key)),
    );
    let decode =
        |row: &Row<'_>| Some(Due { deadline: unsigned(row, 2).ok()?, entity: entity(row).ok()? });
    let rows = query.query_map(first, |row| Ok(decode(row)))?;
    Ok(rows.filter_map(Result::transpose).take(limit).collect::<Result<_, _>>()?)
}

pub(super) fn list(
    connection: &Connection,
    kind: &str,
    state: Option<&str>,
    after: Option<&str>,
    limit: usize,
) -> Result<Vec<String>, Failure> {
    let mut query = connection.prepare_cached(
        "SELECT key, states FROM entities WHERE kind = ?1 AND key >= ?2 ORDER BY key",
    )?;
    let decode = |row: &Row<'_>| {
        if let Some(state) = state {
            row.get_ref(1).ok()?.as_str().ok()?.split_whitespace().find(|name| *name == state)?;
        }
        name(row, 0).ok().map(str::to_owned)
    };
    let rows = query.query_map((kind.as_bytes(), first_key(after)), |row| Ok(decode(row)))?;
    Ok(rows.filter_map(Result::transpose).take(limit).collect::<Result<_, _>>()?)
}

/// From the first two columns.
fn entity(row: &Row<'_>) -> rusqlite::Result<EntityId> {
    Ok(EntityId::new(name(row, 0)?, name(row, 1)?))
}

fn name<'a>(row: &'a Row<'_>, column: usize) -> rusqlite::Result<&'a str> {
    let bytes = row.get_ref(column)?.as_blob();
    let name = bytes.and_then(|bytes| str::from_utf8(bytes).map_err(|_| FromSqlError::InvalidType));
    name.map_err(|error| Error::FromSqlConversionFailure(column, Type::Blob, error.into()))
}

fn unsigned(row: &Row<'_>, column: usize) -> rusqlite::Result<u64> {
    let number: i64 = row.get(column)?;
    number.try_into().map_err(|_| Error::IntegralValueOutOfRange(column, number))
}
