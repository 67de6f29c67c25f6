package fetch

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"porthole/internal/fault"
)

func TestPacerSpacesRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		p, start := newPacer(newMemory(), 4), time.Now()
		wantTurn := func(host string, want time.Duration) {
			t.Helper()
			if err := p.wait(ctx, host, 0); err != nil || time.Since(start) != want {
				t.Errorf("%s: turn after %v (%v), want %v", host, time.Since(start), err, want)
			}
		}
		wantTurn("a", 0)
		wantTurn("b", 0)
		wantTurn("a", time.Second/4)
		// A Retry-After reaches a caller who is already waiting.
		time.AfterFunc(time.Second/8, func() { _ = p.postpone(ctx, "a", 2*time.Second) })
		wantTurn("a", time.Second/4+time.Second/8+2*time.Second)
	})
}

func TestCrawlDelay(t *testing.T) {
	s := newSite(t, routes{"/robots.txt": text("User-agent: *\nCrawl-delay: 600"), "/": redirect("/home")})
	c := newClient(t, Config{})
	get(t, c, Request{URL: s.URL})
	getFails(t, c, Request{URL: s.URL}, fault.Timeout, "try again in ")
	s.wantHits(t, "/home", 1)
}

func TestNoPacingSparesMemory(t *testing.T) {
	s, memory := newSite(t, nil), newMemory()
	c := newClient(t, Config{Memory: memory})
	for range 5 {
		get(t, c, Request{URL: s.URL})
	}
	if memory.reserves != 1 {
		t.Errorf("Reserve was called %d times, want once", memory.reserves)
	}
}

func TestRetryAfter(t *testing.T) {
	var recovered atomic.Bool
	busy := reply(http.StatusServiceUnavailable, "", "Retry-After", "0")
	s := newSite(t, routes{
		"/busy": busy,
		"/long": reply(http.StatusTooManyRequests, "", "Retry-After", "600"),
		"/once": func(w http.ResponseWriter, r *http.Request) {
			if !recovered.Swap(true) {
				busy(w, r)
			}
		},
	})
	config := Config{Memory: newMemory()}
	c := newClient(t, config)
	for _, tc := range []struct {
		path         string
		status, hits int
	}{{"/once", 200, 2}, {"/busy", 503, 2}, {"/long", 429, 1}} {
		if resp := get(t, c, Request{URL: s.URL + tc.path}); resp.Status != tc.status {
			t.Errorf("%s: status %d, want %d", tc.path, resp.Status, tc.status)
		}
		s.wantHits(t, tc.path, tc.hits)
	}
	getFails(t, c, Request{URL: s.URL}, fault.Timeout, "try again in ")
	getFails(t, newClient(t, config), Request{URL: s.URL}, fault.Timeout, "try again in ")
	s.wantHits(t, "/", 0)
}

func TestRetryAfterValues(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "99999999999999999999999": maxPause, "-1": 0, "soon": 0,
		"Sat, 01 Jan 2000 00:00:30 GMT": 30 * time.Second,
	} {
		header := http.Header{"Retry-After": {value}, "Date": {"Sat, 01 Jan 2000 00:00:00 GMT"}}
		if got, ok := retryAfter(http.StatusTooManyRequests, header); got != want || ok != (want > 0) {
			t.Errorf("%q: got %v, %v", value, got, ok)
		}
	}
}
