package fetch

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"porthole/internal/fault"
)

func compress(format, body string) string {
	var out bytes.Buffer
	var w io.WriteCloser
	switch format {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "deflate":
		w = zlib.NewWriter(&out)
	case "bare":
		w, _ = flate.NewWriter(&out, 1)
	case "br":
		w = brotli.NewWriterLevel(&out, 1)
	case "zstd":
		w, _ = zstd.NewWriter(&out)
	}
	_, _ = io.WriteString(w, body)
	_ = w.Close()
	return out.String()
}

func serveEncoded(t *testing.T, encoding, body string) Request {
	return Request{URL: newSite(t, routes{"/": reply(http.StatusOK, body, "Content-Encoding", encoding)}).URL}
}

func TestEncodings(t *testing.T) {
	const page = "High water is at 06:40."
	c := newClient(t, Config{})
	for _, tc := range []struct{ encoding, sent, want string }{
		{"gzip", compress("gzip", page), page},
		{"GZIP", compress("gzip", page) + "<!-- served in 3 ms -->", page},
		{"gzip", compress("gzip", page) + "\n", page},
		{"gzip", compress("gzip", page) + compress("gzip", "") + compress("gzip", page), page + page},
		{"deflate", compress("deflate", page), page},
		{"deflate", compress("bare", page), page},
		{"br", compress("br", page), page},
		{"zstd", compress("zstd", page), page},
		{"gzip, br", compress("br", compress("gzip", page)), page},
		{"utf-8", page, page},
		{"gzip", "", ""},
	} {
		if resp := get(t, c, serveEncoded(t, tc.encoding, tc.sent)); string(resp.Body) != tc.want || resp.Cut != "" {
			t.Errorf("%s: got %q, cut %q", tc.encoding, resp.Body, resp.Cut)
		}
	}
	getFails(t, c, serveEncoded(t, "gzip", page), fault.Network, "gzip")
	getFails(t, c, serveEncoded(t, "br, br, br", compress("br", compress("br", compress("br", page)))), fault.Network, "too many times")
}

func TestTruncatedStreamIsNeverWhole(t *testing.T) {
	var page strings.Builder
	for i := range 50000 {
		page.WriteString(strconv.Itoa(i * i))
	}
	c := newClient(t, Config{})
	for _, format := range []string{"gzip", "deflate", "br", "zstd"} {
		sent := compress(format, page.String())
		if resp, err := c.Get(t.Context(), serveEncoded(t, format, sent[:len(sent)/2])); err == nil && resp.Cut == "" {
			t.Errorf("%s: %d of %d bytes passed as whole", format, len(resp.Body), page.Len())
		}
	}
}

func TestSizeLimits(t *testing.T) {
	huge := strings.Repeat("a", MaxBody+1)
	c := newClient(t, Config{})
	for _, format := range []string{"gzip", "br", "zstd"} {
		getFails(t, c, serveEncoded(t, format, compress(format, huge)), fault.TooLarge, "32 MiB")
	}
	s := newSite(t, routes{
		"/declared": reply(http.StatusOK, "", "Content-Length", strconv.Itoa(len(huge))),
		"/chunked":  text(huge),
		"/fits":     text(huge[1:]),
		"/error":    reply(http.StatusForbidden, huge),
	})
	getFails(t, c, Request{URL: s.URL + "/declared"}, fault.TooLarge, "")
	getFails(t, c, Request{URL: s.URL + "/chunked"}, fault.TooLarge, "")
	for path, want := range map[string]int{"/fits": MaxBody, "/error": maxErrorBody} {
		if resp := get(t, c, Request{URL: s.URL + path}); len(resp.Body) != want {
			t.Errorf("%s: got %d bytes, want %d", path, len(resp.Body), want)
		}
	}
}

func TestCutBodies(t *testing.T) {
	stall := func(start http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			start(w, r)
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		}
	}
	s := newSite(t, routes{
		"/lost":  reply(http.StatusOK, "start", "Content-Length", "100"),
		"/slow":  stall(text("start")),
		"/moved": stall(redirect("/lost")),
	})
	c := newClient(t, Config{Timeout: time.Second})
	for path, why := range map[string]string{"/lost": "connection was lost", "/moved": "connection was lost", "/slow": "time limit"} {
		if resp := get(t, c, Request{URL: s.URL + path}); string(resp.Body) != "start" || !strings.Contains(resp.Cut, why) {
			t.Errorf("%s: got %q, cut %q", path, resp.Body, resp.Cut)
		}
	}
}
