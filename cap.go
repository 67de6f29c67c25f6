package porthole

import (
	"context"
	"hash/fnv"
	"slices"
	"strings"

	"porthole/internal/fault"
	"porthole/internal/page"
	"porthole/internal/store"
	"porthole/internal/tokens"
	"porthole/internal/window"
)

// charge counts lines against the page cap, and reports which may be shown. It goes by their text
// and by the URL less its query, so that neither a refetch nor "?again" starts the count anew.
func (b *Browser) charge(ctx context.Context, v *visit, lines []page.Line, whole bool) ([]bool, error) {
	charges := make([]store.Charge, len(lines))
	for i, line := range lines {
		text, hash := line.Plain(), fnv.New64a()
		hash.Write([]byte(text))
		charges[i] = store.Charge{Hash: int64(hash.Sum64()), Tokens: tokens.Count(text)}
	}
	url, _, _ := strings.Cut(v.Page.URL, "?")
	allowed, err := v.store.Charge(ctx, b.owner, url+" "+v.Page.Title, charges, b.options.PageCap, whole)
	if err == nil && len(lines) > 0 && !slices.Contains(allowed, true) {
		err = fault.New(fault.PageCapReached, "use the lines already shown, or another source",
			"no more than %d tokens of one page may be shown", b.options.PageCap)
	}
	return allowed, err
}

// capWhole refuses lines unless all may be shown.
func (b *Browser) capWhole(ctx context.Context, v *visit, lines []page.Line) error {
	if b.options.PageCap == 0 {
		return nil
	}
	_, err := b.charge(ctx, v, lines, true)
	return err
}

// capView keeps as many of a view's best lines as may be shown.
func (b *Browser) capView(ctx context.Context, v *visit, view window.View) (window.View, error) {
	if b.options.PageCap == 0 {
		return view, nil
	}
	lines := make([]page.Line, len(view.Lines))
	for i, line := range view.Lines {
		lines[i] = v.Page.Lines[line.Number]
	}
	allowed, err := b.charge(ctx, v, lines, false)
	if err != nil || !slices.Contains(allowed, false) {
		return view, err
	}
	capped := window.View{Summary: "cut short: no more of this page may be shown"}
	for i, line := range view.Lines {
		if allowed[i] {
			capped.Lines = append(capped.Lines, line)
		}
	}
	return capped, nil
}
