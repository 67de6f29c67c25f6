package fetch

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"porthole/internal/fault"
)

func TestGate(t *testing.T) {
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI) })
	plain, secure := httptest.NewServer(echo), httptest.NewTLSServer(echo)
	defer plain.Close()
	defer secure.Close()
	c, err := New(Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	for _, grant := range []string{"", plain.URL, secure.URL} {
		g, err := c.OpenGate(grant)
		if err != nil {
			t.Fatal(err)
		}
		defer g.Close()
		transport := secure.Client().Transport.(*http.Transport).Clone()
		transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: g.Address})
		for _, origin := range []string{plain.URL, secure.URL} {
			var body []byte
			if response, err := (&http.Client{Transport: transport}).Get(origin + "/a?b;c=%zz"); err == nil {
				body, _ = io.ReadAll(response.Body)
				response.Body.Close()
			}
			if reached := string(body) == "/a?b;c=%zz"; reached != (origin == grant) || fault.Is(g.Failure(origin), fault.PrivateAddress) == reached {
				t.Errorf("with grant %q, %s gave %q and %v", grant, origin, body, g.Failure(origin))
			}
		}
		if hops := g.Hops(); (len(hops) == 1) != (grant != "") {
			t.Errorf("with grant %q, the hops are %v", grant, hops)
		}
	}
}
