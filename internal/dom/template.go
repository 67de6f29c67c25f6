package dom

import "golang.org/x/net/html/atom"

func (b *builder) inTemplate() bool { return b.open.named("template", 0) >= 0 }

// setContentMode sets the mode of the innermost template.
func (b *builder) setContentMode(m mode) {
	b.mode, b.open.elements[b.open.named("template", 0)].contentMode = m, m
}

// startOfTemplate is 13.2.6.4.16: the first tag tells what a template holds.
func (b *builder) startOfTemplate(t *token) bool {
	switch {
	case t.kind == endTag && t.atom != atom.Template:
		return true
	case t.kind != startTag || t.class&metadata != 0:
		return b.inBody(t)
	}
	content := (*builder).inBody
	switch {
	case t.atom == atom.Col:
		content = (*builder).inColumnGroup
	case t.atom == atom.Tr:
		content = (*builder).inSection
	case t.class&cell != 0:
		content = (*builder).inRow
	case t.class&tablePart != 0:
		content = (*builder).inTable
	}
	b.setContentMode(content)
	return false
}

func (b *builder) endTemplate() { b.closePart(b.open.named("template", 0)) }
