-- The one row that every write locks. The token is random for each commit, so a
-- database that went back in time differs even when its revision has caught up.
-- Each migration sets the format to its own number, which stops running nodes of older releases.
CREATE TABLE IF NOT EXISTS head (
    singleton INTEGER PRIMARY KEY CHECK (singleton = 1),
    revision  BIGINT NOT NULL,
    token     BIGINT NOT NULL,
    format    INTEGER NOT NULL
);
INSERT INTO head VALUES (1, 0, 0, 1) ON CONFLICT DO NOTHING;

-- A deleted context keeps its row, so that its IDs stay taken.
CREATE TABLE IF NOT EXISTS contexts (
    name    TEXT COLLATE "C" PRIMARY KEY,
    max_id  INTEGER NOT NULL,
    deleted BOOLEAN NOT NULL
);

-- A purged ID keeps its hash and basis; the rest becomes NULL.
-- The basis is a digest of what the schema's references pointed at.
CREATE TABLE IF NOT EXISTS schemas (
    context  TEXT COLLATE "C" NOT NULL,
    id       INTEGER NOT NULL CHECK (id >= 0),
    hash     BYTEA NOT NULL CHECK (length(hash) = 32),
    basis    BIGINT NOT NULL,
    guid     BYTEA,
    type     TEXT,
    metadata TEXT,
    rule_set TEXT,
    text     BYTEA,
    PRIMARY KEY (context, id)
);

CREATE TABLE IF NOT EXISTS schema_references (
    context   TEXT COLLATE "C" NOT NULL,
    schema_id INTEGER NOT NULL,
    position  INTEGER NOT NULL,
    name      TEXT NOT NULL,
    subject   TEXT NOT NULL,
    version   INTEGER NOT NULL,
    PRIMARY KEY (context, schema_id, position),
    FOREIGN KEY (context, schema_id) REFERENCES schemas
);

-- Subjects carry their context, as in ":.name:subject". Times are milliseconds since the epoch.
CREATE TABLE IF NOT EXISTS versions (
    subject    TEXT COLLATE "C" NOT NULL,
    version    INTEGER NOT NULL CHECK (version > 0),
    context    TEXT COLLATE "C" NOT NULL,
    schema_id  INTEGER NOT NULL,
    deleted    BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    actor      TEXT NOT NULL,
    source     BYTEA,
    PRIMARY KEY (subject, version),
    FOREIGN KEY (context, schema_id) REFERENCES schemas
);

CREATE TABLE IF NOT EXISTS settings (
    subject TEXT COLLATE "C" PRIMARY KEY,
    config  TEXT,
    mode    TEXT NOT NULL
);

-- The change feed. Other nodes replay "effect": the rows as the change left them, without texts.
CREATE TABLE IF NOT EXISTS changes (
    revision   BIGINT PRIMARY KEY,
    token      BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    actor      TEXT NOT NULL,
    action     TEXT NOT NULL,
    subject    TEXT NOT NULL,
    version    INTEGER NOT NULL,
    schema_id  INTEGER NOT NULL,
    detail     TEXT NOT NULL,
    effect     TEXT NOT NULL
);

CREATE OR REPLACE FUNCTION refuse_id_reuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'an ID never names a second schema' USING ERRCODE = 'integrity_constraint_violation';
END $$;

CREATE OR REPLACE TRIGGER schemas_keep_their_meaning BEFORE UPDATE ON schemas FOR EACH ROW
    WHEN (NEW.context <> OLD.context OR NEW.id <> OLD.id OR NEW.hash <> OLD.hash OR NEW.text <> OLD.text)
    EXECUTE FUNCTION refuse_id_reuse();
CREATE OR REPLACE TRIGGER schemas_keep_their_ids BEFORE DELETE ON schemas FOR EACH ROW
    EXECUTE FUNCTION refuse_id_reuse();
CREATE OR REPLACE TRIGGER schemas_keep_their_rows BEFORE TRUNCATE ON schemas
    EXECUTE FUNCTION refuse_id_reuse();
CREATE OR REPLACE TRIGGER contexts_keep_their_marks BEFORE UPDATE ON contexts FOR EACH ROW
    WHEN (NEW.name <> OLD.name OR NEW.max_id < OLD.max_id)
    EXECUTE FUNCTION refuse_id_reuse();
CREATE OR REPLACE TRIGGER contexts_keep_their_rows BEFORE DELETE OR TRUNCATE ON contexts
    EXECUTE FUNCTION refuse_id_reuse();
