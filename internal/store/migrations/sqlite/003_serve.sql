CREATE TABLE keys (
    id      TEXT PRIMARY KEY, -- the owner of what is done with it
    name    TEXT NOT NULL UNIQUE,
    hash    TEXT NOT NULL UNIQUE,
    rate    REAL NOT NULL,
    act     INTEGER NOT NULL,
    created INTEGER NOT NULL
) STRICT;

-- A crawl that runs in the background.
CREATE TABLE jobs (
    id      TEXT PRIMARY KEY,
    owner   TEXT NOT NULL,
    start   TEXT NOT NULL,
    state   TEXT NOT NULL,
    job     TEXT NOT NULL, -- JSON: store.Job
    changed INTEGER NOT NULL
) STRICT;
CREATE INDEX jobs_by_owner ON jobs (owner, state);
CREATE INDEX jobs_by_age ON jobs (changed);

-- A running job's batches follow one another in each of its lanes.
CREATE TABLE lanes (
    job  TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    lane INTEGER NOT NULL,
    turn INTEGER NOT NULL, -- how many batches have been taken
    due  INTEGER NOT NULL, -- when to hand the next one out, if nothing more is heard
    PRIMARY KEY (job, lane)
) STRICT;
