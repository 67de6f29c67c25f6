package extract

import (
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"porthole/internal/page"
)

// maxIndent bounds, in bytes, the prefix that nested lists and quotations build up.
const maxIndent = 12

// A list numbers its items as a browser does (HTML Standard, 4.4.8).
type list struct {
	style      string // "" for bullets, else the type attribute: 1, a, A, i or I
	next, step int
}

func (w *walker) listOf(e element) {
	w.list = &list{}
	if e.DataAtom == atom.Ol {
		w.list = &list{style: "1", next: 1, step: 1}
		if style := attr(e.Node, "type"); len(style) == 1 && strings.ContainsAny(style, "aAiI") {
			w.list.style = style
		}
		if hasAttr(e.Node, "reversed") {
			w.list.next, w.list.step = 0, -1
			for c := range e.ChildNodes() {
				if c.DataAtom == atom.Li {
					w.list.next++
				}
			}
		}
		w.list.next = numberAttr(e, "start", w.list.next)
	}
	w.children(e.Node)
}

func numberAttr(e element, key string, otherwise int) int {
	value, ok := lookup(e.Node, key)
	if !ok {
		return otherwise
	}
	n, err := strconv.ParseInt(strings.TrimSpace(value), 10, 32)
	if err != nil {
		return otherwise
	}
	return int(n)
}

func (w *walker) item(e element) {
	marker := "- "
	if w.list != nil && w.list.style != "" {
		n := numberAttr(e, "value", w.list.next)
		marker, w.list.next = numeral(n, w.list.style)+". ", n+w.list.step
	}
	if w.joint != "" {
		if isNumber(marker) {
			w.out.write(marker)
		}
		w.children(e.Node)
		return
	}
	w.kind, w.marker = page.Item, w.indent+marker
	w.deepen("  ")
	w.children(e.Node)
	w.endBlock()
	w.marker = ""
}

func isNumber(marker string) bool { return strings.HasSuffix(marker, ". ") }

func (w *walker) quotation(e element) {
	w.deepen("> ")
	w.children(e.Node)
}

func (w *walker) deepen(by string) {
	if len(w.indent) < maxIndent {
		w.indent += by
	}
}

func numeral(n int, style string) string {
	var s string
	switch {
	case style == "1" || n < 1 || n > 3999:
		return strconv.Itoa(n)
	case style == "a" || style == "A":
		for ; n > 0; n = (n - 1) / 26 {
			s = string(rune('a'+(n-1)%26)) + s
		}
	default:
		signs := strings.Fields("m cm d cd c xc l xl x ix v iv i")
		for i, value := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
			s, n = s+strings.Repeat(signs[i], n/value), n%value
		}
	}
	if style == "A" || style == "I" {
		return strings.ToUpper(s)
	}
	return s
}
