package content

import (
	"math/bits"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"porthole/internal/forest"
	"porthole/internal/page"
)

// firstFeatures describes each block by its text, its neighbours, its boxes and its page.
func (l *layout) firstFeatures() *forest.Table {
	t := forest.NewTable(len(l.Blocks))
	whole := l.pageRow()
	boxRows := l.boxRows()
	prose := l.around(0.75, func(i int) (value, weight float32) {
		return share(l.blocks[i].prose, l.Blocks[i].Size), min(float32(l.Blocks[i].Size), 300)
	})
	words := l.around(0.6, func(i int) (value, weight float32) { return l.blocks[i].words.mean(), 50 })
	var row forest.Row
	var before totals
	var proseBeforeTitle int32
	for i := range l.title {
		proseBeforeTitle += l.blocks[i].prose
	}
	var worstHeading float32
	for i := range l.Blocks {
		b, f := &l.Blocks[i], &l.blocks[i]
		row = append(row[:0], whole...)
		l.addText(&row, i)
		l.addMarkup(&row, i)
		for _, other := range [...]int{i - 2, i - 1, i + 1, i + 2, int(f.heading)} {
			l.addOther(&row, other)
		}
		up := l.ancestors(i)
		for _, box := range [...]int32{up[0], up[1], up[2], up[3], l.boxes[b.Box].branch} {
			row = append(row, boxRows(box)...)
		}
		for _, box := range [...]int32{up[0], l.cores[0], l.cores[1], l.cores[2]} {
			row.Share(share(int32(i)-l.boxes[box].first+1, l.boxes[box].blocks+1))
		}
		root := &l.boxes[0]
		row.Share(share(int32(i), root.blocks), share(before.size, root.size), share(before.prose, root.prose), prose[i].before, prose[i].after)
		row.Odds(2*words[i].before, 2*words[i].after, 2*worstHeading)
		row.Count(l.title-i, i-l.title, int(before.prose-proseBeforeTitle)/8, int(root.prose-before.prose)/8, i-int(f.heading))
		common := b.Box
		for common != 0 && !l.boxes[common].holds(l.title) {
			common = l.boxes[common].wider
		}
		row.Share(share(l.boxes[common].size, root.size), share(l.boxes[common].prose, root.prose))
		t.Add(row)
		before.size, before.prose = before.size+b.Size, before.prose+f.prose
		if b.Kind == page.Heading && i > l.title && 3*before.prose > root.prose {
			worstHeading = min(worstHeading, f.words.mean())
		}
	}
	return t
}

func (l *layout) pageRow() (row forest.Row) {
	root := &l.boxes[0]
	row.Count(int(root.blocks), int(root.prose)/8, int(root.prices), int(root.headings))
	row.Share(share(root.linked, root.size), share(root.prose, root.size))
	row.Flag(l.landmarks&inMain != 0, l.landmarks&inArticle != 0, l.title >= 0)
	genre := strings.ToLower(l.Genre)
	for _, signs := range [...][]string{
		{"article"}, {"product"}, {"forum", "thread", "topic", "/t/", "question", "discuss", "communit"}, {"list"},
		{"collection", "categor"}, {"blog", "/20"}, {"doc", "wiki"}, {"service"},
	} {
		row.Flag(slices.ContainsFunc(signs, func(w string) bool { return strings.Contains(genre, w) }))
	}
	var inRole [pageRoles]int32
	for _, b := range l.Blocks {
		for roles := l.boxes[b.Box].roles & (1<<pageRoles - 1); roles != 0; roles &= roles - 1 {
			inRole[bits.TrailingZeros32(uint32(roles))] += b.Size
		}
	}
	for _, size := range inRole {
		row.Share(share(size, root.size))
	}
	row.Flag(l.bodyRoles&0b10 != 0, l.bodyRoles&0b100 != 0)
	core := &l.boxes[l.cores[0]]
	row.Share(share(core.prose, root.prose), share(core.blocks, root.blocks), share(l.loose(), root.prose))
	row.Count(int(core.size / max(core.blocks, 1)))
	return row
}

// loose returns the most prose that stands directly in one box, as an article's does and a listing's does not.
func (l *layout) loose() int32 {
	direct := make([]int32, len(l.boxes))
	for i := range l.Blocks {
		direct[l.ancestors(i)[0]] += l.blocks[i].prose
	}
	return slices.Max(direct)
}

func (l *layout) addText(row *forest.Row, i int) {
	b, f := &l.Blocks[i], &l.blocks[i]
	row.Count(int(b.Size), int(f.stops), int(f.earlier), int(f.later), int(b.Level))
	row.Share(share(b.Linked, b.Size), share(b.Pictured, b.Size), share(f.digits, f.read), share(f.capitals, f.read), f.ofTitle, f.ofSummary,
		share(f.prose, l.boxes[0].prose))
	row.Odds(2*f.words.mean(), 2*f.words.least, f.words.sum/2)
	row.Flag(f.endsSentence, f.endsCut, f.price, f.declared, b.Folded, b.Kind == page.Code, b.Kind == page.Row || b.Kind == page.HeaderRow, b.Kind == page.Term)
}

func (l *layout) addMarkup(row *forest.Row, i int) {
	b, box := &l.Blocks[i], &l.boxes[l.Blocks[i].Box]
	for bit := range landmarkCount {
		row.Flag(box.within&(1<<bit) != 0)
	}
	for bit := range roleNames {
		row.Flag((box.roles|l.blocks[i].roles)&(1<<bit) != 0)
	}
	tag, inner := l.Boxes[b.Box].Node.DataAtom, atom.Atom(0)
	if b.Parent != nil {
		inner = b.Parent.DataAtom
	}
	row.Flag(tag == atom.P, tag == atom.Li, tag == atom.Div, tag == atom.Figcaption,
		inner == tag, inner == atom.Span, inner == atom.Strong || inner == atom.B, inner == atom.Em || inner == atom.I || inner == atom.Small,
		inner == atom.Button || inner == atom.Label || inner == atom.Select || inner == atom.Input, inner == atom.Time)
	row.Count(int(box.depth), int(box.lists), int(box.twins), int(box.blocks), int(box.depth-l.boxes[l.cores[0]].depth+8))
	row.Odds(2*l.blocks[i].names.least, 2*l.blocks[i].names.mean(), 2*box.names.least, 2*box.names.mean(),
		2*box.worst, 2*box.worstMean, 2*box.best, box.pathSum/2)
	row.Share(box.worstShare)
	row.Flag(box.onSpine)
}

// addOther describes a neighbour, or the heading above.
func (l *layout) addOther(row *forest.Row, i int) {
	if i < 0 || i >= len(l.Blocks) {
		*row = append(*row, 0, 0, 0, 0)
		return
	}
	b := &l.Blocks[i]
	row.Count(int(b.Size), int(b.Level))
	row.Share(share(b.Linked, b.Size))
	row.Odds(2 * l.blocks[i].words.mean())
}

// boxRows returns a function that describes a box, working each out once.
func (l *layout) boxRows() func(box int32) forest.Row {
	rows, memory := make([]forest.Row, len(l.boxes)), make(forest.Row, 0, 4*len(l.boxes))
	return func(i int32) forest.Row {
		if rows[i] == nil {
			box, start := &l.boxes[i], len(memory)
			memory.Count(int(box.blocks), int(box.size/max(box.blocks, 1)), int(box.twins))
			memory.Share(share(box.linked, box.size), share(box.prose, box.size), share(box.prose, l.boxes[0].prose), share(box.size, l.boxes[0].size),
				share(box.headings+box.prices, box.blocks))
			memory.Odds(2*box.names.least, 2*box.names.mean(), 2*box.wordSum/float32(max(box.blocks, 1)))
			rows[i] = memory[start:]
		}
		return rows[i]
	}
}

// sides holds a weighted mean of the blocks before one, and of those after it.
type sides struct{ before, after float32 }

// around averages a value over each block's neighbours, each counting for fade times the nearer one.
func (l *layout) around(fade float32, of func(block int) (value, weight float32)) []sides {
	const prior = 10
	means := make([]sides, len(l.Blocks))
	var sum, weights float32
	add := func(i int) float32 {
		mean := sum / (weights + prior)
		value, weight := of(i)
		if sum, weights = fade*sum+value*weight, fade*weights+weight; sum < 1e-9 && sum > -1e-9 {
			sum = 0 // denormal numbers are slow
		}
		return mean
	}
	for i := range means {
		means[i].before = add(i)
	}
	sum, weights = 0, 0
	for i := len(means) - 1; i >= 0; i-- {
		means[i].after = add(i)
	}
	return means
}
