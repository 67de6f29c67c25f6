package porthole

import (
	"context"
	"slices"

	"porthole/internal/crawl"
	"porthole/internal/store"
)

// A CrawlJob is a crawl that runs in the background, and what it has done so far.
type CrawlJob struct {
	ID string `json:"id"`
	// State is "running", "done", "failed" or "canceled".
	State string `json:"state"`
	// Error says why it failed.
	Error string `json:"error,omitempty"`
	Crawl
}

// StartCrawl stores a crawl for [Browser.WorkCrawls] to run, here or in another process. While it
// runs, the same request returns the same job. Progress is not called.
func (b *Browser) StartCrawl(ctx context.Context, r CrawlRequest) (*CrawlJob, error) {
	c, err := b.crawlerFor(ctx, r)
	if err == nil {
		err = b.policy.CheckDomain(c.Start)
	}
	if err != nil {
		return nil, err
	}
	id, err := c.Loader.Store.AddJob(ctx, newID("crawl_"), c.Crawl)
	if err != nil {
		return nil, err
	}
	return b.CrawlJob(ctx, id)
}

// CrawlJob returns one of this user's jobs. One that has ended is kept for a week.
func (b *Browser) CrawlJob(ctx context.Context, id string) (*CrawlJob, error) {
	_, j, err := b.storedJob(ctx, id)
	if err != nil {
		return nil, err
	}
	if j.State != store.Done { // these pages wait for their turn, not for a higher limit
		j.Tallies = slices.DeleteFunc(j.Tallies, func(t store.Tally) bool { return t.Outcome == store.OverLimit })
	}
	job := &CrawlJob{ID: j.ID, State: j.State, Crawl: *summaryOf(j.Crawl.Root, j.Resumed, j.Tallies)}
	if j.Error != nil {
		job.Error = j.Error.Error()
	}
	return job, nil
}

// CancelCrawl stops one of this user's jobs, if it still runs. Its pages so far stay searchable,
// and the same request resumes it.
func (b *Browser) CancelCrawl(ctx context.Context, id string) error {
	s, j, err := b.storedJob(ctx, id)
	if err != nil {
		return err
	}
	j.State = store.Canceled
	return s.SaveJob(ctx, j, 0)
}

func (b *Browser) storedJob(ctx context.Context, id string) (*store.Store, store.Job, error) {
	l, err := b.loader(ctx)
	if err != nil {
		return nil, store.Job{}, err
	}
	j, err := l.Store.Job(ctx, b.owner, id)
	return l.Store, j, err
}

// WorkCrawls runs every user's jobs, those that a stopped process left too, until ctx ends. It
// then saves what it has in hand and returns nil. It waits out a store that fails meanwhile.
func (b *Browser) WorkCrawls(ctx context.Context) error {
	l, err := b.loader(ctx)
	if err != nil {
		return err
	}
	return crawl.WorkJobs(ctx, l)
}
