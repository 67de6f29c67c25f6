// Package rank says how likely each line of a page is to answer a query.
package rank

import (
	_ "embed"
	"math"
	"slices"
	"sync"

	"porthole/internal/forest"
)

//go:embed ranker.bin
var rankerFile []byte

var ranker = sync.OnceValue(func() *forest.Forest { return forest.Load(rankerFile) })

// A match is weak if no passage has this share of the query's weight, and no line this chance.
const weakMatch, weakChance = 0.38, 0.3

// A Ranking is the lines' chances of holding the answer.
type Ranking struct {
	// Chances has one for each line. They sum to 1.
	Chances []float32
	// Weak is set when nothing on the page matches well.
	Weak bool
	// Missing holds the names in the query that are not on the page.
	Missing []string
}

// Rank scores the page's lines for a query.
func (x *Index) Rank(query string) Ranking { return x.RankWith(ranker(), query) }

// RankWith is Rank with another model, to judge one on pages that it was not fitted on.
func (x *Index) RankWith(model *forest.Forest, query string) Ranking {
	c := x.Candidates(query)
	scores := model.Score(c.Features)
	top := slices.Max(scores)
	for i, score := range scores {
		scores[i] = float32(math.Exp(float64(score - top)))
	}
	// A line that was not scored gets less than the last ones that were.
	var floor, sum float32
	tail := scores[len(scores)*3/4:]
	for _, score := range tail {
		floor += score / float32(len(tail))
	}
	r := Ranking{Chances: make([]float32, len(x.lines)), Missing: c.signals.missing}
	last := c.signals.of[c.Lines[len(c.Lines)*3/4]][blend] + tiny
	for n := range r.Chances {
		share := min(c.signals.of[n][blend]/last, 1)
		r.Chances[n] = floor * (0.01 + share*share) / 2 * min(float32(len(x.page.Lines[n].Text))/100, 1)
	}
	for i, n := range c.Lines {
		r.Chances[n] = scores[i]
	}
	for _, chance := range r.Chances {
		sum += chance
	}
	for n := range r.Chances {
		r.Chances[n] /= sum
	}
	best := c.signals.best[withNearbyWide]
	r.Weak = best < weakMatch/2 || best < weakMatch && slices.Max(r.Chances) < weakChance
	return r
}
