package server

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"porthole/internal/fault"
)

// guarded keeps web pages out: those that rebind a name of theirs to our address, and those that
// send us requests from another origin.
func (s *server) guarded(next handler) handler {
	return func(x *exchange) error {
		if !s.answersTo(x.Host) {
			return fault.New(forbidden, "use localhost, or have it added to PORTHOLE_HOSTS", "this server does not answer to %.100q", x.Host)
		}
		origin, site := x.Header.Get("Origin"), x.Header.Get("Sec-Fetch-Site")
		// An image or a frame is fetched with no Origin.
		if origin != "" && origin != "http://"+x.Host && origin != "https://"+x.Host || site == "cross-site" || site == "same-site" {
			return fault.New(forbidden, "call it from a program", "a web page may not call this server")
		}
		return next(x)
	}
}

func (s *server) answersTo(host string) bool {
	name := hostname(host)
	addr, _ := netip.ParseAddr(name)
	return name == "localhost" || addr.IsLoopback() || !s.loopback && len(s.Hosts) == 0 ||
		slices.ContainsFunc(s.Hosts, func(listed string) bool { return hostname(listed) == name })
}

func hostname(host string) string {
	if _, rest, ok := strings.Cut(host, "://"); ok {
		host = strings.TrimSuffix(rest, "/")
	}
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: host}).Hostname(), "."))
}
