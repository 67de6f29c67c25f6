package fetch

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"porthole/internal/fault"
)

type fakeMemory struct {
	mu       sync.Mutex
	bodies   map[string][]byte
	fetched  map[string]time.Time
	free     map[string]time.Time
	reserves int
}

func newMemory() *fakeMemory {
	return &fakeMemory{bodies: map[string][]byte{}, fetched: map[string]time.Time{}, free: map[string]time.Time{}}
}

func (m *fakeMemory) Robots(_ context.Context, origin string) ([]byte, time.Time, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.bodies[origin], m.fetched[origin], nil
}

func (m *fakeMemory) KeepRobots(_ context.Context, origin string, body []byte, fetched time.Time) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bodies[origin], m.fetched[origin] = body, fetched
	return nil
}

func (m *fakeMemory) Reserve(_ context.Context, host string, gap time.Duration, latest time.Time) (time.Time, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reserves++
	turn := time.Now()
	if m.free[host].After(turn) {
		turn = m.free[host]
	}
	if !turn.After(latest) {
		m.free[host] = turn.Add(gap)
	}
	return turn, nil
}

func (m *fakeMemory) Postpone(_ context.Context, host string, until time.Time) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if until.After(m.free[host]) {
		m.free[host] = until
	}
	return nil
}

type routes map[string]http.HandlerFunc

// A site is a loopback server that counts the requests for each path.
type site struct {
	*httptest.Server
	mu     sync.Mutex
	counts map[string]int
}

func newSite(t *testing.T, paths routes) *site {
	s := &site{counts: map[string]int{}}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.counts[r.URL.Path]++
		s.mu.Unlock()
		if handler := paths[r.URL.Path]; handler != nil {
			handler(w, r)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) wantHits(t *testing.T, path string, want int) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.counts[path] != want {
		t.Errorf("%s was requested %d times, want %d", path, s.counts[path], want)
	}
}

// reply answers with a status, a body, and headers given as name, value, name, value.
func reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func text(body string) http.HandlerFunc   { return reply(http.StatusOK, body) }
func redirect(to string) http.HandlerFunc { return reply(http.StatusFound, "moved", "Location", to) }

var loopback = []string{"127.0.0.1", "localhost"}

// loopbackOnly is a policy that can reach nothing but this machine.
func loopbackOnly(t *testing.T, allowPrivate ...string) *Policy {
	return newPolicy(t, allowPrivate, loopback, nil)
}

func newPolicy(t *testing.T, private, allowed, blocked []string) *Policy {
	t.Helper()
	p, err := NewPolicy(private, allowed, blocked)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func newClient(t *testing.T, config Config) *Client {
	t.Helper()
	if config.Policy == nil {
		config.Policy = loopbackOnly(t, loopback...)
	}
	if config.Memory == nil {
		config.Memory = newMemory()
	}
	c, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func get(t *testing.T, c *Client, r Request) *Response {
	t.Helper()
	resp, err := c.Get(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return resp
}

func getFails(t *testing.T, c *Client, r Request, code fault.Code, words string) {
	t.Helper()
	_, err := c.Get(t.Context(), r)
	wantFault(t, err, code, words)
}

func wantFault(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %s with %q", err, code, words)
	}
}
