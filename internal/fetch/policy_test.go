package fetch

import (
	"net/netip"
	"strings"
	"testing"

	"porthole/internal/fault"
)

func TestDomainLists(t *testing.T) {
	for _, tc := range []struct {
		entry, url string
		covered    bool
	}{
		{"example.org", "https://docs.example.org./x", true},
		{"example.org", "https://badexample.org/", false},
		{"example.org", "https://example.org.test/", false},
		{" Example.ORG. ", "https://example.org/", true},
		{"*.example.org", "https://example.org/", true},
		{".example.org", "https://a.example.org/", true},
		{"https://example.org/path?q", "http://example.org/", true},
		{"example.org:8080", "https://example.org/", true},
		{"BÜCHER.example", "https://xn--bcher-kva.example/", true},
		{"10.0.0.0/8", "http://10.1.2.3/", true},
		{"10.1.2.3", "http://[::ffff:10.1.2.3]/", true},
		{"::1", "http://[::1]:8000/", true},
		{"[::1]:80", "http://[::1]/", true},
		{"fc00::/7", "http://example.org/", false},
	} {
		list := []string{tc.entry, ""}
		if err := newPolicy(t, nil, nil, list).CheckDomain(tc.url); fault.Is(err, fault.DomainBlocked) != tc.covered {
			t.Errorf("blocking %q, %s: %v", tc.entry, tc.url, err)
		}
		if err := newPolicy(t, nil, list, nil).CheckDomain(tc.url); (err == nil) != tc.covered {
			t.Errorf("allowing %q, %s: %v", tc.entry, tc.url, err)
		}
	}
	both := newPolicy(t, nil, []string{"a.example.org"}, []string{"example.org"})
	hops := []Hop{{"https://a.example.org/", netip.MustParseAddr("8.8.8.8")}}
	wantFault(t, both.CheckHops(hops, ""), fault.DomainBlocked, "PORTHOLE_BLOCKED_DOMAINS")
}

func TestBadEntries(t *testing.T) {
	for _, entry := range []string{"*", ".", "a.org b.org", "a.org;b.org", "10.0.0.0/33", "10.*", "ex*.org", "a.org:port"} {
		_, err := NewPolicy(nil, nil, []string{entry})
		wantFault(t, err, fault.BadRequest, `"`+entry+`" in PORTHOLE_BLOCKED_DOMAINS`)
	}
}

// CheckHops is pure: none of these addresses is contacted.
func TestGuard(t *testing.T) {
	const origin = "http://wiki.example:8000"
	const (
		private  = "127.0.0.1 ::1 0.0.0.0 :: 10.0.0.1 100.64.0.1 fd12::1 ::ffff:192.168.0.1 64:ff9b::a00:1 2002:a00:1::"
		link     = "169.254.1.1 fe80::1%eth0"
		metadata = "169.254.169.254 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe fd00:ec2::254 100.100.100.200 168.63.129.16"
	)
	for _, tc := range []struct{ allowPrivate, grant, allowed, refused string }{
		{"", "", "8.8.8.8 ::ffff:8.8.8.8 64:ff9b::808:808 2606:4700::1", private + " " + link + " " + metadata},
		{"", origin, private, link + " " + metadata + " unknown"},
		{"", "http://wiki.example:8001", "", private},
		{"wiki.example", "", private, link + " " + metadata},
		{"wiki.example:8000", "", private, ""},
		{"wiki.example:80 other.example", "", "", private},
		{"10.0.0.0/8", "", "10.0.0.1 ::ffff:10.0.0.1", "127.0.0.1"},
		{"0.0.0.0/0 ::/0", "", private + " " + link, metadata},
		{"169.254.169.254", "", "169.254.169.254", link},
	} {
		policy := newPolicy(t, strings.Fields(tc.allowPrivate), nil, nil)
		check := func(addrs string, refused bool) {
			for text := range strings.FieldsSeq(addrs) {
				addr, _ := netip.ParseAddr(text)
				if err := policy.CheckHops([]Hop{{origin + "/", addr}}, tc.grant); fault.Is(err, fault.PrivateAddress) != refused {
					t.Errorf("allowing %q, granting %q, %s: %v", tc.allowPrivate, tc.grant, text, err)
				}
			}
		}
		check(tc.allowed, false)
		check(tc.refused, true)
	}
}
