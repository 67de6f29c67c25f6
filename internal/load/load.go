// Package load is the one path from a URL or a file to a stored Page.
package load

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"

	"porthole/internal/fault"
	"porthole/internal/fetch"
	"porthole/internal/page"
	"porthole/internal/store"
)

// A Loader is safe for concurrent use.
type Loader struct {
	Store   *store.Store
	Fetcher *fetch.Client
	Policy  *fetch.Policy
	// Timeout is for a fetch, with its redirects. Reading what came gets as long again.
	Timeout time.Duration
	// Render, if set, is given script shells, or with AlwaysRender every HTML page.
	Render       Renderer
	AlwaysRender bool

	flights singleflight.Group
}

// A Caller is who asks, and with what rights.
type Caller struct {
	Owner string
	// Grant is the one origin that may be private because a person typed it, or "".
	Grant string
	// Files lets the caller read local files.
	Files bool
	// Profile is the kept browser profile that the caller uses, or "".
	Profile string
}

// A Request asks for the page at a normalized URL.
type Request struct {
	Caller
	URL            string
	Offline, Fresh bool
}

// A Result is a stored page.
type Result struct {
	store.Record
	// Page is nil unless it was just made; the store has it.
	Page *page.Page
	// Cached is set if the origin was not asked.
	Cached bool
	// Fragment is the one that a redirect added.
	Fragment string
}

// Check says whether a caller may read a stored page.
func (l *Loader) Check(c Caller, r store.Record) error {
	if r.Origin.File && !c.Files {
		return ErrFileRefused
	}
	hops, err := checkProfile(c, r.Origin.Hops)
	if err != nil {
		return err
	}
	return l.Policy.CheckHops(hops, c.Grant)
}

// Load returns a URL's page from the cache if it is fresh there, and else from its origin.
func (l *Loader) Load(ctx context.Context, r Request) (Result, error) {
	if err := l.Policy.CheckDomain(r.URL); err != nil {
		return Result{}, err
	}
	asked := time.Now()
	if c, err := l.usable(ctx, r); err != nil || c.serves(r, asked) {
		return c.result(), err
	}
	if r.Offline {
		return Result{}, fault.New(fault.NotCached, "open it once without offline", "%s is not in the cache", r.URL)
	}
	// The fetch is shared, so it must outlive a caller who gives up.
	flight := l.flights.DoChan(fmt.Sprint(r), func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*l.Timeout)
		defer cancel()
		return l.fetchOnce(ctx, r, asked)
	})
	select {
	case done := <-flight:
		return done.Val.(Result), done.Err
	case <-ctx.Done():
		return Result{}, stopped(ctx, r.URL)
	}
}

func stopped(ctx context.Context, url string) error {
	code := fault.Timeout
	if ctx.Err() == context.Canceled {
		code = fault.Canceled
	}
	return fault.New(code, "try again", "%s was not loaded: %w", url, ctx.Err())
}

const (
	// A process renews its lease on a URL while it fetches, so one that was killed holds others up this long at most.
	leaseTerm = 1500 * time.Millisecond
	leasePoll = 15 * time.Millisecond
)

// fetchOnce fetches a URL, unless another process that is already at it brings the page first.
func (l *Loader) fetchOnce(ctx context.Context, r Request, asked time.Time) (Result, error) {
	for {
		won, err := l.Store.Lease(ctx, r.URL, leaseTerm)
		if err != nil {
			return Result{}, err
		}
		if won {
			defer l.holdLease(ctx, r.URL)()
		}
		c, err := l.usable(ctx, r)
		if err != nil || c.serves(r, asked) {
			return c.result(), err
		}
		if won {
			return l.fetch(ctx, r, c)
		}
		if time.Since(asked) > l.Timeout {
			return Result{}, fault.New(fault.Timeout, "try again", "another process has been fetching %s for %v", r.URL, l.Timeout)
		}
		time.Sleep(leasePoll)
	}
}

// holdLease ignores errors: a lost lease costs only a second request.
func (l *Loader) holdLease(ctx context.Context, url string) (release func()) {
	done := make(chan struct{})
	go func() {
		for ticks := time.Tick(leaseTerm / 3); ; {
			select {
			case <-ticks:
				_ = l.Store.ExtendLease(ctx, url, leaseTerm)
			case <-done:
				return
			}
		}
	}()
	return func() {
		close(done)
		_ = l.Store.ExtendLease(ctx, url, 0)
	}
}
