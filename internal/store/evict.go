package store

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"
)

// usesDelay is how long the use of a page may go unsaved, so that reading needs no write.
const usesDelay = time.Second

// uses holds when pages were last read, until that is saved.
type uses struct {
	sync.Mutex
	unsaved map[string]time.Time
	timer   *time.Timer
}

// Touch notes that a page was used.
func (s *Store) Touch(digest string) {
	s.uses.Lock()
	defer s.uses.Unlock()
	if s.uses.unsaved == nil {
		s.uses.unsaved, s.uses.timer = map[string]time.Time{}, time.AfterFunc(usesDelay, s.saveUses)
	}
	s.uses.unsaved[digest] = time.Now()
}

func (u *uses) take() map[string]time.Time {
	u.Lock()
	defer u.Unlock()
	taken := u.unsaved
	if taken != nil {
		u.unsaved = nil
		u.timer.Stop()
	}
	return taken
}

func (s *Store) saveUses() {
	if taken := s.uses.take(); taken != nil {
		_ = s.write(context.Background(), func(t *tx) { writeUses(t, taken) }) // at worst a page is evicted early
	}
}

func writeUses(t *tx, taken map[string]time.Time) {
	for digest, at := range taken {
		t.exec("UPDATE pages SET used = greatest(used, ?) WHERE digest = ?", at.UnixMicro(), digest)
	}
}

// holds has the times at which HoldEviction was called, oldest first, in Unix microseconds.
type holds struct {
	sync.Mutex
	since []int64
}

func (h *holds) oldest() int64 {
	h.Lock()
	defer h.Unlock()
	if len(h.since) == 0 {
		return math.MaxInt64
	}
	return h.since[0]
}

// HoldEviction keeps this process from evicting the pages used from now until release is called,
// so that a batch of crawled pages can be stored first and kept afterwards.
func (s *Store) HoldEviction() (release func()) {
	s.holds.Lock()
	defer s.holds.Unlock()
	now := time.Now().UnixMicro()
	s.holds.since = append(s.holds.since, now)
	return func() {
		s.holds.Lock()
		i := slices.Index(s.holds.since, now)
		s.holds.since = slices.Delete(s.holds.since, i, i+1)
		s.holds.Unlock()
		_ = s.write(context.Background(), func(t *tx) { s.evict(t, 0) }) // or else the next Put does
	}
}

// evict removes the least recently used pages but one, until the rest fit. Crawled pages neither count nor go.
func (s *Store) evict(t *tx, keep int64) {
	var size int64
	for t.get("SELECT size FROM totals", nil, &size) && size > s.maxSize {
		writeUses(t, s.uses.take())
		if t.exec("DELETE FROM pages WHERE id = (SELECT id FROM pages WHERE kept = 0 AND used < ? AND id != ? ORDER BY used LIMIT 1)", s.holds.oldest(), keep) == 0 {
			return
		}
	}
}
