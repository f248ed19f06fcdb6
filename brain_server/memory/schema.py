"""The tables of the memory file."""

VERSION = 1
# "Stak", so that no other program's database is taken for ours.
APPLICATION_ID = 0x5374616B
# The household's own space, which holds its conversations and facts.
HOME = "home"

CREATE = f"""
BEGIN;
CREATE TABLE turns (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    space TEXT NOT NULL,
    id TEXT NOT NULL,
    exchange TEXT NOT NULL,  -- shared by a request and its reply
    thread TEXT NOT NULL,    -- the robot or other surface; empty if imported
    speaker TEXT NOT NULL,
    is_reply INTEGER NOT NULL,
    text TEXT NOT NULL,
    at REAL NOT NULL,
    day INTEGER NOT NULL,    -- the ordinal of the speaker's own date
    terms TEXT NOT NULL,
    traits INTEGER NOT NULL,
    unread INTEGER NOT NULL, -- by the memory model
    summary INTEGER REFERENCES summaries ON DELETE SET NULL,
    UNIQUE (space, id)
) STRICT;
CREATE INDEX turns_in_order ON turns (space, seq);
CREATE INDEX turns_by_exchange ON turns (exchange);
CREATE INDEX turns_unread ON turns (seq) WHERE unread;
CREATE INDEX turns_by_summary ON turns (summary, thread, seq);
CREATE VIRTUAL TABLE words USING fts5 (
    terms, content = turns, content_rowid = seq,
    tokenize = ascii, detail = none, columnsize = 0
);
CREATE TABLE vectors (
    turn INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    vector BLOB NOT NULL
) STRICT;
CREATE TABLE summaries (
    id INTEGER PRIMARY KEY,
    thread TEXT NOT NULL,
    last_seq INTEGER NOT NULL,
    day INTEGER NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX summaries_in_order ON summaries (thread, last_seq);
CREATE TABLE facts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT NOT NULL,
    text TEXT NOT NULL,
    kind TEXT NOT NULL,
    standing INTEGER NOT NULL,
    heat REAL NOT NULL,
    touched REAL NOT NULL,
    day INTEGER NOT NULL,
    due INTEGER,
    asked INTEGER NOT NULL DEFAULT 0,
    replaces INTEGER
) STRICT;
CREATE TABLE evidence (
    fact INTEGER NOT NULL REFERENCES facts ON DELETE CASCADE,
    exchange TEXT NOT NULL,
    outdated INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (fact, exchange)
) STRICT;
CREATE TABLE usage (
    day TEXT NOT NULL,
    role TEXT NOT NULL,
    model TEXT NOT NULL,
    requests INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    PRIMARY KEY (day, role, model)
) STRICT;
CREATE TABLE state (
    name TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    value TEXT NOT NULL
) STRICT;
-- One row: how many there have been, and how many are gone from the file's bytes.
CREATE TABLE erasures (count INTEGER NOT NULL, scrubbed INTEGER NOT NULL) STRICT;
INSERT INTO erasures VALUES (0, 0);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""  # noqa: S608 - constants
