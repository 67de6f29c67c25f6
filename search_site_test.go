package porthole

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// An indexedSite serves pages on loopback, with ETags. A page may start with header lines and a blank line.
type indexedSite struct {
	*httptest.Server
	mu    sync.Mutex
	pages map[string]string
	// sent counts the answers with a whole page, by path.
	sent map[string]int
	// other makes the pages that are not listed.
	other func(*http.Request) string
}

func newIndexedSite(t *testing.T, pages map[string]string) *indexedSite {
	t.Helper()
	s := &indexedSite{pages: map[string]string{}, sent: map[string]int{}, other: func(*http.Request) string { return "" }}
	maps.Copy(s.pages, pages)
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *indexedSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body := strings.ReplaceAll(cmp.Or(s.pages[r.URL.RequestURI()], s.other(r)), "ORIGIN", s.URL)
	tag, status := fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE([]byte(body))), http.StatusOK
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Etag", tag)
	if head, rest, ok := strings.Cut(body, "\n\n"); ok {
		for line := range strings.SplitSeq(head, "\n") {
			name, value, _ := strings.Cut(line, ": ")
			w.Header().Set(name, value)
		}
		_, _ = fmt.Sscan(w.Header().Get("Status"), &status)
		body = rest
	} else if body == "" {
		status = http.StatusNotFound
	}
	if r.Header.Get("If-None-Match") == tag {
		status = http.StatusNotModified
	} else if status == http.StatusOK {
		s.sent[r.URL.RequestURI()]++
	}
	w.WriteHeader(status)
	fmt.Fprint(w, body)
}

func (s *indexedSite) set(path, page string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[path] = page
}

// takeSent returns the paths sent whole since it was last called, each as often as it was.
func (s *indexedSite) takeSent() (paths []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range slices.Sorted(maps.Keys(s.sent)) {
		paths = append(paths, slices.Repeat([]string{path}, s.sent[path])...)
	}
	clear(s.sent)
	return paths
}

// searcher is a Browser as on the command line, confined to loopback and the local index.
func searcher(t *testing.T, adjust ...func(*Options)) *Browser {
	t.Helper()
	o := Options{
		Home: t.TempDir(), Rate: Unpaced, Typed: true, Timeout: 20 * time.Second,
		AllowedDomains: []string{"127.0.0.1", "localhost"}, Search: SearchOptions{Backends: []string{"local"}},
	}
	for _, change := range adjust {
		change(&o)
	}
	b := succeeds(New(o))
	t.Cleanup(func() { b.Close() })
	return b
}

func succeeds[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *indexedSite) openAll(t *testing.T, b *Browser) {
	t.Helper()
	for _, path := range slices.Sorted(maps.Keys(s.pages)) {
		succeeds(b.Open(t.Context(), OpenRequest{Target: s.URL + path}))
	}
}

// wantFound checks the paths that a search finds, in any order.
func wantFound(t *testing.T, b *Browser, r SearchRequest, want string) *Results {
	t.Helper()
	r.Count = maxResults
	results := succeeds(b.Search(t.Context(), r))
	var paths []string
	for _, result := range results.Results {
		paths = append(paths, "/"+strings.SplitN(result.URL, "/", 4)[3])
	}
	if slices.Sort(paths); strings.Join(paths, " ") != want {
		t.Errorf("%+v finds %v, not %s", r, paths, want)
	}
	return results
}
