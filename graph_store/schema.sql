-- Format 1. A row is one revision: `seq` is the change that wrote it, and `until` the change that
-- replaced it, or NULL while it is current.

CREATE TABLE changes (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    author TEXT NOT NULL,
    inserted_at REAL NOT NULL
);

CREATE TABLE nodes (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    type TEXT NOT NULL,
    content TEXT NOT NULL,
    probability REAL NOT NULL,
    observed_at REAL NOT NULL,
    tour TEXT,
    conversation TEXT,
    attributes TEXT NOT NULL,
    blobs TEXT NOT NULL,
    derived_from TEXT NOT NULL,
    by_person INTEGER NOT NULL,
    retracted INTEGER NOT NULL,
    author TEXT NOT NULL,
    inserted_at REAL NOT NULL,
    revision INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    until INTEGER
);
CREATE UNIQUE INDEX nodes_by_id ON nodes (id, revision);
CREATE INDEX nodes_by_type ON nodes (type);
CREATE INDEX nodes_by_time ON nodes (type, tour, observed_at, id) WHERE until IS NULL;
CREATE INDEX nodes_by_conversation ON nodes (conversation, type, observed_at, id)
    WHERE until IS NULL AND conversation IS NOT NULL;
CREATE INDEX nodes_replaced ON nodes (until) WHERE until IS NOT NULL;

CREATE TABLE edges (
    source TEXT NOT NULL,
    relation TEXT NOT NULL,
    target TEXT NOT NULL,
    seq INTEGER NOT NULL,
    until INTEGER,
    probability REAL NOT NULL,
    by_person INTEGER NOT NULL,
    retracted INTEGER NOT NULL,
    PRIMARY KEY (source, relation, target, seq)
) WITHOUT ROWID;
CREATE INDEX edges_by_target ON edges (target, relation);

-- `nodes.derived_from` turned round, over all revisions.
CREATE TABLE derivations (
    source TEXT NOT NULL,
    node TEXT NOT NULL,
    PRIMARY KEY (source, node)
) WITHOUT ROWID;

CREATE TABLE cursors (
    module TEXT PRIMARY KEY,
    serial INTEGER NOT NULL
) WITHOUT ROWID;
