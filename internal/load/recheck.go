package load

import (
	"context"
	"time"

	"porthole/internal/store"
)

// Recheck is Load for a crawl, whose frontier already gives each URL to one worker. It asks the
// origin whether a copy has changed, however fresh, unless the copy is from this pass, or has no
// validators and is newer than modified. It also reports whether the page is in the shared cache.
func (l *Loader) Recheck(ctx context.Context, r Request, pass, modified time.Time) (_ Result, shared bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*l.Timeout)
	defer cancel()
	c, err := l.cached(ctx, r)
	if err != nil {
		return Result{}, false, err
	}
	vouched := !r.Fresh && c.ETag+c.LastModified == "" && !modified.IsZero() && c.Fetched.After(modified)
	if c.found && (c.Fetched.After(pass) || vouched) {
		return c.result(), c.Owner == "", nil
	}
	result, err := l.fetch(ctx, r, c)
	if err != nil {
		return result, false, err
	}
	var now store.Record
	c.Entry, now, c.found, err = l.Store.Cached(ctx, r.Owner, result.URL)
	return result, c.found && c.Owner == "" && now.Digest == result.Digest, err
}
