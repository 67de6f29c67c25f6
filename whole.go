package porthole

import (
	"context"

	"porthole/internal/page"
)

// A Whole is a stored page, for an interface that cuts it into windows of another form.
type Whole struct {
	Ref  string
	Page *page.Page
	// Show counts lines against the page cap, and fails unless all of them may be shown.
	Show func(ctx context.Context, lines []page.Line) error
}

// Whole returns the page of a target, which is as in OpenRequest.
func (b *Browser) Whole(ctx context.Context, target string, fresh bool) (*Whole, error) {
	v, err := b.visitNamed(ctx, target, way{fresh: fresh})
	if err != nil {
		return nil, err
	}
	return &Whole{Ref: v.view.Ref(), Page: v.Page, Show: func(ctx context.Context, lines []page.Line) error { return b.capWhole(ctx, v, lines) }}, nil
}
