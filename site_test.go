package porthole_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"porthole"
)

// A site is a loopback origin that counts its requests.
type site struct {
	*httptest.Server
	*http.ServeMux

	mu   sync.Mutex
	hits map[string]int
}

func newSite(t *testing.T) *site {
	s := &site{ServeMux: http.NewServeMux(), hits: map[string]int{}}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.hits[r.URL.Path]++
		s.mu.Unlock()
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

// page serves HTML, with headers given as names and values, and returns its URL.
func (s *site) page(path, html string, headers ...string) string {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		fmt.Fprint(w, html)
	})
	return s.URL + path
}

// takeHits returns the requests for a path since it was last called.
func (s *site) takeHits(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := s.hits[path]
	delete(s.hits, path)
	return n
}

// loopback returns options for a new store, confined to this machine.
func loopback(t *testing.T) porthole.Options {
	return porthole.Options{
		Home: t.TempDir(), Rate: porthole.Unpaced, AllowPrivate: []string{"127.0.0.1"}, AllowedDomains: []string{"127.0.0.1", "localhost"},
	}
}

func newBrowser(t *testing.T, options porthole.Options) *porthole.Browser {
	b, err := porthole.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	})
	return b
}

// A reply is what a call gave: its text, or its error's.
type reply struct {
	*porthole.Window
	text string
}

func replyOf(w *porthole.Window, err error) reply {
	if err != nil {
		return reply{&porthole.Window{}, err.Error()}
	}
	return reply{w, w.Text}
}

func open(t *testing.T, b *porthole.Browser, target string) reply {
	return replyOf(b.Open(t.Context(), porthole.OpenRequest{Target: target}))
}

func (r reply) has(t *testing.T, parts ...string) reply {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(r.text, part) {
			t.Errorf("the reply lacks %q:\n%s", part, r.text)
		}
	}
	return r
}

func (r reply) lacks(t *testing.T, part string) {
	t.Helper()
	if strings.Contains(r.text, part) {
		t.Errorf("the reply has %q:\n%s", part, r.text)
	}
}

func codeOf(err error) string {
	if e, ok := errors.AsType[*porthole.Error](err); ok {
		return string(e.Code)
	}
	return fmt.Sprint(err)
}

// longPage has numbered paragraphs, each under a heading with an id.
func longPage(paragraphs int) string {
	var b strings.Builder
	for i := range paragraphs {
		fmt.Fprintf(&b, "<h2 id=p%d>Walk %d</h2><p>Path %d follows the cliffs past the old chapel and comes back by the stream.</p>", i, i, i)
	}
	return b.String()
}
