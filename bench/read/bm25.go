//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"porthole"
	"porthole/bench/internal/data"
	"porthole/internal/extract"
	"porthole/internal/tokens"
	"porthole/internal/words"
)

const (
	k1, lengthWeight = 1.2, 0.75
	windowTokens     = 512
)

// terms are words in lower case, with no stems and no stop list. Scripts without spaces give short pieces.
func terms(text string) (all []string) {
	for _, word := range words.All(text) {
		all = append(all, strings.ToLower(word))
	}
	return all
}

// A bm25 ranks Porthole's own lines, each as a document.
type bm25 struct {
	heading string
	lines   []porthole.Line
	lengths []float64
	mean    float64
	// counts has each term's count by line.
	counts map[string]map[int]float64
}

func newBM25(set, id string) *bm25 {
	x := &bm25{counts: map[string]map[int]float64{}}
	p, err := extract.Page(context.Background(), data.Source(set, id))
	if err != nil {
		return x
	}
	x.heading = fmt.Sprintf("turn0view0 %s\n%s\n", tokens.Cut(p.Title, windowTokens/16), p.URL)
	for n, line := range p.Lines {
		all := terms(line.Plain())
		for _, term := range all {
			if x.counts[term] == nil {
				x.counts[term] = map[int]float64{}
			}
			x.counts[term][n]++
		}
		x.lines, x.lengths = append(x.lines, porthole.Line{Number: n, Text: line.Marked()}), append(x.lengths, float64(len(all)))
		x.mean += float64(len(all)) / float64(len(p.Lines))
	}
	return x
}

// rank returns all lines, best first, and ties in page order.
func (x *bm25) rank(query string) []porthole.Line {
	scores := make([]float64, len(x.lines))
	for _, term := range slices.Compact(slices.Sorted(slices.Values(terms(query)))) {
		rarity := math.Log(float64(len(x.lines)+1) / (float64(len(x.counts[term])) + 0.5))
		for n, count := range x.counts[term] {
			scores[n] += rarity * count * (k1 + 1) / (count + k1*(1-lengthWeight+lengthWeight*x.lengths[n]/x.mean))
		}
	}
	return slices.SortedStableFunc(slices.Values(x.lines), func(a, b porthole.Line) int { return cmp.Compare(scores[b.Number], scores[a.Number]) })
}

// window takes lines from the front while they fit, in the frame of Porthole's replies.
func (x *bm25) window(ranked []porthole.Line, part int) (r reply) {
	footer := fmt.Sprintf("-- %d lines; more: same query, part=%d", len(x.lines), part+1)
	r.text = x.heading
	size := tokens.Count(x.heading + footer)
	for _, line := range ranked {
		labelled := fmt.Sprintf("L%d: %s\n", line.Number, line.Text)
		if size += tokens.Count(labelled); size > windowTokens && len(r.lines) > 0 {
			break
		}
		r.text, r.lines = r.text+labelled, append(r.lines, line)
	}
	r.text += footer
	return r
}

func askBM25(set string, questions []data.Question) (costs []cost) {
	var x *bm25
	for i, q := range questions {
		if i == 0 || q.Page != questions[i-1].Page {
			x = newBM25(set, q.Page)
		}
		ranked := x.rank(q.Question)
		costs = append(costs, readParts(q, func(part int) reply {
			r := x.window(ranked, part)
			ranked = ranked[len(r.lines):]
			return r
		}))
	}
	return costs
}
