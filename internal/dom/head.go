package dom

import "golang.org/x/net/html/atom"

// skipsEarly handles the tokens that do not move a page on towards its body, and reports whether t
// was one. White space is kept only once there is a head.
func (b *builder) skipsEarly(t *token) bool {
	switch t.kind {
	case text:
		if space := t.cutSpace(); b.head != nil {
			b.addText(space)
		}
		return t.data == ""
	case comment:
		b.addComment(t)
	case startTag:
		if t.atom == atom.Html && len(b.open.elements) > 0 {
			return b.inBody(t)
		}
		return t.atom == atom.Head && b.head != nil
	case endTag:
		return t.atom != atom.Body && t.atom != atom.Html && t.atom != atom.Br && (t.atom != atom.Head || b.head != nil)
	}
	return t.kind != endOfPage
}

// initial is 13.2.6.4.1.
func (b *builder) initial(t *token) bool {
	if (t.kind == text || t.kind == comment) && b.skipsEarly(t) {
		return true
	}
	b.mode, b.quirks = (*builder).beforeHead, true
	if t.kind == doctype {
		b.addDoctype(t.data)
	}
	return t.kind == doctype
}

// beforeHead is 13.2.6.4.2 and 13.2.6.4.3.
func (b *builder) beforeHead(t *token) bool {
	if b.skipsEarly(t) {
		return true
	}
	if len(b.open.elements) == 0 {
		return b.insertOrImply(t, atom.Html)
	}
	written := b.insertOrImply(t, atom.Head)
	b.head, b.mode = b.open.top().node, (*builder).inHead
	return written
}

// insertOrImply opens an element that must come next, and reports whether t was its tag.
func (b *builder) insertOrImply(t *token, tag atom.Atom) bool {
	if t.starts(tag) {
		b.insert(t)
		return true
	}
	b.imply(tag)
	return false
}

// inHead is 13.2.6.4.4.
func (b *builder) inHead(t *token) bool {
	switch {
	case t.startsAny(metadata):
		b.addMetadata(t)
	case t.starts(atom.Noscript):
		if b.insert(t); !b.scripting {
			b.mode = (*builder).inHeadNoscript
		}
	case t.ends(atom.Head) || !b.skipsEarly(t):
		b.open.pop()
		b.mode = (*builder).afterHead
		return false
	}
	return true
}

func (b *builder) addMetadata(t *token) {
	if b.insert(t); t.atom == atom.Template {
		b.setContentMode((*builder).startOfTemplate)
	}
}

// inHeadNoscript is 13.2.6.4.5.
func (b *builder) inHeadNoscript(t *token) bool {
	switch t.atom {
	case atom.Basefont, atom.Bgsound, atom.Link, atom.Meta, atom.Noframes, atom.Style:
		if t.kind == startTag {
			b.insert(t)
		}
		return true
	}
	if t.starts(atom.Noscript) || t.ends(atom.Body) || t.ends(atom.Html) {
		return true
	}
	if t.ends(atom.Noscript) || t.kind == text && !isBlank(t.data) || !b.skipsEarly(t) {
		b.open.pop()
		b.mode = (*builder).inHead
		return false
	}
	return true
}

// afterHead is 13.2.6.4.6.
func (b *builder) afterHead(t *token) bool {
	switch {
	case b.skipsEarly(t):
	case t.startsAny(metadata):
		b.open.push(b.head, atom.Head, classOf(atom.Head))
		b.addMetadata(t)
		b.open.remove(1)
	case t.starts(atom.Frameset):
		b.startFrameset(t)
	default:
		b.mode = (*builder).inBody
		b.hasContent = b.insertOrImply(t, atom.Body)
		return b.hasContent
	}
	return true
}
