package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole"
)

const tides = `<title>Tides</title><h1>Tides</h1><p>High water at Gull Rock is at 06:40. See <a href="/method">the method</a>.
<p>Spring tides follow the full moon, and reach 5.1 metres.`

// A rig is a server and a site for it to read, both on loopback.
type rig struct {
	t       *testing.T
	url     string
	browser *porthole.Browser
	site    *httptest.Server
	pages   *http.ServeMux
	// stop drains the server, and returns its log.
	stop func() string
}

// A setup is what a test may change before the server starts.
type setup struct {
	Config
	porthole.Options
	listener net.Listener
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newSetup(t *testing.T) *setup {
	return &setup{
		Config: Config{Concurrency: 8, Drain: 10 * time.Second},
		Options: porthole.Options{
			Home: t.TempDir(), Rate: porthole.Unpaced, AllowPrivate: []string{"127.0.0.1"}, AllowedDomains: []string{"127.0.0.1", "localhost"},
			Search: porthole.SearchOptions{Backends: []string{"local"}},
		},
		listener: must(net.Listen("tcp", "127.0.0.1:0")),
	}
}

func start(t *testing.T, adjust ...func(*setup)) *rig {
	s, logged := newSetup(t), new(bytes.Buffer)
	s.Log = slog.New(slog.NewJSONHandler(logged, &slog.HandlerOptions{Level: slog.LevelDebug}))
	for _, change := range adjust {
		change(s)
	}
	r := &rig{t: t, url: "http://" + s.listener.Addr().String(), browser: must(porthole.New(s.Options)), pages: http.NewServeMux()}
	r.site = httptest.NewServer(r.pages)
	r.page("/tides", tides)
	r.page("/method", "<title>Method</title><p>Heights come from a gauge on the pier.")
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- Serve(ctx, s.listener, r.browser, s.Config) }()
	r.stop = sync.OnceValue(func() string {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
		return logged.String()
	})
	t.Cleanup(func() {
		r.stop()
		r.site.Close()
		r.browser.Close()
	})
	r.send("GET /readyz", "", "").is(http.StatusOK)
	return r
}

func (r *rig) page(path, html string) {
	r.pages.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, html)
	})
}

// slowPage tells of each request, and answers once release is called.
func (r *rig) slowPage(path string) (asked <-chan struct{}, release func()) {
	requests, released := make(chan struct{}, 100), make(chan struct{})
	r.pages.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		requests <- struct{}{}
		<-released
		fmt.Fprint(w, tides)
	})
	release = sync.OnceFunc(func() { close(released) })
	r.t.Cleanup(release)
	return requests, release
}

func (r *rig) key(k porthole.Key) string {
	_, secret, err := r.browser.MakeKey(r.t.Context(), k)
	return must(secret, err)
}

// An answer is what a call gave.
type answer struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// send takes headers as names and values. In the body, SITE stands for the site's URL.
func (r *rig) send(route, key, body string, headers ...string) answer {
	method, path, _ := strings.Cut(route, " ")
	request := must(http.NewRequest(method, r.url+path, strings.NewReader(strings.ReplaceAll(body, "SITE", r.site.URL))))
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer{t: r.t, body: err.Error()}
	}
	defer response.Body.Close()
	return answer{r.t, response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func (a answer) is(status int, parts ...string) answer {
	a.t.Helper()
	if a.status != status {
		a.t.Errorf("got status %d, want %d: %s", a.status, status, a.body)
	}
	return a.has(parts...)
}

func (a answer) has(parts ...string) answer {
	a.t.Helper()
	for _, part := range parts {
		if !strings.Contains(a.body, part) {
			a.t.Errorf("the reply lacks %q:\n%s", part, a.body)
		}
	}
	return a
}

func (a answer) lacks(parts ...string) {
	a.t.Helper()
	for _, part := range parts {
		if strings.Contains(a.body, part) {
			a.t.Errorf("the reply has %q:\n%s", part, a.body)
		}
	}
}

func (a answer) field(name string) string {
	var fields map[string]any
	if err := json.Unmarshal([]byte(a.body), &fields); err != nil {
		a.t.Fatalf("%v: %s", err, a.body)
	}
	return fmt.Sprint(fields[name])
}

// bearer is a transport that sends a key.
type bearer string

func (key bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(key))
	return http.DefaultTransport.RoundTrip(r)
}

// A client is the official one, on /mcp or /sse.
type client struct {
	*mcp.ClientSession
	rig *rig
}

func (r *rig) connect(path, key string) client {
	web := &http.Client{Transport: bearer(key)}
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: r.url + path, HTTPClient: web}
	if path == "/sse" {
		transport = &mcp.SSEClientTransport{Endpoint: r.url + path, HTTPClient: web}
	}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(r.t.Context(), transport, nil))
	r.t.Cleanup(func() { session.Close() })
	return client{session, r}
}

func (c client) call(tool, arguments string) answer {
	result, err := c.CallTool(c.rig.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(strings.ReplaceAll(arguments, "SITE", c.rig.site.URL))})
	if err != nil {
		return answer{t: c.rig.t, body: err.Error()}
	}
	return answer{t: c.rig.t, body: result.Content[0].(*mcp.TextContent).Text}
}

// eventually waits for something that the server does in its own time.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting for", what)
		}
	}
}
