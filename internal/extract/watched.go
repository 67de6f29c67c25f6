package extract

import (
	"context"
	"io"
)

// A watchedReader stops a parser at the deadline.
type watchedReader struct {
	ctx  context.Context //nolint:containedctx // io.Reader has no other way to take one
	rest []byte
}

func (r *watchedReader) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		return 0, io.EOF
	}
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
