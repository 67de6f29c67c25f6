package porthole

import (
	"context"

	"porthole/internal/window"
)

// SearchOptions choose the back ends of Search.
type SearchOptions struct{}

func searchOptionsFrom(func(string) string) (SearchOptions, error) { return SearchOptions{}, nil }

// queryOfHit returns the query that found a search result, if the request opens one and gives neither query nor line.
func (b *Browser) queryOfHit(context.Context, OpenRequest) (window.Query, error) {
	return window.Query{}, nil
}
