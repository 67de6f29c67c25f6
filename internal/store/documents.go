package store

import "porthole/internal/fetch"

// A document is a page's place in one user's index. Opening a page writes only this row: its
// words are read by the next search.
type document struct {
	owner, url       string
	page             int64
	grant            string
	crawled, indexed bool
}

// indexable returns a page's id if it is a file, or what the shared cache holds for its URL. That
// leaves out live pages, and no-store and private responses.
func indexable(t *tx, r Record) (page int64, ok bool) {
	ok = t.get(`SELECT id FROM pages WHERE digest = ?
		AND (? OR EXISTS (SELECT 1 FROM cache WHERE hashed(cache.url) = hashed(pages.url) AND owner = '' AND page = id))`, args{r.Digest, r.Origin.File}, &page)
	return page, ok
}

func findDocument(t *tx, owner, url string) (id int64, d document) {
	t.get("SELECT id, page, granted, crawled, indexed FROM documents WHERE hashed(url) = hashed(?) AND owner = ?",
		args{url, owner}, &id, &d.page, &d.grant, &d.crawled, &d.indexed)
	return id, d
}

func lacksDocument(t *tx, owner string, r Record, grant string) bool {
	page, ok := indexable(t, r)
	if !ok {
		return false
	}
	_, d := findDocument(t, owner, r.URL)
	return d.page != page || d.grant == "" && opens(grant, r.URL)
}

// opens reports whether a grant is of use for a URL. One for another origin is not worth keeping.
func opens(grant, url string) bool { return grant == fetch.Origin(url) }

// putDocument replaces what the user's index has for a URL, and keeps its grant and that it was crawled.
func putDocument(t *tx, d document) (id int64, old document) {
	id, old = findDocument(t, d.owner, d.url)
	if d.crawled = d.crawled || old.crawled; !opens(d.grant, d.url) {
		d.grant = old.grant
	}
	if old.page == d.page {
		t.exec("UPDATE documents SET granted = ?, crawled = ? WHERE id = ?", d.grant, d.crawled, id)
		return id, old
	} else if id != 0 {
		t.exec("DELETE FROM documents WHERE id = ?", id)
	}
	t.get("INSERT INTO documents (url, owner, page, granted, crawled) VALUES (?, ?, ?, ?, ?) RETURNING id",
		args{d.url, d.owner, d.page, d.grant, d.crawled}, &id)
	return id, old
}

// followEntry brings every index that has a URL in step with its new cache entry. A URL that now
// redirects, or gives a private response, leaves.
func followEntry(t *tx, page int64, e Entry) {
	var owners []string
	var owner, url string
	t.each("SELECT owner FROM documents WHERE hashed(url) = hashed(?)", args{e.URL}, args{&owner}, func() bool {
		owners = append(owners, owner)
		return true
	})
	if owners == nil {
		return
	}
	if t.get("SELECT url FROM pages WHERE id = ?", args{page}, &url); url != e.URL || e.Owner != "" {
		t.exec("DELETE FROM documents WHERE hashed(url) = hashed(?)", e.URL)
		t.exec("DELETE FROM cache WHERE hashed(url) = hashed(?) AND owner = '' AND ?", e.URL, e.Owner != "")
		return
	}
	for _, owner := range owners {
		putDocument(t, document{owner: owner, url: e.URL, page: page})
	}
}
