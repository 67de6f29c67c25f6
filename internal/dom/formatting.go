package dom

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// maxActive is the most formatting elements that are remembered for opening again.
	maxActive = 64
	// Copies of formatting elements may cost this much, and one more for each byte of the page. A
	// copy costs nodeCost and the size of its attributes. After that, formatting is not carried on.
	baseCopyBudget = 1 << 20
	nodeCost       = 32
)

// A formatted is an active formatting element, or without a node, a marker.
type formatted struct {
	node *html.Node
	at   int // where it was last seen on the stack
}

// lastActive returns the index of the last match since the last marker, or -1.
func (b *builder) lastActive(matches func(*html.Node) bool) int {
	for i := len(b.active) - 1; i >= 0 && b.active[i].node != nil; i-- {
		if matches(b.active[i].node) {
			return i
		}
	}
	return -1
}

// activeIndex returns the index of an element, or -1. It looks past markers, but only so far.
func (b *builder) activeIndex(n *html.Node) int {
	for i := len(b.active) - 1; i >= max(0, len(b.active)-2*maxActive); i-- {
		if b.active[i].node == n {
			return i
		}
	}
	return -1
}

func (b *builder) activeTag(tag atom.Atom) int {
	return b.lastActive(func(n *html.Node) bool { return n.DataAtom == tag })
}

func (b *builder) deactivate(i int) { b.active = slices.Delete(b.active, i, i+1) }

func (b *builder) clearToMarker() {
	i := len(b.active) - 1
	for i > 0 && b.active[i].node != nil {
		i--
	}
	b.active = b.active[:max(i, 0)]
}

// stackIndex returns where an active element is on the stack, or -1.
func (b *builder) stackIndex(f *formatted) int {
	if f.at >= 0 && (f.at >= len(b.open.elements) || b.open.elements[f.at].node != f.node) {
		f.at = b.open.indexOf(f.node)
	}
	return f.at
}

func (b *builder) startFormatting(t *token) {
	if t.atom == atom.A {
		if i := b.activeTag(atom.A); i >= 0 {
			unclosed := b.active[i].node
			b.adopt(t)
			if i = b.activeIndex(unclosed); i >= 0 {
				b.deactivate(i)
			}
			if i = b.open.indexOf(unclosed); i >= 0 {
				b.open.remove(i)
			}
		}
	}
	b.reopen()
	if t.atom == atom.Nobr && b.open.inScope(t.data) {
		b.adopt(t)
		b.reopen()
	}
	slices.SortFunc(t.attr, func(x, y html.Attribute) int { return strings.Compare(x.Key, y.Key) })
	seen, twins := 0, 0
	surplus := b.lastActive(func(n *html.Node) bool {
		if seen++; n.DataAtom == t.atom && slices.Equal(n.Attr, t.attr) {
			twins++
		}
		return twins == 3 || seen == maxActive
	})
	if surplus >= 0 {
		b.deactivate(surplus)
	}
	at := len(b.open.elements)
	b.active = append(b.active, formatted{b.insert(t), at})
}

func (b *builder) copyOf(n *html.Node) *html.Node {
	b.copyBudget -= nodeCost
	for _, a := range n.Attr {
		b.copyBudget -= len(` =""`) + len(a.Key) + len(a.Val)
	}
	twin := b.newNode(html.ElementNode, n.Data)
	twin.DataAtom, twin.Attr = n.DataAtom, n.Attr
	return twin
}

// reopen reconstructs the active formatting elements (13.2.4.3).
func (b *builder) reopen() {
	i := len(b.active)
	for i > 0 && b.active[i-1].node != nil && b.stackIndex(&b.active[i-1]) < 0 {
		i--
	}
	for ; i < len(b.active) && b.copyBudget > 0; i++ {
		n := b.copyOf(b.active[i].node)
		b.attach(n)
		b.active[i] = formatted{n, len(b.open.elements)}
		b.open.push(n, n.DataAtom, classOf(n.DataAtom))
	}
	b.active = b.active[:i]
}

// adopt ends a formatting element by the adoption agency algorithm (13.2.6.4.7).
func (b *builder) adopt(t *token) {
	if top := b.open.top(); top.atom == t.atom && b.activeIndex(top.node) < 0 {
		b.open.pop()
		return
	}
	for range 8 {
		entry := b.activeTag(t.atom)
		if entry < 0 {
			b.open.close(t.data, special)
			return
		}
		at := b.stackIndex(&b.active[entry])
		if at < 0 {
			b.deactivate(entry)
			return
		}
		if b.open.firstFrom(at, scope) >= 0 {
			return
		}
		furthest := b.open.firstFrom(at, special)
		if furthest < 0 {
			b.open.closeFrom(at)
		}
		if furthest < 0 || b.copyBudget <= 0 {
			b.deactivate(entry)
			return
		}
		b.liftBlock(at, furthest)
	}
}

// liftBlock moves a block out of the formatting element that ends inside it, and wraps the block's
// content in a copy of that element. Both are given by their places on the stack.
func (b *builder) liftBlock(at, blockAt int) {
	ended, outer, lifted := b.open.elements[at], b.open.elements[at-1], b.open.elements[blockAt].node
	last, bookmark := lifted, ended.node
	for i := blockAt - 1; i > at; i-- {
		e := &b.open.elements[i]
		switch entry := b.activeIndex(e.node); {
		case entry < 0:
			b.open.remove(i)
		case blockAt-i > 3:
			b.deactivate(entry) // x/net/html leaves it on the stack, though the standard does not
		default:
			e.node = b.copyOf(e.node)
			b.active[entry].node = e.node
			if last == lifted {
				bookmark = e.node
			}
			move(last, e.node)
			last = e.node
		}
	}
	detach(last)
	parent, before := outer.node, (*html.Node)(nil)
	if outer.class&fosters != 0 {
		parent, before = b.fosterPlace()
	}
	parent.InsertBefore(last, before)

	wrapper := b.copyOf(ended.node)
	for lifted.FirstChild != nil {
		move(lifted.FirstChild, wrapper)
	}
	lifted.AppendChild(wrapper)

	blockAt = b.open.indexOf(lifted)
	entry := b.activeIndex(ended.node)
	b.active = slices.Insert(b.active, max(entry, b.activeIndex(bookmark))+1, formatted{wrapper, blockAt})
	b.deactivate(entry)
	ended.node = wrapper
	copy(b.open.elements[at:], b.open.elements[at+1:blockAt+1])
	b.open.elements[blockAt] = ended
}
