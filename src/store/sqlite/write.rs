//! The transactions. One that fails is rolled back when its connection is closed.

use std::path::Path;

use rusqlite::types::Value;
use rusqlite::{Connection, Params};

use super::{file, read};
use crate::store::sql::{Failure, keys_to_expire, signed};
use crate::store::{Batch, Opening};

fn run(connection: &Connection, sql: &str, values: impl Params) -> rusqlite::Result<usize> {
    connection.prepare_cached(sql)?.execute(values)
}

/// Gives the new epoch.
pub(super) fn take_over(connection: &Connection, path: &Path) -> Result<(i64, Opening), Failure> {
    connection.execute_batch("BEGIN IMMEDIATE; UPDATE store SET epoch = epoch + 1")?;
    file::rewrite_log(path)?;
    let opening = read::opening(connection)?;
    connection.execute_batch("COMMIT")?;
    Ok(opening)
}

pub(super) fn commit(
    connection: &Connection,
    path: &Path,
    epoch: i64,
    batch: &Batch,
) -> Result<(), Failure> {
    if batch.is_empty() {
        return is_repeated(connection, epoch, batch).map(drop);
    }
    run(connection, "BEGIN IMMEDIATE", [])?;
    let advance = "UPDATE store SET number = ?1, time = ?2 WHERE epoch = ?3 AND number = ?1 - 1";
    let is_new = run(connection, advance, (signed(batch.number), signed(batch.time), epoch))? > 0;
    if !is_new && is_repeated(connection, epoch, batch)? {
        file::rewrite_log(path)?;
    }
    records(connection, batch)?;
    keys(connection, batch)?;
    mail(connection, batch)?;
    run(connection, "COMMIT", [])?;
    Ok(())
}

fn is_repeated(connection: &Connection, epoch: i64, batch: &Batch) -> Result<bool, Failure> {
    match batch.number.checked_sub(read::last_number(connection, epoch)?) {
        Some(0) => Ok(true),
        Some(1) => Ok(false),
        _ => Err(Failure::replaced()),
    }
}

fn records(connection: &Connection, batch: &Batch) -> rusqlite::Result<()> {
    // To assign the deadline would rewrite its index, even with the same value.
    let mut update = connection.prepare_cached(
        "UPDATE entities SET version = ?3, states = ?4, body = ?6
         WHERE kind = ?1 AND key = ?2 AND deadline IS ?5",
    )?;
    let mut upsert = connection.prepare_cached(
        "INSERT INTO entities VALUES (?1, ?2, ?3, ?4, ?5, ?6)
         ON CONFLICT DO UPDATE SET version = ?3, states = ?4, deadline = ?5, body = ?6",
    )?;
    for (entity, record) in &batch.records {
        let (kind, key) = (entity.kind.as_bytes(), entity.key.as_bytes());
        let Some(record) = record else {
            run(connection, "DELETE FROM entities WHERE kind = ?1 AND key = ?2", (kind, key))?;
            continue;
        };
        let deadline = record.deadline.map(signed);
        let row = (kind, key, record.version, &record.states, deadline, &record.body);
        if update.execute(row)? == 0 {
            upsert.execute(row)?;
        }
    }
    Ok(())
}

fn keys(connection: &Connection, batch: &Batch) -> rusqlite::Result<()> {
    if batch.keys.is_empty() {
        return Ok(());
    }
    let mut upsert = connection.prepare_cached(
        "INSERT INTO keys VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT DO UPDATE SET expires = ?4, answer = ?5",
    )?;
    let mut delete =
        connection.prepare_cached("DELETE FROM keys WHERE kind = ?1 AND key = ?2 AND name = ?3")?;
    for (entity, name, record) in &batch.keys {
        let (kind, key, name) = (entity.kind.as_bytes(), entity.key.as_bytes(), name.as_bytes());
        match record {
            Some(new) => upsert.execute((kind, key, name, signed(new.expires), &new.answer))?,
            None => delete.execute((kind, key, name))?,
        };
    }
    // One DELETE with this as its subquery is planned as a scan of all keys.
    let mut oldest = connection
        .prepare_cached("SELECT kind, key, name FROM keys WHERE expires < ?1 ORDER BY expires")?;
    let names = oldest.query_map([signed(batch.time)], |row| row.try_into())?;
    let expired: Vec<(Value, Value, Value)> =
        names.take(keys_to_expire(batch)).collect::<Result<_, _>>()?;
    expired.into_iter().try_for_each(|name| delete.execute(name).map(drop))
}

fn mail(connection: &Connection, batch: &Batch) -> rusqlite::Result<()> {
    for &number in &batch.mail_handled {
        run(connection, "DELETE FROM mail WHERE number = ?1", [signed(number)])?;
    }
    for mail in &batch.mail_sent {
        let (kind, key) = (mail.to.kind.as_bytes(), mail.to.key.as_bytes());
        let row = (signed(mail.number), kind, key, &mail.body);
        run(connection, "REPLACE INTO mail VALUES (?1, ?2, ?3, ?4)", row)?;
    }
    Ok(())
}
