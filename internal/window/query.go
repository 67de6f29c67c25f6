package window

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"porthole/internal/fault"
	"porthole/internal/rank"
	"porthole/internal/tokens"
)

// Sureness is how much of the chance that is left a part must hold to end before it is full.
var Sureness = 0.97

// CostPower is temporary.
var CostPower = 1.0

const (
	// maxMisfits is how many lines may fail to fit before a part counts as full.
	maxMisfits = 6
	// maxEchoedQuery is the longest query, in tokens, that a last line repeats.
	maxEchoedQuery = 20
	// labelBytes is about what a line's label costs, in bytes of text.
	labelBytes = 20
)

// A Query asks for the lines that best answer it.
type Query struct {
	Text string
	// Part counts from 1.
	Part int
	// Hit is the search result that the query came with, if the caller did not give it.
	Hit string
}

// For returns one part of the lines that answer a query, best first. A part depends only on the
// page, the query's text and the size.
func (r *Reader) For(q Query, size int) (View, error) {
	return r.ForRanking(r.Rank(q.Text), q, size)
}

// ForRanking is For with the ranking given.
func (r *Reader) ForRanking(ranking rank.Ranking, q Query, size int) (View, error) {
	quoted := strconv.Quote(q.Text)
	echo := min(tokens.Count(quoted), maxEchoedQuery+1)
	parts := r.newParts(ranking.Chances)
	var p *packer
	for part := 1; part <= q.Part; part++ {
		if len(parts.queue) == 0 {
			return View{}, fault.New(fault.BadRequest, "every line has been shown, so try another page", "this query has %s", count(part-1, "part", "parts"))
		}
		p = r.newPacker(size, min(echo, maxEchoedQuery))
		parts.fill(p)
	}
	v := View{Lines: p.lines, Summary: count(len(r.Page.Lines), "line", "lines")}
	if ranking.Weak {
		v.Summary += "; nothing matches the query well"
	}
	switch {
	case len(parts.queue) == 0:
		v.Summary += "; all shown"
	case q.Hit == "":
		v.Next = fmt.Sprintf("same query, part=%d", q.Part+1)
	case echo <= maxEchoedQuery:
		v.Next = fmt.Sprintf("query=%s, part=%d", quoted, q.Part+1)
	default:
		v.Next = fmt.Sprintf("open %s, part=%d", q.Hit, q.Part+1)
	}
	return v, nil
}

// parts deals a page's lines out, best first.
type parts struct {
	chances []float32
	queue   []int32 // lines not yet shown
	shown   []bool
	left    float64 // their chances, summed
	dealt   int
}

// newParts orders lines by chance for each token. Bytes stand in for tokens, which are slow to count.
func (r *Reader) newParts(chances []float32) *parts {
	s := &parts{chances: chances, queue: make([]int32, len(chances)), shown: make([]bool, len(chances))}
	worth := make([]float32, len(chances))
	for n, chance := range chances {
		s.queue[n], s.left = int32(n), s.left+float64(chance)
		worth[n] = chance / float32(len(r.Page.Lines[n].Text)+labelBytes)
	}
	slices.SortFunc(s.queue, func(a, b int32) int { return cmp.Or(cmp.Compare(worth[b], worth[a]), cmp.Compare(a, b)) })
	return s
}

func (s *parts) fill(p *packer) {
	enough := s.left * (1 - Sureness)
	if s.dealt++; s.dealt > 1 {
		enough = -1 // the ranker was wrong once
	}
	var misfits []int32
	counted := 0
	for len(s.queue) > 0 && len(misfits) < maxMisfits && (len(p.lines) == 0 || s.left > enough) {
		n := s.queue[0]
		s.queue = s.queue[1:]
		if !s.shown[n] && !p.add(int(n)) {
			misfits = append(misfits, n)
		}
		for ; counted < len(p.lines); counted++ {
			if n := p.lines[counted].Number; p.whole[n] {
				s.markShown(n)
			}
		}
		if p.whole[int(n)] {
			s.markShown(int(n))
		}
	}
	misfits = slices.DeleteFunc(misfits, func(n int32) bool { return s.shown[n] })
	s.queue = append(misfits, s.queue...)
	for len(s.queue) > 0 && s.shown[s.queue[0]] {
		s.queue = s.queue[1:]
	}
}

func (s *parts) markShown(n int) {
	if !s.shown[n] {
		s.shown[n], s.left = true, s.left-float64(s.chances[n])
	}
}
