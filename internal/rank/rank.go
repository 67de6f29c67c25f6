// Package rank says how likely each line of a page is to answer a query.
package rank

import "porthole/internal/page"

// An Index is a page made ready for queries.
type Index struct{ p *page.Page }

// NewIndex reads a page's words.
func NewIndex(p *page.Page) *Index { return &Index{p} }

// A Ranking is the lines' chances of holding the answer.
type Ranking struct {
	Chances []float32
	Weak    bool
}

// Rank scores the lines.
func (x *Index) Rank(string) Ranking { return Ranking{Chances: make([]float32, len(x.p.Lines))} }
