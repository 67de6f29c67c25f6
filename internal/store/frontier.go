package store

import (
	"context"
	"strings"
	"time"
)

// ClaimTerm is how long a batch has its tasks unless it says that it still works, and so how long a
// killed process holds a crawl up.
const ClaimTerm = 10 * time.Second

// PageTask is the Kind of a page. Any other is a list of pages, which no limit counts.
const PageTask = "page"

// Listed is the outcome of a list of pages that there is nothing to tell of.
const Listed Outcome = "listed"

// A Task is a URL in a crawl's frontier.
type Task struct {
	URL, Kind string
	Depth     int
	// Modified is when a sitemap says that it last changed, in Unix seconds, or 0.
	Modified int64
	Tries    int
	// Outcome is Waiting for a URL to be requested, or to be handed back.
	Outcome Outcome

	id int64 // set by Claim
}

// A Visit is a task that a batch is done with.
type Visit struct {
	Task
	// Found holds the URLs that it leads to.
	Found []Task
	// Page is set if it is to be kept, and the store then decides the outcome.
	Page *CrawledPage
	// Drop takes the URL out of the user's index.
	Drop bool
}

// A CrawledPage is a stored page, with what is needed to fold and index it.
type CrawledPage struct {
	Record
	// Content is the same for pages that say the same. Canonical is another URL that it names as its own.
	Content, Canonical string
	// Text may be nil, and is then left to the next search.
	Text *Text
}

// Claim takes up to most tasks for a batch, nearest to the start first, within the crawl's limits.
func (s *Store) Claim(ctx context.Context, c *Crawl, most int) (tasks []Task, err error) {
	err = s.write(ctx, func(t *tx) {
		release(t, c, t.now().UnixMicro())
		tasks = waiting(t, c, most)
		spend(t, c, claim(t, tasks, false, t.now().Add(ClaimTerm).UnixMicro()))
	})
	return tasks, err
}

// ExtendClaim keeps the tasks that are still claimed so for another ClaimTerm.
func (s *Store) ExtendClaim(ctx context.Context, tasks []Task) error {
	return s.write(ctx, func(t *tx) { claim(t, tasks, true, t.now().Add(ClaimTerm).UnixMicro()) })
}

// claim sets when the claim ends, or with 0 that there is none, on those of some tasks that are or are not claimed. It counts their pages.
func claim(t *tx, tasks []Task, claimed bool, until int64) (pages int) {
	ids := make([]int64, len(tasks))
	for i, task := range tasks {
		ids[i] = task.id
	}
	var kind string
	t.each("UPDATE frontier SET claimed = ? WHERE id IN (SELECT CAST(value AS BIGINT) FROM json_each(?)) AND (claimed > 0) = ? RETURNING kind",
		args{until, asJSON{ids}, claimed}, args{&kind}, func() bool {
			if kind == PageTask {
				pages++
			}
			return true
		})
	return pages
}

// release frees the claims that end before a time, and gives their pages back to the limit.
func release(t *tx, c *Crawl, before int64) {
	const free = "UPDATE frontier SET claimed = 0 WHERE crawl = ? AND claimed > 0 AND claimed < ?"
	spend(t, c, -int(t.exec(free+" AND kind = ?", c.ID, before, PageTask)))
	t.exec(free, c.ID, before)
}

// waiting ends at the first list, claimed or not. It may bring enough pages to make the other
// lists needless, or tell that the pages behind it have not changed.
func waiting(t *tx, c *Crawl, most int) (tasks []Task) {
	var spent int
	t.get("SELECT spent FROM crawls WHERE id = ?", args{c.ID}, &spent)
	var task Task
	var free bool
	t.each(`SELECT id, url, kind, depth, modified, tries, claimed = 0 FROM frontier
		WHERE crawl = ? AND outcome = '' AND (claimed = 0 AND depth <= ? OR kind != ?) ORDER BY depth, id LIMIT ?`,
		args{c.ID, c.MaxDepth, PageTask, max(min(most, c.MaxPages-spent), 0)},
		args{&task.id, &task.URL, &task.Kind, &task.Depth, &task.Modified, &task.Tries, &free}, func() bool {
			if free {
				tasks = append(tasks, task)
			}
			return task.Kind == PageTask
		})
	return tasks
}

func spend(t *tx, c *Crawl, pages int) {
	t.exec("UPDATE crawls SET spent = spent + ? WHERE id = ?", pages, c.ID)
}

// addTasks takes one statement, since a sitemap brings 50,000. PostgreSQL lets it change a row only once.
func addTasks(t *tx, c *Crawl, tasks []Task) {
	var once []Task
	places := map[string]int{}
	for _, task := range tasks {
		if i, seen := places[task.URL]; seen {
			once[i].Depth, once[i].Modified = min(once[i].Depth, task.Depth), max(once[i].Modified, task.Modified)
		} else {
			places[task.URL], once = len(once), append(once, task)
		}
	}
	if len(once) > 0 {
		t.exec(`INSERT INTO frontier (crawl, url, kind, depth, modified, outcome)
			SELECT ?, value ->> 'URL', value ->> 'Kind', CAST(value ->> 'Depth' AS BIGINT), CAST(value ->> 'Modified' AS BIGINT), value ->> 'Outcome'
			FROM json_each(?) WHERE true ON CONFLICT (crawl, hashed(url))
			DO UPDATE SET depth = least(frontier.depth, excluded.depth), modified = greatest(frontier.modified, excluded.modified)
			WHERE excluded.depth < frontier.depth OR excluded.modified > frontier.modified`, c.ID, asJSON{once})
	}
}

// Finish saves a batch whole or not at all, and leaves its visits as saved. A task that another batch has finished is passed over.
func (s *Store) Finish(ctx context.Context, c *Crawl, visits []Visit) error {
	return s.write(ctx, func(t *tx) {
		texts, unspent := map[int64]*Text{}, 0
		var untouched []Task // most of a batch, on a paced host
		for i := range visits {
			v := &visits[i]
			if v.Outcome == Waiting && v.Page == nil && v.Tries == 0 {
				untouched = append(untouched, v.Task)
				continue
			}
			var claimed bool
			var outcome Outcome
			if !t.get("SELECT claimed > 0, outcome FROM frontier WHERE id = ?", args{v.id}, &claimed, &outcome) || outcome != Waiting {
				continue
			}
			if v.Page != nil {
				v.Outcome = keep(t, c, v.Page, texts)
			}
			if v.Outcome == Duplicate && strings.Contains(v.URL, "?") { // session ids make copies without end
				v.Found = nil
			}
			addTasks(t, c, v.Found)
			if v.Drop || v.Outcome == Duplicate || v.Outcome == Canonical {
				t.exec("DELETE FROM documents WHERE hashed(url) = hashed(?) AND owner = ?", v.URL, c.Owner)
			}
			switch requested := v.Outcome != Waiting && v.Outcome != Denied; {
			case v.Kind == PageTask && claimed && !requested:
				unspent++
			case v.Kind == PageTask && !claimed && requested: // its claim had lapsed
				unspent--
			}
			t.exec("UPDATE frontier SET outcome = ?, tries = ?, claimed = 0 WHERE id = ?", v.Outcome, v.Tries, v.id)
		}
		spend(t, c, -unspent-claim(t, untouched, true, 0))
		putTexts(t, c.Owner, texts)
	})
}

// keep puts a page in the index, unless the crawl has its canonical URL or its content. A page
// gives way to its canonical URL only once that is kept, so a wrong one loses nothing.
func keep(t *tx, c *Crawl, p *CrawledPage, texts map[int64]*Text) Outcome {
	page, stored := indexable(t, p.Record)
	const namesIt = " crawl = ? AND canonical IS NOT NULL AND hashed(canonical) = hashed(?)"
	var one int
	var kept bool
	switch {
	case !stored: // another process has just evicted or refetched it
		return Waiting
	case p.Canonical != "" && t.get("SELECT content IS NOT NULL FROM frontier WHERE crawl = ? AND hashed(url) = hashed(?)", args{c.ID, p.Canonical}, &kept) && kept:
		return Canonical
	case t.get("SELECT 1 FROM frontier WHERE"+namesIt, args{c.ID, p.URL}, &one):
		t.exec("DELETE FROM documents WHERE owner = ? AND hashed(url) IN (SELECT hashed(url) FROM frontier WHERE"+namesIt+")", c.Owner, c.ID, p.URL)
		t.exec("UPDATE frontier SET outcome = ?, content = NULL, canonical = NULL WHERE"+namesIt, Canonical, c.ID, p.URL)
	}
	if t.get("SELECT 1 FROM frontier WHERE crawl = ? AND content = ?", args{c.ID, p.Content}, &one) {
		return Duplicate
	}
	t.exec("UPDATE frontier SET content = ?, canonical = nullif(?, '') WHERE crawl = ? AND hashed(url) = hashed(?)", p.Content, p.Canonical, c.ID, p.URL)
	id, old := putDocument(t, document{owner: c.Owner, url: p.URL, page: page, grant: c.Grant, crawled: true})
	if p.Text != nil {
		texts[id] = p.Text
	}
	switch {
	case !old.crawled:
		return Added
	case !old.indexed: // its new cache entry has just replaced it
		return Changed
	}
	return Unchanged
}
