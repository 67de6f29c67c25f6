package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"porthole/internal/page"
)

// shifted marks raised and lowered text, which would otherwise join the number before it.
func (w *walker) shifted(e element) {
	mark := byte(page.RaisedOpen)
	if e.DataAtom == atom.Sub {
		mark = page.LowerOpen
	}
	if c := e.FirstChild; c != nil && c == e.LastChild && c.Type == html.TextNode {
		switch strings.TrimSpace(c.Data) {
		case "st", "nd", "rd", "th", "er", "ème", "®", "™", "©", "*", "$":
			w.children(e.Node)
			return
		}
	}
	opened := w.out.open(span{mark: mark})
	w.children(e.Node)
	if opened {
		w.out.close()
	}
}

// formula writes e once, as TeX, if it is a formula. Typesetters send one several times over: as
// MathML, as its source, and as glyphs or a picture.
func (w *walker) formula(e element) bool {
	math := e.Node
	if e.DataAtom != atom.Math {
		isMathJax := strings.HasPrefix(e.class, "MathJax")
		if !isMathJax && e.Data != "mjx-container" && e.class != "katex" && !strings.HasPrefix(e.class, "mwe-math-element") {
			return false
		}
		for next, tries := nextElement(e.Node), 0; isMathJax && next != nil && tries < 2; next, tries = nextElement(next), tries+1 {
			if isTeXScript(next) {
				return true // the script gives it
			}
		}
		if math = descendant(e.Node, atom.Math); math == nil {
			return false
		}
	}
	tex := attr(math, "alttext")
	if source := descendant(math, atom.Annotation); source != nil && strings.Contains(strings.ToLower(attr(source, "encoding")), "tex") {
		tex = textOf(source)
	}
	if inner, ok := strings.CutPrefix(tex, `{\displaystyle `); ok {
		tex = strings.TrimSuffix(strings.TrimSpace(inner), "}")
	}
	if tex == "" {
		var b strings.Builder
		writeTeX(&b, math)
		tex = b.String()
	}
	w.out.writeSpan(page.MathOpen, strings.TrimSpace(tex))
	return true
}

func isTeXScript(n *html.Node) bool {
	return n.DataAtom == atom.Script && strings.HasPrefix(attr(n, "type"), "math/tex")
}

func (w *walker) scriptFormula(n *html.Node) {
	if isTeXScript(n) {
		w.out.writeSpan(page.MathOpen, strings.TrimSpace(textOf(n)))
	}
}

// texForms gives, for a MathML element, the TeX before each of its children and after the last.
var texForms = map[string][]string{
	"msup": {"", "^{", "}"}, "mover": {"", "^{", "}"},
	"msub": {"", "_{", "}"}, "munder": {"", "_{", "}"},
	"msubsup": {"", "_{", "}^{", "}"}, "munderover": {"", "_{", "}^{", "}"},
	"mfrac": {`\frac{`, "}{", "}"}, "mroot": {"(", ")^{1/", "}"},
	"msqrt": {`\sqrt{`, "}"}, "mfenced": {"(", ")"},
	"mtd": {"", " & "}, "mtr": {"", `\\ `},
}

func writeTeX(b *strings.Builder, n *html.Node) {
	if n.Type == html.TextNode {
		b.WriteString(strings.TrimSpace(n.Data))
	}
	if n.Type != html.ElementNode || strings.HasPrefix(n.Data, "annotation") || n.Data == "mphantom" {
		return
	}
	form, used := texForms[n.Data], 0
	for c := range n.ChildNodes() {
		if c.Type == html.ElementNode && used < len(form)-1 {
			b.WriteString(form[used])
			used++
		}
		writeTeX(b, c)
	}
	if used > 0 {
		b.WriteString(form[len(form)-1])
	}
}
