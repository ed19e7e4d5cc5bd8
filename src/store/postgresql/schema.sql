-- This is one transaction. Of two that race, the second waits at the first table, and then fails.
CREATE TABLE xactor_format (version bigint PRIMARY KEY);

-- Names are bytea, since text cannot hold a NUL, and is sorted by a locale.
CREATE TABLE xactor_stores (
    store bytea PRIMARY KEY,
    epoch bigint NOT NULL,
    number bigint NOT NULL DEFAULT 0,
    time bigint NOT NULL DEFAULT 0,
    backend integer NOT NULL,
    renewed timestamptz NOT NULL,
    lease_ms bigint NOT NULL
);

-- With room in its page, a row whose deadline is the same changes no index.
CREATE TABLE xactor_entities (
    store bytea,
    kind bytea,
    key bytea,
    version bigint NOT NULL,
    states text NOT NULL,
    deadline bigint,
    body text NOT NULL,
    PRIMARY KEY (store, kind, key)
) WITH (fillfactor = 80);
CREATE INDEX xactor_deadlines ON xactor_entities (store, deadline, kind, key)
    WHERE deadline IS NOT NULL;

CREATE TABLE xactor_keys (
    store bytea,
    kind bytea,
    key bytea,
    name bytea,
    expires bigint NOT NULL,
    answer text,
    PRIMARY KEY (store, kind, key, name)
);
CREATE INDEX xactor_expiries ON xactor_keys (store, expires);

CREATE TABLE xactor_mail (
    store bytea,
    number bigint,
    kind bytea NOT NULL,
    key bytea NOT NULL,
    body text NOT NULL,
    PRIMARY KEY (store, number)
);
