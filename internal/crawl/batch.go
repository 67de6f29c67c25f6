package crawl

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"porthole/internal/fault"
	"porthole/internal/load"
	"porthole/internal/page"
	"porthole/internal/search"
	"porthole/internal/store"
)

const (
	batchSize      = 128
	requestsAtOnce = 4 // in one batch
	// batchTime is how long a batch starts requests for. It bounds what a killed process must do again.
	batchTime = time.Second
	maxTries  = 3
)

// The reasons for leaving a URL out, beside the store's and the codes of errors.
const (
	outside  store.Outcome = "out_of_scope"
	excluded store.Outcome = "excluded"
	notText  store.Outcome = "not_text"
	trap     store.Outcome = "trap"
	redirect store.Outcome = "redirect"
	noIndex  store.Outcome = "noindex"
	private  store.Outcome = "private"
	badList  store.Outcome = "bad_sitemap"
)

// work visits claimed tasks and saves the results together, even if ctx ends. Tasks that it does
// not get to go back to the frontier. It returns how long the site wants to be left alone.
func (c *Crawler) work(ctx context.Context, tasks []store.Task) (wait time.Duration, err error) {
	defer c.Loader.Store.HoldEviction()()
	defer renewing(func() { _ = c.Loader.Store.ExtendClaim(ctx, tasks) })() // a lost claim costs only second requests
	visits, waits := make([]store.Visit, len(tasks)), make([]time.Duration, len(tasks))
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(requestsAtOnce)
	deadline := time.Now().Add(batchTime)
	for i, task := range tasks {
		if visits[i].Task = task; i > 0 && time.Now().After(deadline) || working.Err() != nil {
			continue
		}
		group.Go(func() error {
			err := c.visit(working, &visits[i])
			if fault.Is(err, fault.Store) {
				return err
			}
			if waits[i] = waitOf(err); err != nil && working.Err() == nil && waits[i] == 0 {
				fail(&visits[i], err)
			}
			return nil
		})
	}
	err = group.Wait()
	if err := c.Loader.Store.Finish(context.WithoutCancel(ctx), &c.Crawl, visits); err != nil {
		return 0, err
	}
	c.links.remember(visits)
	return slices.Max(waits), err
}

// waitOf returns the pause after which the host's pace would allow a request that it refused.
func waitOf(err error) time.Duration {
	if err == nil {
		return 0
	}
	return faultOf(err).Wait
}

// faultOf returns nil for nil.
func faultOf(err error) *fault.Error {
	e, ok := errors.AsType[*fault.Error](err)
	if !ok && err != nil {
		return fault.New(fault.Internal, "try again", "the crawl failed: %w", err)
	}
	return e
}

func isGone(e *fault.Error) bool {
	return e.Status == http.StatusNotFound || e.Status == http.StatusGone
}

// fail gives a visit its error as the outcome, or another try. A passing failure drops nothing from the index.
func fail(v *store.Visit, err error) {
	e := faultOf(err)
	passing := e.Code == fault.Network || e.Code == fault.Timeout || e.Code == fault.Evicted ||
		e.Status == http.StatusTooManyRequests || e.Status >= http.StatusInternalServerError
	switch v.Tries++; {
	case passing && v.Tries < maxTries:
	case v.Kind == guessedSitemap || v.Kind == llmsList:
		v.Outcome = store.Listed
	case v.Kind == sitemap:
		v.Outcome = badList
	case e.Status != 0:
		v.Outcome, v.Drop = store.Outcome(fmt.Sprint("http_", e.Status)), isGone(e)
	default:
		// Without a rule to name, it is robots.txt itself that failed.
		v.Outcome, v.Drop = store.Outcome(e.Code), e.Rule != ""
	}
}

func (c *Crawler) load(ctx context.Context, task store.Task) (_ load.Result, shared bool, err error) {
	var modified time.Time
	if task.Modified > 0 {
		modified = time.Unix(task.Modified, 0)
	}
	request := load.Request{Caller: load.Caller{Owner: c.Owner, Grant: c.Grant}, URL: task.URL, Fresh: c.Fresh}
	return c.Loader.Recheck(ctx, request, c.Began, modified)
}

func (c *Crawler) visit(ctx context.Context, v *store.Visit) error {
	if v.Kind != store.PageTask {
		return c.visitList(ctx, v)
	}
	loaded, shared, err := c.load(ctx, v.Task)
	if err != nil {
		return err
	}
	if loaded.URL != v.URL { // its own task will find it in the cache
		v.Outcome, v.Found = redirect, []store.Task{c.taskFor(loaded.URL, v.Depth)}
		v.Found[0].URL, v.Drop = loaded.URL, true
		return nil
	}
	p := loaded.Page
	if p == nil {
		if p, err = c.Loader.Store.Page(ctx, loaded.Record); err != nil {
			return err
		}
	}
	robots := search.RobotsOf(p)
	if !robots.NoFollow {
		v.Found = c.linksOf(p, v.Depth+1)
	}
	switch {
	case !shared:
		v.Outcome = private
	case robots.NoIndex:
		v.Outcome, v.Drop = noIndex, true
	default:
		v.Page = &store.CrawledPage{Record: loaded.Record, Content: contentOf(p), Canonical: c.canonicalOf(p)}
		if v.Page.Canonical != "" {
			v.Found = append(v.Found, c.taskFor(v.Page.Canonical, v.Depth))
		}
		if loaded.Page != nil { // else it is unchanged, and most likely indexed
			v.Page.Text = search.TextOf(p)
		}
	}
	return nil
}

func contentOf(p *page.Page) string {
	hash, lines := sha256.New(), p.Lines
	if p.Main > 0 {
		lines = lines[:p.Main]
	}
	_, _ = io.WriteString(hash, p.Title)
	for _, line := range lines {
		_, _ = io.WriteString(hash, "\n"+line.Plain())
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}
