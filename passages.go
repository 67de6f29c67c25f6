package porthole

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"porthole/internal/page"
)

// Passages cites up to count lines of a page that are likely to answer a query, best first. It
// gives none if nothing matches the query well.
func (b *Browser) Passages(ctx context.Context, ref, query string, count int) (passages []*Citation, err error) {
	const leastShare = 0.2 // of the best line's chance
	v, err := b.visitNamed(ctx, ref, way{offline: true})
	if err = cmp.Or(err, checkWords("query", query, 0)); err != nil {
		return nil, err
	}
	ranking := v.Rank(query)
	var best []int
	for n, line := range v.Page.Lines {
		if !ranking.Weak && line.Kind != page.Heading && line.Kind != page.HeaderRow {
			best = append(best, n)
		}
	}
	slices.SortStableFunc(best, func(m, n int) int { return cmp.Compare(ranking.Chances[n], ranking.Chances[m]) })
	for _, n := range best[:min(len(best), count)] {
		if ranking.Chances[n] < leastShare*ranking.Chances[best[0]] {
			break
		}
		c, err := b.Cite(ctx, CiteRequest{Ref: v.view.Ref(), Lines: strconv.Itoa(n)})
		if err != nil {
			return passages, err
		}
		passages = append(passages, c)
	}
	return passages, nil
}
