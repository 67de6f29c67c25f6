package search

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"slices"

	"porthole/internal/store"
)

// A document's score is its BM25, and these shares of three signs that the query's words belong together in it.
const (
	pairShare    = 0.15 // neighbours in the query that are close in the text
	passageShare = 0.25 // the weight of the words in its best line, with that line's heading
	titleShare   = 0.1  // in its title
)

const (
	maxPairGap = 3 // words
	// weakCover is the share of a query's weight that a document must have to be a fair match.
	weakCover = 0.5
)

// A reading is what a document has of a query's terms. Sets of terms are bits, by their place.
type reading struct {
	length      float64
	counts      []float64
	pairs       map[[2]int]float64
	title, all  uint64
	bestPassage float64
}

type matcher struct {
	terms []*queryTerm
	// sieve has a bit for each term's hash, to pass quickly over the other words.
	sieve [16]uint64
	// before holds, for each term, the terms that it follows in the query.
	before []uint64
}

func newMatcher(terms []*queryTerm) *matcher {
	m := &matcher{terms: distinct(terms)}
	m.before = make([]uint64, len(m.terms))
	last := -1
	for _, t := range terms {
		m.sieve[t.hash>>6&15] |= 1 << (t.hash & 63)
		if place := slices.Index(m.terms, t); t.lists != nil {
			if last >= 0 && last != place {
				m.before[place] |= 1 << last
			}
			last = place
		}
	}
	return m
}

func (m *matcher) weightOf(set uint64) (weight float64) {
	for ; set != 0; set &= set - 1 {
		weight += m.terms[bits.TrailingZeros64(set)].weight
	}
	return weight
}

func (m *matcher) read(words []byte) reading {
	r := reading{counts: make([]float64, len(m.terms)), pairs: map[[2]int]float64{}}
	seenAt := make([]int, len(m.terms))
	var mark uint32
	var line, heading uint64
	for at := 0; at+4 <= len(words); at += 4 {
		hash := binary.LittleEndian.Uint32(words[at:])
		if hash < marks {
			if mark, line = hash, 0; mark != lineMark {
				heading = 0
			}
			continue
		}
		if mark != asideMark {
			r.length++
		}
		if m.sieve[hash>>6&15]&(1<<(hash&63)) == 0 {
			continue
		}
		place := slices.IndexFunc(m.terms, func(t *queryTerm) bool { return t.hash == hash })
		if place < 0 {
			continue
		}
		for set := m.before[place] & line; set != 0; set &= set - 1 {
			if other := bits.TrailingZeros64(set); at-seenAt[other] <= 4*maxPairGap {
				r.pairs[[2]int{other, place}] += worth[mark]
			}
		}
		line, r.all, seenAt[place] = line|1<<place, r.all|1<<place, at
		r.counts[place] += worth[mark]
		switch mark {
		case asideMark:
			continue
		case titleMark:
			r.title = line
		case headingMark:
			heading = line
		}
		r.bestPassage = max(r.bestPassage, m.weightOf(line|heading))
	}
	return r
}

func (m *matcher) score(r reading, usualLength float64) float64 {
	score := passageShare*r.bestPassage + titleShare*m.weightOf(r.title)
	for place, t := range m.terms {
		score += t.weight * strength(r.counts[place], r.length/usualLength)
		for set := m.before[place]; set != 0; set &= set - 1 {
			other := bits.TrailingZeros64(set)
			score += pairShare * min(t.weight, m.terms[other].weight) * strength(r.pairs[[2]int{other, place}], r.length/usualLength)
		}
	}
	return score
}

// rankDocuments orders documents by their words, and keeps one of those that have the same.
func rankDocuments(documents []store.Document, terms []*queryTerm) (hits []Hit) {
	m := newMatcher(terms)
	readings, usualLength := make([]reading, len(documents)), 1.0
	for i, d := range documents {
		readings[i] = m.read(d.Words)
		usualLength += readings[i].length / float64(len(documents))
	}
	order, scores := make([]int, len(documents)), make([]float64, len(documents))
	for i := range documents {
		order[i], scores[i] = i, m.score(readings[i], usualLength)
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), len(documents[a].URL)-len(documents[b].URL), cmp.Compare(documents[a].URL, documents[b].URL))
	})
	seen := map[[2]int]bool{}
	for _, i := range order {
		d := &documents[i]
		if same := [2]int{len(d.Words), int(crc32.ChecksumIEEE(d.Words))}; !seen[same] {
			seen[same] = true
			weak := m.weightOf(readings[i].all) < weakCover*m.weightOf(1<<len(m.terms)-1)
			hits = append(hits, Hit{URL: d.URL, Title: d.Title, Date: d.Published, Record: &d.Record, weak: weak})
		}
	}
	return hits
}
