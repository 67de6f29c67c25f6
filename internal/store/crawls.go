package store

import (
	"context"
	"math"
	"time"
)

// A Crawl is all that a process needs to work a batch of a site's frontier.
type Crawl struct {
	ID           int64
	Owner, Start string
	Rules        Rules
	// Grant is the origin that a person typed, or "".
	Grant              string
	MaxPages, MaxDepth int
	Fresh              bool
	// Root is the folder that Start led to, and Began when this pass did.
	Root  string
	Began time.Time
}

// Rules say which URLs belong to a crawl. With other rules it is another crawl.
type Rules struct{ Scope, Exclude []string }

// An Outcome says what became of a URL. Those not named here are the crawler's own.
type Outcome string

// The outcomes that the store gives or acts on.
const (
	Waiting   Outcome = ""
	Added     Outcome = "added"
	Changed   Outcome = "changed"
	Unchanged Outcome = "unchanged"
	Duplicate Outcome = "duplicate"
	Canonical Outcome = "canonical"
	// Denied pages were not requested, so they do not count against the limit.
	Denied Outcome = "robots_denied"
	// TooDeep and OverLimit are how a Tally names the pages that still wait.
	TooDeep   Outcome = "max_depth"
	OverLimit Outcome = "max_pages"
)

// A Tally counts the URLs that had one outcome.
type Tally struct {
	Outcome Outcome
	Count   int
	Example string
}

// ResumeCrawl fills in ID, Root and Began, and frees the claims of a process that may have been
// killed. It reports false if there is no pass with work left within the limits.
func (s *Store) ResumeCrawl(ctx context.Context, c *Crawl) (resumed bool, err error) {
	err = s.write(ctx, func(t *tx) {
		if !t.get("SELECT id, root, began FROM crawls WHERE owner = ? AND hashed(start) = hashed(?) AND hashed(rules) = hashed(?)",
			args{c.Owner, c.Start, asJSON{c.Rules}}, &c.ID, &c.Root, asTime{&c.Began}) {
			return
		}
		release(t, c, math.MaxInt64)
		resumed = len(waiting(t, c, 1)) > 0
	})
	return resumed, err
}

// BeginCrawl starts a pass from seeds, and fills in ID. The pages that the last pass kept, or
// could not reach, wait again: one that nothing links to any more may be gone. The lists that it
// read come first.
func (s *Store) BeginCrawl(ctx context.Context, c *Crawl, seeds []Task) error {
	return s.write(ctx, func(t *tx) {
		t.get(`INSERT INTO crawls (owner, start, rules, root, began, spent) VALUES (?1, ?2, ?3, ?4, ?5, 0)
			ON CONFLICT (owner, hashed(start), hashed(rules)) DO UPDATE SET root = ?4, began = ?5, spent = 0 RETURNING id`,
			args{c.Owner, c.Start, asJSON{c.Rules}, c.Root, c.Began.UnixMicro()}, &c.ID)
		t.exec(`DELETE FROM frontier WHERE crawl = ? AND (outcome != ? OR ?)
			AND NOT EXISTS (SELECT 1 FROM documents WHERE hashed(url) = hashed(frontier.url) AND owner = ? AND crawled)`, c.ID, Listed, c.MaxDepth == 0, c.Owner)
		t.exec(`UPDATE frontier SET depth = CASE WHEN kind = ? THEN depth ELSE 0 END,
			outcome = '', modified = 0, claimed = 0, tries = 0, content = NULL, canonical = NULL WHERE crawl = ?`, PageTask, c.ID)
		addTasks(t, c, seeds)
	})
}

// Tally counts a crawl's URLs by outcome, largest count first.
func (s *Store) Tally(ctx context.Context, c *Crawl) (tallies []Tally, err error) {
	err = s.read(ctx, func(t *tx) { tallies = tally(t, c) })
	return tallies, err
}

func tally(t *tx, c *Crawl) (tallies []Tally) {
	var row Tally
	t.each(`SELECT CASE WHEN outcome != '' THEN outcome WHEN depth > ? THEN ? ELSE ? END, count(*), min(url) FROM frontier
		WHERE crawl = ? AND (kind = ? OR outcome NOT IN ('', ?)) GROUP BY 1 ORDER BY 2 DESC, 1`,
		args{c.MaxDepth, TooDeep, OverLimit, c.ID, PageTask, Listed}, args{&row.Outcome, &row.Count, &row.Example}, func() bool {
			tallies = append(tallies, row)
			return true
		})
	return tallies
}

// HasWork reports whether a batch has tasks of a crawl, or could claim some.
func (s *Store) HasWork(ctx context.Context, c *Crawl) (left bool, err error) {
	err = s.write(ctx, func(t *tx) { // so that no batch ends between the two looks
		left = t.get("SELECT 1 FROM frontier WHERE crawl = ? AND claimed > 0 LIMIT 1", args{c.ID}, new(int)) || len(waiting(t, c, 1)) > 0
	})
	return left, err
}

// Progress returns how many pages a crawl has taken up, and how many it knows of within its limits.
func (s *Store) Progress(ctx context.Context, c *Crawl) (done, total int, err error) {
	err = s.read(ctx, func(t *tx) {
		var left, claimed int
		t.get(`SELECT (SELECT spent FROM crawls WHERE id = ?1), count(*), count(*) FILTER (WHERE claimed > 0)
			FROM frontier WHERE crawl = ?1 AND outcome = '' AND depth <= ?2 AND kind = ?3`, args{c.ID, c.MaxDepth, PageTask}, &done, &left, &claimed)
		done = max(done-claimed, 0)
		total = max(done, min(done+left, c.MaxPages))
	})
	return done, total, err
}
