CREATE TABLE store (
    epoch INTEGER NOT NULL,
    number INTEGER NOT NULL,
    time INTEGER NOT NULL
);
INSERT INTO store VALUES (0, 0, 0);

-- Names are blobs, since SQLite's tools cut text at a NUL.
-- It keeps its rowid, so that long bodies stay out of the tree that is searched.
CREATE TABLE entities (
    kind BLOB NOT NULL,
    key BLOB NOT NULL,
    version INTEGER NOT NULL,
    states TEXT NOT NULL,
    deadline INTEGER,
    body TEXT NOT NULL,
    PRIMARY KEY (kind, key)
);
CREATE INDEX deadlines ON entities (deadline, kind, key) WHERE deadline IS NOT NULL;

CREATE TABLE keys (
    kind BLOB NOT NULL,
    key BLOB NOT NULL,
    name BLOB NOT NULL,
    expires INTEGER NOT NULL,
    answer TEXT,
    PRIMARY KEY (kind, key, name)
) WITHOUT ROWID;
CREATE INDEX expiries ON keys (expires);

CREATE TABLE mail (
    number INTEGER PRIMARY KEY,
    kind BLOB NOT NULL,
    key BLOB NOT NULL,
    body TEXT NOT NULL
);
