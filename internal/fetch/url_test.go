package fetch

import (
	"strings"
	"testing"

	"porthole/internal/fault"
)

func TestNormalize(t *testing.T) {
	for _, tc := range []struct{ address, url, fragment, origin string }{
		{" HTTP://Example.ORG:80/a/../b c#Top\n", "http://example.org/b%20c", "Top", "http://example.org"},
		{"example.org/x?to=http://a", "https://example.org/x?to=http://a", "", "https://example.org"},
		{"example.org:8443", "https://example.org:8443/", "", "https://example.org:8443"},
		{"//example.org?q", "https://example.org/?q", "", "https://example.org"},
		{"localhost:8000/x", "http://localhost:8000/x", "", "http://localhost:8000"},
		{"[::1]:8000", "http://[::1]:8000/", "", "http://[::1]:8000"},
		{"0x7f.1", "http://127.0.0.1/", "", "http://127.0.0.1"},
		{"https://ann:secret@bücher.example/潮", "https://xn--bcher-kva.example/%E6%BD%AE", "", "https://xn--bcher-kva.example"},
		{"https://example.org/100%/caf\xe9", "https://example.org/100%/caf%E9", "", "https://example.org"},
	} {
		url, fragment, err := Normalize(tc.address)
		if err != nil || url != tc.url || fragment != tc.fragment || Origin(url) != tc.origin {
			t.Errorf("Normalize(%q) = %q, %q, %v; origin %q", tc.address, url, fragment, err, Origin(url))
		}
	}
}

func TestNormalizeRefuses(t *testing.T) {
	for _, address := range []string{
		"", "/notes/a.html", "./a.html", `C:\a.html`, "file:///a", "mailto:ann@example.org", "javascript:void(0)",
		"https://", "two words", "ftp://ann:secret@example.org", "https://ann:secret@bad host/\n\x1b[0m",
		"https://example.org/" + strings.Repeat("a", maxURL), "https://example.org/" + strings.Repeat("é", maxURL/3),
	} {
		_, _, err := Normalize(address)
		if !fault.Is(err, fault.BadURL) || strings.Contains(err.Error(), "secret") || strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Errorf("Normalize(%.50q): %v", address, err)
		}
	}
}

func FuzzNormalize(f *testing.F) {
	f.Add("https://ann:pw@Example.org:443//a/%zz|?q='#f")
	f.Add("localhost:80")
	f.Fuzz(func(t *testing.T, address string) {
		first, err := parseTyped(address)
		if err != nil {
			return
		}
		if strings.Contains(first.origin(), "@") || !strings.HasSuffix(first.wireURL(false).RequestURI(), first.pathAndQuery()) {
			t.Errorf("%q is sent as %q", first.url, first.wireURL(false).RequestURI())
		}
		if again, err := parseTyped(first.url); err == nil && again.origin() != first.origin() {
			t.Errorf("%q becomes %q", first.url, again.url)
		}
	})
}
