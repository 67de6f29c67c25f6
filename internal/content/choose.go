package content

import (
	"os"
	"strconv"

	"porthole/internal/page"
)

// Env is temporary.
func Env(name string, otherwise float32) float32 {
	if v, err := strconv.ParseFloat(os.Getenv(name), 32); err == nil {
		return float32(v)
	}
	return otherwise
}

// choose turns chances into a choice, and then mends what a reader would find broken.
func (l *layout) choose(chances []float32) []bool {
	l.levelTables(chances)
	main, least := make([]bool, len(chances)), l.threshold(chances)
	for i, chance := range chances {
		main[i] = chance >= least
	}
	if Env("SHORT", 1) > 0 {
		l.keepShortPage(main, chances)
	}
	l.fillGaps(main, chances)
	if Env("HEAD", 1) > 0 {
		l.keepHeadings(main, chances)
	}
	return main
}

// levelTables gives all the rows of a table one chance, so that it stays whole.
func (l *layout) levelTables(chances []float32) {
	isRow := func(i int) bool { return l.Blocks[i].Kind == page.Row || l.Blocks[i].Kind == page.HeaderRow }
	for start, end := 0, 0; start < len(chances); start = max(end, start+1) {
		var rows mass
		for end = start; end < len(chances) && isRow(end) && l.Blocks[end].Box == l.Blocks[start].Box; end++ {
			size := float32(l.Blocks[end].Size + 1)
			rows.add(mass{chances[end] * size, size})
		}
		for i := start; i < end; i++ {
			chances[i] = rows.main / rows.all
		}
	}
}

// threshold returns the least chance of the choice with the best expected F1.
func (l *layout) threshold(chances []float32) float32 {
	const steps = 64
	var byChance [steps + 1]mass
	var all, chosen mass
	for i, chance := range chances {
		size := float32(l.Blocks[i].Size - l.Blocks[i].Pictured)
		byChance[int(chance*steps)].add(mass{chance * size, size})
		all.add(mass{chance * size, size})
	}
	best := float32(0)
	for step := steps; step >= 0; step-- {
		chosen.add(byChance[step])
		best = max(best, 2*share(chosen.main, chosen.all+all.main))
	}
	return best * Env("TH", 0.5)
}

// keepShortPage keeps nearly all of a page that fits a window: there is little to save, and a line
// set aside may be the one that matters.
func (l *layout) keepShortPage(main []bool, chances []float32) {
	var size int32
	for _, b := range l.Blocks {
		if !l.boxes[b.Box].within.isFrame() {
			size += b.Size
		}
	}
	if size > int32(Env("SP", 1500)) {
		return
	}
	for i, b := range l.Blocks {
		within := l.boxes[b.Box].within
		marked := within&(inMain|inArticle) != 0
		unmarked := l.landmarks&(inMain|inArticle) == 0 && within&inAside == 0 && b.Linked < b.Size && chances[i] > Env("UN", 0.02)
		main[i] = main[i] || !within.isFrame() && (marked || unmarked)
	}
}

// fillGaps keeps what stands between two main blocks if it is short: a call-out, a caption, a
// poster's name. Taken out, it would leave a hole that the reader cannot see.
func (l *layout) fillGaps(main []bool, chances []float32) {
	last, size := -1, int32(0)
	for i, isMain := range main {
		if !isMain {
			size += l.Blocks[i].Size
			continue
		}
		for gap := last + 1; last >= 0 && size <= int32(Env("GS", 300)) && gap < i; gap++ {
			main[gap] = chances[gap] > Env("GAP", 0.2) || l.Blocks[gap].Pictured == l.Blocks[gap].Size && l.Blocks[gap].Linked == 0 && i-last <= 3
		}
		last, size = i, 0
	}
}

// keepHeadings keeps the title, and any heading that main content stands under.
func (l *layout) keepHeadings(main []bool, chances []float32) {
	for i := len(main) - 2; i >= 0; i-- {
		if kind := l.Blocks[i].Kind; (kind == page.Heading || kind == page.Term) && main[i+1] && chances[i] > Env("HC", 0.05) {
			main[i] = true
		}
	}
	if l.title >= 0 && l.blocks[l.title].ofTitle > 0.5 && Env("TITLE", 1) > 0 {
		main[l.title] = true
	}
}
