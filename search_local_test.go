package porthole

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"porthole/internal/fault"
	"porthole/internal/tokens"
)

func TestSearchFindsOpenedPagesOffline(t *testing.T) {
	site := newIndexedSite(t, map[string]string{
		"/en": "<html lang=de><title>Tides</title><p>The ferries were running at the café.",
		"/zh": "<p>北京是中华人民共和国的首都。", "/ja": "<p>東京タワーは赤い電波塔です。", "/ko": "<p>서울은 대한민국의 수도이다.",
		"/ru": "<p>Мы читали интересные книги.", "/code": "<p>Call os.path.join from C++ sub-commands.", "/c": "<p>To be or not to be, in C.",
	})
	b := searcher(t)
	site.openAll(t, b)
	site.Close()
	for query, want := range map[string]string{
		"ferry": "/en", "RUNS": "/en", "cafe": "/en", "首都": "/zh", "タワー": "/ja", "서울": "/ko", "книга": "/ru",
		"os.path": "/code", "c++": "/code", "subcommand": "/code", "to be": "/c", "what is the ferry": "/en",
		`ferry" OR * NEAR( ^ -x {keys}: ⑴ ½`: "/en", "?!": "", "nowhere": "",
		"ferry " + fmt.Sprint(make([]int, 99)) + strings.Repeat("x", 999): "/en",
	} {
		wantFound(t, b, SearchRequest{Query: query, Offline: true}, want)
	}
}

func TestSearchReplyIsSmallAndLeadsToTheAnswer(t *testing.T) {
	const query, answer = "when does the lighthouse keeper wind the clock", "The lighthouse keeper winds the clock at dawn."
	filler := strings.Repeat("<p>Gulls circle over the harbour, and boats come in with the evening tide. Nets dry on the quay.", 150)
	pages := map[string]string{}
	for i := range 7 {
		pages[fmt.Sprint("/", i, strings.Repeat("/x7q", 40))] = fmt.Sprint("<title>", i, strings.Repeat(" long title", 50), "</title>", filler, "<p>", answer, filler)
	}
	b := searcher(t)
	newIndexedSite(t, pages).openAll(t, b)
	results := succeeds(b.Search(t.Context(), SearchRequest{Query: query}))
	if len(results.Results) != 5 || tokens.Count(results.Text) > 500 || strings.Count(results.Text, answer) != 5 || !strings.HasPrefix(results.Text, "turn7search0 ") {
		t.Errorf("%d tokens:\n%s", tokens.Count(results.Text), results.Text)
	}
	w := succeeds(b.Open(t.Context(), OpenRequest{Target: "turn7search4"}))
	if !strings.Contains(w.Text, answer) || !strings.Contains(w.Text, query) || !strings.HasSuffix(w.Ref, "view0") {
		t.Error(w.Text)
	}
	if w := succeeds(b.Open(t.Context(), OpenRequest{Target: "turn7search4", Line: 1})); strings.Contains(w.Text, answer) {
		t.Error(w.Text)
	}
	if _, err := b.Open(t.Context(), OpenRequest{Target: "turn7search5"}); !fault.Is(err, fault.UnknownRef) {
		t.Error(err)
	}
}

func TestSearchObeysPages(t *testing.T) {
	site := newIndexedSite(t, map[string]string{
		"/noindex": "<meta name=robots content=NOINDEX><p>kelp one", "/none": "X-Robots-Tag: none\n\n<p>kelp two",
		"/no-store": "Cache-Control: no-store\n\n<p>kelp three", "/private": "Cache-Control: private\n\n<p>kelp four",
		"/nosnippet": "<meta name=robots content=nosnippet><p>kelp five",
		"/short":     "X-Robots-Tag: max-snippet: 10, max-image-preview:none\n\n<p>kelp six grows fast",
	})
	b := searcher(t)
	site.openAll(t, b)
	text := wantFound(t, b, SearchRequest{Query: "kelp"}, "/nosnippet /short").Text
	if strings.Contains(text, "five") || !strings.Contains(text, "> kelp six …\n") {
		t.Error(text)
	}
}

func TestSearchFollowsChanges(t *testing.T) {
	site := newIndexedSite(t, map[string]string{"/a": "<p>old kelp"})
	b := searcher(t)
	for _, step := range [][2]string{
		{"<p>old kelp", "/a"}, {"<p>new sand", ""}, {"<p>old kelp", "/a"}, {"", ""}, {"<p>old kelp", "/a"},
		{"Cache-Control: private\n\n<p>old kelp", ""}, {"<p>more kelp", "/a"}, {"Status: 301\nLocation: /b\n\n", "/b"},
	} {
		site.set("/a", step[0])
		site.set("/b", "<p>moved kelp")
		_, _ = b.Open(t.Context(), OpenRequest{Target: site.URL + "/a", Fresh: true})
		wantFound(t, b, SearchRequest{Query: "kelp"}, step[1])
	}
	succeeds(b.ClearCache(t.Context(), site.URL))
	wantFound(t, b, SearchRequest{Query: "kelp"}, "")
}

func TestSearchFilters(t *testing.T) {
	dated := func(days int) string {
		return fmt.Sprintf(`<meta property="article:published_time" content="%s"><p>kelp %d`, time.Now().AddDate(0, 0, -days).Format(time.RFC3339), days)
	}
	site := newIndexedSite(t, map[string]string{"/new": dated(2), "/old": dated(90), "/undated": "<p>kelp"})
	b := searcher(t)
	site.openAll(t, b)
	site.set("/other", "<p>other kelp")
	succeeds(b.Open(t.Context(), OpenRequest{Target: strings.Replace(site.URL, "127.0.0.1", "localhost", 1) + "/other"}))
	wantFound(t, b, SearchRequest{Query: "kelp", Recency: 7}, "/new")
	wantFound(t, b, SearchRequest{Query: "kelp", Domains: []string{"http://LOCALHOST/"}}, "/other")
	wantFound(t, b, SearchRequest{Query: "site:127.0.0.1 kelp"}, "/new /old /undated")
	for _, r := range []SearchRequest{{Query: " "}, {Query: "a", Count: 21}, {Query: "a", Recency: -1}, {Query: "a", Domains: []string{"a^b"}}} {
		if _, err := b.Search(t.Context(), r); !fault.Is(err, fault.BadRequest) {
			t.Errorf("%+v: %v", r, err)
		}
	}
}

func TestSearchIsNoWayRoundTheGuard(t *testing.T) {
	site := newIndexedSite(t, map[string]string{"/a": "<p>kelp on a private host"})
	file := filepath.Join(t.TempDir(), "notes.md")
	succeeds(0, os.WriteFile(file, []byte("kelp in a file"), 0o600))
	person := searcher(t)
	site.openAll(t, person)
	succeeds(person.Open(t.Context(), OpenRequest{Target: file}))
	model := searcher(t, func(o *Options) { o.Home, o.Typed = person.options.Home, false })
	results := succeeds(person.Search(t.Context(), SearchRequest{Query: "kelp"})).Results
	if len(results) != 2 {
		t.Fatal(results)
	}
	for _, result := range results {
		succeeds(person.Open(t.Context(), OpenRequest{Target: result.Ref, Fresh: true}))
		if _, err := model.Open(t.Context(), OpenRequest{Target: result.Ref}); !fault.Is(err, fault.PrivateAddress) && !fault.Is(err, fault.FileRefused) {
			t.Errorf("%s: %v", result.URL, err)
		}
	}
	wantFound(t, model, SearchRequest{Query: "kelp"}, "")
	succeeds(0, os.Remove(file))
	wantFound(t, person, SearchRequest{Query: "kelp"}, "/a")
	wantFound(t, searcher(t, func(o *Options) { o.Home, o.BlockedDomains = person.options.Home, []string{"127.0.0.1"} }), SearchRequest{Query: "kelp"}, "")
}

func TestSearchSnippetsCountAgainstThePageCap(t *testing.T) {
	b := searcher(t, func(o *Options) { o.PageCap = 12 })
	site := newIndexedSite(t, map[string]string{"/": "<p>Kelp grows in cold and shallow seas.<p>Otters sleep while they hold hands."})
	succeeds(b.Crawl(t.Context(), CrawlRequest{URL: site.URL}))
	for _, step := range [][2]string{{"kelp", "Kelp grows in cold and shallow seas."}, {"otters", ""}} {
		if got := wantFound(t, b, SearchRequest{Query: step[0]}, "/").Results[0].Snippet; got != step[1] {
			t.Errorf("%s: %q", step[0], got)
		}
	}
}
