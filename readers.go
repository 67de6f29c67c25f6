package porthole

import (
	"context"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"porthole/internal/load"
	"porthole/internal/store"
	"porthole/internal/window"
)

// readerBudget bounds the pages kept ready in memory, by their stored size in bytes. Ready for
// queries, a page takes about ten times that.
const readerBudget = 8 << 20

// A readerCache keeps recent pages decoded and indexed. Pages never change, so it is never stale.
type readerCache struct {
	sync.Mutex
	recent *simplelru.LRU[string, cachedReader]
	size   int64
}

type cachedReader struct {
	*window.Reader
	size int64
}

func newReaderCache() *readerCache {
	c := new(readerCache)
	c.recent, _ = simplelru.NewLRU(math.MaxInt, func(_ string, r cachedReader) { c.size -= r.size }) // fails only for a size of 0
	return c
}

func (c *readerCache) get(ctx context.Context, s *store.Store, loaded load.Result) (_ *window.Reader, err error) {
	c.Lock()
	kept, ok := c.recent.Get(loaded.Digest)
	c.Unlock()
	if ok {
		return kept.Reader, nil
	}
	if loaded.Page == nil {
		if loaded.Page, err = s.Page(ctx, loaded.Record); err != nil {
			return nil, err
		}
	}
	kept = cachedReader{window.NewReader(loaded.Page), loaded.Size}
	c.Lock()
	defer c.Unlock()
	c.recent.Remove(loaded.Digest)
	c.recent.Add(loaded.Digest, kept)
	for c.size += kept.size; c.size > readerBudget && c.recent.Len() > 1; {
		c.recent.RemoveOldest()
	}
	return kept.Reader, nil
}
