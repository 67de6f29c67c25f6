-- Times are Unix microseconds. An owner is a user; '' is everyone.

-- A page is named by the digest of its lines and origin, and its body never changes.
CREATE TABLE pages (
    id      INTEGER PRIMARY KEY,
    digest  TEXT NOT NULL UNIQUE,
    url     TEXT NOT NULL,
    title   TEXT NOT NULL,
    origin  TEXT NOT NULL,    -- JSON: store.Origin
    size    INTEGER NOT NULL, -- bytes
    fetched INTEGER NOT NULL, -- when the source last gave these lines
    used    INTEGER NOT NULL,
    kept    INTEGER NOT NULL DEFAULT 0 -- how many users have crawled it; only at 0 may it be evicted
) STRICT;
CREATE INDEX pages_by_use ON pages (used) WHERE kept = 0;

CREATE TABLE bodies (
    page INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
    body BLOB NOT NULL -- page.Page as JSON, compressed with S2
) STRICT;

-- The size of the pages that may be evicted.
CREATE TABLE totals (size INTEGER NOT NULL) STRICT;
INSERT INTO totals VALUES (0);
CREATE TRIGGER page_added AFTER INSERT ON pages BEGIN UPDATE totals SET size = size + new.size; END;
CREATE TRIGGER page_removed AFTER DELETE ON pages WHEN old.kept = 0 BEGIN UPDATE totals SET size = size - old.size; END;
CREATE TRIGGER page_kept AFTER UPDATE OF kept ON pages BEGIN
    UPDATE totals SET size = size + new.size * ((new.kept = 0) - (old.kept = 0));
END;

-- The page that each URL last gave.
CREATE TABLE cache (
    url           TEXT NOT NULL,
    owner         TEXT NOT NULL,
    page          INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    hops          TEXT NOT NULL, -- JSON: the requests from url to the page
    fragment      TEXT NOT NULL,
    fetched       INTEGER NOT NULL,
    expires       INTEGER NOT NULL,
    etag          TEXT NOT NULL,
    last_modified TEXT NOT NULL,
    PRIMARY KEY (url, owner)
) STRICT, WITHOUT ROWID;
CREATE INDEX cache_by_page ON cache (page);

CREATE TABLE turns (owner TEXT PRIMARY KEY, last INTEGER NOT NULL) STRICT, WITHOUT ROWID;

-- A reference outlives its page, so that it can say what was evicted.
CREATE TABLE views (
    owner     TEXT NOT NULL,
    turn      INTEGER NOT NULL,
    digest    TEXT NOT NULL,
    url       TEXT NOT NULL,
    granted   TEXT NOT NULL,    -- the origin that a person typed to get here
    from_turn INTEGER NOT NULL, -- the view whose link led here, or -1
    from_line INTEGER NOT NULL,
    PRIMARY KEY (owner, turn),
    UNIQUE (owner, digest)
) STRICT, WITHOUT ROWID;

-- The lines of each URL that a user has been shown, kept only under a page cap.
CREATE TABLE shown (
    owner  TEXT NOT NULL,
    url    TEXT NOT NULL,
    line   INTEGER NOT NULL, -- a hash of its text
    tokens INTEGER NOT NULL,
    PRIMARY KEY (owner, url, line)
) STRICT, WITHOUT ROWID;

CREATE TABLE robots (origin TEXT PRIMARY KEY, body BLOB NOT NULL, fetched INTEGER NOT NULL) STRICT;
CREATE INDEX robots_by_age ON robots (fetched);
CREATE TABLE hosts (host TEXT PRIMARY KEY, free INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE INDEX hosts_by_age ON hosts (free);
CREATE TABLE leases (url TEXT PRIMARY KEY, expires INTEGER NOT NULL) STRICT, WITHOUT ROWID;
