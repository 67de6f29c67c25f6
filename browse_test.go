package porthole_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"porthole"
)

func TestClickAndBack(t *testing.T) {
	s, b := newSite(t), newBrowser(t, loopback(t))
	s.page("/walks", longPage(200))
	s.Handle("/old", http.RedirectHandler("/older", http.StatusFound))
	s.page("/older", `<meta http-equiv=refresh content="0; url=/walks#p150">`)
	index := open(t, b, s.page("/index", longPage(90)+`<p>See <a href=/old>walks</a>, <a href=#p60>above</a> or <a href=mailto:a@example.org>write</a>.`))
	click := func(id int, query string) reply {
		return replyOf(b.Click(t.Context(), porthole.ClickRequest{Ref: index.Ref, ID: id, Query: query}))
	}
	walks := click(1, "").has(t, "turn1view0", s.URL+"/walks\nL300: ## Walk 150")
	click(1, "path 77").has(t, "turn1view0", "L155: Path 77 ")
	click(2, "").has(t, "turn0view0", "\nL120: ## Walk 60")
	click(3, "").has(t, "error bad_url", "mailto:a@example.org")
	click(4, "").has(t, "error not_found")
	replyOf(b.Back(t.Context(), walks.Ref, "")).has(t, "turn0view0", "L180: See [walks](1)")
	replyOf(b.Back(t.Context(), index.Ref, "")).has(t, "error not_found")
	s.page("/ping", `<meta http-equiv=refresh content="0; url=/pong">`)
	open(t, b, s.page("/pong", `<meta http-equiv=refresh content="0; url=/ping">`)).has(t, "error redirect_loop")
}

func TestACitationsLinkOpensAtItsPassage(t *testing.T) {
	s, b := newSite(t), newBrowser(t, loopback(t))
	ref := open(t, b, s.page("/walks", "<title>Walks</title><link rel=icon href=/i.png>"+longPage(200)+"<p><a href=/unfetched>map</a>")).Ref
	c, err := b.Cite(t.Context(), porthole.CiteRequest{Ref: "[" + ref + ":L240-L241]"})
	if err != nil || c.Quote != "Walk 120\nPath 120 follows the cliffs past the old chapel and comes back by the stream." ||
		c.Title != "Walks" || c.Icon != s.URL+"/i.png" || c.Fetched.IsZero() {
		t.Fatalf("got %+v, %v", c, err)
	}
	open(t, b, c.URL).has(t, "\nL240: ## Walk 120").lacks(t, "L0:")
	if c, err = b.Cite(t.Context(), porthole.CiteRequest{Ref: ref, ID: 1}); err != nil || c.URL != s.URL+"/unfetched" || s.takeHits("/unfetched") > 0 {
		t.Errorf("got %+v, %v", c, err)
	}
	for want, r := range map[string]porthole.CiteRequest{
		"not_found": {Ref: ref, Quote: "follows the river"}, "too_large": {Ref: ref, Lines: "0-399"}, "bad_request": {Ref: ref},
	} {
		if _, err := b.Cite(t.Context(), r); codeOf(err) != want {
			t.Errorf("%+v gave %v", r, err)
		}
	}
}

func TestWrongRequests(t *testing.T) {
	s, b := newSite(t), newBrowser(t, loopback(t))
	url := s.page("/a", "<p>Text.")
	for _, r := range []porthole.OpenRequest{
		{}, {Target: url, Part: 2}, {Target: url, Line: 5}, {Target: url, Line: -1}, {Target: url, Size: "huge"},
		{Target: url, Query: "a", Line: 1}, {Target: url, Query: "a", Part: -1}, {Target: url, Offline: true, Fresh: true},
	} {
		if _, err := b.Open(t.Context(), r); codeOf(err) != "bad_request" {
			t.Errorf("%+v gave %v", r, err)
		}
	}
}

func TestTheStoreIsNoWayRoundTheGuard(t *testing.T) {
	s, other, options := newSite(t), newSite(t), loopback(t)
	options.AllowPrivate = nil
	model := newBrowser(t, options)
	options.Typed = true
	person := newBrowser(t, options)
	file := filepath.Join(t.TempDir(), "notes.html")
	if err := os.WriteFile(file, []byte("<p>My notes."), 0o600); err != nil {
		t.Fatal(err)
	}
	s.page("/next", "<p>More of the intranet.")
	url := s.page("/a", `<p><a href=/next>a</a> <a href="`+other.page("/b", "<p>Secret.")+`">b</a> <a href="file://`+filepath.ToSlash(file)+`">c</a>`)

	private, local := open(t, person, url).has(t, "L0").Ref, open(t, person, file).has(t, "My notes").Ref
	for id, want := range map[int]string{1: "More of the intranet", 2: "error private_address", 3: "error bad_url"} {
		replyOf(person.Click(t.Context(), porthole.ClickRequest{Ref: private, ID: id})).has(t, want)
	}
	for target, code := range map[string]string{url: "private_address", private: "private_address", file: "file_refused", "file://" + file: "file_refused", local: "file_refused"} {
		replyOf(model.Open(t.Context(), porthole.OpenRequest{Target: target, Offline: true})).has(t, "error "+code)
		replyOf(model.Open(t.Context(), porthole.OpenRequest{Target: target, Fresh: true})).has(t, "error "+code)
		if _, err := model.Cite(t.Context(), porthole.CiteRequest{Ref: target, Lines: "0"}); codeOf(err) != code {
			t.Errorf("citing %s gave %v", target, err)
		}
	}
	options.BlockedDomains = []string{"127.0.0.1"}
	open(t, newBrowser(t, options), private).has(t, "error domain_blocked")
	if s.takeHits("/a") != 1 || other.takeHits("/b")+other.takeHits("/robots.txt") > 0 {
		t.Error("a refused request was sent")
	}
}

func TestPageCap(t *testing.T) {
	s, options := newSite(t), loopback(t)
	options.PageCap = 200
	b := newBrowser(t, options)
	url := s.page("/walks", longPage(100))
	first := open(t, b, url).has(t, "L1: Path 0", "no more of this page")
	first.lacks(t, "Walk 20")
	open(t, b, url).has(t, "L1: Path 0")
	replyOf(b.Open(t.Context(), porthole.OpenRequest{Target: url + "?again", Line: 100, Fresh: true})).has(t, "error page_cap_reached")
	replyOf(b.Find(t.Context(), porthole.FindRequest{Target: url, Pattern: "Path 50"})).has(t, "error page_cap_reached")
	_, citing := b.Cite(t.Context(), porthole.CiteRequest{Ref: first.Ref, Lines: "0-60"})
	_, reading := b.Read(t.Context(), porthole.ReadRequest{Target: url})
	_, again := b.Cite(t.Context(), porthole.CiteRequest{Ref: first.Ref, Lines: "1"})
	if codeOf(citing) != "page_cap_reached" || codeOf(reading) != "page_cap_reached" || again != nil {
		t.Errorf("got %v, %v and %v", citing, reading, again)
	}
}

func TestRead(t *testing.T) {
	s, b := newSite(t), newBrowser(t, loopback(t))
	url := s.page("/a", `<nav><a href=/>Home</a></nav><main><h1>Tides</h1><p>See <a href="b(1)">the &lt;b&gt; method</a>. <img alt=Chart></p>
		<ol><li>one<li>two</ol><table><tr><th>a<th>b<tr><td>1<td>2</table><pre>x[0](1)`+"\n\n  y</pre></main>")
	for want, r := range map[string]porthole.ReadRequest{
		"# Tides\n\nSee [the &lt;b> method](SITE/b%281%29). (image: Chart)\n\n1. one\n2. two\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n\n```\nx[0](1)\n\n  y\n```": {Target: url},
		"Tides\n\nSee the <b> method.\n\n1. one\n2. two\n\na | b\n1 | 2\n\nx[0](1)\n\n  y\n\nHome":                                                               {Target: url, Format: porthole.Text, All: true},
	} {
		if d, err := b.Read(t.Context(), r); err != nil || d.Text != strings.Replace(want, "SITE", s.URL, 1) {
			t.Errorf("got %+v, %v", d, err)
		}
	}
}

func TestOptionsFrom(t *testing.T) {
	settings := map[string]string{"PORTHOLE_RATE": "0", "PORTHOLE_CACHE_SIZE": "1.5 MiB", "PORTHOLE_TIMEOUT": "5", "PORTHOLE_BLOCKED_DOMAINS": "a.test, b.test,"}
	getenv := func(name string) string { return settings[name] }
	o, err := porthole.OptionsFrom(getenv)
	if err != nil || o.Rate != porthole.Unpaced || o.CacheSize != 3<<19 || o.Timeout.Seconds() != 5 || len(o.BlockedDomains) != 2 {
		t.Errorf("got %+v, %v", o, err)
	}
	settings["PORTHOLE_RATE"] = "fast"
	if _, err := porthole.OptionsFrom(getenv); err == nil || !strings.Contains(err.Error(), `PORTHOLE_RATE is "fast"`) {
		t.Errorf("got %v", err)
	}
}
