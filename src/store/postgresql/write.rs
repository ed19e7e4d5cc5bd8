//! The statements that write. Each is one transaction, and checks or raises the epoch.

use std::time::Duration;

use postgres::Client;
use postgres::types::Type;

use super::read::unsigned;
use crate::store::sql::{Failure, keys_to_expire, signed};
use crate::store::{Batch, Opening};

/// A column that has its transaction wait for the disk. Any setting but `off` does, and is kept.
macro_rules! synchronous {
    () => {
        " CASE current_setting('synchronous_commit')
            WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END "
    };
}

/// Gives the new epoch, and an opening with no mail. `epoch` is that of this one, if it has any.
pub(super) fn take_over(
    client: &mut Client,
    store: &[u8],
    epoch: Option<i64>,
    lease: Duration,
) -> Result<Option<(i64, Opening)>, Failure> {
    // The second is for a living owner to connect again, also after a restart of the server.
    let statement = concat!(
        "INSERT INTO xactor_stores AS s (store, epoch, backend, renewed, lease_ms)
         VALUES ($1, 1, pg_backend_pid(), clock_timestamp(), $3)
         ON CONFLICT (store) DO UPDATE
         SET epoch = s.epoch + 1, backend = excluded.backend,
             renewed = clock_timestamp(), lease_ms = excluded.lease_ms
         WHERE s.epoch = $2 OR s.lease_ms = 0
             OR extract(epoch FROM clock_timestamp() - s.renewed) * 1000 > s.lease_ms
             OR clock_timestamp() - greatest(s.renewed, pg_postmaster_start_time()) > '1 second'
                 AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE pid = s.backend)
         RETURNING epoch, number, time,",
        synchronous!(),
    );
    let lease = signed(lease.as_millis());
    let values = [(&store as _, Type::BYTEA), (&epoch as _, Type::INT8), (&lease as _, Type::INT8)];
    let Some(row) = client.query_typed_opt(statement, &values)? else { return Ok(None) };
    let (number, time) = (unsigned(&row, 1)?, unsigned(&row, 2)?);
    Ok(Some((row.try_get(0)?, Opening { number, time, mail: Vec::new() })))
}

/// With the `number` of a batch, it checks that too.
pub(super) fn renew(
    client: &mut Client,
    store: &[u8],
    epoch: i64,
    number: Option<u64>,
) -> Result<(), Failure> {
    let row = client.query_typed_opt(
        "UPDATE xactor_stores SET backend = pg_backend_pid(), renewed = clock_timestamp()
         WHERE store = $1 AND epoch = $2 AND ($3 IS NULL OR number IN ($3, $3 - 1))
         RETURNING 1",
        &[(&store, Type::BYTEA), (&epoch, Type::INT8), (&number.map(signed), Type::INT8)],
    )?;
    row.map(drop).ok_or_else(Failure::replaced)
}

pub(super) fn release(client: &mut Client, store: &[u8], epoch: i64) -> Result<(), Failure> {
    client.execute_typed(
        "UPDATE xactor_stores SET lease_ms = 0 WHERE store = $1 AND epoch = $2",
        &[(&store, Type::BYTEA), (&epoch, Type::INT8)],
    )?;
    Ok(())
}

pub(super) fn commit(
    client: &mut Client,
    store: &[u8],
    epoch: i64,
    batch: &Batch,
) -> Result<(), Failure> {
    if batch.is_empty() {
        return renew(client, store, epoch, Some(batch.number));
    }
    let Batch { records, keys, mail_sent: mail, mail_handled, .. } = batch;
    let row = client.query_typed_opt(
        concat!(include_str!("commit.sql"), "SELECT", synchronous!(), "FROM owner"),
        &[
            (&store, Type::BYTEA),
            (&epoch, Type::INT8),
            (&signed(batch.number), Type::INT8),
            (&signed(batch.time), Type::INT8),
            // From $5. A record with no body is removed.
            (&column(records, |(entity, _)| entity.kind.as_bytes()), Type::BYTEA_ARRAY),
            (&column(records, |(entity, _)| entity.key.as_bytes()), Type::BYTEA_ARRAY),
            (&column(records, |(_, new)| Some(signed(new.as_ref()?.version))), Type::INT8_ARRAY),
            (&column(records, |(_, new)| Some(&new.as_ref()?.states)), Type::TEXT_ARRAY),
            (&column(records, |(_, new)| new.as_ref()?.deadline.map(signed)), Type::INT8_ARRAY),
            (&column(records, |(_, new)| Some(&new.as_ref()?.body)), Type::TEXT_ARRAY),
            // From $11. A key with no expiry is removed.
            (&column(keys, |(entity, ..)| entity.kind.as_bytes()), Type::BYTEA_ARRAY),
            (&column(keys, |(entity, ..)| entity.key.as_bytes()), Type::BYTEA_ARRAY),
            (&column(keys, |(_, name, _)| name.as_bytes()), Type::BYTEA_ARRAY),
            (&column(keys, |(.., new)| Some(signed(new.as_ref()?.expires))), Type::INT8_ARRAY),
            (&column(keys, |(.., new)| new.as_ref()?.answer.as_ref()), Type::TEXT_ARRAY),
            (&signed(keys_to_expire(batch)), Type::INT8),
            // From $17.
            (&column(mail, |mail| signed(mail.number)), Type::INT8_ARRAY),
            (&column(mail, |mail| mail.to.kind.as_bytes()), Type::BYTEA_ARRAY),
            (&column(mail, |mail| mail.to.key.as_bytes()), Type::BYTEA_ARRAY),
            (&column(mail, |mail| &mail.body), Type::TEXT_ARRAY),
            (&column(mail_handled, |&number| signed(number)), Type::INT8_ARRAY),
        ],
    )?;
    row.map(drop).ok_or_else(Failure::replaced)
}

fn column<'a, R, T>(rows: &'a [R], value: impl Fn(&'a R) -> T) -> Vec<T> {
    rows.iter().map(value).collect()
}
