package store

import (
	"context"
	"time"

	"porthole/internal/fetch"
)

// An Entry says which page a URL last gave, and for how long that holds.
type Entry struct {
	URL string
	// Owner is the one user who may have the page, or "" for all.
	Owner string
	// Hops are the requests from URL to the page, redirects included.
	Hops []fetch.Hop
	// Fragment is the one that a redirect added.
	Fragment           string
	Fetched, Expires   time.Time
	ETag, LastModified string
}

// Cached returns a user's newest entry for a URL, and its page.
func (s *Store) Cached(ctx context.Context, owner, url string) (e Entry, r Record, found bool, err error) {
	e.URL = url
	err = s.read(ctx, func(t *tx) {
		into := args{&e.Owner, asJSON{&e.Hops}, &e.Fragment, asTime{&e.Fetched}, asTime{&e.Expires}, &e.ETag, &e.LastModified}
		found = t.get(`SELECT owner, hops, fragment, cache.fetched, expires, etag, last_modified, `+recordColumns+`
			FROM cache JOIN pages ON id = page WHERE hashed(cache.url) = hashed(?) AND owner IN ('', ?) ORDER BY cache.fetched DESC`,
			args{url, owner}, append(into, r.columns()...)...)
	})
	return e, r, found, err
}

func putEntry(t *tx, page int64, e Entry) {
	t.exec(`INSERT INTO cache VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (hashed(url), owner)
		DO UPDATE SET page = ?3, hops = ?4, fragment = ?5, fetched = ?6, expires = ?7, etag = ?8, last_modified = ?9`,
		e.URL, e.Owner, page, asJSON{e.Hops}, e.Fragment, e.Fetched.UnixMicro(), e.Expires.UnixMicro(), e.ETag, e.LastModified)
	followEntry(t, page, e)
}

// Renew records that the origin has confirmed a page. It reports false if the page is no longer stored.
func (s *Store) Renew(ctx context.Context, digest string, entries ...Entry) (found bool, err error) {
	err = s.write(ctx, func(t *tx) {
		var id int64
		found = t.get("UPDATE pages SET fetched = ?1, used = ?1 WHERE digest = ?2 RETURNING id", args{time.Now().UnixMicro(), digest}, &id)
		for _, e := range entries {
			if found {
				putEntry(t, id, e)
			}
		}
	})
	return found, err
}

// Forget removes a user's entries for a URL, and takes it out of every index. References to its page stay good.
func (s *Store) Forget(ctx context.Context, owner, url string) error {
	return s.write(ctx, func(t *tx) {
		t.exec("DELETE FROM cache WHERE hashed(url) = hashed(?) AND owner IN ('', ?)", url, owner)
		t.exec("DELETE FROM documents WHERE hashed(url) = hashed(?)", url)
	})
}

// Lease claims the fetching of a URL for a while, and reports whether no one else had it.
func (s *Store) Lease(ctx context.Context, url string, term time.Duration) (won bool, err error) {
	err = s.writePart(ctx, "lease "+url, func(t *tx) {
		t.exec("DELETE FROM leases WHERE expires < ?", t.now().UnixMicro())
		won = t.exec("INSERT INTO leases VALUES (?, ?) ON CONFLICT DO NOTHING", url, t.now().Add(term).UnixMicro()) > 0
	})
	return won, err
}

// ExtendLease makes a lease last for term from now. A term of 0 ends it.
func (s *Store) ExtendLease(ctx context.Context, url string, term time.Duration) error {
	return s.writePart(ctx, "lease "+url, func(t *tx) {
		if term == 0 {
			t.exec("DELETE FROM leases WHERE hashed(url) = hashed(?)", url)
		} else {
			t.exec("UPDATE leases SET expires = ? WHERE hashed(url) = hashed(?)", t.now().Add(term).UnixMicro(), url)
		}
	})
}
