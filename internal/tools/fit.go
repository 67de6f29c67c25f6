package tools

import (
	"context"

	"porthole"
)

// Fit checks JSON arguments against the schema, and returns them as the schema has them.
func (t Tool) Fit(ctx context.Context, arguments []byte) ([]byte, error) {
	t.run = func(_ context.Context, _ *porthole.Browser, fitted []byte) (string, error) {
		return string(fitted), nil
	}
	fitted, err := t.Call(ctx, nil, arguments)
	return []byte(fitted), err
}
