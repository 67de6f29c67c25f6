package fetch

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// MaxBody is the most bytes a body may have, as sent and as decoded.
const MaxBody = 32 << 20

const (
	wholeBody     = MaxBody + 1 // a limit at which readBody refuses rather than stops
	maxErrorBody  = 256 << 10   // enough to tell a bot challenge from a plain error
	maxEncodings  = 2
	maxZstdWindow = 8 << 20 // RFC 9659; brotli's format stops at 16 MiB
)

var errEncodings = errors.New("the body is compressed too many times over")

// readBody gives up to limit decoded bytes. If the body breaks off after giving
// some, or after an error status, cut says why and there is no error.
func readBody(ctx context.Context, resp *http.Response, limit int64) (body []byte, cut string, err error) {
	success := resp.StatusCode/100 == 2
	if !success {
		limit = min(limit, maxErrorBody)
	}
	if limit == wholeBody && resp.ContentLength > MaxBody {
		return nil, "", &http.MaxBytesError{Limit: MaxBody}
	}
	body, err = decode(resp, limit)
	switch {
	case err == nil:
		return body, "", nil
	case errors.Is(ctx.Err(), context.Canceled), success && (len(body) == 0 || isA[*http.MaxBytesError](err)):
		return nil, "", err
	case ctx.Err() != nil:
		return body, "the time limit was reached", nil //nolint:nilerr // what did come is worth having
	}
	return body, cause(err), nil
}

// decode undoes Content-Encoding, passing over unknown names as browsers do.
// Every layer is capped, since a bomb may sit in any of them.
func decode(resp *http.Response, limit int64) ([]byte, error) {
	r := http.MaxBytesReader(nil, resp.Body, MaxBody)
	names := strings.Split(strings.Join(resp.Header.Values("Content-Encoding"), ","), ",")
	layers := 0
	for _, name := range slices.Backward(names) {
		open, ok := decoders[strings.ToLower(strings.TrimSpace(name))]
		if !ok {
			continue
		}
		if layers++; layers > maxEncodings {
			return nil, errEncodings
		}
		encoded := bufio.NewReader(r)
		if _, err := encoded.Peek(1); errors.Is(err, io.EOF) {
			return nil, nil // servers label empty bodies too
		} else if err != nil {
			return nil, err
		}
		decoder, err := open(encoded)
		if err != nil {
			return nil, err
		}
		defer func() { _ = decoder.Close() }()
		r = http.MaxBytesReader(nil, decoder, MaxBody)
	}
	return io.ReadAll(io.LimitReader(r, limit))
}

var decoders = map[string]func(*bufio.Reader) (io.ReadCloser, error){
	"gzip": openGzip, "x-gzip": openGzip, "deflate": openDeflate, "br": openBrotli, "zstd": openZstd,
}

func openGzip(r *bufio.Reader) (io.ReadCloser, error) {
	first, err := gzip.NewReader(r)
	return gzipMembers{first, r}, err
}

// gzipMembers reads gzip streams that follow one another, and ignores the stray
// bytes that some servers print after the last.
type gzipMembers struct {
	member *gzip.Reader
	source *bufio.Reader
}

func (g gzipMembers) Read(p []byte) (int, error) {
	g.member.Multistream(false)
	n, err := g.member.Read(p)
	if errors.Is(err, io.EOF) {
		if magic, _ := g.source.Peek(2); string(magic) == "\x1f\x8b" {
			err = g.member.Reset(g.source)
		}
	}
	return n, err
}

func (g gzipMembers) Close() error { return g.member.Close() }

// openDeflate also takes the bare stream that some servers send in place of
// zlib (RFC 9110, section 8.4.1.2).
func openDeflate(r *bufio.Reader) (io.ReadCloser, error) {
	if h, err := r.Peek(2); err == nil && h[0]&0x0f == 8 && (int(h[0])<<8|int(h[1]))%31 == 0 {
		return zlib.NewReader(r)
	}
	return flate.NewReader(r), nil
}

func openBrotli(r *bufio.Reader) (io.ReadCloser, error) {
	return io.NopCloser(brotli.NewReader(r)), nil
}

func openZstd(r *bufio.Reader) (io.ReadCloser, error) {
	d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	if err != nil {
		return nil, err
	}
	return d.IOReadCloser(), nil
}

// drain reads a small, prompt body to its end, so that its connection can be reused.
func drain(body io.ReadCloser) {
	timer := time.AfterFunc(50*time.Millisecond, func() { _ = body.Close() })
	defer timer.Stop()
	_, _ = io.CopyN(io.Discard, body, 16<<10)
}
