package fetch

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"porthole/internal/fault"
)

func TestRedirectsAndHeaders(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) { _ = r.Header.Write(w) }
	s := newSite(t, routes{
		"/a": reply(http.StatusMovedPermanently, "", "Location", "b#part", "Set-Cookie", "id=1"),
		"/b": redirect("/c"),
		"/c": echo,
	})
	c := newClient(t, Config{Version: "1.2"})
	want := "Accept: " + accept + "\r\nAccept-Encoding: gzip, deflate, br, zstd\r\n%sUser-Agent: Porthole-User/1.2\r\n"
	for path, conditional := range map[string]string{"/a": "", "/c": "If-Modified-Since: then\r\nIf-None-Match: v1\r\n"} {
		resp := get(t, c, Request{
			URL:        strings.Replace(s.URL, "//", "//ann:secret@", 1) + "/a",
			Validators: Validators{s.URL + path, "v1", "then"},
		})
		if string(resp.Body) != fmt.Sprintf(want, conditional) {
			t.Errorf("with validators for %s, sent:\n%s", path, resp.Body)
		}
		hops := fmt.Sprintf("[{%[1]s/a 127.0.0.1} {%[1]s/b 127.0.0.1} {%[1]s/c 127.0.0.1}]", s.URL)
		if resp.URL != s.URL+"/c" || resp.Fragment != "part" || fmt.Sprint(resp.Hops) != hops {
			t.Errorf("got %s#%s by %v", resp.URL, resp.Fragment, resp.Hops)
		}
	}
}

func TestFailures(t *testing.T) {
	s := newSite(t, routes{
		"/loop":   redirect("/loop"),
		"/ftp":    redirect("ftp://localhost/a"),
		"/silent": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"/drop":   func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"/head":   reply(http.StatusOK, "", "X-Long", strings.Repeat("a", 2*maxHeaderBytes)),
	})
	c := newClient(t, Config{})
	getFails(t, c, Request{URL: s.URL + "/loop"}, fault.RedirectLoop, "more than 10 times")
	s.wantHits(t, "/loop", MaxRedirects+1)
	getFails(t, c, Request{URL: s.URL + "/ftp"}, fault.BadURL, "in a redirect from")
	getFails(t, c, Request{URL: s.URL + "/drop"}, fault.Network, "connection was lost")
	getFails(t, c, Request{URL: s.URL + "/head"}, fault.Network, "headers exceeded")
	getFails(t, c, Request{URL: strings.Replace(s.URL, "http", "https", 1)}, fault.Network, "does not speak https")
	getFails(t, newClient(t, Config{Timeout: 50 * time.Millisecond}), Request{URL: s.URL + "/silent"}, fault.Timeout, "in time")

	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(10*time.Millisecond, cancel)
	_, err := c.Get(ctx, Request{URL: s.URL + "/silent"})
	wantFault(t, err, fault.Canceled, "stopped")

	s.Close()
	getFails(t, newClient(t, Config{}), Request{URL: s.URL}, fault.Network, "refused")
}

func TestGrant(t *testing.T) {
	other := newSite(t, nil)
	s := newSite(t, routes{
		"/robots.txt": text("User-agent: *\nDisallow: /secret\nSitemap: /map.xml"),
		"/away":       redirect(other.URL),
	})
	c := newClient(t, Config{Policy: loopbackOnly(t)})
	getFails(t, c, Request{URL: s.URL}, fault.PrivateAddress, "PORTHOLE_ALLOW_PRIVATE")
	s.wantHits(t, "/robots.txt", 0)

	get(t, c, Request{URL: s.URL, Grant: s.URL})
	getFails(t, c, Request{URL: s.URL + "/away", Grant: s.URL}, fault.PrivateAddress, "")
	other.wantHits(t, "/robots.txt", 0)

	// Neither the idle connection nor the kept robots.txt serves a call without the grant.
	getFails(t, c, Request{URL: s.URL}, fault.PrivateAddress, "")
	getFails(t, c, Request{URL: s.URL + "/secret"}, fault.PrivateAddress, "")
	_, err := c.Sitemaps(t.Context(), s.URL, "")
	wantFault(t, err, fault.PrivateAddress, "")
	s.wantHits(t, "/", 1)
}

func TestRedirectToBlockedDomain(t *testing.T) {
	other := newSite(t, nil)
	s := newSite(t, routes{"/": redirect(strings.Replace(other.URL, "127.0.0.1", "localhost", 1))})
	c := newClient(t, Config{Policy: newPolicy(t, loopback, loopback, []string{"localhost"})})
	getFails(t, c, Request{URL: s.URL}, fault.DomainBlocked, "localhost")
	other.wantHits(t, "/robots.txt", 0)
}

func TestHTTP2(t *testing.T) {
	s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Proto)
	}))
	s.EnableHTTP2, s.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	getFails(t, newClient(t, Config{}), Request{URL: s.URL}, fault.Network, "certificate is not trusted")

	c := newClient(t, Config{})
	c.guarded.TLSClientConfig = s.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	for _, path := range []string{"/", "//a|b"} {
		if resp := get(t, c, Request{URL: s.URL + path}); string(resp.Body) != "HTTP/2.0" || !resp.Hops[0].Addr.IsLoopback() {
			t.Errorf("%s: got %q by %v", path, resp.Body, resp.Hops)
		}
	}
}

// requestLineServer answers with the request's target, which net/http's server might refuse.
func requestLineServer(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			var target string
			for lines := bufio.NewScanner(conn); lines.Scan() && lines.Text() != ""; {
				_, _ = fmt.Sscanf(lines.Text(), "GET %s", &target)
			}
			_, _ = io.WriteString(conn, "HTTP/1.0 200 OK\r\n\r\n"+target)
			_ = conn.Close()
		}
	}()
	return "http://" + listener.Addr().String()
}

func TestPathsAreSentAsBrowsersSendThem(t *testing.T) {
	origin, c := requestLineServer(t), newClient(t, Config{})
	for _, path := range []string{"/100%", "/a%zz?b=%", "/a|b[1]", "//a%2Fb", "/?"} {
		if resp := get(t, c, Request{URL: origin + path}); string(resp.Body) != path {
			t.Errorf("%s was sent as %s", path, resp.Body)
		}
	}
}

func TestProxy(t *testing.T) {
	proxy, s := requestLineServer(t), newSite(t, nil)
	t.Setenv("HTTP_PROXY", proxy)
	t.Setenv("NO_PROXY", "direct.example")
	c := newClient(t, Config{Policy: loopbackOnly(t)})
	for host, proxied := range map[string]bool{"far.example": true, "direct.example": false} {
		if got, err := c.proxyFor(&url.URL{Scheme: "http", Host: host}); err != nil || (got != nil) != proxied {
			t.Errorf("proxy for %s: %v, %v", host, got, err)
		}
	}

	// The variables never apply to loopback, which is all that a test may reach.
	c.proxyFor = func(*url.URL) (*url.URL, error) { return url.Parse(proxy) }
	for _, path := range []string{"/a", "/100%"} {
		if resp := get(t, c, Request{URL: s.URL + path, Grant: s.URL}); string(resp.Body) != s.URL+path {
			t.Errorf("the proxy was asked for %s", resp.Body)
		}
	}
	getFails(t, c, Request{URL: s.URL + "/a"}, fault.PrivateAddress, "")
	s.wantHits(t, "/a", 0)
}
