package rank

import (
	"cmp"
	"slices"

	"porthole/internal/forest"
	"porthole/internal/page"
)

// maxCandidates is how many lines the model scores. On a longer page the rest go by the blend.
const maxCandidates = 400

// Candidates are the lines worth scoring for a query, best first by a rough measure, with their features.
type Candidates struct {
	Lines    []int32
	Features *forest.Table

	signals *signals
}

// Candidates is exported for fitting.
func (x *Index) Candidates(text string) *Candidates {
	q := x.queryOf(text)
	c := &Candidates{signals: x.signalsOf(q)}
	c.Lines = x.bestByBlend(c.signals)
	c.Features = forest.NewTable(len(c.Lines))
	row := make(forest.Row, 0, 160)
	for place, n := range c.Lines {
		row = row[:0]
		c.signals.addMatch(&row, int(n), place)
		x.addPlace(&row, c.signals, int(n))
		x.addCues(&row, q, int(n))
		c.Features.Add(row)
	}
	return c
}

func (x *Index) bestByBlend(s *signals) []int32 {
	const opening = 8 // lines that are scored whatever they match, since they sum a page up
	var lines []int32
	var counts [256]int
	level := func(n int) int { return int(s.of[n][blend] / (s.best[blend] + tiny) * 255) }
	for n := range s.of {
		counts[level(n)]++
	}
	least, above := len(counts)-1, 0
	for ; least > 0 && above+counts[least] < maxCandidates; least-- {
		above += counts[least]
	}
	for n := range s.of {
		if level(n) == least && above < maxCandidates {
			above++
		} else if level(n) <= least && n >= opening {
			continue
		}
		lines = append(lines, int32(n))
	}
	slices.SortFunc(lines, func(a, b int32) int { return cmp.Or(cmp.Compare(s.of[b][blend], s.of[a][blend]), cmp.Compare(a, b)) })
	return lines
}

func (s *signals) addMatch(row *forest.Row, n, place int) {
	l := &s.of[n]
	row.Share(l[:]...)
	for i, value := range l {
		row.Share(value / (s.best[i] + tiny))
	}
	// Squares let a sum prefer one line with all the words to two with half each.
	for _, i := range [...]signal{lineExact, lineSoft, lineWide, lineRareWide, withHeadings, withNearbyWide, blockWide, blend} {
		ofBest := l[i] / (s.best[i] + tiny)
		row.Share(l[i]*l[i], ofBest*ofBest*ofBest)
	}
	row.Share(l[lineExact]*l[lineWide]*l[lineTerms], l[lineWide]*l[headingWide])
	for _, other := range [...]int{n - 2, n - 1, n + 1} {
		if other < 0 || other >= len(s.of) {
			row.Share(0, 0)
		} else {
			row.Share(s.of[other][lineWide]/(s.best[lineWide]+tiny), s.of[other][blend]/(s.best[blend]+tiny))
		}
	}
	row.Count(place)
	row.Share(s.best[lineSoft], s.best[withNearby], s.best[headingWide], s.absent)
}

func (x *Index) addPlace(row *forest.Row, s *signals, n int) {
	source, block, section := &x.page.Lines[n], x.blocks.of[n], x.sections.of[n]
	row.Count(n, len(x.lines), len(source.Text), len(x.wordsOf(n)),
		n-int(x.blocks.starts[block]), int(x.blocks.starts[block+1])-n, int(x.blocks.words[block]),
		n-int(x.sections.starts[section]), int(x.sections.words[section]), int(section), int(x.lines[n].linked))
	row.Share(float32(n) / float32(x.page.Main+1))
	row.Flag(n >= x.page.Main, source.Kind == page.Heading || source.Kind == page.Term, source.Kind == page.Prose)
	var rare, title int
	for _, id := range x.wordsOf(n) {
		if t := &x.terms[id]; !t.common && t.lines <= 2 {
			rare++
		} else if !t.common && t.inTitle {
			title++
		}
	}
	row.Count(rare, title, int(x.lines[n].names))
	row.Share(s.of[x.blocks.starts[block]][lineWide] / (s.best[lineWide] + tiny))
}

func (x *Index) addCues(row *forest.Row, q query, n int) {
	l := x.lines[n]
	for i := range cueCount {
		row.Flag(l.cues&(1<<i) != 0)
	}
	row.Flag(n > 0 && x.lines[n-1].cues&(asks|introduces) != 0)
	// For each kind of answer: whether it is wanted and here, and whether it is wanted and not.
	var has, lacks bool
	if q.want >= 0 {
		wanted := wants[q.want].cue
		has = l.cues&wanted != 0 || wanted == 0 && l.names > 0
		lacks = !has
	}
	for i := range wants {
		row.Flag(q.want == i && has)
	}
	row.Flag(has, lacks, q.isQuestion, q.isYesNo, q.hasThey, q.hasThey && l.cues&hasFirstPerson != 0)
	row.Count(len(q.terms))
}
