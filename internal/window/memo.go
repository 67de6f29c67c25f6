package window

import "sync"

// keptViews is how many of a page's views are remembered.
const keptViews = 16

// A memo remembers results that depend only on the page. When it is full, it starts anew.
type memo[K comparable, V any] struct {
	mu   sync.Mutex
	kept map[K]V
}

func (m *memo[K, V]) get(key K, limit int, work func() V) V {
	m.mu.Lock()
	value, ok := m.kept[key]
	m.mu.Unlock()
	if ok {
		return value
	}
	value = work()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.kept == nil || len(m.kept) >= limit {
		m.kept = map[K]V{}
	}
	m.kept[key] = value
	return value
}

type viewKey struct {
	query       Query
	start, size int
}

func (r *Reader) view(key viewKey, work func() (View, error)) (View, error) {
	return r.views.get(key, keptViews, func() func() (View, error) { return sync.OnceValues(work) })()
}

// Address returns the absolute address of a link, or "".
func (r *Reader) Address(id int) string {
	return r.links.get(id, len(r.Page.Links), func() string {
		url, _ := r.Page.Link(id)
		return url
	})
}
