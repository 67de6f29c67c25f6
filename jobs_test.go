package porthole

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"porthole/internal/fault"
	"porthole/internal/pgtest"
)

// TestReplicas gives each test a way to make Browsers that share one store.
func TestReplicas(t *testing.T) {
	run := func(t *testing.T, database func(*testing.T) string) {
		for name, test := range map[string]func(*testing.T, func() *Browser){
			"ShareReferencesAndKeys": testShareReferencesAndKeys, "TakeAJobOver": testTakeAJobOver, "EndJobs": testEndJobs,
		} {
			t.Run(name, func(t *testing.T) {
				home, url := t.TempDir(), database(t)
				test(t, func() *Browser { return searcher(t, func(o *Options) { o.Home, o.DatabaseURL = home, url }) })
			})
		}
	}
	t.Run("SQLite", func(t *testing.T) { run(t, func(*testing.T) string { return "" }) })
	t.Run("PostgreSQL", func(t *testing.T) { run(t, pgtest.Start(t).Database) })
}

// workCrawls works b's jobs until stop is called, or the test ends.
func workCrawls(t *testing.T, b *Browser) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var working sync.WaitGroup
	working.Go(func() {
		if err := b.WorkCrawls(ctx); err != nil {
			t.Error(err)
		}
	})
	stop = func() {
		cancel()
		working.Wait()
	}
	t.Cleanup(stop)
	return stop
}

func endOf(t *testing.T, b *Browser, job *CrawlJob) *CrawlJob {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); job.State == "running"; job = succeeds(b.CrawlJob(t.Context(), job.ID)) {
		if time.Sleep(20 * time.Millisecond); time.Now().After(deadline) {
			t.Fatalf("it still runs: %+v", job)
		}
	}
	return job
}

func testShareReferencesAndKeys(t *testing.T, replica func() *Browser) {
	site, one, two := newIndexedSite(t, map[string]string{"/a": crawlPage("a")}), replica(), replica()
	made := succeeds(one.Open(t.Context(), OpenRequest{Target: site.URL + "/a"}))
	site.Close()
	if w := succeeds(two.Open(t.Context(), OpenRequest{Target: made.Ref})); !strings.Contains(w.Text, "kelp a") {
		t.Error(w.Text)
	}
	wantFound(t, two, SearchRequest{Query: "kelp \x00 \xff"}, "/a")

	key, secret, err := one.MakeKey(t.Context(), Key{Name: " team ", Rate: 2, Act: true})
	if got, found, _ := two.KeyOf(t.Context(), succeeds(secret, err)); !found || got != key || key.Name != "team" {
		t.Errorf("%+v, not %+v", got, key)
	}
	for _, wrong := range []string{"", key.ID, hashOfSecret(secret), secret + "\x00"} {
		if _, found, err := two.KeyOf(t.Context(), wrong); found || err != nil {
			t.Errorf("%q: %v", wrong, err)
		}
	}
	for _, bad := range []Key{{}, {Name: "team"}, {Name: key.ID}, {Name: "a\x1b[2J"}, {Name: strings.Repeat("é", maxKeyName+1)}, {Name: "a", Rate: -1}} {
		if _, _, err := two.MakeKey(t.Context(), bad); !fault.Is(err, fault.BadRequest) {
			t.Errorf("%+v: %v", bad, err)
		}
	}
	succeeds(0, two.RevokeKey(t.Context(), key.ID))
	if _, found, _ := one.KeyOf(t.Context(), secret); found || len(succeeds(one.Keys(t.Context()))) > 0 {
		t.Error("the revoked key is left")
	}
}

func testTakeAJobOver(t *testing.T, replica func() *Browser) {
	const pages = 100
	site, served, halfway := newIndexedSite(t, nil), 0, make(chan struct{})
	site.other = func(r *http.Request) string {
		var n int
		if _, err := fmt.Sscanf(r.URL.Path, "/%d.html", &n); err != nil {
			return ""
		}
		if served++; served == pages/2 {
			close(halfway)
		}
		return crawlPage(fmt.Sprint("page", n), fmt.Sprint((2*n+1)%pages, ".html"), fmt.Sprint((2*n+2)%pages, ".html"))
	}
	one, two, r := replica(), replica(), CrawlRequest{URL: site.URL + "/0.html"}
	job := succeeds(one.StartCrawl(t.Context(), r))
	if again := succeeds(two.StartCrawl(t.Context(), r)); again.ID != job.ID {
		t.Errorf("the same request made %s and %s", job.ID, again.ID)
	}
	stop := workCrawls(t, one)
	<-halfway
	stop()
	workCrawls(t, two)
	workCrawls(t, replica())
	if job = endOf(t, one, job); job.State != "done" || job.Added != pages || len(site.takeSent()) > pages+8 {
		t.Errorf("%+v", job)
	}
	wantFound(t, one, SearchRequest{Query: "page99"}, "/99.html")
	if job = endOf(t, two, succeeds(two.StartCrawl(t.Context(), r))); job.Unchanged != pages {
		t.Errorf("again: %+v", job)
	}
}

func testEndJobs(t *testing.T, replica func() *Browser) {
	site := newIndexedSite(t, map[string]string{"/busy/": crawlPage("busy", "a"), "/busy/a": "Status: 429\nRetry-After: 3600\n\n"})
	b := replica()
	workCrawls(t, b)
	if job := endOf(t, b, succeeds(b.StartCrawl(t.Context(), CrawlRequest{URL: site.URL + "/gone/"}))); job.State != "failed" || !strings.Contains(job.Error, "404") {
		t.Errorf("%+v", job)
	}
	job := succeeds(b.StartCrawl(t.Context(), CrawlRequest{URL: site.URL + "/busy/"}))
	for ; job.State == "running" && job.Pages == 0; job = succeeds(b.CrawlJob(t.Context(), job.ID)) {
		time.Sleep(20 * time.Millisecond)
	}
	other := succeeds(b.For(t.Context(), "other"))
	if _, err := other.CrawlJob(t.Context(), job.ID); !fault.Is(err, fault.NotFound) || !fault.Is(other.CancelCrawl(t.Context(), job.ID), fault.NotFound) {
		t.Errorf("another's job: %v", err)
	}
	succeeds(0, b.CancelCrawl(t.Context(), job.ID))
	if job = endOf(t, b, job); job.State != "canceled" || job.Pages != 1 || len(job.Skipped) > 0 {
		t.Errorf("%+v", job)
	}
}
