package load

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"porthole/internal/fetch"
	"porthole/internal/store"
)

// defaultLifetime is how long a page is fresh when its origin does not say, and the longest that
// a redirect is remembered.
const defaultLifetime = time.Hour

// A cachedCopy is what the cache holds for a URL.
type cachedCopy struct {
	store.Entry
	record store.Record
	found  bool
}

// cached returns the copy that the caller may have. One that is not theirs to read is no error
// unless they are offline: the URL may lead somewhere else by now.
func (l *Loader) cached(ctx context.Context, r Request) (c cachedCopy, err error) {
	if c.Entry, c.record, c.found, err = l.Store.Cached(ctx, r.Owner, r.URL); err != nil || !c.found {
		return c, err
	}
	if err = cmp.Or(l.Policy.CheckHops(c.Hops, r.Grant), l.Check(r.Caller, c.record)); err == nil {
		return c, nil
	} else if r.Offline {
		return cachedCopy{}, err
	}
	return cachedCopy{}, nil
}

// serves reports whether the copy answers a request made at a given time.
func (c cachedCopy) serves(r Request, asked time.Time) bool {
	return c.found && (r.Offline || c.Fetched.After(asked) || !r.Fresh && asked.Before(c.Expires))
}

func (c cachedCopy) result() Result {
	return Result{Record: c.record, Cached: true, Fragment: c.Fragment}
}

// entriesFor returns the cache entries that a response allows (RFC 9111): one for the URL asked
// for, and one for where it led.
func entriesFor(r Request, response *fetch.Response) []store.Entry {
	header, now := response.Header, time.Now()
	directives := directivesOf(header)
	if _, ok := directives["no-store"]; ok {
		return nil
	}
	final := store.Entry{
		URL: response.URL, Hops: response.Hops[len(response.Hops)-1:],
		Fetched: now, Expires: now.Add(lifetime(header, directives)),
		ETag: header.Get("Etag"), LastModified: header.Get("Last-Modified"),
	}
	if _, ok := directives["private"]; ok {
		final.Owner = r.Owner
	}
	if response.Cut != "" { // kept for offline use, and never taken for the whole
		final.Expires, final.ETag, final.LastModified = now, "", ""
	}
	if response.URL == r.URL {
		return []store.Entry{final}
	}
	first := final
	first.URL, first.Hops, first.Fragment = r.URL, response.Hops, response.Fragment
	first.Expires = now.Add(min(final.Expires.Sub(now), defaultLifetime))
	return []store.Entry{first, final}
}

func directivesOf(header http.Header) map[string]string {
	directives := map[string]string{}
	for directive := range strings.SplitSeq(strings.ToLower(strings.Join(header.Values("Cache-Control"), ",")), ",") {
		name, value, _ := strings.Cut(directive, "=")
		directives[strings.TrimSpace(name)] = strings.Trim(value, `" `)
	}
	return directives
}

// lifetime returns how much longer a response is fresh (RFC 9111, 4.2). What cannot be read is stale.
func lifetime(header http.Header, directives map[string]string) time.Duration {
	seconds := func(text string) time.Duration {
		n, _ := strconv.ParseUint(text, 10, 31)
		return time.Duration(n) * time.Second
	}
	if _, ok := directives["no-cache"]; ok || header.Get("Vary") == "*" {
		return 0
	}
	if maxAge, ok := directives["max-age"]; ok {
		return seconds(maxAge) - seconds(header.Get("Age"))
	}
	if header["Expires"] == nil {
		return defaultLifetime
	}
	expires, err := http.ParseTime(header.Get("Expires"))
	if err != nil {
		return 0
	}
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		return expires.Sub(date) - seconds(header.Get("Age"))
	}
	return time.Until(expires)
}
