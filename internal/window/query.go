package window

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"porthole/internal/fault"
	"porthole/internal/rank"
	"porthole/internal/tokens"
)

const (
	// The first part ends at a line with less chance than this for each of its tokens: one call in a
	// hundred saved is worth 45 tokens. Later parts are full, since the ranker was wrong once.
	leastWorth = 1.0 / 4500
	// maxMisfits is how many lines may fail to fit before a part counts as full.
	maxMisfits = 6
	// maxEchoedQuery is the longest query, in tokens, that a last line repeats.
	maxEchoedQuery = 20
	// maxMissing is in tokens.
	maxMissing = 8
	// lookAhead is how many of the next lines may go first because their heading is already shown.
	lookAhead = 64
	// labelBytes is what any line costs, in bytes of text: its label, and a margin since bytes are a rough measure.
	labelBytes = 36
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
	return r.view(viewKey{query: q, size: size}, func() (View, error) { return r.ForRanking(r.Rank(q.Text), q, size) })
}

// ForRanking is For with the ranking given.
func (r *Reader) ForRanking(ranking rank.Ranking, q Query, size int) (View, error) {
	quoted := strconv.Quote(q.Text)
	echo := min(tokens.Count(quoted), maxEchoedQuery+1)
	v := View{Summary: count(len(r.Page.Lines), "line", "lines")}
	if ranking.Weak {
		v.Summary += "; nothing matches the query well"
	}
	if len(ranking.Missing) > 0 {
		v.Summary += "; not on this page: " + tokens.Cut(strings.Join(ranking.Missing, ", "), maxMissing)
	}
	// The last line has room for any of its forms, so that the lines do not depend on which it takes.
	const longestHit = 9
	footer := tokens.Count("-- "+v.Summary+"; more: query=, part=999999") + max(min(echo, maxEchoedQuery), longestHit)
	parts := r.newParts(ranking.Chances)
	var p *packer
	for part := 1; part <= q.Part; part++ {
		if parts.done() {
			return View{}, fault.New(fault.BadRequest, "every line has been shown, so try another page", "this query has %s", count(part-1, "part", "parts"))
		}
		p = r.newPacker(size, footer-footerRoom)
		parts.fill(p, part == 1)
	}
	v.Lines = p.lines
	switch {
	case parts.done():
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
	// queue[next:] holds the lines not yet dealt, and some that came along with others.
	queue []int32
	next  int
	shown []bool
}

// newParts orders lines by chance for each token. Bytes stand in for tokens, which are slow to count.
func (r *Reader) newParts(chances []float32) *parts {
	s := &parts{chances: chances, queue: make([]int32, len(chances)), shown: make([]bool, len(chances))}
	keys := make([]uint64, len(chances))
	for n, chance := range chances {
		// Positive floats sort as their bits do.
		keys[n] = uint64(^math.Float32bits(chance/r.bytes(n)))<<32 | uint64(n)
	}
	slices.Sort(keys)
	for i, key := range keys {
		s.queue[i] = int32(key)
	}
	return s
}

func (r *Reader) bytes(n int) float32 { return float32(len(r.Page.Lines[n].Text) + labelBytes) }

// promoteBest moves to the front the line that is worth most in this window, with the heading that it would bring.
func (s *parts) promoteBest(p *packer) {
	ahead := s.queue[s.next:min(s.next+lookAhead, len(s.queue))]
	best, most := 0, float32(0)
	for i, n := range ahead {
		size := p.bytes(int(n))
		if s.chances[n]/size <= most {
			break
		}
		if heading, ok := p.Page.HeadingOf(int(n)); ok && p.Page.Lines[heading].Text != p.Page.Title {
			if _, shown := p.at[heading]; !shown {
				size += p.bytes(heading)
			}
		}
		if worth := s.chances[n] / size; worth > most {
			best, most = i, worth
		}
	}
	n := ahead[best]
	copy(ahead[1:], ahead[:best])
	ahead[0] = n
}

func (s *parts) done() bool { return s.next == len(s.queue) }

// fill deals lines into a window until it is full, or if it may stop early, until they are not worth their tokens.
func (s *parts) fill(p *packer, mayStop bool) {
	var misfits []int32
	for ; !s.done() && len(misfits) < maxMisfits; s.next++ {
		s.promoteBest(p)
		n, before := s.queue[s.next], len(p.lines)
		if s.shown[n] {
			continue
		}
		if mayStop && before > 0 && s.chances[n] < leastWorth*float32(p.cost(int(n))) {
			break
		}
		if !p.add(int(n)) {
			misfits = append(misfits, n)
			continue
		}
		s.shown[n] = true
		for _, line := range p.lines[before:] {
			s.shown[line.Number] = s.shown[line.Number] || p.whole[line.Number]
		}
	}
	s.next -= len(misfits)
	copy(s.queue[s.next:], misfits)
	for !s.done() && s.shown[s.queue[s.next]] {
		s.next++
	}
}
