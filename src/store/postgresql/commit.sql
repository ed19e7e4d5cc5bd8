-- Each part depends on `owner`, whose lock on the store's row keeps a takeover out until the end.
WITH owner AS (
    UPDATE xactor_stores
    SET number = $3, time = $4,
        backend = pg_backend_pid(), renewed = clock_timestamp()
    WHERE store = $1 AND epoch = $2 AND number IN ($3, $3 - 1)
    RETURNING 1
), records AS (
    SELECT * FROM unnest($5, $6, $7, $8, $9, $10) AS r (kind, key, version, states, deadline, body)
    WHERE EXISTS (TABLE owner)
), records_written AS (
    INSERT INTO xactor_entities SELECT $1, * FROM records WHERE body IS NOT NULL
    ON CONFLICT (store, kind, key) DO UPDATE
    SET version = excluded.version, states = excluded.states,
        deadline = excluded.deadline, body = excluded.body
), records_removed AS (
    DELETE FROM xactor_entities e USING records r
    WHERE r.body IS NULL AND (e.store, e.kind, e.key) = ((SELECT $1), r.kind, r.key)
), keys AS (
    SELECT * FROM unnest($11, $12, $13, $14, $15) AS k (kind, key, name, expires, answer)
    WHERE EXISTS (TABLE owner)
), keys_written AS (
    INSERT INTO xactor_keys SELECT $1, * FROM keys WHERE expires IS NOT NULL
    ON CONFLICT (store, kind, key, name) DO UPDATE
    SET expires = excluded.expires, answer = excluded.answer
), keys_removed AS (
    DELETE FROM xactor_keys s USING keys k
    WHERE k.expires IS NULL
        AND (s.store, s.kind, s.key, s.name) = ((SELECT $1), k.kind, k.key, k.name)
), keys_expired AS (
    -- It sees the keys as they were, so it has to spare one that this batch takes again.
    DELETE FROM xactor_keys WHERE EXISTS (TABLE owner) AND ctid = ANY (ARRAY(
        SELECT ctid FROM xactor_keys
        WHERE store = (SELECT $1) AND expires < $4
            AND (kind, key, name) NOT IN (SELECT kind, key, name FROM keys)
        ORDER BY expires LIMIT (SELECT $16)
    ))
), mail_sent AS (
    INSERT INTO xactor_mail SELECT $1, * FROM unnest($17, $18, $19, $20) WHERE EXISTS (TABLE owner)
    ON CONFLICT DO NOTHING
), mail_handled AS (
    DELETE FROM xactor_mail
    WHERE store = (SELECT $1) AND number = ANY ($21) AND EXISTS (TABLE owner)
)
