package dom

import "golang.org/x/net/html/atom"

// resetMode resets the insertion mode by the stack (13.2.4.1).
func (b *builder) resetMode() {
	switch e := &b.open.elements[b.open.innermost(setsMode, 0)]; e.atom {
	case atom.Td, atom.Th, atom.Caption:
		b.mode = (*builder).inCell
	case atom.Tr:
		b.mode = (*builder).inRow
	case atom.Tbody, atom.Thead, atom.Tfoot:
		b.mode = (*builder).inSection
	case atom.Colgroup:
		b.mode = (*builder).inColumnGroup
	case atom.Table:
		b.mode = (*builder).inTable
	case atom.Template:
		b.mode = e.contentMode
	case atom.Head:
		b.mode = (*builder).inHead
	case atom.Body:
		b.mode = (*builder).inBody
	case atom.Frameset:
		b.mode = (*builder).inFrameset
	default:
		b.mode = (*builder).afterHead
	}
}

// openPart opens a part of a table inside the innermost part of a class, and reports whether t was its tag.
func (b *builder) openPart(t *token, tag atom.Atom, inside class) bool {
	b.open.closeInside(inside | tableScope)
	written := b.insertOrImply(t, tag)
	b.resetMode()
	return written
}

// closePart closes the part of a table at an index of the stack, and reports false for the index -1.
func (b *builder) closePart(i int) bool {
	if i < 0 {
		return false
	}
	if b.open.elements[i].class&marker != 0 {
		b.clearToMarker()
	}
	b.open.closeFrom(i)
	b.resetMode()
	return true
}

// leavePart handles a tag that cannot come inside the part of a table at an index. An end tag counts
// only if its element is open. It returns what a mode does.
func (b *builder) leavePart(t *token, i int) bool {
	if t.kind == startTag {
		return !b.closePart(i)
	}
	named := b.open.named(t.data, tableScope)
	return named < 0 && t.atom != atom.Table || !b.closePart(i) || named == i
}

func (t *token) endsTablePart() bool {
	return t.kind == endTag && (t.class&tablePart != 0 || t.atom == atom.Table)
}

// inTable is 13.2.6.4.9 and 13.2.6.4.10.
func (b *builder) inTable(t *token) bool {
	switch {
	case t.kind == text && b.open.top().class&fosters != 0 && isBlank(b.dropNUL(t.data)):
		b.addText(b.dropNUL(t.data))
	case t.starts(atom.Col):
		return b.openPart(t, atom.Colgroup, 0)
	case t.starts(atom.Tr) || t.startsAny(cell):
		return b.openPart(t, atom.Tbody, 0)
	case t.startsAny(tablePart):
		return b.openPart(t, t.atom, 0)
	case t.atom == atom.Table:
		return !b.closePart(b.open.named(t.data, tableScope)) || t.kind == endTag
	case t.endsTablePart():
	case t.kind == comment || t.atom == atom.Style || t.atom == atom.Script || t.atom == atom.Template:
		b.inBody(t)
	case t.starts(atom.Input) && hasValue(t.attr, "type", "hidden"):
		b.insert(t)
	case t.starts(atom.Form):
		if b.form == nil && !b.inTemplate() {
			b.form = b.addElement(t)
		}
	default:
		b.fostering = true
		b.inBody(t)
		b.fostering = false
	}
	return true
}

// inColumnGroup is 13.2.6.4.12.
func (b *builder) inColumnGroup(t *token) bool {
	switch {
	case t.kind == text:
		if b.addText(t.cutSpace()); t.data == "" {
			return true
		}
	case t.starts(atom.Col):
		b.insert(t)
		return true
	case t.kind != startTag && t.kind != endTag || t.starts(atom.Html) || t.atom == atom.Template || t.atom == atom.Col:
		return b.inBody(t)
	}
	return b.open.top().atom != atom.Colgroup || !b.closePart(len(b.open.elements)-1) || t.ends(atom.Colgroup)
}

// inSection is 13.2.6.4.13, "in table body".
func (b *builder) inSection(t *token) bool {
	switch {
	case t.starts(atom.Tr) || t.startsAny(cell):
		return b.openPart(t, atom.Tr, section)
	case t.startsAny(tablePart) || t.endsTablePart():
		return b.leavePart(t, b.open.innermost(section, tableScope))
	}
	return b.inTable(t)
}

// inRow is 13.2.6.4.14.
func (b *builder) inRow(t *token) bool {
	switch {
	case t.startsAny(cell):
		return b.openPart(t, t.atom, fosters)
	case t.startsAny(tablePart) || t.endsTablePart():
		return b.leavePart(t, b.open.named("tr", tableScope))
	}
	return b.inTable(t)
}

// inCell is 13.2.6.4.15, and 13.2.6.4.11 for a caption.
func (b *builder) inCell(t *token) bool {
	if t.startsAny(tablePart) || t.endsTablePart() {
		return b.leavePart(t, b.open.innermost(tablePart, tableScope))
	}
	return b.inBody(t)
}
