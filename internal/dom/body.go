package dom

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// inBody is 13.2.6.4.7.
func (b *builder) inBody(t *token) bool {
	switch t.kind {
	case text:
		b.bodyText(t.data)
	case comment:
		b.addComment(t)
	case startTag:
		b.startInBody(t)
	case endTag:
		b.endInBody(t)
	}
	return true
}

func (b *builder) bodyText(s string) {
	if top := b.open.top(); (top.atom == atom.Pre || top.atom == atom.Listing) && top.node.FirstChild == nil {
		s = trimFirstNewline(s)
	}
	if s = b.dropNUL(s); s != "" {
		b.reopen()
		b.addText(s)
		b.hasContent = b.hasContent || !isBlank(s)
	}
}

func (b *builder) startInBody(t *token) {
	switch {
	case t.class&(block|heading) != 0 || t.atom == atom.P:
		b.open.closeParagraph()
		if t.class&b.open.top().class&heading != 0 {
			b.open.pop()
		}
		b.insert(t)
	case t.class&formatting != 0:
		b.startFormatting(t)
	case t.class&metadata != 0:
		b.addMetadata(t)
	case t.class&tablePart == 0:
		b.startOther(t)
	}
}

func (b *builder) startOther(t *token) {
	switch t.atom {
	case atom.Frame, atom.Head:
	case atom.Html, atom.Body, atom.Frameset:
		b.startAgain(t)
	case atom.Li, atom.Dd, atom.Dt:
		b.closeItem(t)
		b.open.closeParagraph()
		b.insert(t)
	case atom.Form:
		b.startForm(t)
	case atom.Table:
		if !b.quirks {
			b.open.closeParagraph()
		}
		b.insert(t)
		b.mode = (*builder).inTable
	case atom.Plaintext:
		b.open.closeParagraph()
		b.insert(t)
		b.bodyText(b.tokens.remainder())
	case atom.Hr:
		if b.open.closeParagraph(); b.open.inScope("select") {
			b.open.closeImplied(0)
		}
		b.insert(t)
	case atom.Rb, atom.Rtc, atom.Rp, atom.Rt:
		b.startRubyPart(t)
	case atom.Param, atom.Source, atom.Track, atom.Textarea, atom.Iframe, atom.Noembed:
		b.insert(t)
	case atom.Math, atom.Svg:
		b.reopen()
		b.insertForeign(t, t.data)
	default:
		b.startPhrase(t)
	}
}

// startPhrase starts an element that takes on the formatting around it.
func (b *builder) startPhrase(t *token) {
	switch t.atom {
	case atom.Noscript:
		if b.scripting {
			b.insert(t)
			return
		}
	case atom.Select:
		if b.open.close("select", scope) {
			return
		}
	case atom.Input:
		b.open.close("select", scope)
		b.hasContent = b.hasContent || !hasValue(t.attr, "type", "hidden")
	case atom.Option, atom.Optgroup:
		b.closeOption(t)
	case atom.Button:
		b.open.close("button", scope)
	case atom.Xmp:
		b.open.closeParagraph()
	case atom.Image:
		t.atom, t.data, t.class = atom.Img, "img", classOf(atom.Img)
	}
	b.reopen()
	b.insert(t)
}

// startAgain handles an html, body or frameset tag that comes inside the body.
func (b *builder) startAgain(t *token) {
	open := b.open.elements
	switch {
	case b.inTemplate():
	case t.atom == atom.Html:
		b.mergeAttributes(open[0].node, t)
	case len(open) < 2 || open[1].atom != atom.Body:
	case t.atom == atom.Body:
		b.hasContent = true
		b.mergeAttributes(open[1].node, t)
	case !b.hasContent:
		detach(open[1].node)
		b.open.closeFrom(1)
		b.startFrameset(t)
	}
}

// closeItem ends the list item, term or definition before a new one.
func (b *builder) closeItem(t *token) {
	for i := len(b.open.elements) - 1; ; i-- {
		e := &b.open.elements[i]
		if e.atom == t.atom || e.class&t.class&definition != 0 {
			b.open.closeFrom(i)
			return
		}
		if e.class&(special|passedByItem) == special {
			return
		}
	}
}

func (b *builder) closeOption(t *token) {
	switch {
	case !b.open.inScope("select"):
		if b.open.top().atom == atom.Option {
			b.open.pop()
		}
	case t.atom == atom.Option:
		b.open.closeImplied(atom.Optgroup)
	default:
		b.open.closeImplied(0)
	}
}

func (b *builder) startRubyPart(t *token) {
	switch {
	case !b.open.inScope("ruby"):
	case t.atom == atom.Rp || t.atom == atom.Rt:
		b.open.closeImplied(atom.Rtc)
	default:
		b.open.closeImplied(0)
	}
	b.insert(t)
}

func (b *builder) startForm(t *token) {
	if inTemplate := b.inTemplate(); inTemplate || b.form == nil {
		b.open.closeParagraph()
		if form := b.insert(t); !inTemplate {
			b.form = form
		}
	}
}

func (b *builder) endForm() {
	i := b.open.named("form", scope)
	if b.inTemplate() {
		b.open.closeFrom(i)
		return
	}
	if i >= 0 && b.open.elements[i].node == b.form {
		b.open.closeImplied(0)
		b.open.remove(i)
	}
	b.form = nil
}

func (b *builder) endInBody(t *token) {
	switch {
	case t.class&(block|definition) != 0 || t.atom == atom.Button || t.atom == atom.Select:
		b.open.close(t.data, scope)
	case t.class&formatting != 0:
		b.adopt(t)
	case t.class&heading != 0:
		b.open.closeFrom(b.open.innermost(heading, scope))
	default:
		b.endOther(t)
	}
}

func (b *builder) endOther(t *token) {
	switch t.atom {
	case atom.Li:
		b.open.close(t.data, scope|listScope)
	case atom.P:
		if !b.open.closeParagraph() {
			b.imply(atom.P)
			b.open.pop()
		}
	case atom.Br:
		t.attr = nil
		b.startPhrase(t)
	case atom.Form:
		b.endForm()
	case atom.Template:
		b.endTemplate()
	case atom.Applet, atom.Marquee, atom.Object:
		if b.open.close(t.data, scope) {
			b.clearToMarker()
		}
	case atom.Body, atom.Html:
		if b.open.inScope("body") {
			b.mode = (*builder).afterBody
			if t.atom == atom.Html {
				b.mode = (*builder).afterHTML
			}
		}
	default:
		b.open.close(t.data, special)
	}
}

// afterBody is 13.2.6.4.17.
func (b *builder) afterBody(t *token) bool {
	if t.ends(atom.Html) {
		b.mode = (*builder).afterHTML
		return true
	}
	return b.afterEnd(t, b.open.elements[0].node)
}

// afterHTML is 13.2.6.4.20.
func (b *builder) afterHTML(t *token) bool { return b.afterEnd(t, b.document) }

func (b *builder) afterEnd(t *token, commentsIn *html.Node) bool {
	if t.kind == comment {
		commentsIn.AppendChild(b.newNode(html.CommentNode, t.data))
		return true
	}
	if t.kind == endTag || t.kind == startTag && t.atom != atom.Html || t.kind == text && !isBlank(t.data) {
		b.mode = (*builder).inBody
	}
	return b.inBody(t)
}
