package fetch

import (
	"cmp"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"porthole/internal/fault"
)

// gateMemory is how many public origins a Gate remembers the address or the failure of.
const gateMemory = 1024

// A Gate is an HTTP proxy on loopback that holds a browser to the domain lists and the address guard.
type Gate struct {
	// Address is the proxy's host and port.
	Address string

	client *Client
	server *http.Server
	stop   context.CancelFunc

	mu       sync.Mutex
	grant    string
	private  map[string]netip.Addr // by origin, and never forgotten
	attempts *simplelru.LRU[string, attempt]
}

// An attempt is how the last request to an origin went.
type attempt struct {
	addr netip.Addr
	err  error
}

// OpenGate starts a Gate. Grant is as in [Request].
func (c *Client) OpenGate(grant string) (*Gate, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fault.New(fault.Network, "check that loopback ports may be opened", "the browser's proxy did not start: %w", err)
	}
	ctx, stop := context.WithCancel(c.lifetime)
	g := &Gate{Address: listener.Addr().String(), client: c, stop: stop, grant: grant, private: map[string]netip.Addr{}}
	g.attempts, _ = simplelru.NewLRU[string, attempt](gateMemory, nil) // fails only for a size of 0
	g.server = &http.Server{
		Handler: http.HandlerFunc(g.serve), ReadHeaderTimeout: c.config.Timeout, ErrorLog: log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	go func() { _ = g.server.Serve(listener) }() // it ends with Close
	return g, nil
}

// Close ends every connection.
func (g *Gate) Close() {
	g.stop()
	_ = g.server.Close()
}

// SetGrant replaces the typed origin.
func (g *Gate) SetGrant(grant string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.grant = grant
}

// NeedsGrant reports whether a URL can be reached only as a typed origin.
func (c *Client) NeedsGrant(ctx context.Context, url string) bool {
	t, err := parse("", url)
	if err != nil || c.config.Policy.checkDomain(t.hostname) != nil {
		return false
	}
	_, err = c.resolve(ctx, t, "")
	return fault.Is(err, fault.PrivateAddress)
}

// Admit says whether a browser may load a document. One that acts for a person obeys only the
// robots.txt group that names us.
func (c *Client) Admit(ctx context.Context, url, grant string, forPerson bool) error {
	t, err := parse("", url)
	if err != nil {
		return err
	}
	if err := c.config.Policy.checkDomain(t.hostname); err != nil {
		return err
	}
	if _, err = c.resolve(ctx, t, grant); err == nil && forPerson {
		err = c.obeyOwnGroup(ctx, t, grant)
	} else if err == nil {
		_, err = c.obeyRobots(ctx, t, grant)
	}
	if err != nil {
		return classify(ctx, t, err)
	}
	return nil
}

// Hops gives the addresses that served these URLs, and every private one that the browser has
// reached, since a script may have brought its content into any page.
func (g *Gate) Hops(urls ...string) []Hop {
	g.mu.Lock()
	defer g.mu.Unlock()
	var hops []Hop
	for _, url := range urls {
		if last, _ := g.attempts.Get(Origin(url)); last.addr.IsValid() {
			hops = append(hops, Hop{Origin(url) + "/", last.addr})
		}
	}
	for origin, addr := range g.private {
		// One that an earlier grant opened is closed now.
		if hop := (Hop{origin + "/", addr}); g.client.config.Policy.CheckHops([]Hop{hop}, g.grant) == nil {
			hops = append(hops, hop)
		}
	}
	slices.SortFunc(hops, func(a, b Hop) int { return strings.Compare(a.URL, b.URL) })
	return slices.Compact(hops)
}

// Failure says why the last request to a URL's origin failed, if it did.
func (g *Gate) Failure(url string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	last, _ := g.attempts.Get(Origin(url))
	return last.err
}

func (g *Gate) note(ctx context.Context, t target, addr netip.Addr, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	last, _ := g.attempts.Get(t.origin())
	if last.err = nil; err != nil {
		last.err = classify(ctx, t, err)
	} else if last.addr = addr; guardian.SafeAddr(destination(addr)) != nil {
		g.private[t.origin()] = addr
	}
	g.attempts.Add(t.origin(), last)
}

// serve drops the connection on any failure, so that no page takes our words for the site's.
func (g *Gate) serve(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	grant := g.grant
	g.mu.Unlock()
	t, err := parse("", cmp.Or(r.URL.Scheme, "https")+"://"+r.URL.Host)
	if err != nil || r.URL.Host == g.Address {
		panic(http.ErrAbortHandler)
	}
	// A WebSocket to a typed http origin comes as a tunnel.
	if plain, err := parse("", "http://"+r.URL.Host); err == nil && plain.origin() == grant {
		t = plain
	}
	if err = g.client.config.Policy.checkDomain(t.hostname); err == nil && r.Method == http.MethodConnect {
		err = g.tunnel(w, r, t, grant)
	} else if err == nil {
		err = g.forward(w, r, t, grant)
	}
	if err != nil {
		g.note(r.Context(), t, netip.Addr{}, err)
		panic(http.ErrAbortHandler)
	}
}

func (g *Gate) forward(w http.ResponseWriter, r *http.Request, t target, grant string) error {
	transport, _, addr, err := g.client.route(r.Context(), t, grant)
	if err != nil {
		return err
	}
	proxy := httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: g.server.ErrorLog,
		Rewrite:      func(p *httputil.ProxyRequest) { p.Out.URL.RawQuery = p.In.URL.RawQuery },
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, failure error) { err = failure },
		ModifyResponse: func(*http.Response) error {
			g.note(r.Context(), t, addr, nil)
			w.Header()["Content-Type"] = nil // or net/http would guess one
			return nil
		},
	}
	proxy.ServeHTTP(w, r.WithContext(noting(r.Context(), &addr)))
	return err
}
