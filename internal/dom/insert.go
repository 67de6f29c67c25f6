package dom

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	nodesInSlab = 256
	// Text of more bytes than this grows in a buffer, so that adding to it does not copy it each time.
	shortText = 256
)

func (b *builder) newNode(kind html.NodeType, data string) *html.Node {
	if len(b.spareNodes) == 0 {
		b.spareNodes = make([]html.Node, min(nodesInSlab, 8+len(b.tokens.page)/32))
	}
	n := &b.spareNodes[0]
	b.spareNodes = b.spareNodes[1:]
	n.Type, n.Data = kind, data
	return n
}

// place returns where the next node goes (13.2.6.1): in parent, before a node or else last.
func (b *builder) place() (parent, before *html.Node) {
	if len(b.open.elements) == 0 {
		return b.document, nil
	}
	top := b.open.top()
	if b.fostering && top.class&fosters != 0 {
		return b.fosterPlace()
	}
	return top.node, nil
}

func (b *builder) fosterPlace() (parent, before *html.Node) {
	e := b.open.elements[b.open.innermost(tableScope, 0)]
	if e.atom == atom.Table {
		return e.node.Parent, e.node
	}
	return e.node, nil
}

func (b *builder) attach(n *html.Node) {
	parent, before := b.place()
	parent.InsertBefore(n, before)
}

func detach(n *html.Node) {
	if n.Parent != nil {
		n.Parent.RemoveChild(n)
	}
}

func move(n, parent *html.Node) {
	detach(n)
	parent.AppendChild(n)
}

func (b *builder) addElement(t *token) *html.Node {
	n := b.newNode(html.ElementNode, t.data)
	n.DataAtom, n.Attr = t.atom, t.attr
	b.attach(n)
	return n
}

// insert adds an HTML element, and leaves it open unless it is void or holds raw text.
func (b *builder) insert(t *token) *html.Node {
	n := b.addElement(t)
	b.hasContent = b.hasContent || t.class&isContent != 0
	switch {
	case t.class&void != 0:
	case t.class&rawText != 0 || t.atom == atom.Noscript && b.scripting:
		b.fillRaw(n)
	default:
		b.open.push(n, t.atom, t.class)
		if t.class&marker != 0 {
			b.active = append(b.active, formatted{})
		}
	}
	return n
}

// imply inserts an element whose tag was left out.
func (b *builder) imply(tag atom.Atom) {
	b.insert(&token{atom: tag, data: tag.String(), class: classOf(tag)})
}

// fillRaw reads the content of an element that holds no markup (13.2.6.2).
func (b *builder) fillRaw(n *html.Node) {
	content := b.tokens.rawText(n.Data)
	switch n.DataAtom {
	case atom.Title:
		content = b.tokens.unescape(content, false)
	case atom.Textarea:
		content = trimFirstNewline(b.tokens.unescape(content, false))
	}
	if content != "" {
		n.AppendChild(b.newNode(html.TextNode, content))
	}
}

func trimFirstNewline(s string) string { return strings.TrimPrefix(strings.TrimPrefix(s, "\r"), "\n") }

func (b *builder) addComment(t *token) { b.attach(b.newNode(html.CommentNode, t.data)) }

func (b *builder) addText(s string) {
	if s == "" {
		return
	}
	parent, before := b.place()
	last := parent.LastChild
	if before != nil {
		last = before.PrevSibling
	}
	switch {
	case last == nil || last.Type != html.TextNode:
		parent.InsertBefore(b.newNode(html.TextNode, s), before)
	case len(last.Data) <= shortText:
		last.Data += s
	default:
		buffer := b.longTexts[last]
		if buffer == nil {
			buffer = &strings.Builder{}
			buffer.WriteString(last.Data)
			b.longTexts[last] = buffer
		}
		buffer.WriteString(s)
		last.Data = buffer.String()
	}
}

// cutSpace takes the white space off the start of a text token.
func (t *token) cutSpace() string {
	all := t.data
	t.data = strings.TrimLeft(all, whitespace)
	return all[:len(all)-len(t.data)]
}

func isBlank(s string) bool { return strings.TrimLeft(s, whitespace) == "" }

func (b *builder) dropNUL(s string) string {
	if b.tokens.hasNUL {
		return strings.ReplaceAll(s, "\x00", "")
	}
	return s
}
