package fetch

import (
	"cmp"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"porthole/internal/fault"
)

const maxURL = 16 << 10 // bytes

var (
	schemeSyntax   = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:`)
	hostPortSyntax = regexp.MustCompile(`^[^:]+:\d+([/?#]|$)`)
	filePathSyntax = regexp.MustCompile(`^([.~\\]|/[^/])`)
)

// Normalize gives the WHATWG form of a typed or linked address, without
// credentials, and apart from it the fragment, still percent-encoded. An
// address with no scheme gets https, or http if it is on this machine.
func Normalize(address string) (url, fragment string, err error) {
	t, err := parseTyped(address)
	return t.url, t.fragment, err
}

// Origin gives the scheme://host[:port] of a normalized URL.
func Origin(url string) string {
	scheme, rest, ok := strings.Cut(url, "://")
	if !ok {
		return ""
	}
	host, _, _ := strings.Cut(rest, "/")
	return url[:len(scheme)+len("://")+len(host)]
}

// A target is a normalized http or https URL, in the pieces that fetching needs.
type target struct {
	url      string // with no fragment
	fragment string
	scheme   string
	host     string // with the port, unless that is the scheme's own
	hostname string // an IPv6 address has no brackets
	port     string // never empty
}

func (t target) origin() string       { return Origin(t.url) }
func (t target) pathAndQuery() string { return t.url[len(t.origin()):] }

func parseTyped(address string) (target, error) {
	address = strings.TrimSpace(address)
	hasScheme := schemeSyntax.MatchString(address) && !hostPortSyntax.MatchString(address)
	if hasScheme || address == "" || filePathSyntax.MatchString(address) {
		return parse("", address)
	}
	t, err := parse("", "https://"+address)
	if err == nil && isThisMachine(t.hostname) {
		return parse("", "http://"+address)
	}
	return t, err
}

func isThisMachine(hostname string) bool {
	addr, _ := netip.ParseAddr(hostname)
	return addr.IsLoopback() || addr.IsUnspecified() || isWithin(hostname, "localhost")
}

// parse resolves ref against base, which may be empty.
func parse(base, ref string) (target, error) {
	if len(ref) > maxURL {
		return target{}, fault.New(fault.BadURL, "use a shorter address", "the address is longer than %d bytes", maxURL)
	}
	u, err := whatwg.ParseRef(base, escapeNonUTF8(ref))
	if err != nil || u.Scheme() != "http" && u.Scheme() != "https" {
		// The parser's error is left out, since it repeats any password.
		return target{}, fault.New(fault.BadURL, "give an address such as https://example.org/page",
			"%q is not an http or https address", withoutCredentials(ref))
	}
	u.SetUsername("")
	u.SetPassword("")
	t := target{
		url: u.Href(true), fragment: u.Fragment(), scheme: u.Scheme(), host: u.Host(),
		hostname: strings.Trim(u.Hostname(), "[]"), port: cmp.Or(u.Port(), "80"),
	}
	if u.Port() == "" && t.scheme == "https" {
		t.port = "443"
	}
	if len(t.url) > maxURL { // percent-encoding made it so
		return parse("", t.url)
	}
	return t, nil
}

// escapeNonUTF8 keeps the bytes of a legacy encoding, as old servers send in
// Location, from turning into U+FFFD.
func escapeNonUTF8(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	var out strings.Builder
	for i := range len(s) {
		if s[i] < utf8.RuneSelf {
			out.WriteByte(s[i])
		} else {
			out.WriteString(url.PathEscape(s[i : i+1]))
		}
	}
	return out.String()
}

// wireURL makes net/http send the path as a browser would, even one that
// net/url would refuse or re-encode.
func (t target) wireURL(proxied bool) *url.URL {
	path, query, hasQuery := strings.Cut(t.pathAndQuery(), "?")
	u := &url.URL{Scheme: t.scheme, Host: t.host, RawPath: path, RawQuery: query, ForceQuery: hasQuery}
	var err error
	if u.Path, err = url.PathUnescape(path); err == nil && u.EscapedPath() == path {
		return u
	}
	u.Opaque = path
	if strings.HasPrefix(path, "//") || proxied && t.scheme == "http" {
		u.Opaque = "//" + t.host + path // sent as a whole URL (RFC 9112, section 3.2.2)
	}
	return u
}
