// Package window chooses lines of a Page and prints them within a budget of tokens.
package window

import (
	"strconv"
	"sync"
	"sync/atomic"

	"porthole/internal/page"
	"porthole/internal/rank"
	"porthole/internal/tokens"
)

// A Reader makes windows of one page, and keeps what it works out. It is safe for concurrent use.
type Reader struct {
	Page *page.Page

	index         func() *rank.Index
	strict, loose func() *foldedText
	heading       func() heading
	costs         []atomic.Int32 // 0 until counted
	views         memo[viewKey, func() (View, error)]
	links         memo[int, string]
}

// NewReader does no work until a window needs it.
func NewReader(p *page.Page) *Reader {
	return &Reader{
		Page:    p,
		index:   sync.OnceValue(func() *rank.Index { return rank.NewIndex(p) }),
		strict:  sync.OnceValue(func() *foldedText { return foldPage(p, false) }),
		loose:   sync.OnceValue(func() *foldedText { return foldPage(p, true) }),
		heading: sync.OnceValue(func() heading { return headingOf(p) }),
		costs:   make([]atomic.Int32, len(p.Lines)),
	}
}

// Rank says how likely each line is to answer a query.
func (r *Reader) Rank(query string) rank.Ranking { return r.index().Rank(query) }

// A Line is a line as a window shows it.
type Line struct {
	Number int
	Text   string
}

func (l Line) labelled() string { return "L" + strconv.Itoa(l.Number) + ": " + l.Text + "\n" }

func (r *Reader) line(n int) Line { return Line{n, r.Page.Lines[n].Marked()} }

// cost returns the tokens of line n with its label. No token spans two lines, so costs add up exactly.
func (r *Reader) cost(n int) int {
	cost := r.costs[n].Load()
	if cost == 0 {
		cost = int32(tokens.Count(r.line(n).labelled()))
		r.costs[n].Store(cost)
	}
	return int(cost)
}
