package store

import (
	"context"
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
		t.exec("UPDATE pages SET used = max(used, ?) WHERE digest = ?", at.UnixMicro(), digest)
	}
}

// HoldEviction keeps this process from evicting until release is called, so that a batch of
// crawled pages can be stored first and kept afterwards.
func (s *Store) HoldEviction() (release func()) {
	s.holds.Add(1)
	return func() {
		if s.holds.Add(-1) == 0 {
			_ = s.write(context.Background(), func(t *tx) { s.evict(t, 0) }) // or else the next Put does
		}
	}
}

// evict removes the least recently used pages but one, until the rest fit. Crawled pages neither count nor go.
func (s *Store) evict(t *tx, keep int64) {
	var size int64
	for s.holds.Load() == 0 && t.get("SELECT size FROM totals", nil, &size) && size > s.maxSize {
		writeUses(t, s.uses.take())
		if t.exec("DELETE FROM pages WHERE id = (SELECT id FROM pages WHERE kept = 0 AND id != ? ORDER BY used LIMIT 1)", keep) == 0 {
			return
		}
	}
}
