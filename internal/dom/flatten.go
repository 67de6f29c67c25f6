package dom

import (
	"slices"

	"golang.org/x/net/html"
)

const (
	// Elements nest as written to this depth, as in browsers.
	maxDepth = 512
	// Past it, this many of the innermost levels stay together, so that a table there is still a
	// table and a hidden element still hides its text.
	keptDepth = 64
)

// flattened remembers the elements that were closed early, whose end tags are still to come.
type flattened struct {
	parent *html.Node
	depth  int // of the stack up to parent
	names  map[string]int
}

// flatten closes the levels between maxDepth and the innermost, which become their siblings.
func (b *builder) flatten() {
	open := b.open.elements
	from, to := maxDepth, len(open)-keptDepth
	for open[from-1].class&fosters != 0 { // neither cut may divide a table from its cells
		from--
	}
	for open[to].class&tablePart != 0 {
		to--
	}
	f := &b.flattened
	if f.parent != open[from-1].node {
		*f = flattened{open[from-1].node, from, map[string]int{}}
	}
	for _, e := range open[from:to] {
		f.names[e.node.Data]++
		b.open.counts[e.slot]--
		if i := b.activeIndex(e.node); i >= 0 {
			b.deactivate(i)
		}
	}
	former := open[to].node.Parent
	for _, e := range slices.Backward(open[to:]) { // a table goes with what it has put before itself
		if e.node.Parent == former {
			move(e.node, f.parent)
		}
	}
	b.open.elements = slices.Delete(open, from, to)
	b.resetMode()
}

// endsFlattened takes the end tag of an element that was closed early, lest it close an outer one.
func (b *builder) endsFlattened(t *token) bool {
	f, open := &b.flattened, b.open.elements
	if f.depth == 0 || f.depth > len(open) || open[f.depth-1].node != f.parent || f.names[t.data] == 0 {
		return false
	}
	for _, e := range open[f.depth:] {
		if e.slot == slotOf(t.data) && e.node.Data == t.data {
			return false
		}
	}
	f.names[t.data]--
	if len(open) > f.depth && t.class&special != 0 && b.open.firstFrom(f.depth, scope) < 0 {
		b.open.closeFrom(f.depth)
	}
	return true
}
