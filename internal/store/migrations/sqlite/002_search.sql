-- The page that each URL has in a user's index. An id is never used twice.
CREATE TABLE documents (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    url     TEXT NOT NULL,
    owner   TEXT NOT NULL,
    page    INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    granted TEXT NOT NULL,              -- the origin that a person typed to get here
    crawled INTEGER NOT NULL,
    indexed INTEGER NOT NULL DEFAULT 0, -- 0 until it has a row in texts
    UNIQUE (url, owner)
) STRICT;
CREATE INDEX documents_by_page ON documents (page);
CREATE INDEX documents_to_index ON documents (owner) WHERE NOT indexed;

CREATE TABLE document_counts (owner TEXT PRIMARY KEY, count INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE TRIGGER document_added AFTER INSERT ON documents BEGIN
    INSERT INTO document_counts VALUES (new.owner, 1) ON CONFLICT (owner) DO UPDATE SET count = count + 1;
    UPDATE pages SET kept = kept + 1 WHERE new.crawled AND id = new.page;
END;
CREATE TRIGGER document_crawled AFTER UPDATE OF crawled ON documents WHEN new.crawled != old.crawled BEGIN
    UPDATE pages SET kept = kept + new.crawled - old.crawled WHERE id = new.page;
END;
CREATE TRIGGER document_removed AFTER DELETE ON documents BEGIN
    UPDATE document_counts SET count = count - 1 WHERE owner = old.owner;
    UPDATE pages SET kept = kept - 1 WHERE old.crawled AND id = old.page;
    DELETE FROM postings WHERE old.indexed AND rowid = old.id;
END;

-- store.Text, less its keys, which are in postings.
CREATE TABLE texts (
    document  INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    published TEXT NOT NULL,
    words     BLOB NOT NULL
) STRICT;
CREATE VIRTUAL TABLE postings USING fts5(keys, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '_'");
INSERT INTO postings (postings, rank) VALUES ('pgsz', 1000); -- a key is found by reading through its leaf

CREATE TABLE hits (
    owner TEXT NOT NULL,
    turn  INTEGER NOT NULL,
    place INTEGER NOT NULL,
    url   TEXT NOT NULL,
    query TEXT NOT NULL,
    PRIMARY KEY (owner, turn, place)
) STRICT, WITHOUT ROWID;

CREATE TABLE crawls (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    owner TEXT NOT NULL,
    start TEXT NOT NULL,
    rules TEXT NOT NULL,    -- JSON: store.Rules
    root  TEXT NOT NULL,
    began INTEGER NOT NULL, -- this pass
    spent INTEGER NOT NULL, -- pages requested or claimed in this pass
    UNIQUE (owner, start, rules)
) STRICT;

-- Every URL that a crawl has met in this pass. A batch may outlast its rows, so an id is never used twice.
CREATE TABLE frontier (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    crawl     INTEGER NOT NULL REFERENCES crawls ON DELETE CASCADE,
    url       TEXT NOT NULL,
    kind      TEXT NOT NULL,
    depth     INTEGER NOT NULL,
    modified  INTEGER NOT NULL,           -- by a sitemap's word, or 0
    outcome   TEXT NOT NULL,              -- '' while it waits
    claimed   INTEGER NOT NULL DEFAULT 0, -- until when a batch has it
    tries     INTEGER NOT NULL DEFAULT 0,
    content   TEXT,                       -- a hash of its main text, while it is kept
    canonical TEXT,                       -- the other URL that it names as its own, while it is kept
    UNIQUE (crawl, url)
) STRICT;
CREATE INDEX frontier_waiting ON frontier (crawl, depth) WHERE outcome = '';
CREATE INDEX frontier_claimed ON frontier (crawl) WHERE claimed > 0;
CREATE INDEX frontier_by_content ON frontier (crawl, content) WHERE content IS NOT NULL;
CREATE INDEX frontier_by_canonical ON frontier (crawl, canonical) WHERE canonical IS NOT NULL;
