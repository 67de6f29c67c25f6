package porthole

import (
	"context"
	"strings"
	"time"

	"porthole/internal/fetch"
)

// A Cache describes the pages in the store. Sizes are in bytes, as stored.
type Cache struct {
	Path    string `json:"path"`
	Count   int    `json:"count"`
	Size    int64  `json:"size"`
	MaxSize int64  `json:"max_size"`
	// Crawled pages are apart from Count and Size: they stay until they are cleared.
	Crawled     int          `json:"crawled"`
	CrawledSize int64        `json:"crawled_size"`
	Pages       []CachedPage `json:"pages"`
}

// A CachedPage is one stored page.
type CachedPage struct {
	URL     string    `json:"url"`
	Title   string    `json:"title"`
	Size    int64     `json:"size"`
	Fetched time.Time `json:"fetched"`
}

// Cache describes the store, and lists up to most of its pages, last used first. A negative most lists all.
func (b *Browser) Cache(ctx context.Context, most int) (*Cache, error) {
	l, err := b.loader(ctx)
	if err != nil {
		return nil, err
	}
	records, cached, crawled, err := l.Store.List(ctx, most)
	if err != nil {
		return nil, err
	}
	c := &Cache{
		Path: l.Store.Path(), Count: cached.Count, Size: cached.Size, MaxSize: b.options.CacheSize,
		Crawled: crawled.Count, CrawledSize: crawled.Size, Pages: []CachedPage{},
	}
	for _, r := range records {
		c.Pages = append(c.Pages, CachedPage{URL: r.URL, Title: r.Title, Size: r.Size, Fetched: r.Fetched.UTC().Truncate(time.Second)})
	}
	return c, nil
}

// ClearCache removes the pages whose URL starts with prefix, or all for "", and returns their count.
// Their references then say that they were evicted, and are never given to another page.
func (b *Browser) ClearCache(ctx context.Context, prefix string) (int, error) {
	l, err := b.loader(ctx)
	if err == nil && prefix != "" && !strings.HasPrefix(prefix, "file:") {
		prefix, _, err = fetch.Normalize(prefix)
	}
	if err != nil {
		return 0, err
	}
	removed, err := l.Store.Clear(ctx, prefix)
	return int(removed), err
}
