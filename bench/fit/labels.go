package main

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"porthole/bench/internal/data"
	"porthole/internal/content"
	"porthole/internal/extract"
	"porthole/internal/page"
)

// A labelledPage is a page whose blocks are known to be main content or not.
type labelledPage struct {
	*content.Page
	set   string
	truth data.Truth
	fold  int
	// labels holds the share of each block that is main content; weights, how much each counts.
	labels, weights []float32
	texts           []string
}

func labelledPages(sets string) iter.Seq[labelledPage] {
	return func(yield func(labelledPage) bool) {
		for _, set := range []string{"web", "world"} {
			folder := filepath.Join(sets, set)
			for _, truth := range data.Rows[data.Truth](folder, "truth") {
				c := data.Must(extract.Content(context.Background(), data.Source(folder, truth.ID)))
				p := labelledPage{Page: c, set: set, truth: truth, fold: foldOf(truth.URL)}
				p.labels, p.weights = make([]float32, len(c.Blocks)), make([]float32, len(c.Blocks))
				for _, b := range c.Blocks {
					p.texts = append(p.texts, page.Text([]page.Line{{Text: b.Text}}))
				}
				if set == "web" {
					p.labelByText()
				} else {
					p.labelBySnippets()
				}
				if !yield(p) {
					return
				}
			}
		}
	}
}

// labelByText matches runs of four words with the true text, across the edges of blocks. Where the
// page has a block more often than the truth does, those among other main blocks win.
func (p *labelledPage) labelByText() {
	const run = 4
	truth, runs, lines := data.Words(p.truth.Main), map[string]int{}, map[string]bool{}
	for i := range truth {
		for n := 1; n <= run && i+n <= len(truth); n++ {
			runs[strings.Join(truth[i:i+n], " ")]++
		}
	}
	for line := range strings.FieldsFuncSeq(p.truth.Main, func(r rune) bool { return r == '\n' || r == '|' }) {
		lines[strings.Join(data.Words(line), " ")] = true
	}
	var all []string
	starts := []int{0}
	for _, text := range p.texts {
		all = append(all, data.Words(text)...)
		starts = append(starts, len(all))
	}
	covered := make([]float32, len(all))
	for i := 0; i+run <= len(all); i++ {
		if runs[strings.Join(all[i:i+run], " ")] > 0 {
			copy(covered[i:], []float32{1, 1, 1, 1})
		}
	}
	mean := func(from, to int) (sum float32) {
		for _, c := range covered[max(from, 0):min(to, len(all))] {
			sum += c
		}
		return sum / float32(max(to-from, 1))
	}
	order, support := make([]int, len(p.texts)), make([]float32, len(p.texts))
	for i := range order {
		order[i], support[i] = i, mean(starts[i]-3, starts[i+1]+3)+mean(starts[i]-40, starts[i+1]+40)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(support[b], support[a]) })
	used, found := map[string]int{}, float32(0)
	for _, i := range order {
		words := all[starts[i]:starts[i+1]]
		whole, label := strings.Join(words, " "), mean(starts[i], starts[i+1])
		if lines[whole] && whole != "" {
			label = 1
		}
		if used[whole] >= max(1, runs[strings.Join(words[:min(run, len(words))], " ")]) {
			label = 0
		}
		used[whole]++
		p.labels[i], found = label, found+label*float32(len(words))
	}
	if found < 0.4*float32(len(truth)) || len(truth) == 0 { // the truth is of text that the HTML does not hold
		return
	}
	// A word moves F1 by one over the length of the truth and of what is chosen, here taken to be half the page.
	for i := range p.weights {
		if words := starts[i+1] - starts[i]; words > 0 {
			p.weights[i] = min(2*float32(words+1)/float32(len(truth)+len(all)/2+50), 0.2)
		}
	}
	p.ignoreCutEnd()
}

// ignoreCutEnd gives no weight to the end of a long text whose truth stops early: a model that
// learned from it would drop the ends of documents.
func (p *labelledPage) ignoreCutEnd() {
	const leastProse, leastCut = 120, 2500 // letters
	kindOf := func(i int) (kind string) {
		for box, up := p.Blocks[i].Box, 0; up < 3; box, up = p.Boxes[box].Parent, up+1 {
			kind += fmt.Sprint(p.Boxes[box].Node.Data, slices.Collect(content.Names(p.Boxes[box].Node)))
		}
		return kind
	}
	last, mainKinds := 0, map[string]int{}
	for i, b := range p.Blocks {
		if p.labels[i] > 0.5 && b.Size > leastProse {
			last = i
			mainKinds[kindOf(i)]++
		}
	}
	end, cut := last, int32(0)
	for i := last + 1; i < len(p.Blocks); i++ {
		if p.Blocks[i].Size > leastProse && mainKinds[kindOf(i)] >= 3 {
			end, cut = i, cut+p.Blocks[i].Size
		}
	}
	if cut > leastCut {
		clear(p.weights[last+1 : end+1])
	}
}

// labelBySnippets labels the few blocks that hold a snippet.
func (p *labelledPage) labelBySnippets() {
	const snippetWeight = 0.05
	for label, snippets := range [][]string{p.truth.Without, p.truth.With} {
		for _, snippet := range snippets {
			var holders []int
			for i, text := range p.texts {
				if strings.Contains(text, data.Squash(snippet)) {
					holders = append(holders, i)
				}
			}
			if label == 1 && len(holders) > 1 { // any one of them will do, so none is sure
				continue
			}
			for _, i := range holders {
				p.labels[i], p.weights[i] = float32(label), snippetWeight/float32(len(holders))
			}
		}
	}
}
