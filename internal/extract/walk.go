package extract

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"porthole/internal/content"
	"porthole/internal/page"
	"porthole/internal/words"
)

// A walker reads a tree into blocks, in one pass.
type walker struct {
	*survey
	mode mode
	out  lineWriter

	blocks  []block
	places  []content.Place // where each block came from
	boxes   []content.Box
	anchors []anchor
	links   map[int]string
	linkIDs map[string]int

	tabOf     map[*html.Node]*html.Node
	movedTabs map[*html.Node]bool

	scope
	// marker is the list marker or label that the next block starts with.
	marker string
	// label names a link, button or cell that turns out to have no text.
	label string
	// closed is the inline element that has just ended, with no text since.
	closed     element
	closedSize int
	// pending describes the block being gathered.
	pending     content.Place
	spentSize   int
	spentLinked int
	filledBytes int // of table cells repeated to fill spans
}

// A scope is what an element passes on to those inside it.
type scope struct {
	box    int32
	kind   page.Kind
	level  uint8
	term   int32
	indent string // the prefix of a list item's or quotation's later blocks
	list   *list
	// joint stands between blocks where they must share a line, as in a cell or a heading.
	joint string

	inCell, inNavigation bool
	folded, sizeless     bool
	keepsLines, spaced   bool
}

func walk(root *html.Node, s *survey, m mode) *walker {
	w := &walker{survey: s, mode: m, boxes: []content.Box{{Node: root}}, links: map[int]string{}, linkIDs: map[string]int{}}
	w.tabOf, w.movedTabs = labelPanels(s.tabs, s.panels)
	w.children(root)
	w.endBlock()
	return w
}

func (w *walker) children(parent *html.Node) {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		switch n.Type {
		case html.TextNode:
			w.text(n)
		case html.ElementNode:
			w.element(n)
		}
	}
}

func (w *walker) text(n *html.Node) {
	if w.sizeless {
		return
	}
	size, rest := w.out.size, n.Data
	if len(w.out.spans) > 1 && w.out.in(page.RaisedOpen) && w.out.in(page.LinkOpen) {
		rest = strings.Trim(rest, "[]") // a footnote's mark has brackets enough
	}
	for w.keepsLines && strings.Contains(rest, "\n") {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		w.out.write(line)
		w.endBlock()
	}
	w.out.write(rest)
	if w.out.size > size && w.pending.Parent == nil {
		w.pending.Parent = n.Parent
	}
	w.closed.Node = nil
}

func (w *walker) element(n *html.Node) {
	if n.DataAtom == atom.Script {
		w.scriptFormula(n)
	}
	if isNeverShown(n.DataAtom) || n.DataAtom == atom.Noscript && w.mode != withoutScripts || w.movedTabs[n] {
		return
	}
	e := w.inspect(n)
	if !w.isShown(e) {
		return
	}
	if e.id != "" {
		w.anchors = append(w.anchors, anchor{e.id, w.nextBlock(e)})
	}
	outer := w.scope
	w.folded = w.folded || e.look&undisplayed != 0
	// A class may set the size back in a sheet that was not fetched.
	w.sizeless = e.look&sizeless != 0 || w.sizeless && e.class == "" && e.look&sized == 0
	w.keepsLines = w.keepsLines || e.look&keepsLines != 0
	w.inNavigation = w.inNavigation || n.DataAtom == atom.Nav || e.role == "navigation"
	w.spaced = e.look&asFlex != 0
	if isBlock(n.DataAtom) && (e.look&asInline == 0 || n.DataAtom != atom.Div) || e.look&asBlock != 0 && !outer.spaced || w.tabOf[n] != nil {
		w.block(e)
	} else {
		w.inline(e, outer.spaced)
	}
	term := w.term
	w.scope = outer
	if n.DataAtom == atom.Dt || n.DataAtom == atom.Summary || len(n.Data) == 2 && n.Data[0] == 'h' { // it heads the siblings after it
		w.term = term
	}
}

// isShown reports whether a visitor can see an element, at once or after a click.
func (w *walker) isShown(e element) bool {
	if e.look&(undisplayed|offScreen|transparent) == 0 || e.DataAtom == atom.Body || e.DataAtom == atom.Html {
		return !isGutter(e) && !w.isRepeatedAloud(e) && !isState(e)
	}
	if e.look&offScreen != 0 && (!isBlock(e.DataAtom) || !w.isOneClickAway(e)) {
		if w.wantsLabel() {
			w.label = textOf(e.Node)
		}
		return false
	}
	return w.isOneClickAway(e) || w.awaitsScript(e)
}

func (w *walker) wantsLabel() bool { return w.label == "" && (w.inCell || w.out.in(page.LinkOpen)) }

// nextBlock returns the index of the block that an element's text will start in.
func (w *walker) nextBlock(e element) int {
	if len(w.out.buf) > 0 && isBlock(e.DataAtom) && w.joint == "" {
		return len(w.blocks) + 1
	}
	return len(w.blocks)
}

func (w *walker) block(e element) {
	outer := w.scope
	w.endBlock()
	firstBlock := len(w.blocks)
	if w.joint == "" {
		w.boxes = append(w.boxes, content.Box{Node: e.Node, Parent: w.box})
		w.box = int32(len(w.boxes) - 1)
	}
	own := w.box
	if tab := w.tabOf[e.Node]; tab != nil {
		w.asTerm(func() { w.children(tab) })
	}
	w.withStrike(e, w.construct)
	w.endBlock()
	if len(w.blocks) == firstBlock && outer.joint == "" {
		w.boxes = w.boxes[:own]
	}
}

func (w *walker) withStrike(e element, read func(element)) {
	isStruck := e.look&struck != 0 || e.DataAtom == atom.S || e.DataAtom == atom.Del || e.DataAtom == atom.Strike
	opened := isStruck && w.out.open(span{mark: page.StruckOpen})
	read(e)
	if opened {
		w.out.close()
	}
}

// construct reads an element by what it is.
func (w *walker) construct(e element) {
	if w.control(e) || w.formula(e) {
		return
	}
	switch e.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		w.heading(e, e.Data[1]-'0')
	case atom.Ul, atom.Ol, atom.Menu, atom.Dir:
		w.listOf(e)
	case atom.Li:
		w.item(e)
	case atom.Dt, atom.Summary:
		w.term = w.outerTerm(e)
		w.asTerm(func() { w.children(e.Node) })
	case atom.Blockquote:
		w.quotation(e)
	case atom.Table:
		w.table(e)
	case atom.Pre, atom.Listing, atom.Xmp, atom.Plaintext:
		w.codeBlock(e)
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		w.inlineCode(e)
	case atom.Sup, atom.Sub:
		w.shifted(e)
	case atom.A:
		w.link(e)
	case atom.Iframe, atom.Frame:
		w.frame(e)
	case atom.Img, atom.Svg:
		w.image(e)
	case atom.Input, atom.Select:
		w.field(e)
	case atom.Br:
		w.endBlock()
	case atom.Q:
		w.out.write("“")
		w.children(e.Node)
		w.out.write("”")
	default:
		w.other(e)
	}
}

func (w *walker) other(e element) {
	if e.role == "heading" {
		level := uint8(2)
		if l := attr(e.Node, "aria-level"); len(l) == 1 && l >= "1" && l <= "6" {
			level = l[0] - '0'
		}
		w.heading(e, level)
		return
	}
	size := w.out.size
	w.children(e.Node)
	if w.out.size == size {
		w.icon(e)
	}
}

func (w *walker) inline(e element, inFlex bool) {
	apart := inFlex || isForScreenReaders(e.class) || e.DataAtom == atom.Button || e.DataAtom == atom.Textarea
	if apart || w.closed.Node != nil && w.out.gap == "" && w.looksApart(e) {
		w.out.space()
	}
	size := w.out.size
	w.withStrike(e, w.construct)
	if apart {
		w.out.space()
	}
	if w.out.size > size {
		w.closed, w.closedSize = e, w.out.size-size
	}
}

// looksApart guesses, for two inline elements with nothing between them, whether a style sheet
// that was not fetched sets them apart. Spans that split a word, as a drop cap does, stay joined.
func (w *walker) looksApart(e element) bool {
	next := e.FirstChild
	for next != nil && next.Type == html.ElementNode {
		next = next.FirstChild
	}
	if next == nil || next.Type != html.TextNode || w.out.in(page.CodeOpen) || w.closedSize < 2 || w.kind == page.Term && strings.Contains(e.class, "pre") {
		return false
	}
	last, first := w.out.last, firstRune(next.Data)
	if e.DataAtom == atom.Sup || e.DataAtom == atom.Sub || words.IsUnspaced(last) && words.IsUnspaced(first) {
		return false
	}
	if e.DataAtom == atom.A && w.closed.DataAtom == atom.A {
		return attr(e.Node, "href") != attr(w.closed.Node, "href")
	}
	endsWord := unicode.IsLetter(last) || unicode.IsDigit(last) || strings.ContainsRune(":!?%)", last) || last == '.' && unicode.IsUpper(first) && w.closedSize > 20
	startsWord := unicode.IsUpper(first) || unicode.IsDigit(first) || unicode.Is(unicode.Sc, first)
	return endsWord && (startsWord && (e.class != "" || w.closed.class != "") || (e.look|w.closed.look)&asBox != 0 && unicode.IsLetter(first))
}

// endBlock ends the block being gathered, or where blocks share a line, sets the next one apart.
func (w *walker) endBlock() {
	w.closed.Node = nil
	switch {
	case len(w.out.buf) == 0:
	case w.joint == "":
		w.emit(block{kind: w.kind, level: w.level, text: w.out.take()})
	case strings.ContainsRune(".,;:!?", w.out.last):
		w.out.space()
	default:
		w.out.gap = w.joint
	}
}

func (w *walker) emit(b block) {
	if b.kind == page.Prose || b.kind == page.Item {
		b.prefix = w.indent
		if w.marker != "" {
			b.kind, b.prefix = page.Item, w.marker
		}
	} else if b.kind != page.Code && isNumber(w.marker) {
		b.text = strings.TrimLeft(w.marker, " >") + b.text
	}
	b.term, w.marker = w.term, ""
	w.pending.Box, w.pending.Folded = w.box, w.folded
	w.pending.Size, w.pending.Linked = int32(w.out.size-w.spentSize), int32(w.out.linked-w.spentLinked)
	w.blocks, w.places = append(w.blocks, b), append(w.places, w.pending)
	w.pending, w.spentSize, w.spentLinked = content.Place{}, w.out.size, w.out.linked
}
