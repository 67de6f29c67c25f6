package porthole_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"porthole"
)

func TestOfflineAndOnlineSequence(t *testing.T) {
	s, options := newSite(t), loopback(t)
	url := s.page("/a", "<p>High water is at six.")
	var hits []int
	for i, want := range []string{"error not_cached", "L0: High water", "cached just now", "cached just now"} {
		// A Browser for each step, as on the command line.
		replyOf(newBrowser(t, options).Open(t.Context(), porthole.OpenRequest{Target: url, Offline: i%2 == 0})).has(t, want)
		hits = append(hits, s.takeHits("/a"))
	}
	if !slices.Equal(hits, []int{0, 1, 0, 0}) || s.takeHits("/robots.txt") != 1 {
		t.Errorf("the origin's hits are %v", hits)
	}
}

func TestCacheControl(t *testing.T) {
	s, b := newSite(t), newBrowser(t, loopback(t))
	for i, c := range []struct {
		headers []string
		hits    int
		offline string
	}{
		{[]string{"Cache-Control", "public, max-age=600"}, 1, "L0"},
		{[]string{"Cache-Control", "private"}, 1, "L0"},
		{[]string{"Cache-Control", "max-age=600", "Age", "700"}, 2, "L0"},
		{[]string{"Cache-Control", "No-Cache"}, 2, "L0"},
		{[]string{"Expires", "0"}, 2, "L0"},
		{[]string{"Expires", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)}, 1, "L0"},
		{[]string{"Cache-Control", "no-store"}, 2, "error not_cached"},
	} {
		path := fmt.Sprint("/", i)
		url := s.page(path, "<p>Text.", c.headers...)
		first, second := open(t, b, url), open(t, b, url)
		if hits := s.takeHits(path); hits != c.hits || first.Ref != second.Ref {
			t.Errorf("%v: %d hits, and %s then %s", c.headers, hits, first.Ref, second.Ref)
		}
		replyOf(b.Open(t.Context(), porthole.OpenRequest{Target: url, Offline: true})).has(t, c.offline)
	}
}

func TestRevalidationAndChange(t *testing.T) {
	s, b := newSite(t), newBrowser(t, loopback(t))
	var version, bodies atomic.Int32
	s.HandleFunc("/a", func(w http.ResponseWriter, r *http.Request) {
		tag := fmt.Sprintf(`"%d"`, version.Load())
		switch {
		case version.Load() == 2:
			http.Error(w, "down", http.StatusBadGateway)
		case version.Load() == 3:
			http.NotFound(w, r)
		case r.Header.Get("If-None-Match") == tag:
			w.WriteHeader(http.StatusNotModified)
		default:
			w.Header().Set("Etag", tag)
			w.Header().Set("Cache-Control", "no-cache")
			bodies.Add(1)
			fmt.Fprintf(w, "<p>Version %d.", version.Load())
		}
	})
	url := s.URL + "/a"
	for range 3 {
		open(t, b, url).has(t, "turn0view0", "Version 0")
	}
	if hits := s.takeHits("/a"); hits != 3 || bodies.Load() != 1 {
		t.Errorf("%d requests brought %d bodies", hits, bodies.Load())
	}
	version.Store(1)
	replyOf(b.Open(t.Context(), porthole.OpenRequest{Target: "turn0view0", Fresh: true})).has(t, "turn1view0", "Version 1")
	open(t, b, "turn0view0").has(t, "Version 0")
	version.Store(2)
	open(t, b, url).has(t, "error http_status", "502", "offline")
	version.Store(3)
	open(t, b, url).has(t, "error http_status", "404")
	replyOf(b.Open(t.Context(), porthole.OpenRequest{Target: url, Offline: true})).has(t, "error not_cached")
}

func TestSimultaneousOpensMakeOneRequest(t *testing.T) {
	s, options := newSite(t), loopback(t)
	s.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(100 * time.Millisecond)
		fmt.Fprint(w, "<p>At last.")
	})
	var opens sync.WaitGroup
	for range 3 { // Browsers share only the store, as processes do
		b := newBrowser(t, options)
		for range 4 {
			opens.Go(func() { open(t, b, s.URL+"/slow").has(t, "turn0view0", "At last") })
		}
	}
	opens.Wait()
	if hits := s.takeHits("/slow"); hits != 1 {
		t.Errorf("%d requests", hits)
	}
}

func TestEvictionAndClearing(t *testing.T) {
	s, options := newSite(t), loopback(t)
	urls := make([]string, 3)
	for i := range urls {
		html := ""
		for range 400 {
			html += "<p>" + rand.Text()
		}
		urls[i] = s.page(fmt.Sprint("/", i), html)
	}
	sizer := newBrowser(t, loopback(t))
	open(t, sizer, urls[0])
	one, err := sizer.Cache(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	options.CacheSize = one.Size * 5 / 2
	b := newBrowser(t, options)
	for _, i := range []int{0, 1, 0, 2} {
		open(t, b, urls[i])
	}
	open(t, b, "turn0view0").has(t, "L0")
	open(t, b, "turn1view0").has(t, "error evicted", "fresh")
	if removed, err := b.ClearCache(t.Context(), ""); removed != 2 || err != nil {
		t.Errorf("clearing removed %d: %v", removed, err)
	}
	open(t, b, "turn0view0").has(t, "error evicted")
	open(t, b, urls[1]).has(t, "turn3view0")
	open(t, b, "turn4view0").has(t, "error unknown_ref")
}

func TestWhatIsNotThePageIsNeverCached(t *testing.T) {
	s := newSite(t)
	options, err := porthole.OptionsFrom(func(name string) string {
		return map[string]string{"PORTHOLE_JS": "never", "PORTHOLE_ALLOW_PRIVATE": "127.0.0.1", "PORTHOLE_RATE": "0"}[name]
	})
	if err != nil {
		t.Fatal(err)
	}
	options.Home = t.TempDir()
	b := newBrowser(t, options)
	s.HandleFunc("/challenge", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, "<!doctype html><title>Just a moment...</title>")
	})
	for url, code := range map[string]string{
		s.URL + "/challenge": "blocked",
		s.page("/shell", "<div id=root></div><script src=a.js></script>"): "needs_javascript",
		s.page("/zip", "PK\x03\x04\x00\x00\x00\x00"):                      "unsupported_type",
		s.page("/empty", ""): "empty_page",
	} {
		open(t, b, url).has(t, "error "+code)
		replyOf(b.Open(t.Context(), porthole.OpenRequest{Target: url, Offline: true})).has(t, "error not_cached")
	}
}

func TestADrippingPageIsMarkedAndFetchedAgain(t *testing.T) {
	s, options := newSite(t), loopback(t)
	options.Timeout = time.Second
	s.HandleFunc("/drip", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "<p>The start.")
		for r.Context().Err() == nil && http.NewResponseController(w).Flush() == nil {
			time.Sleep(20 * time.Millisecond)
			fmt.Fprint(w, " ")
		}
	})
	b := newBrowser(t, options)
	for range 2 {
		open(t, b, s.URL+"/drip").has(t, "incomplete", "The start.").lacks(t, "cached")
	}
}
