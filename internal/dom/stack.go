package dom

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// An element is an entry of the stack.
type element struct {
	node  *html.Node
	atom  atom.Atom // 0 for a foreign element, which no rule for an HTML one may match
	class class
	slot  uint8
	// contentMode is a template's insertion mode.
	contentMode mode
}

// A stack is the stack of open elements (13.2.4.2).
type stack struct {
	elements []element
	// counts holds how many are open in each slot, so that most searches in vain need no walk.
	counts [256]int32
}

// slotOf hashes a name, in any case.
func slotOf(name string) uint8 {
	return uint8(len(name))*59 + (name[0]|0x20)*7 + (name[len(name)-1]|0x20)*29
}

func (s *stack) top() *element { return &s.elements[len(s.elements)-1] }

func (s *stack) push(n *html.Node, tag atom.Atom, c class) {
	slot := slotOf(n.Data)
	s.counts[slot]++
	s.elements = append(s.elements, element{node: n, atom: tag, class: c, slot: slot})
}

func (s *stack) pop() { s.closeFrom(len(s.elements) - 1) }

// closeFrom pops the element at an index and all above it. It reports false for the index -1.
func (s *stack) closeFrom(i int) bool {
	if i < 0 {
		return false
	}
	for j := i; j < len(s.elements); j++ {
		s.counts[s.elements[j].slot]--
	}
	s.elements = s.elements[:i]
	return true
}

func (s *stack) remove(i int) {
	s.counts[s.elements[i].slot]--
	s.elements = slices.Delete(s.elements, i, i+1)
}

func (s *stack) indexOf(n *html.Node) int {
	i := len(s.elements) - 1
	for i >= 0 && s.elements[i].node != n {
		i--
	}
	return i
}

// named returns the index of the innermost HTML element of a name, or -1 if one of the class stop comes first.
func (s *stack) named(name string, stop class) int {
	slot := slotOf(name)
	if s.counts[slot] == 0 {
		return -1
	}
	for i := len(s.elements) - 1; i >= 0; i-- {
		e := &s.elements[i]
		if e.slot == slot && e.class&foreign == 0 && e.node.Data == name {
			return i
		}
		if e.class&stop != 0 {
			break
		}
	}
	return -1
}

// innermost is like named, for any element of a class.
func (s *stack) innermost(wanted, stop class) int {
	for i := len(s.elements) - 1; i >= 0; i-- {
		if c := s.elements[i].class; c&wanted != 0 {
			return i
		} else if c&stop != 0 {
			break
		}
	}
	return -1
}

// firstFrom returns the index of the outermost element of a class from an index on, or -1.
func (s *stack) firstFrom(i int, wanted class) int {
	for ; i < len(s.elements); i++ {
		if s.elements[i].class&wanted != 0 {
			return i
		}
	}
	return -1
}

func (s *stack) inScope(name string) bool { return s.named(name, scope) >= 0 }

// close pops up to and with the element that named finds, and reports whether there was one.
func (s *stack) close(name string, stop class) bool { return s.closeFrom(s.named(name, stop)) }

func (s *stack) closeParagraph() bool { return s.close("p", scope|buttonScope) }

// closeImplied generates implied end tags (13.2.6.3).
func (s *stack) closeImplied(except atom.Atom) {
	for s.top().class&impliedEnd != 0 && s.top().atom != except {
		s.pop()
	}
}

// closeInside pops all that is inside the innermost element of a class.
func (s *stack) closeInside(c class) { s.closeFrom(s.innermost(c, 0) + 1) }
