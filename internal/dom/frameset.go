package dom

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func (b *builder) startFrameset(t *token) {
	b.insert(t)
	b.mode = (*builder).inFrameset
}

// inFrameset is 13.2.6.4.18, and once only html is open, 13.2.6.4.19.
func (b *builder) inFrameset(t *token) bool {
	inside := len(b.open.elements) > 1
	switch {
	case t.kind == text:
		b.addText(onlySpace(t.data))
	case t.kind == comment || t.starts(atom.Html) || t.starts(atom.Noframes):
		b.inBody(t)
	case inside && (t.starts(atom.Frameset) || t.starts(atom.Frame)):
		b.insert(t)
	case inside && t.ends(atom.Frameset):
		b.open.pop()
	case !inside && t.ends(atom.Html):
		b.mode = (*builder).afterFrames
	}
	return true
}

// afterFrames is 13.2.6.4.21.
func (b *builder) afterFrames(t *token) bool {
	switch {
	case t.kind == text:
		b.bodyText(onlySpace(t.data))
	case t.kind == comment:
		b.document.AppendChild(b.newNode(html.CommentNode, t.data))
	case t.starts(atom.Html) || t.starts(atom.Noframes):
		b.inBody(t)
	}
	return true
}

func onlySpace(s string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(whitespace, r) {
			return r
		}
		return -1
	}, s)
}
