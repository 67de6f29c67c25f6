package load

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"porthole/internal/extract"
	"porthole/internal/fault"
	"porthole/internal/fetch"
	"porthole/internal/page"
)

// ErrFileRefused is the answer to a caller with no right to local files.
var ErrFileRefused error = fault.New(fault.FileRefused, "use an http or https URL", "local files open only from the command line")

// FileOf returns the path and fragment of a file: URL.
func FileOf(address string) (path, fragment string, ok bool) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "file" || u.Host != "" && u.Host != "localhost" {
		return "", "", false
	}
	if path = u.Path; filepath.VolumeName(strings.TrimPrefix(path, "/")) != "" {
		path = path[1:]
	}
	return filepath.FromSlash(path), u.EscapedFragment(), true
}

// File extracts a local file. It needs no store.
func File(ctx context.Context, path string) (*page.Page, error) {
	body, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.NotFound, "check the name, or give a URL", "there is no file %q", path)
	} else if err != nil {
		return nil, fault.New(fault.BadRequest, "give a file that you can read", "%q cannot be read: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	if len(body) > fetch.MaxBody {
		return nil, fault.New(fault.TooLarge, "split it into smaller files", "%q is larger than %d MB", path, fetch.MaxBody>>20)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return extract.Page(ctx, extract.Source{URL: address.String(), ContentType: extract.TypeOfFile(filepath.Ext(path)), Body: body})
}

// readFile reads one byte past the limit at most.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var body bytes.Buffer
	if info, err := file.Stat(); err == nil {
		body.Grow(int(min(info.Size(), fetch.MaxBody)) + 2*bytes.MinRead)
	}
	_, err = body.ReadFrom(io.LimitReader(file, fetch.MaxBody+1))
	return body.Bytes(), err
}
