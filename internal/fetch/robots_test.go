package fetch

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"porthole/internal/fault"
	"porthole/internal/robots"
)

const denyPrivate = "User-agent: porthole-user\nDisallow: /private\n"

func TestRobotsAppliesOnEveryHop(t *testing.T) {
	s := newSite(t, routes{"/robots.txt": text(denyPrivate)})
	r := Request{URL: newSite(t, routes{"/": redirect(s.URL + "/private")}).URL}
	getFails(t, newClient(t, Config{}), r, fault.RobotsDenied, `"Disallow: /private" (line 2, User-agent: porthole-user)`)
	s.wantHits(t, "/private", 0)

	get(t, newClient(t, Config{IgnoreRobots: loopback}), r)
	s.wantHits(t, "/private", 1)
	s.wantHits(t, "/robots.txt", 1)
}

func TestRobotsAnswers(t *testing.T) {
	elsewhere := newSite(t, routes{"/rules": text(denyPrivate)})
	for name, tc := range map[string]struct {
		answer http.HandlerFunc
		code   fault.Code
		words  string
	}{
		"forbidden": {answer: reply(http.StatusForbidden, denyPrivate)},
		"loop":      {answer: redirect("/robots.txt")},
		"failing":   {reply(http.StatusBadGateway, ""), fault.RobotsDenied, "status 502"},
		"moved":     {redirect(elsewhere.URL + "/rules"), fault.RobotsDenied, "line 2"},
		"huge":      {text(denyPrivate + strings.Repeat("#\n", robots.MaxSize)), fault.RobotsDenied, "line 2"},
		"cut":       {reply(http.StatusOK, "User-agent: *\n", "Content-Length", "99"), fault.Network, "robots.txt stopped early"},
		"controls":  {text("User-agent: *\nDisallow:\v/private"), fault.RobotsDenied, `"Disallow: /private"`},
	} {
		t.Run(name, func(t *testing.T) {
			c, r := newClient(t, Config{}), Request{URL: newSite(t, routes{"/robots.txt": tc.answer}).URL + "/private"}
			if tc.code == "" {
				get(t, c, r)
			} else {
				getFails(t, c, r, tc.code, tc.words)
			}
		})
	}
}

func TestRobotsRedirectIsGuarded(t *testing.T) {
	other := newSite(t, nil)
	s := newSite(t, routes{"/robots.txt": redirect(other.URL)})
	c := newClient(t, Config{Policy: loopbackOnly(t)})
	getFails(t, c, Request{URL: s.URL, Grant: s.URL}, fault.PrivateAddress, "/robots.txt")
	other.wantHits(t, "/", 0)
}

func TestRobotsIsFetchedOnceADay(t *testing.T) {
	s := newSite(t, routes{"/robots.txt": text("Sitemap: /map.xml\nSitemap: ftp://localhost/map.xml")})
	config := Config{Memory: newMemory()}
	c := newClient(t, config)
	var calls sync.WaitGroup
	for range 20 {
		calls.Go(func() {
			if _, err := c.Get(t.Context(), Request{URL: s.URL}); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	got, err := newClient(t, config).Sitemaps(t.Context(), s.URL+"/page", "")
	if err != nil || !slices.Equal(got, []string{s.URL + "/map.xml"}) {
		t.Errorf("Sitemaps = %q, %v", got, err)
	}
	s.wantHits(t, "/robots.txt", 1)

	_ = config.Memory.KeepRobots(t.Context(), s.URL, []byte(denyPrivate), time.Now().Add(-robotsLife))
	get(t, newClient(t, config), Request{URL: s.URL + "/private"})
	s.wantHits(t, "/robots.txt", 2)
}

func TestRobotsCacheIsBounded(t *testing.T) {
	var cache robotsCache
	for i := range 100 {
		cache.put(strconv.Itoa(i%20), robotsEntry{&robots.File{}, time.Now(), robotsCacheBytes / 8})
	}
	if len(cache.entries) > 8 || cache.size != len(cache.entries)*robotsCacheBytes/8 || cache.get("19") == nil {
		t.Errorf("%d entries are counted as %d bytes", len(cache.entries), cache.size)
	}
}
